package cli

import (
	"strings"
	"testing"
)

func TestARootIsAffectedByTheFilesThatItReads(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	reads := func(file, path string) files {
		return files{file: `locals { a = file("` + path + `") }`, "data/a.txt": "1", "data/b.txt": "1"}
	}
	edit := files{"data/a.txt": "2"}
	module := reads("modules/old/x.tf", "${path.module}/../../data/a.txt")
	deeper := reads("modules/dns/x.tf", "../../../data/a.txt")
	deeper["envs/deep/d/main.tf"] = backend + `@call dns "../../../modules/dns"`
	unit := reads("modules/old/x.tf", "../../data/a.txt")
	unit["live/eu/app/terragrunt.hcl"] = `terraform { source = "../../..//modules/old" }`
	listing := files{
		"live/app/terragrunt.hcl": `inputs = { a = fileset("../../data", "*.txt") }`,
		"live/app/main.tf":        "",
		"data/a.txt":              "1",
	}
	handed := files{
		"envs/a/x.tf": `@call p "../../modules/p"; file = "../../data/a.txt"`, "data/a.txt": "1",
		"modules/p/main.tf": "variable \"file\" {}\nlocals { a = file(var.file) }",
	}
	byValue := files{"envs/a/terraform.tfvars": `file = "../../data/a.txt"`, "data/a.txt": "1"}
	mocks := files{"envs/a/tests/a.tftest.hcl": `mock_provider "null" { source = "../../data" }`, "data/a.txt": "1"}
	for name, c := range map[string]pullRequest{
		"a root":             {before: reads("envs/a/x.tf", "../../data/a.txt"), edit: edit, want: "envs/a"},
		"another file":       {before: reads("envs/a/x.tf", "../../data/b.txt"), edit: edit},
		"a deleted file":     {before: reads("envs/a/x.tf", "../../data/a.txt"), run: "rm -r data", want: "envs/a"},
		"an unknown tail":    {before: reads("envs/a/x.tf", "../../data/${var.a}.txt"), edit: edit, want: "envs/a"},
		"a hidden folder":    {before: reads("envs/a/x.tf", "../../.ci/a"), edit: files{".ci/a": ""}, want: "envs/a"},
		"a module":           {before: module, edit: edit, want: "envs/stale"},
		"from each root":     {before: deeper, edit: edit, want: "envs/deep/d"},
		"a unit's source":    {before: unit, edit: edit, want: "envs/stale live/eu/app"},
		"a unit's listing":   {before: listing, edit: files{"data/new.txt": ""}, want: "live/app"},
		"through a variable": {before: handed, edit: edit, want: "envs/a"},
		"a variables file":   {before: byValue, edit: edit, want: "envs/a"},
		"a mock provider":    {before: mocks, edit: files{"data/a.tfmock.hcl": ""}, want: "envs/a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := strings.Fields(c.open(t).expect(ExitClean, "affected", "--base=main"))
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
