package modules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/modules"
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
	faults := graph(files{"root/main.tf": validated("v1"), "root/terraform.tfvars": `a = "hunter2"`}, terraform).Faults
	if len(faults) != 1 || faults[0].Pos.Line != 5 || strings.Contains(faults[0].Message+faults[0].Hint, "hunter2") {
		t.Errorf("got %+v", faults)
	}
}

func TestAValidationNeedsTheValueThatInitGets(t *testing.T) {
	unit := func(config, code string) *modules.Graph {
		return loaderOf(files{"root/terragrunt.hcl": config, "root/main.tf": code}).Unit("root", "root", terraform)
	}
	component := stackGraph(files{stackFile: `component "a" { source = "./m" }`, "root/m/main.tf": validated("")})
	generated := strings.NewReplacer(`"v"`, `"${run_cmd("prefix")}"`, "${var", "$${var").Replace(validated("v1"))
	generate := "generate \"a\" {\npath = \"a.tf\"\nif_exists = \"overwrite\"\ncontents = <<E\n" + generated + "E\n}\n"
	for name, c := range map[string]struct {
		graph        *modules.Graph
		faults, gaps int
	}{
		"a component":           {component, 0, 0},
		"a unit's good input":   {unit(`inputs = { a = "v1" }`, validated("")), 0, 0},
		"a unit's bad input":    {unit(`inputs = { a = "1" }`, validated("v1")), 1, 0},
		"an unknown input":      {unit(`inputs = { a = run_cmd("a") }`, validated("")), 0, 1},
		"a generated condition": {unit(generate, ""), 0, 1},
	} {
		if g := c.graph; len(g.Faults) != c.faults || len(g.Gaps) != c.gaps {
			t.Errorf("%s: got %+v and %+v", name, g.Faults, g.Gaps)
		}
	}
}

func TestAValidationThatCannotBeToldIsAGap(t *testing.T) {
	const others = "locals { l = 1 }\nvariable \"b\" { default = 1 }\nvariable \"c\" {\nconst = true\ndefault = 1\n}\n"
	for condition, want := range map[string]string{
		`md5(var.a) == ""`:                  "md5(), which lockaudit does not evaluate",
		`var.a != local.l`:                  "local.l, which init may not have evaluated yet",
		`var.a != var.c`:                    "var.c, which init may not have evaluated yet",
		`var.a != var.b`:                    "",
		`var.a == "v1" || md5(var.a) == ""`: "",
	} {
		code := others + strings.Replace(validated("v1"), `startswith(var.a, "v")`, condition, 1)
		g, got := graph(files{"root/main.tf": code}, terraform), ""
		for _, gap := range g.Gaps {
			got += strings.TrimPrefix(gap.Reason, "var.a is const, and its validation depends on ")
		}
		if got != want || len(g.Faults) > 0 {
			t.Errorf("%s: got %q and %+v, want %q", condition, got, g.Faults, want)
		}
	}
}
