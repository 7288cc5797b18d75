package scan

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	corpus  = flag.String("corpus", "", "also compare every HCL file below these `folders`, separated as PATH is")
	longest = flag.Int("pieces", 3, "try every sequence of up to this `number` of pieces")
)

// leftovers fills a skimmer's nodes, so that a comparison shows whatever is not cleared.
const leftovers = "z = 0\nb x y z {\n a = 1\n b \"w\" {}\n}\nb v { y = 2 }\n"

// compare fails the test if the scanner vouches for a text and hcl/v2 disagrees in any way.
// It returns who has accepted the text.
func compare(t testing.TB, text string) (vouched, valid bool) {
	t.Helper()
	src := []byte(text)
	skimmer := new(Skimmer)
	skimmer.File("other", []byte(leftovers), &Outline{Blocks: map[string]*Outline{"b": {}}})
	// This asks for the fewest positions, so it gives up least often.
	vouched = skimmer.File("f", src, &Outline{Only: []string{}}) != nil
	file, diags := hclsyntax.ParseConfig(src, "f", hcl.InitialPos)
	if diags.HasErrors() {
		if vouched {
			t.Fatalf("the scanner vouches for %q, and hcl/v2 says: %v", text, diags)
		}
		return false, false
	}
	want := file.Body.(*hclsyntax.Body)
	for _, outline := range []*Outline{
		{}, {Only: []string{"a"}, Blocks: map[string]*Outline{"b": {}}}, outlineOf(want),
	} {
		got := skimmer.File("f", src, outline)
		vouched = got != nil
		if !vouched {
			continue
		}
		if where := difference(got, want, outline); where != "" {
			t.Fatalf("the scanner and hcl/v2 differ on %q, in %s", text, where)
		}
	}
	return vouched, true
}

// outlineOf returns an outline that reads all of a body.
func outlineOf(body *hclsyntax.Body) *Outline {
	all := &Outline{Blocks: map[string]*Outline{}}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if b, ok := node.(*hclsyntax.Block); ok {
			all.Blocks[b.Type] = all
		}
		return nil
	})
	return all
}

func difference(got, want *hclsyntax.Body, outline *Outline) string {
	if outline.Only == nil && (got.SrcRange != want.SrcRange || got.EndRange != want.EndRange) {
		return fmt.Sprintf("the range of a body: %#v, want %#v", got.SrcRange, want.SrcRange)
	}
	read := 0
	for name, attr := range want.Attributes {
		if outline.Only == nil || slices.Contains(outline.Only, name) {
			read++
			if !sameArgument(got.Attributes[name], attr) {
				return fmt.Sprintf("the argument %s on line %d", name, attr.SrcRange.Start.Line)
			}
		}
	}
	if len(got.Attributes) != read || len(got.Blocks) != len(want.Blocks) {
		return "the number of items"
	}
	for i, b := range want.Blocks {
		header := *got.Blocks[i]
		inner := header.Body
		header.Body = b.Body
		if !reflect.DeepEqual(&header, b) {
			return fmt.Sprintf("the block on line %d", b.TypeRange.Start.Line)
		}
		if outline.Blocks[b.Type] == nil {
			if len(inner.Attributes)+len(inner.Blocks) > 0 {
				return "a body that is not read"
			}
		} else if where := difference(inner, b.Body, outline.Blocks[b.Type]); where != "" {
			return where
		}
	}
	return ""
}

func sameArgument(got, want *hclsyntax.Attribute) bool {
	if got == nil || got.Expr.Range() != want.Expr.Range() {
		return false
	}
	parsed := *got
	parsed.Expr = Tree(got.Expr).(hclsyntax.Expression)
	return reflect.DeepEqual(&parsed, want)
}

// usual holds what the scanner must vouch for, or it would save no time.
var usual = []string{
	"",
	"# only a comment",
	"\uFEFFa = 1\r\n\r\nb \"x\" y {\r\n  a = <<E\r\n$x\r\nE\r\n} // end\r\n",
	"/* c */ # d\nb { a = true }\nb {}\nb {\n  b { c = null }\n}",
	"a = [1, 2.5, 1e3, \"\", \"x\", {k = v.w, \"l\" : f(x, y,)\n m = {}}, [],\n]",
	"a = \"é, 日本語, 🚀\" /* ü */\nb \"ü\" { a = [\"ж\", x] }\n# e\u0301\n",
	`a = "\n\"\\\u00e9\U0001F680 $ % $$ $${x} %%{y} ${~ x ~} %{ if a }b%{ else }c%{ endif }%{~ for k, v in m ` +
		`~}${k}%{ endfor }"`,
	"a = <<-EOT\n  x ${f(<<I\n  EOT\nI\n)}EOT\n  \"\\q 100%\n  EOT\n",
	"a = -x.y[0].*.z.1[*].w[\"k\"] + !b * (c\n% 2) >= 1 && d != e || f ? g : h ? i : j",
	"a = {\n for k, v in m : k => v... if v\n}\nc = [for x in p::q::r(y...) : x.0.a]",
}

