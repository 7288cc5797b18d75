package terragrunt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func stackBlock(kind, label, from, to string) string {
	return fmt.Sprintf("%s %q {\nsource = %q\npath = %q\nvalues = { pin = %[2]q }\n}\n", kind, label, from, to)
}

func stackOf(config string) *Stack {
	return readerOf(fstest.MapFS{
		"live/terragrunt.stack.hcl":   {Data: []byte(config)},
		"unit/terragrunt.hcl":         {Data: []byte("terraform_version_constraint = values.pin")},
		"nested/terragrunt.stack.hcl": {Data: []byte(stackBlock("unit", "inner", "/unit", "c"))},
	}, ".").Stack("live")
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
