package modules_test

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
		files        gathertest.Files
		faults, gaps int
	}{
		"a component": {gathertest.Files{
			"a.tfcomponent.hcl": `component "a" { source = "./m" }`, "m/main.tf": validated(""),
		}, 0, 0},
		"a unit's good input": {
			gathertest.Files{"terragrunt.hcl": `inputs = { a = "v1" }`, "a.tf": validated("")}, 0, 0,
		},
		"a unit's bad input": {
			gathertest.Files{"terragrunt.hcl": `inputs = { a = "1" }`, "a.tf": validated("v1")}, 1, 0,
		},
		"an unknown input": {gathertest.Files{
			"terragrunt.hcl": `inputs = { a = run_cmd("a") }`, "a.tf": validated(""),
		}, 0, 1},
		"a generated condition": {gathertest.Files{
			"main.tf": "",
			"terragrunt.hcl": "generate \"a\" {\npath = \"a.tf\"\nif_exists = \"overwrite\"\n" +
				"contents = <<E\n" + generated + "E\n}\n",
		}, 0, 1},
	} {
		if g := c.files.Run(t, opts).Roots[0].Graph; len(g.Faults) != c.faults || len(g.Gaps) != c.gaps {
			t.Errorf("%s: got %+v and %+v", name, g.Faults, g.Gaps)
		}
	}
}

func TestAValidationThatCannotBeToldIsAGap(t *testing.T) {
	t.Parallel()
	const others = "locals { l = 1 }\nvariable \"b\" { default = 1 }\nvariable \"c\" {\nconst = true\ndefault = 1\n}\n"
	for condition, want := range map[string]string{
		`md5(var.a) == ""`:                  "md5(), which lockaudit does not evaluate",
		`var.a != local.l`:                  "local.l, which init may not have evaluated yet",
		`var.a != var.c`:                    "var.c, which init may not have evaluated yet",
		`var.a != var.b`:                    "",
		`var.a == "v1" || md5(var.a) == ""`: "",
	} {
		code := others + strings.Replace(validated("v1"), `startswith(var.a, "v")`, condition, 1)
		g, got := gathertest.Files{"main.tf": code}.Root(t).Graph, ""
		for _, gap := range g.Gaps {
			got += strings.TrimPrefix(gap.Reason, "var.a is const, and its validation depends on ")
		}
		if got != want || len(g.Faults) > 0 {
			t.Errorf("%s: got %q and %+v, want %q", condition, got, g.Faults, want)
		}
	}
}
