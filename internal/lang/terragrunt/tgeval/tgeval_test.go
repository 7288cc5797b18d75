package tgeval

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// testScope has these names:
//
//   - u and w are unknown
//   - some is a collection that has at least the element "a"
//   - private.X is a private value, whose text is privateValues[X]
//   - missing() fails for want of a file, and flaky() with an error that Terragrunt may not have
type testScope struct {
	src        []byte
	unredacted bool
}

var privateValues = map[string]string{"token": "hunter2", "version": "1.2.3", "stage": "prod"}

func (s testScope) evaluator() *Evaluator { return New("a.hcl", s.src, s, NewMeter(new(Decoder))) }

func (s testScope) Unredacted() *Evaluator {
	return testScope{src: s.src, unredacted: true}.evaluator()
}

func (s testScope) Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	name := ref.Traversal.RootName()
	reason := &Reason{What: name, Pos: diag.SpanOf(ref.Range()), Private: name == "private"}
	switch {
	case name == "private" && s.unredacted:
		return cty.StringVal(privateValues[ref.Traversal[1].(hcl.TraverseAttr).Name]), nil
	case name == "some":
		return AtLeast(cty.SetVal([]cty.Value{cty.StringVal("a")}), reason), nil
	case name == "u" || name == "w" || name == "private":
		return Unknown(reason), nil
	}
	return Errorf(ref, "no variable %s", name)
}

func (testScope) Function(name string) Function {
	err := map[string]error{
		"missing": CallError{Message: "no file", Hint: "restore it", Missing: Missing{Files: []string{"f"}}},
		"flaky":   errors.New("it may work elsewhere"),
	}[name]
	if err == nil {
		return nil
	}
	return func(Call) (cty.Value, error) { return cty.NilVal, err }
}

func evaluate(t *testing.T, src string) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(src), "a.hcl", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return testScope{src: []byte(src)}.evaluator().Value(expr)
}

// show spells a string, with the reason for each hole in angle brackets.
func show(v cty.Value) string {
	pieces, _ := ToText(v, diag.Span{})
	var shown strings.Builder
	for _, p := range pieces {
		shown.WriteString(p.Text)
		if p.IsHole() {
			shown.WriteString("<" + p.Reason.What + ">")
		}
	}
	return shown.String()
}

func TestKnownPartsSurviveUnknownOnes(t *testing.T) {
	for _, c := range []struct{ expr, want string }{
		{`"a${u}b${w}"`, "a<u>b<w>"},
		{`format("%s-%s", "a", u)`, "a-<u>"},
		{`join("/", ["a", "${u}b"])`, "a/<u>b"},
		{`jsonencode({ a = u })`, `{"a":"<u>"}`},
		{`trimspace(" a${u}b ")`, "a<u>b"},
		{`upper("a${u}")`, "<u>"},
		{`{ a = u, b = "x" }.b`, "x"},
		{`{ a = u, b = w }.b`, "<w>"},
		{`[u, "x"][w]`, "<w>"},
		{`merge({ a = u }, { b = "x" }).b`, "x"},
		{`u ? "x" : "x"`, "x"},
		{`u ? "x" : "y"`, "<u>"},
		{`true ? "x" : nothing`, "x"},
		{`"a%{ for x in u }${x}%{ endfor }"`, "a<u>"},
		{`"%{ for x in ["a", u] }${x},%{ endfor }"`, "a,<u>,"},
		{`length(some)`, "<some>"},
		{`run_cmd("./a.sh", "token")`, `<run_cmd("./a.sh", ...)>`},
		{`run_cmd("echo token")`, "<run_cmd(...)>"},
		{`try(nothing, "x")`, "x"},
		{`try(run_cmd(), "x")`, "<run_cmd()>"},
		{`can(missing())`, "false"},
		{`cidrhost("fd00::/8", 1)`, "<an expression that lockaudit does not evaluate>"},
		{`format("%999999999s", "")`, "<" + BeyondLimits + ">"},
	} {
		if got := show(evaluate(t, c.expr)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.expr, got, c.want)
		}
	}
}

func TestAPrivateValueShowsOnlyAsAVersionOrAChoice(t *testing.T) {
	for _, c := range []struct{ expr, want string }{
		{`private.token`, "<private>"},
		{`"a${upper(private.token)}"`, "a<private>"},
		{`private.version`, "1.2.3"},
		{`private.stage == "prod" ? "x" : "y"`, "x"},
		{`{ prod = "x", dev = "y" }[private.stage]`, "x"},
		{`lookup({ prod = "x" }, private.stage, "y")`, "x"},
		{`lookup({ prod = "x" }, "dev", private.token)`, "<private>"},
	} {
		if got := show(evaluate(t, c.expr)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.expr, got, c.want)
		}
	}
}

func TestWhetherTerragruntIsSureToFail(t *testing.T) {
	for _, c := range []struct{ expr, message, missing string }{
		{`nothing`, "no variable nothing", ""},
		{`missing()`, "missing(): no file", "f"},
		{`flaky()`, "", ""},
		{`upper([])`, "upper(...): it does not take these arguments", ""},
		{`tolist([1, []])`, "", ""},
		{`"a${[]}"`, "this cannot be a part of a string", ""},
		{`null ? 1 : 2`, "the condition is neither true nor false", ""},
		{`jsondecode("{hunter2")`, "jsondecode(...): its text does not decode", ""},
		{`try(missing(), missing())`, "try(...): no argument has a value", "f f"},
		{`try(missing(), flaky())`, "", "f"},
		{`u ? missing() : 1`, "", ""},
		{`[for x in u : missing()]`, "", ""},
		{`[for x in sort(some) : missing()]`, "missing(): no file", "f"},
	} {
		reason := ReasonIn(evaluate(t, c.expr))
		var message string
		if reason.Fails() {
			message = reason.Diagnostic.Message
		}
		if missing := strings.Join(reason.Missing.Files, " "); message != c.message || missing != c.missing {
			t.Errorf("%s: got %q and the files %q, want %q and %q", c.expr, message, missing, c.message, c.missing)
		}
	}
}

func TestPatterns(t *testing.T) {
	for expr, want := range map[string][]string{
		`"../${u}/a.tf"`:               {"../*/a.tf"},
		`u ? "a" : w ? "b" : "c/${w}"`: {"a", "b", "c/*"},
		`u ? "a" : []`:                 {"*"},
	} {
		if got := MarkedText(evaluate(t, expr)).Patterns(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", expr, got, want)
		}
	}
}
