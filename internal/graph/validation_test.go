package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

func validated(value string) string {
	return fmt.Sprintf(`variable "a" {
  const   = true
  default = %q
  validation {
    condition     = startswith(var.a, "v")
    error_message = "${var.a} is wrong."
  }
}
`, value)
}

func TestAFailedValidationDoesNotShowTheValue(t *testing.T) {
	t.Parallel()
	faults := gathertest.Files{"main.tf": validated("v1"), "terraform.tfvars": `a = "hunter2"`}.Root(t).Graph.Faults
	if len(faults) != 1 || faults[0].Pos.Line != 5 || strings.Contains(faults[0].Message+faults[0].Hint, "hunter2") {
		t.Errorf("got %+v", faults)
	}
}

func TestAValidationNeedsTheValueThatInitGets(t *testing.T) {
	t.Parallel()
	opts := gathertest.Options()
	opts.Engine, opts.Roots = "terraform", []string{"."}
	generated := strings.NewReplacer(`"v"`, `"${run_cmd("prefix")}"`, "${var", "$${var").Replace(validated("v1"))
	for name, c := range map[string]struct {
		files  gathertest.Files
		faults int
	}{
		"a component": {gathertest.Files{
			"a.tfcomponent.hcl": `component "a" { source = "./m" }`, "m/main.tf": validated(""),
		}, 0},
		"a unit's good input": {gathertest.Files{"terragrunt.hcl": `inputs = { a = "v1" }`, "a.tf": validated("")}, 0},
		"a unit's bad input":  {gathertest.Files{"terragrunt.hcl": `inputs = { a = "1" }`, "a.tf": validated("v1")}, 1},
		"an unknown input": {gathertest.Files{
			"terragrunt.hcl": `inputs = { a = run_cmd("a") }`, "a.tf": validated(""),
		}, 0},
		"a generated condition": {gathertest.Files{
			"main.tf": "",
			"terragrunt.hcl": "generate \"a\" {\npath = \"a.tf\"\nif_exists = \"overwrite\"\n" +
				"contents = <<E\n" + generated + "E\n}\n",
		}, 0},
	} {
		if faults := c.files.Run(t, opts).Roots[0].Graph.Faults; len(faults) != c.faults {
			t.Errorf("%s: got %+v", name, faults)
		}
	}
}
