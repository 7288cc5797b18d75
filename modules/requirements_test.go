package modules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

var aws = lockfile.Address{Host: "registry.terraform.io", Namespace: "hashicorp", Type: "aws"}

func requires(entry string) string {
	return "terraform {\nrequired_providers {\n" + entry + "\n}\n}\n"
}

// chain returns a graph in which each module calls the next, and puts one constraint into the code that format gives.
func chain(format string, constraints []string) *modules.Graph {
	all := files{}
	for i, text := range constraints {
		dir, code := "root"+strings.Repeat("/m", i), fmt.Sprintf(format, text)
		if i+1 < len(constraints) {
			code += call("m", `"./m"`)
		}
		all[dir+"/main.tf"] = code
	}
	return graph(all, terraform)
}

func awsRequirements(constraints ...string) modules.VersionRequirements {
	return chain(requires("aws = { version = %q }"), constraints).Providers()[aws]
}

func texts(rs modules.VersionRequirements) string {
	var all []string
	for _, r := range rs {
		all = append(all, r.Constraint.String())
	}
	return strings.Join(all, " & ")
}

func TestIntersectionAndConflict(t *testing.T) {
	for _, c := range []struct{ constraints, intersection, conflict string }{
		{"~> 5.1", ">= 5.1.0, < 6.0.0", ""},
		{"~> 5", ">= 5.0.0, < 6.0.0", ""},
		{">= 4.0 & ~> 5.1.2 & != 5.1.4", ">= 5.1.2, < 5.2.0, != 5.1.4", ""},
		{">= 5.0 & <= 5.0", "only 5.0.0", ""},
		{">= 5.0 & 6.0.0-beta1", "only 6.0.0-beta1", ""},
		{"> 5.0.0 & < 5.0.1", "nothing", "> 5.0.0 & < 5.0.1"},
		{">= 3.0 & ~> 4.0 & < 9.0 & ~> 5.0", "nothing", "~> 4.0 & ~> 5.0"},
		{"~> 4.0 & ~> 5.0 & ~> 6.0", "nothing", "~> 4.0 & ~> 5.0"},
		{">= 5.0 & <= 5.0 & != 5.0.0", "nothing", ">= 5.0 & <= 5.0 & != 5.0.0"},
		{">= 1.0 & > 2.0, < 1.0", "nothing", "> 2.0, < 1.0"},
	} {
		rs := awsRequirements(strings.Split(c.constraints, " & ")...)
		if got := texts(rs); got != c.constraints {
			t.Errorf("%s: the requirements are %s", c.constraints, got)
		}
		if got := rs.Intersection(); got.String() != c.intersection || got.Empty() != (c.conflict != "") {
			t.Errorf("%s: the intersection is %s, want %s", c.constraints, got, c.intersection)
		}
		if got := texts(rs.Conflict()); got != c.conflict {
			t.Errorf("%s: the conflict is %q, want %q", c.constraints, got, c.conflict)
		}
	}
}

func TestAdmitsAndExcluding(t *testing.T) {
	rs := awsRequirements(">= 5.0", "~> 5.40", "!= 5.41.0")
	for _, c := range []struct {
		version   string
		admits    bool
		excluding string
	}{
		{"5.40.0", true, ""},
		{"5.41.0", false, "!= 5.41.0"},
		{"4.67.0", false, ">= 5.0 & ~> 5.40"},
		{"5.50.0-beta1", false, ""}, // it is within the bounds, but no line names it
	} {
		v := versions.MustParseVersion(c.version)
		if admits, excluding := rs.Admits(v), texts(rs.Excluding(v)); admits != c.admits || excluding != c.excluding {
			t.Errorf("%s: admitted is %v, and excluded by %q", c.version, admits, excluding)
		}
	}
}

func TestRequiredVersion(t *testing.T) {
	for _, c := range []struct{ constraints, intersection, conflict string }{
		{">= 1.5 & ~> 1.9.0", ">= 1.9.0, < 1.10.0", ""},
		{"~> 1", ">= 1.0.0", ""}, // unlike a provider's, this has no ceiling
		{">= 1.0 & >= 1.9 & < 1.6", "nothing", ">= 1.9 & < 1.6"},
	} {
		rs := chain("terraform { required_version = %q }\n", strings.Split(c.constraints, " & ")).RequiredVersion()
		intersection, conflict := rs.Intersection().String(), texts(rs.Conflict())
		if texts(rs) != c.constraints || intersection != c.intersection || conflict != c.conflict {
			t.Errorf("%s: got %s, admitting %s, conflict %q", c.constraints, texts(rs), intersection, conflict)
		}
	}
}

func TestWhereRequirementsComeFrom(t *testing.T) {
	g := graph(files{
		"root/main.tf":      requires(`aws = { source = "hashicorp/aws" }`) + call("a", `"../a"`),
		"root/x.tftest.hcl": runOf(`"../b"`),
		"root/terraform.tfstate": `{"version": 4, "resources": [
			{"provider": "provider[\"registry.terraform.io/hashicorp/aws\"]"}]}`,
		"a/main.tf": `resource "aws_vpc" "a" {}`,
		"b/main.tf": `provider "aws" { version = "~> 5.0" }`,
	}, terraform)
	type line struct {
		file            string
		origin          modules.Origin
		inConfiguration bool
	}
	var got []line
	rs := g.Providers()[aws]
	for _, r := range rs {
		got = append(got, line{r.Pos.Filename, r.Origin, r.InConfiguration()})
	}
	want := []line{
		{"root/main.tf", modules.Declared, true},
		{"root/terraform.tfstate", modules.InState, false},
		{"a/main.tf", modules.Implied, true},
		{"b/main.tf", modules.Implied, false},
	}
	if !slices.Equal(got, want) || texts(rs.Constraining()) != "~> 5.0" {
		t.Errorf("got %v, of which %s constrain", got, texts(rs.Constraining()))
	}
}

func TestAFolderThatIsInTheGraphTwiceCountsOnce(t *testing.T) {
	g := graph(files{
		"root/main.tf": call("x", `"../a"`, `dir = "x"`) + call("y", `"../a"`, `dir = "y"`),
		"a/main.tf":    requires(`aws = "~> 5.0"`) + call("m", `"../${var.dir}"`),
		"a/inputs.tf":  `variable "dir" { const = true }`,
		"x/main.tf":    "",
		"y/main.tf":    "",
	}, terraform)
	if rs := g.Providers()[aws]; len(g.Modules) != 5 || len(rs) != 1 || rs[0].Module.Path() != "module.x" {
		t.Errorf("%q has the requirements %v", describe(g), rs)
	}
}
