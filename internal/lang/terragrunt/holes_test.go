package terragrunt

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// noNames is a scope in which every variable is unknown, and its reason points at the line where it is used.
type noNames struct{}

func (noNames) Unredacted() *tgeval.Evaluator { return nil }

func (noNames) Function(string) tgeval.Function { return nil }

func (noNames) Variable(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	return tgeval.UnknownAt(diag.SpanOf(ref.Range()), "a variable"), nil
}

// filledTemplate fills the holes of a template in which each HOLE is unknown.
func filledTemplate(t *testing.T, template string) filledText {
	t.Helper()
	src := []byte(strings.ReplaceAll(template, "HOLE", "${local.u}") + "\n")
	expr, invalid := syntax.ParseTemplate("a.tftpl", src)
	if invalid != nil {
		t.Fatal(invalid)
	}
	in := tgeval.New("a.tftpl", src, noNames{}, tgeval.NewMeter(new(tgeval.Decoder)))
	return fillHoles(tgeval.MarkedText(in.Value(expr)))
}

func TestHolesInGeneratedFiles(t *testing.T) {
	for text, want := range map[string]Uncertainty{
		`resource "a_b" "HOLE" { c = HOLE }`:                                  Certain,
		`resource "HOLE" "a" {}`:                                              MayAdd,
		`data "a_b" "c" { provider = HOLE }`:                                  MayAdd,
		`provider "HOLE" {}`:                                                  MayAdd,
		`provider "a" { version = "HOLE" }`:                                   MayAdd,
		`provider "a" { alias = HOLE }`:                                       MayAdd,
		`module "a" { source = "./HOLE" }`:                                    MayAdd,
		`module "a" { name = "HOLE" }`:                                        Certain,
		`variable "a" { default = "HOLE" }`:                                   Certain,
		`import { id = "HOLE" }`:                                              Certain,
		`import { to = HOLE.a }`:                                              MayAdd,
		`terraform { required_version = "HOLE" }`:                             MayAdd,
		"terraform {\n  backend \"HOLE\" { key = HOLE }\n}":                   Certain,
		"terraform {\n  # HOLE\n}":                                            Certain,
		"terraform {\n  HOLE\n}":                                              MayAddRequirements,
		"terraform {\n  required_providers { HOLE = \"1\" }\n}":               MayAddRequirements,
		"terraform {\n%{ if local.u }\n  cloud {}\n%{ endif }\n}":             Certain,
		"provider \"a\" {\n%{ if local.u }\n  version = \"1\"\n%{ endif }\n}": MayAdd,
		"HOLE": MayAdd,
	} {
		_, risky, parses := filledTemplate(t, text).cutUnknownParts()
		got := Certain
		for _, h := range risky {
			got = max(got, h.uncertainty)
		}
		if got != want || !parses {
			t.Errorf("%s: got uncertainty %d and parses %t, want %d", text, got, parses, want)
		}
	}
}
