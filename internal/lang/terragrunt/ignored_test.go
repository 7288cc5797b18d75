package terragrunt

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestAnErrorThatAnIgnoredFileMayEndIsNotReported(t *testing.T) {
	const (
		withDefault = `read_terragrunt_config("../mine.hcl", { locals = {} }).locals.a`
		stack       = "unit \"u\" {\nsource = \"./template\"\npath = \"u\"\nvalues = " +
			"try(yamldecode(file(\"mine.yaml\")), { b = 1 })\n}"
	)
	for config, want := range map[string]int{
		`inputs = { a = try(yamldecode(file("mine.yaml")), {}).a }`:                                              0,
		`inputs = { a = (fileexists("mine.yaml") ? yamldecode(file("mine.yaml")) : {}).a }`:                      0,
		`inputs = { a = try(read_terragrunt_config(find_in_parent_folders("mine.hcl")), {}).a }`:                 0,
		`inputs = { a = yamldecode(file(find_in_parent_folders("mine.yaml", "/empty.yaml"))).a }`:                0,
		`inputs = { a = ` + withDefault + ` }`:                                                                   0,
		`terraform { source = ` + withDefault + ` }`:                                                             0,
		`inputs = { a = ` + withDefault + `, b = { c = 1 }.b }`:                                                  1,
		`inputs = { a = try(yamldecode(file("theirs.yaml")), {}).a }`:                                            1,
		`inputs = { a = values.b, b = try(read_terragrunt_config(find_in_parent_folders("theirs.hcl")), {}).a }`: 1,
		`inputs = { a = values.b, b = find_in_parent_folders(".terragrunt-stack/sibling") }`:                     0,
		`inputs = { a = values.a }`:                                                                              0,
		`inputs = { a = values.a, b = { c = 1 }.b }`:                                                             1,
	} {
		files := fstest.MapFS{
			".git/HEAD":               {},
			".gitignore":              {Data: []byte("mine.*\n.terragrunt-stack\n")},
			"empty.yaml":              {Data: []byte("b: 1")},
			"template/terragrunt.hcl": {Data: []byte(config)},
			"terragrunt.stack.hcl":    {Data: []byte(stack)},
		}
		reader := NewReader(workspace.New(files), func(string) string { return "." })
		u := reader.Unit("template")
		if strings.Contains(config, "values.") {
			u = reader.Stack(".").Units[0]
		}
		if got := u.Errors(); len(got) != want {
			t.Errorf("%s: got %+v", config, got)
		}
	}
}
