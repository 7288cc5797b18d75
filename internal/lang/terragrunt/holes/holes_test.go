package holes

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// noNames is a scope in which every variable is unknown, and is blamed on the line where it is used.
type noNames struct{}

func (noNames) Function(string) interp.Function { return nil }

func (noNames) Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	return trace.UnknownAt(diag.SpanOf(ref.Range()), "a variable"), nil
}

// pageOf lays out a template in which each HOLE is unknown.
func pageOf(t *testing.T, template string) Page {
	t.Helper()
	src := []byte(strings.ReplaceAll(template, "HOLE", "${local.u}") + "\n")
	expr, problem := syntax.ParseTemplate("a.tftpl", src)
	if problem != nil {
		t.Fatal(problem)
	}
	in := interp.New(&tgfile.File{Name: "a.tftpl", Src: src}, noNames{}, interp.NewMeter(new(interp.Decoder)))
	return LayOut(trace.On(in.Value(expr)))
}

func TestHolesInGeneratedFiles(t *testing.T) {
	for text, want := range map[string]Harm{
		`resource "a_b" "HOLE" { c = HOLE }`:                                  None,
		`resource "HOLE" "a" {}`:                                              Dependency,
		`data "a_b" "c" { provider = HOLE }`:                                  Dependency,
		`provider "HOLE" {}`:                                                  Dependency,
		`provider "a" { version = "HOLE" }`:                                   Dependency,
		`provider "a" { alias = HOLE }`:                                       Dependency,
		`module "a" { source = "./HOLE" }`:                                    Dependency,
		`module "a" { name = "HOLE" }`:                                        None,
		`variable "a" { default = "HOLE" }`:                                   None,
		`import { id = "HOLE" }`:                                              None,
		`import { to = HOLE.a }`:                                              Dependency,
		`terraform { required_version = "HOLE" }`:                             Dependency,
		"terraform {\n  backend \"HOLE\" { key = HOLE }\n}":                   None,
		"terraform {\n  # HOLE\n}":                                            None,
		"terraform {\n  HOLE\n}":                                              Requirement,
		"terraform {\n  required_providers { HOLE = \"1\" }\n}":               Requirement,
		"terraform {\n%{ if local.u }\n  cloud {}\n%{ endif }\n}":             None,
		"provider \"a\" {\n%{ if local.u }\n  version = \"1\"\n%{ endif }\n}": Dependency,
		"HOLE": Dependency,
	} {
		_, risks, parses := pageOf(t, text).Mend()
		got := None
		for _, risk := range risks {
			got = max(got, risk.Harm)
		}
		if got != want || !parses {
			t.Errorf("%s: got harm %d and parses %t, want harm %d", text, got, parses, want)
		}
	}
}

func (noNames) Insider() *interp.Evaluator { return nil }
