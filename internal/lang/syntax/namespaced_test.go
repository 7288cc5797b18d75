package syntax

import (
	"strings"
	"testing"
)

func TestTheScannerAndTheParserFindTheSameNamespacedCall(t *testing.T) {
	var skimmer Skimmer
	for _, marked := range []string{ // ^ stands before the :: that is to be found
		"a = provider^::b::c()",
		"b {\nc = \"arn::d() ${upper(core ^:: lower(1))}\"\n}\na = e::f()",
		"a = <<E\n%{if b^::c()}%{endif}\nE\n",
		"a = \"b::c()\" # d::e()",
	} {
		src, want := []byte(strings.Replace(marked, "^", "", 1)), max(strings.Index(marked, "^"), 0)
		body, fault := Parse("a.tf", src, false)
		_, skimmed := skimmer.Skim("a.tf", src, &Outline{})
		if fault != nil || !skimmed {
			t.Fatalf("%s: skimmed is %t, and the fault is %v", marked, skimmed, fault)
		}
		if parsed, scanned := NamespacedCall(body, src), skimmer.NamespacedCall(); parsed != want || scanned != want {
			t.Errorf("%s: got %d and %d, want %d", marked, parsed, scanned, want)
		}
	}
}
