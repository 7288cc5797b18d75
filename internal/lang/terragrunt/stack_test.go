package terragrunt

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func stackBlock(kind, label, from, to string) string {
	return fmt.Sprintf("%s %q {\nsource = %q\npath = %q\nvalues = { pin = %[2]q }\n}\n", kind, label, from, to)
}

func stackOf(config string) *Stack { return readerOf(stackFiles(config), ".").Stack("live") }

func stackFiles(config string) fstest.MapFS {
	return fstest.MapFS{
		"live/terragrunt.stack.hcl":   {Data: []byte(config)},
		"unit/terragrunt.hcl":         {Data: []byte("terraform_version_constraint = values.pin")},
		"nested/terragrunt.stack.hcl": {Data: []byte(stackBlock("unit", "inner", "/unit", "c"))},
	}
}

func TestAStackGeneratesItsUnits(t *testing.T) {
	stack := stackOf(stackBlock("stack", "s", "../nested", "b") + stackBlock("unit", "outer", "../unit", "a"))
	var got []string
	for _, u := range stack.Units {
		got = append(got, strings.Join([]string{u.Dir, u.Home, u.Constraint, u.StackDir()}, " "))
	}
	want := []string{
		"live/.terragrunt-stack/a unit outer live",
		"live/.terragrunt-stack/b/.terragrunt-stack/c unit inner live",
	}
	if !slices.Equal(got, want) || !slices.Equal(stack.Templates, []string{"nested", "unit", "unit"}) {
		t.Errorf("got %q from %q", got, stack.Templates)
	}
}

func TestOneInvalidBlockStopsEveryUnitOfAStack(t *testing.T) {
	for _, c := range []struct{ label, from, to, want string }{
		{"a", "../unit", "b", "is declared twice"},
		{"b", "../unit", "a", "has the path of another unit"},
		{"b", "../unit", "", "has no path"},
		{"b", "../unit", "/b", "has an absolute path"},
		{"b", "../unit", "../b", "has a path that leaves the stack's folder"},
		{"b", "", "b", "has no source"},
		{"b", "../none", "b", "is copied from ../none, which does not exist"},
		{"b", "../nested", "b", "is copied from ../nested, which holds no unit"},
	} {
		stack := stackOf(stackBlock("unit", "a", "../unit", "a") + stackBlock("unit", c.label, c.from, c.to))
		want := fmt.Sprintf("error: unit %q %s, so Terragrunt refuses the whole stack", c.label, c.want)
		if got := describe(stack.Units[0].outcome); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestARemoteTemplateIsAGap(t *testing.T) {
	u := stackOf(stackBlock("unit", "a", "git::https://example.com/a.git", "a")).Units[0]
	want := `gap: unit "a" is copied from git::https://example.com/a.git, which is no unit of this repository`
	if got := describe(u.outcome); got != want || u.outcome.Uncertainty != MayReplace {
		t.Errorf("got %+v", u.outcome)
	}
}

// The expectations are what Terragrunt 1.1.3 does.
func TestWhatIsMergedIntoAStack(t *testing.T) {
	const (
		include = "include \"shared\" {\npath = \"../shared.hcl\"\n}\n"
		locals  = "locals {\npin = \"local\"\n}\n"
	)
	unit := func(label string) string { return stackBlock("unit", label, "/unit", label) }
	pinned := func(label string) string {
		return strings.Replace(unit(label), `pin = "`+label+`"`, "pin = local.pin", 1)
	}
	with := func(block, autoinclude string) string {
		return strings.TrimSuffix(block, "}\n") + "autoinclude {\n" + autoinclude + "\n}\n}\n"
	}
	nested := stackBlock("stack", "s", "../nested", "s")
	for name, c := range map[string]struct{ stack, shared, beside, want string }{
		"an include":              {stack: include + unit("a"), shared: unit("b"), want: "a=a b=b"},
		"with no label":           {stack: `include { path = "../shared.hcl" }`, shared: unit("b"), want: "b=b"},
		"with the stack's locals": {stack: include + locals, shared: pinned("b"), want: "b=local"},
		"with an autoinclude": {
			stack: include + locals, shared: with(unit("b"), "terraform_version_constraint = local.pin"),
			want: "b=local",
		},
		"with its own locals": {stack: include, shared: locals, want: "error: a file that a stack includes"},
		"with an include":     {stack: include, shared: include, want: "error: a file that is included has an include"},
		"with a name twice":   {stack: include + unit("a"), shared: unit("a"), want: `error: unit "a" is declared`},
		"a missing include":   {stack: `include "a" { path = "none.hcl" }`, want: "error: there is no live/none.hcl"},
		"an unknown include":  {stack: `include "a" { path = run_cmd("a") }`, want: "gap: an include depends on"},
		"a stack's autoinclude": {
			stack: locals + with(nested, pinned("inner")+unit("added")), want: "inner=local added=added",
		},
		"with a dependency": {
			stack: with(nested, `dependency "a" {}`), want: "error: the autoinclude of a stack cannot",
		},
		"an autoinclude file":      {stack: locals + unit("a") + unit("b"), beside: pinned("a"), want: "b=b a=local"},
		"locals in an autoinclude": {stack: with(unit("a"), locals), want: "error: an autoinclude block cannot have"},
	} {
		files := stackFiles(c.stack)
		files["shared.hcl"] = &fstest.MapFile{Data: []byte(c.shared)}
		if c.beside != "" {
			files["live/terragrunt.autoinclude.stack.hcl"] = &fstest.MapFile{Data: []byte(c.beside)}
		}
		var got []string
		for _, u := range readerOf(files, ".").Stack("live").Units {
			if u.outcome.isEmpty() {
				got = append(got, path.Base(u.Dir)+"="+u.Constraint)
			} else {
				got = append(got, describe(u.outcome))
			}
		}
		if !strings.HasPrefix(strings.Join(got, " "), c.want) {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestAnAutoincludeMayStandInForAnInputThatFails(t *testing.T) {
	for more, fails := range map[string]bool{"": true, "autoinclude {\ninputs = { a = 1 }\n}\n": false} {
		files := stackFiles(strings.TrimSuffix(stackBlock("unit", "a", "/unit", "a"), "}\n") + more + "}\n")
		files["unit/terragrunt.hcl"].Data = []byte("inputs = { a = values.a }")
		if got := readerOf(files, ".").Stack("live").Units[0].outcome; (got.Errors != nil) != fails {
			t.Errorf("with %q: got %s", more, describe(got))
		}
	}
}
