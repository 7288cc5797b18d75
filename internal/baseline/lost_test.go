package baseline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

// unit returns a terragrunt.hcl with a source, and one more line.
func unit(source, line string) string {
	return fmt.Sprintf("terraform { source = %q }\n%s\n", source, line)
}

func TestLostInputs(t *testing.T) {
	t.Parallel()
	root := files{
		"a/main.tf":     backend + computedCall,
		"a/prod.tfvars": `dir = "m"`,
		"a/m/main.tf":   "",
		settings:        `var_files = ["prod.tfvars"]`,
	}
	reading := func(name string) string { return unit("../m", fmt.Sprintf("inputs = { a = file(%q) }", name)) }
	readsData := files{"a/terragrunt.hcl": reading("data.json"), "a/data.json": "{}", "m/main.tf": ""}
	noFile := func(name string) string { return fmt.Sprintf("file(%q): there is no such file", name) }
	for name, c := range map[string]struct {
		commit, edits files
		want          string
	}{
		"nothing is lost": {root, files{"a/more.tf": ""}, ""},
		"a variables file is deleted": {
			root, files{"a/prod.tfvars": deleted}, "the variables file prod.tfvars is gone",
		},
		"only the setting is renamed": {
			root, files{settings: `var_files = ["live.tfvars"]`}, "the variables file live.tfvars is gone",
		},
		"a value is deleted": {
			root, files{"a/prod.tfvars": ""}, "the source of module.m depends on var.dir, which has no value any more",
		},

		"a unit's file is deleted": {readsData, files{"a/data.json": deleted}, noFile("data.json")},
		"the pipeline takes it":    {readsData, files{"a/data.json": deleted, ".gitignore": "data.json"}, ""},
		"its path is mistyped":     {readsData, files{"a/terragrunt.hcl": reading("dta.json")}, noFile("dta.json")},
		"it has never been there":  {edited(readsData, files{"a/data.json": deleted}), files{"a/note.md": ""}, ""},
		"a new unit lacks its file": {
			files{"m/main.tf": ""},
			files{"a/terragrunt.hcl": reading("data.json")},
			noFile("data.json") + " (never had)",
		},
	} {
		var got []string
		for _, loss := range rootAt(t, review(t, c.commit, c.edits, gathertest.Options()), "a").Review.Lost {
			if loss.NeverHad {
				loss.Message += " (never had)"
			}
			got = append(got, loss.Message)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
