package tgconfig

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// open returns the configuration of the unit in the folder u of a repository that has these other files too.
func open(t *testing.T, opts Options, unit string, others map[string]string) *Config {
	t.Helper()
	files := fstest.MapFS{".git/HEAD": {}, "u/terragrunt.hcl": {Data: []byte(unit)}}
	for name, content := range others {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	opts.Top = "."
	c, err := loaderOf(files).Begin(opts).Unit(&Place{Dir: "u", Home: "u"}, filename.Unit)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// show returns the text of a setting, or "unknown: " and the reason.
func show(s Setting) string {
	if reason := s.Reason(); reason != nil {
		return "unknown: " + reason.What
	}
	text, _ := s.Text()
	return text
}

func includeBlock(name, more string) string {
	return fmt.Sprintf("include %q {\npath = \"../%[1]s.hcl\"\n%s\n}\n", name, more)
}

func TestPrecedence(t *testing.T) {
	parents := map[string]string{
		"a.hcl": "locals { l = \"local\" }\ninputs = { x = \"a\" }", "b.hcl": `inputs = { x = "b" }`,
		"list.hcl": `inputs = { x = [1] }`, "private.hcl": `inputs = { x = "hunter2" }`,
		"path.hcl": `inputs = { x = path_relative_to_include() }`,
	}
	for _, c := range []struct{ name, unit, want string }{
		{"the unit wins", includeBlock("a", "") + `inputs = { x = "own" }`, "own"},
		{"the later include wins", includeBlock("a", "") + includeBlock("b", ""), "b"},
		{"no_merge", includeBlock("a", "") + includeBlock("b", `merge_strategy = "no_merge"`), "a"},
		{"exposed", includeBlock("a", "expose = true") + `inputs = { x = include.a.locals.l }`, "local"},
		{"a parent answers for the unit", includeBlock("path", ""), "u"},
		{"a private parent", includeBlock("private", ""), "unknown: a value in a file that git ignores"},
		{
			"deep", includeBlock("list", `merge_strategy = "deep"`) + `inputs = { x = [2] }`,
			"unknown: a deep merge of inputs.x",
		},
	} {
		if got := show(open(t, Options{}, c.unit, parents).Inputs().Get("x")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnAutoincludeWinsOverTheUnit(t *testing.T) {
	c := open(t, Options{}, `inputs = { x = "own" }`, map[string]string{"u/" + autoincludeFile: `inputs = { x = 1 }`})
	if got := show(c.Inputs().Get("x")); got != "1" {
		t.Errorf("got %q", got)
	}
}

func TestIncludeError(t *testing.T) {
	parents := map[string]string{".gitignore": "ignored.hcl", "a.hcl": "", "nested.hcl": includeBlock("a", "")}
	for _, c := range []struct {
		unit, want string
		isRejected bool
	}{
		{includeBlock("a", ""), "<nil>", false},
		{includeBlock("ignored", `merge_strategy = "no_merge"`), "<nil>", false},
		{includeBlock("ignored", ""), "a file that is missing, and that git ignores", false},
		{`include { path = get_env("A") }`, `get_env("A")`, false},
		{`include {}`, "an include has no path", true},
		{includeBlock("none", ""), "there is no none.hcl to include", true},
		{includeBlock("a", `merge_strategy = "all"`), `an include has no merge_strategy "all"`, true},
		{includeBlock("nested", ""), "a file that is included has an include, and Terragrunt allows one level", true},
	} {
		err := open(t, Options{}, c.unit, parents).IncludeError()
		if fmt.Sprint(err) != c.want || diag.Is(err, diag.InvalidConfig) != c.isRejected {
			t.Errorf("%s: got %#v", c.unit, err)
		}
	}
}

func TestStaticErrors(t *testing.T) {
	for _, c := range []struct{ unit, message, hint string }{
		{`input = {}`, "Terragrunt has no argument named input here", "write inputs"},
		{`inputs {}`, "Terragrunt has no block named inputs here", "write inputs = { ... }"},
		{`setting_of_a_later_release = 1`, "", ""},
		{`dependency "a" {}`, `dependency "a" has no config_path, which Terragrunt requires`, ""},
		{`generate {}`, "this generate block has no label, which Terragrunt requires", ""},
		{"locals {}\nlocals {}", "Terragrunt allows one locals block in a file", "merge the two blocks"},
		{"include {}\ninclude {}", "Terragrunt allows one include without a label", "give each include a label"},
		{`inputs = local.a`, "local.a is not declared in this file", ""},
		{`inputs = try(local.a, {})`, "", ""},
		{`inputs = get_emv("A")`, "Terragrunt has no function named get_emv", "write get_env"},
		{`inputs = dependency.a.output`, "a dependency has no attribute named output", "write outputs"},
		{`locals { a = dependency.a.outputs }`, "a local cannot use a dependency", "use it in inputs"},
		{`locals { a = try(local.a, 1) }`, "local.a leads into a circle of locals", ""},
	} {
		got := append(open(t, Options{}, c.unit, nil).StaticErrors(), diag.Diagnostic{})[0]
		if got.Message != c.message || got.Hint != c.hint {
			t.Errorf("%s: got %q, %q", c.unit, got.Message, got.Hint)
		}
	}
}

func TestGetEnv(t *testing.T) {
	env := pipeline.Env{"A": {Text: "a", Set: true}, "TOKEN": {Text: "hunter2", Set: true, FromProcess: true}}
	for _, c := range []struct {
		env        pipeline.Env
		expr, want string
	}{
		{nil, `get_env("A", "b")`, `unknown: get_env("A", ...)`},
		{env, `get_env("A", "b")`, "a"},
		{env, `get_env("B", false) == "false"`, "true"},
		{env, `try(get_env("B"), "b")`, "b"},
		{env, `get_env("TOKEN")`, `unknown: get_env("TOKEN"), whose value is from the process and would be shown`},
		{env, `get_env("TOKEN") == "" ? "anonymous" : "known"`, "known"},
	} {
		config := open(t, Options{Env: c.env}, "terraform_binary = "+c.expr, nil)
		if got := show(config.Setting("", "terraform_binary")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.expr, got, c.want)
		}
	}
}

func TestAssumeIgnoredFiles(t *testing.T) {
	for assumes, want := range map[bool]string{
		false: "false",
		true:  `unknown: fileexists("mine.yaml"), whose file git ignores, and is not here`,
	} {
		opts, ignore := Options{AssumeIgnoredFiles: assumes}, map[string]string{".gitignore": "mine.*"}
		c := open(t, opts, `terraform_binary = fileexists("mine.yaml")`, ignore)
		if got := show(c.Setting("", "terraform_binary")); got != want || !c.own.evaluation.MissesIgnoredFile() {
			t.Errorf("%t: got %q, want %q", assumes, got, want)
		}
	}
}