// broken holds what hcl/v2 refuses, and a careless scanner would not.
var broken = []string{
	"a = 1\na = 2", "b {\n b {\n a = 1\n a = 2\n }\n}", "a = 1 b = 2", "b { a = 1\n}", "b {\n a = 1 }", "b { b {} }",
	"b {} b {}", "b \"${x}\" {}",
	"a == 1", "a => 1", "a = 1.2.3", "a = x.0.1", "a = x.0.e1", "a = 1e9999999999", "a = x.*.y.*", "a = x ? y :: z",
	"a = p::q", "a = f(x,...)",
	"a = [for]", "a = {for = 1}", "a = [for x in y : x => x]", "a = {for x in y : x}", "a = [for x in y : x...]",
	"a = {k = 1 l = 2}", "a = {k = 1~}",
	`a = "\q"`, `a = "\ud800"`, `a = "\u12"`, "a = \"x\ny\"", `a = "${}"`, `a = "%{ if x }"`,
	`a = "%{ for x in y }%{ else }%{ endfor }"`,
	"a = <<E\nx\nE", "a = <<E \nE\n", "a = <<E\n\rx\nE\n", "a = 1 /* x", "a = 1\rb = 2", "a = \"\xff\"", "a = 1\x00",
	"a = x <<E\nE\n",
}

func TestVouchesForWhatIsUsual(t *testing.T) {
	for _, text := range usual {
		if vouched, _ := compare(t, text); !vouched {
			t.Errorf("%q is left to hcl/v2", text)
		}
	}
}

func TestDoubtsWhatIsBroken(t *testing.T) {
	for _, text := range broken {
		if _, valid := compare(t, text); valid {
			t.Errorf("%q is not broken", text)
		}
	}
}

// The lexer of hcl/v2 has its oddest corners in short runs of these pieces, so all such runs are tried.
func TestEveryShortSequence(t *testing.T) {
	inString := []string{"$", "%", "{", "}", "~", "E", "\n", "\r\n", `"`, `\`, "é"}
	for frame, pieces := range map[string][]string{
		"a = \"%s\"\nc = 1":        inString,
		"a = <<E\n%s\nE\nc = 1":    inString,
		"a = <<E\r\n%sE\r\nc = 1":  inString,
		"a = [x%s]":                {".", "1", "e", "-", "*", "[", "]", " ", "\n", ",", "/"},
		"a = f(1%s)":               {".", "1", "e", "+", "=", "<", ">", "!", ":", "?", "("},
		"%s":                       {"b", "{", "}", "=", "\n", "\r", " ", "#", "/*", "*/", `""`},
		"a = {%s}":                 {"for ", "x ", "in ", ":", "=", ">", "\n", ",", "...", "if ", "for x in x:x"},
		`a = "%s"` + "\n" + `c= 1`: {"%{if x}", "%{else}", "%{endif}", "%{for x in y}", "%{endfor}", "${x~}"},
	} {
		vouched := 0
		var extend func(run string, more int)
		extend = func(run string, more int) {
			text := strings.Replace(frame, "%s", run, 1)
			if new(Skimmer).File("f", []byte(text), &Outline{}) != nil {
				compare(t, text)
				vouched++
			}
			for i := 0; i < len(pieces) && more > 0; i++ {
				extend(run+pieces[i], more-1)
			}
		}
		extend("", *longest)
		if vouched < 4 {
			t.Errorf("only %d texts of the form %q were compared", vouched, frame)
		}
	}
}

func TestSolitaryCharactersTakeAColumnEach(t *testing.T) {
	var text strings.Builder
	for r := rune(0x80); r <= unicode.MaxRune; r++ {
		if unicode.Is(singleColumn, r) {
			fmt.Fprintf(&text, "x%c%[1]c", r)
		}
	}
	if vouched, _ := compare(t, `a = "`+text.String()+`"`); !vouched {
		t.Error("they are left to hcl/v2")
	}
	for _, joined := range []string{"e\u0301", "\u0301", "👍🏽", "🇩🇪", "\u0600", "\u1100\u1161", "👩\u200d💻"} {
		if vouched, _ := compare(t, `a = "`+joined+`"`); vouched {
			t.Errorf("%q is not left to hcl/v2", joined)
		}
	}
}

func TestAnArgumentActsAsItsTree(t *testing.T) {
	attrs := new(Skimmer).File("f", []byte("list = [1, x.y]\nref = x.y\nsum = 1 + 2"), &Outline{}).Attributes
	if items, diags := hcl.ExprList(attrs["list"].Expr); len(items) != 2 || len(attrs["list"].Expr.Variables()) != 1 {
		t.Errorf("the list has %d items: %v", len(items), diags)
	}
	if ref, diags := hcl.AbsTraversalForExpr(attrs["ref"].Expr); len(ref) != 2 {
		t.Errorf("the reference is %v: %v", ref, diags)
	}
	if sum, diags := attrs["sum"].Expr.Value(nil); sum.AsBigFloat().String() != "3" {
		t.Errorf("the sum is %#v: %v", sum, diags)
	}
}

func TestFilesOnDisk(t *testing.T) {
	for _, dir := range append(filepath.SplitList(*corpus), "../../../../testdata") {
		var files, valid, vouched int
		err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() ||
				!slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, filepath.Ext(name)) {
				return err
			}
			src, err := os.ReadFile(name)
			isVouched, isValid := compare(t, string(src))
			files++
			if isVouched {
				vouched++
			} else if isValid {
				t.Logf("%s is valid, and left to hcl/v2", name)
			}
			if isValid {
				valid++
			}
			return err
		})
		t.Logf("%s: %d files, %d valid, %d vouched for", dir, files, valid, vouched)
		if err != nil || files == 0 {
			t.Errorf("%s has no files: %v", dir, err)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, text := range slices.Concat(usual, broken) {
		f.Add(text)
	}
	for seed := range uint64(40) {
		f.Add(newWriter(seed).file())
	}
	f.Fuzz(func(t *testing.T, text string) {
		// hcl/v2 can take minutes over what is left to it.
		if new(Skimmer).File("f", []byte(text), &Outline{Only: []string{}}) != nil {
			compare(t, text)
		}
	})
}
