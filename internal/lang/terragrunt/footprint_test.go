package terragrunt

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestFootprint(t *testing.T) {
	hook := func(kind, command, program string) string {
		const format = "terraform {\n%s \"a\" {\ncommands = [%q]\nexecute = [%q]\n}\n}"
		return fmt.Sprintf(format, kind, command, program)
	}
	const unknown = "not known"
	for config, want := range map[string]string{
		``: "",
		`terraform { source = "../../modules//net" }`:             "modules modules/net",
		`include { path = find_in_parent_folders("root.hcl") }`:   "data/a.txt root.hcl",
		`inputs = { a = fileset("../../data", "*") }`:             "data",
		`inputs = { a = fileexists("../../alias/a.txt") }`:        "alias/a.txt data/a.txt",
		`dependency "a" { config_path = "../runs" }`:              unknown,
		`dependency "a" { config_path = get_env("A") }`:           unknown,
		`terraform { source = get_env("A") }`:                     unknown,
		`inputs = { a = false ? run_cmd("date") : "" }`:           unknown,
		`inputs = { a = try(file(get_env("A")), "") }`:            unknown,
		`locals { a = find_in_parent_folders(get_env("A"), "") }`: unknown,
		hook("after_hook", "init", "make"):                        unknown,
		hook("error_hook", "init", "make"):                        unknown,
		hook("before_hook", "init", "echo"):                       "",
		hook("before_hook", "plan", "make"):                       "",

		`dependencies { paths = ["../near"] }`: "live/far live/far/terragrunt.hcl live/near live/near/terragrunt.hcl",
	} {
		u := readerOf(fstest.MapFS{
			"live/unit/terragrunt.hcl": {Data: []byte(config)},
			"live/near/terragrunt.hcl": {Data: []byte(`dependency "a" { config_path = "../far" }`)},
			"live/far/terragrunt.hcl":  {},
			"live/runs/terragrunt.hcl": {Data: []byte(`locals { a = run_cmd("date") }`)},
			"root.hcl":                 {Data: []byte(`inputs = { a = file("data/a.txt") }`)},
			"alias":                    {Mode: fs.ModeSymlink, Data: []byte("data")},
			"data/a.txt":               {},
			"modules/net/main.tf":      {},
		}, ".").Unit("live/unit")
		got := unknown
		if names, known := u.Footprint(); known {
			isOwn := func(name string) bool { return workspace.Within(u.Dir, name) }
			got = strings.Join(slices.DeleteFunc(names, isOwn), " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}
