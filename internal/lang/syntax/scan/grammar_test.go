package scan

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// grammar has the forms of each symbol, with one that holds no further nesting first. A symbol is a capital after @.
var grammar = map[byte][]string{
	// Body.
	'B': {"", "@I@L@B", "@I@L@B", "@I@L@I@L@B", "@L@B"},
	// Item.
	'I': {"@N@S=@S@E", "@N = @E", "@N@H@S{@L@B}", "@N@H {@S@N = @E@S}", "b {@S}"},
	// Labels.
	'H': {"", " @N@H", `@S"x.y"@H`, ` "é"`, ` ""`},
	// Name.
	'N': {"a", "b", "c", "e1", "E", "_x", "a-b", "for", "in", "if", "null", "true", "forx", "name", "x9", "y", "z"},
	// Space.
	'S': {"", "", " ", " ", "\t", " /* c */ ", "/*\n*/", "/*é*/"},
	// Line end.
	'L': {"\n", "\n", "\r\n", " # c\n", "// é\r\n", "\n\n  "},
	// Space in brackets.
	'W': {"", "@S", "@L"},
	// Operator.
	'O': {"+", " - ", "*", " / ", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||"},
	// Expression.
	'E': {"@A", "@A", "@T", "@T", "@T", "@T@P", "@T@S@O@S@E", "@T@S?@S@E@S: @E", "-@E", "!@S@E"},
	// Atom.
	'A': {"@N", "0", "12.50", "1e3", "2E-2", `""`, `"x y"`, `"日本"`, "@N.@N", "false"},
	// Step.
	'P': {".@N", ".0", ".*", "[*]", "[@W@E@W]", "@P@P", "@S.@S@N"},
	// Values.
	'V': {"", "@E@W", "@E@W,@W@V", "@A, @V"},
	// Pairs.
	'K': {"", "@A@S=@S@E", "@A = @E@L@K", "@E : @E,@W@K", "(@E) = @E@L@K"},
	// Loop.
	'F': {"for @N in @E", "for @N@W,@W@N in @W@E"},
	// Condition.
	'C': {"", " @Wif @E"},
	// In quotes.
	'Q': {
		"", "@X@Q", "@X@Q", `\n@Q`, `\"@Q`, `\\@Q`, `\u00e9@Q`, "%{if @E}@Q%{else}@Q%{ endif ~}",
		"%{~ @F }@Q%{endfor}@Q",
	},
	// In a heredoc.
	'D': {
		"", "@X@D", "@X@D", "\n@D", "\r\n  @D", `"\@D`, "E@D", "%{ if @E }@D%{ endif }@D", "%{@W@F@W~}\n@D%{~ endfor }",
	},
	// In either.
	'X': {
		"x", " ", "é", "$", "%", "$${", "%%{", "{", "}", "~", "#", "/*", "${@E}", "${~@W@E@W~}", "${@A}", "\u00a0",
		"e\u0301 x",
	},
	'T': { // term
		"@A", "(@W@E@W)", "[@W@V]", "[@V]", "{@W@K}", "{@K}", "@N(@W@V)", "@N@S::@S@N(@E@W...@W)", `"@Q"`, `"@Q"`,
		"[@W@F@W: @E@C@W]", "{@W@F : @E@W=>@W@E@C}", "{@F : @E => @E...@C}", "<<E\n@D\nE\n", "<<-E\r\n  @D\r\n  E \r\n",
	},
}

// writer makes files from the grammar. Most are valid, and the rest are nearly so.
type writer struct{ *rand.Rand }

func newWriter(seed uint64) writer { return writer{rand.New(rand.NewPCG(seed, 0))} }

func (w writer) file() string { return w.expand("@I@L@B", 3+w.IntN(7)) }

func (w writer) expand(form string, depth int) string {
	before, after, found := strings.Cut(form, "@")
	if !found {
		return form
	}
	forms := grammar[after[0]]
	chosen := forms[0]
	if depth > 0 || after[0] == 'N' {
		chosen = forms[w.IntN(len(forms))]
	}
	return before + w.expand(chosen, depth-1) + w.expand(after[1:], depth)
}

// damage replaces a few bytes with a few from elsewhere in the text.
func (w writer) damage(text string) string {
	cut, from := w.IntN(len(text)), w.IntN(len(text))
	return text[:cut] + text[from:min(from+w.IntN(3), len(text))] + text[min(cut+w.IntN(3), len(text)):]
}

func TestFilesFromTheGrammar(t *testing.T) {
	const files = 3000
	var valid, vouched int
	for seed := range uint64(files) {
		w := newWriter(seed)
		text := w.file()
		isVouched, isValid := compare(t, text)
		if isValid {
			valid++
		}
		if isVouched {
			vouched++
			compare(t, w.damage(text))
		}
	}
	if valid < files/2 || vouched < valid*9/10 {
		t.Errorf("of %d files, %d are valid and %d vouched for", files, valid, vouched)
	}
}

// FuzzGrammar reaches deep valid files, which a fuzzer that changes bytes seldom does.
func FuzzGrammar(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) {
		w := newWriter(seed)
		text := w.file()
		compare(t, text)
		compare(t, w.damage(text))
	})
}
