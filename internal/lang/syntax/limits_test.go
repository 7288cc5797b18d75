package syntax

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestWhatWouldExhaustTheParserIsRefused(t *testing.T) {
	const deep = maxDepth + 1
	for name, src := range map[string]string{
		"brackets":        "a = " + strings.Repeat("[", deep),
		"negations":       "a = " + strings.Repeat("!", deep) + "b",
		"a sum":           "a = (" + strings.Repeat("1 +\n", deep) + "1)",
		"conditions":      "a = " + strings.Repeat("a ? b : ", deep) + "c",
		"splats":          "a = b" + strings.Repeat("[*]", deep),
		"blocks":          strings.Repeat("a {\n", deep),
		"templates":       "a = " + strings.Repeat(`"${`, deep),
		"directives":      `a = "` + strings.Repeat("%{ if a }", deep),
		"a heredoc":       "a = <<E\n${" + strings.Repeat("(", deep),
		"after a heredoc": "a = <<-E\n\"\n  E\nb = " + strings.Repeat("(", deep),
		"no comment":      "/* " + strings.Repeat("(", deep),
		"a long list":     "a = [" + strings.Repeat("1,", maxTokens) + "]",
		"a long heredoc":  "a = <<E\n" + strings.Repeat("a\n", 200_000) + "E\n",
		"a long number":   "a = " + strings.Repeat("1", 300_000),
		"number.json":     `{"a": ` + strings.Repeat("1", 300_000),
		".json":           strings.Repeat(`{"a":`, deep),
		"string.json":     `{"a": "\u0024{` + strings.Repeat("[", deep) + `"}`,
	} {
		_, p := Parse("f", []byte(src), strings.HasSuffix(name, ".json"))
		if p == nil || !strings.Contains(p.Message, "the limit of") {
			t.Errorf("%s: got %+v", name, p)
		}
		if _, ok := Skim("f", []byte(src), &Outline{}); ok {
			t.Errorf("%s: it is skimmed", name)
		}
	}
}

func TestWhatOnlyLooksDeepIsRead(t *testing.T) {
	if testing.Short() {
		t.Skip("its files are as large as a limit, and take seconds to parse")
	}
	const many = maxDepth + 1
	for name, src := range map[string]string{
		"a string":       `a = "` + strings.Repeat(`[-\"$${`, many) + `"`,
		"comments":       "# " + strings.Repeat("-", many) + "\n/* " + strings.Repeat("(", many) + " */",
		"a heredoc":      "a = <<E\n" + strings.Repeat("[ ${a} %{if b}c%{else}d%{endif}\n", many/4) + "E\n",
		"a list":         "a = [" + strings.Repeat("-1, a[0], ", many) + "]",
		"an object":      "a = {\n" + strings.Repeat("a-b = !c # d\n", many) + "}",
		"brackets.json":  `{"a": "` + strings.Repeat("[", many) + `"}`,
		"many keys.json": `{"a": [` + strings.Repeat(`{"b": []},`, many) + `1]}`,
	} {
		if _, p := Parse("f", []byte(src), strings.HasSuffix(name, ".json")); p != nil {
			t.Errorf("%s: %+v", name, p)
		}
	}
}

// FuzzMeasure compares the estimate with the real lexer: it may see more levels than are there, and never fewer.
func FuzzMeasure(f *testing.F) {
	for _, seed := range []string{
		"a = [{b = (c)}]", "a = \"${[\"${b}\"]}\" # (\n", "a = <<-E\n ${(b)}\n E\n/* ( */ b = [", `"\"$${%%{%{if (a)}"`,
		"0\xed\"0((",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		tokens, diags := hclsyntax.LexConfig([]byte(src), "", hcl.InitialPos)
		depth, deepest := 0, 0
		for _, token := range tokens {
			switch token.Type {
			case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp,
				hclsyntax.TokenTemplateControl:
				depth++
			case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
				depth = max(depth-1, 0)
			default:
			}
			deepest = max(deepest, depth)
		}
		if got := estimateSize([]byte(src), native); got.depth < deepest {
			t.Errorf("measured %d levels, and the lexer has %d (%v)", got.depth, deepest, diags)
		}
	})
}
