package modules_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// The engines' many rules on what a module needs are tested through the command, in testdata/cases.

func graph(files map[string]string, opts modules.Options) *modules.Graph {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return modules.NewLoader(fsys).Graph("root", opts)
}

var tofu = modules.Options{Engine: lockfile.OpenTofu}

func call(name, source string, arguments ...string) string {
	return fmt.Sprintf("module %q {\nsource = %s\n%s\n}\n", name, source, strings.Join(arguments, "\n"))
}

func ExampleLoader_Graph() {
	fsys := fstest.MapFS{
		"live/main.tf": {Data: []byte(`module "dns" { source = "../dns" }`)},
		"dns/main.tf":  {Data: []byte(`provider "aws" { version = "~> 5.0" }`)},
	}
	for _, m := range modules.NewLoader(fsys).Graph("live", modules.Options{Engine: lockfile.Terraform}).Modules {
		for _, need := range m.Providers {
			fmt.Println(m.Path(), "needs", need.Provider, need.Version.Text, "at", need.Version.Pos)
		}
	}
	// Output: module.dns needs registry.terraform.io/hashicorp/aws ~> 5.0 at dns/main.tf:1:28
}

func TestPathIsAShortestOne(t *testing.T) {
	g := graph(map[string]string{
		"root/main.tf": call("long", `"../a"`) + call("short", `"../b"`),
		"a/main.tf":    call("b", `"../b"`),
		"b/main.tf":    "",
	}, tofu)
	if len(g.Modules) != 3 || g.Modules[2].Path() != "module.short" {
		t.Errorf("%d modules, the last by %q", len(g.Modules), g.Modules[len(g.Modules)-1].Path())
	}
}

func TestAbsolutePathIsReadInPlace(t *testing.T) {
	g := graph(map[string]string{
		"root/main.tf": call("a", `"/opt/modules//a"`) + call("b", `"/opt/b.zip"`), "opt/modules/a/main.tf": "",
	}, tofu)
	if len(g.Modules) != 2 || g.Modules[1].Dir != "opt/modules/a" || len(g.Faults) > 0 || len(g.Gaps) != 1 {
		t.Errorf("%d modules, faults %v, gaps %v", len(g.Modules), g.Faults, g.Gaps)
	}
}

// There are 2^60 paths here, so this ends only if modules are shared, computed sources or not.
func TestWalksModulesNotPaths(t *testing.T) {
	for _, source := range []string{`"../m%d"`, `"${var.up}/m%d"`} {
		files := map[string]string{"root/main.tf": call("a", `"../m0"`, `up = ".."`), "m60/main.tf": ""}
		for n := range 60 {
			next := fmt.Sprintf(source, n+1)
			files[fmt.Sprintf("m%d/main.tf", n)] = "variable \"up\" {}\n" + call("a", next, "up = var.up") +
				call("b", next, "up = var.up")
		}
		if g := graph(files, tofu); len(g.Modules) != 62 || !g.Whole() {
			t.Errorf("%s: %d modules, faults %v, gaps %v", source, len(g.Modules), g.Faults, g.Gaps)
		}
	}
}

func TestComputedRecursion(t *testing.T) {
	recursion := func(source, argument string) *modules.Graph {
		return graph(map[string]string{
			"root/main.tf": call("a", `"../a"`, "n = 0", "later = 0"),
			"a/main.tf":    "variable \"n\" {}\nvariable \"later\" {}\n" + call("again", source, argument),
			"end/main.tf":  "",
		}, tofu)
	}
	if g := recursion(`var.n < 0 ? "../end" : "../a"`, "n = var.n"); len(g.Faults) != 1 ||
		g.Faults[0].Kind != modules.Cycle {
		t.Errorf("with one value: faults %v", g.Faults)
	}
	// The second visit has the same n, and differs only in what it will pass on.
	if g := recursion(`var.n > 0 ? "../end" : "../a"`, "n = var.later\nlater = var.later + 1"); !g.Whole() {
		t.Errorf("with an end: faults %v, gaps %v", g.Faults, g.Gaps)
	}
	if testing.Short() {
		return // the last case runs up to the limit on calls, which takes over a second
	}
	if g := recursion(`var.n < 0 ? "../end" : "../a"`, "n = var.n + 1"); len(g.Faults) > 0 || len(g.Gaps) != 1 ||
		!strings.Contains(g.Gaps[0].Reason, "limit") {
		t.Errorf("without end: faults %v, gaps %v", g.Faults, g.Gaps)
	}
}

func TestVariablesFromTheEnvironment(t *testing.T) {
	files := map[string]string{
		"root/main.tf": "variable \"dirs\" { type = list(string) }\nvariable \"up\" { default = \".\" }\n" +
			call("a", `"${var.up}/${var.dirs[1]}"`),
		"b/main.tf": "",
	}
	opts := tofu
	if g := graph(files, opts); len(g.Gaps) != 1 || !strings.HasSuffix(g.Gaps[0].Hint, "or set TF_VAR_dirs") {
		t.Errorf("without: gaps %v", g.Gaps)
	}
	opts.Getenv = func(name string) (string, bool) {
		value, ok := map[string]string{"TF_VAR_dirs": `["a", "b"]`, "TF_VAR_up": ".."}[name]
		return value, ok
	}
	if g := graph(files, opts); !g.Whole() || g.Modules[1].Dir != "b" {
		t.Errorf("with: faults %v, gaps %v", g.Faults, g.Gaps)
	}
}

func TestLanguageBlock(t *testing.T) {
	g := graph(map[string]string{
		"root/a.tf": "terraform { required_version = \"1.0.0\" }\nlanguage {\ncompatible_with { opentofu = \">= " +
			"1.12\" }\n}",
		"root/b.tofu": `terraform { required_version = "< 2.0" }`,
	}, tofu)
	if got := g.Modules[0].RequiredVersion; len(got) != 2 || got[0].Text != ">= 1.12" || got[1].Text != "< 2.0" ||
		!g.Whole() {
		t.Errorf("got %v, faults %v", got, g.Faults)
	}
}

func TestDeepNestingIsAFaultNotACrash(t *testing.T) {
	for name, content := range map[string]string{
		"root/main.tf":      "locals { a = " + strings.Repeat("[", 100_000),
		"root/not.tf":       "locals { a = " + strings.Repeat("!", 100_000) + "true }",
		"root/main.tf.json": strings.Repeat(`{"a":`, 100_000),
	} {
		if g := graph(map[string]string{name: content}, tofu); len(g.Faults) != 1 ||
			!strings.Contains(g.Faults[0].Message, "limit") {
			t.Errorf("%s: faults %v", name, g.Faults)
		}
	}
}
