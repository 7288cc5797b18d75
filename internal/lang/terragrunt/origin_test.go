package terragrunt

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// checkEnd fails unless a span has no end, or an end that lies after its start and inside the file whose text is src.
func checkEnd(t *testing.T, pos diag.Span, src string) {
	t.Helper()
	if pos.EndLine == 0 && pos.EndColumn == 0 {
		return
	}
	lines := strings.Split(src, "\n")
	switch {
	case cmp.Or(cmp.Compare(pos.End().Line, pos.Line), cmp.Compare(pos.End().Column, pos.Column)) < 0:
		t.Errorf("%+v ends before it starts", pos)
	case pos.End().Line > len(lines) || pos.End().Column < 1 || pos.End().Column > len(lines[pos.End().Line-1])+1:
		t.Errorf("%+v ends outside the file", pos)
	}
}

// spell writes a span as FILE:LINE:COLUMN-LINE:COLUMN.
func spell(pos diag.Span) string {
	return fmt.Sprintf("%s:%d:%d-%d:%d", path.Base(pos.Filename), pos.Line, pos.Column, pos.EndLine, pos.EndColumn)
}

func TestOriginHasAnEndOnlyWhereItIsKnown(t *testing.T) {
	for _, c := range []struct{ name, contents, file, find, want string }{
		{"heredoc", "<<E\na = 1\nb = 22\nE", "", "22", "terragrunt.hcl:9:5-9:7"},
		{"indented heredoc", "<<-E\n    a = 1\n    b = 22\n    E", "", "22", "terragrunt.hcl:9:5-9:11"},
		{"not ASCII", "<<E\nb = \"é\"\nE", "", `"é"`, "terragrunt.hcl:8:5-8:8"},
		{"several lines", "<<E\nb = [\n]\nE", "", "[\n]", "terragrunt.hcl:8:5-0:0"},
		{"before a value", "<<E\n\nbb = ${1}\nE", "", "bb", "terragrunt.hcl:9:1-9:3"},
		{"in a value", "<<E\n\nb = ${1e9}\nE", "", "1000000000", "terragrunt.hcl:9:5-0:0"},
		{"after a hole", "<<E\n\nx { b = [${local.u}, 22] }\nE", "", "22", "terragrunt.hcl:9:31-0:0"},
		{
			"after a cut",
			"<<E\nterraform {\n  required_providers {\n" +
				"    a = { version = \"${local.u}\", source = \"a/b\" }\n  }\n}\nE",
			"", `"a/b"`, "terragrunt.hcl:10:21-0:0",
		},
		{"escaped line break", `"a = 1\nb = 22"`, "", "22", "terragrunt.hcl:7:15-7:28"},
		{"file", `file("f")`, "a = 1\nb = 22\n", "22", "f:2:5-2:7"},
		{"CRLF", `file("f")`, "a = 1\r\nb = 22\r\n", "22", "f:2:5-2:7"},
		{"trimmed file", `trimspace(file("f"))`, "\n\n  b = 22\nc = 1\n", "22", "f:3:5-3:9"},
		{"stripped template", `templatefile("f", {})`, "%{ if true ~}\nb = 22\nc = 1\n%{ endif }", "22", "f:2:5-2:7"},
		{
			"in the last line", `templatefile("f", { v = 1e20 })`, "a = 1\nb = ${v}", "100000000000000000000",
			"f:2:5-0:0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{
				"repo/live/unit/f": c.file, "repo/live/unit/terragrunt.hcl": generate("a.tf", c.contents),
			}
			u := read("", files)
			l := u.LayOut(Module{})
			got := l.Origin(spanOfText(t, u, l.Files["a.tf"], c.find))
			if spell(got) != c.want {
				t.Errorf("got %s, want %s", spell(got), c.want)
			}
			checkEnd(t, got, files[got.Filename])
		})
	}
}

// spanOfText returns the span of the last occurrence of some text in a generated file.
func spanOfText(t *testing.T, u *Unit, file, text string) diag.Span {
	t.Helper()
	src, err := u.file.reader.tree.Read(file)
	start := bytes.LastIndex(src, []byte(text))
	if err != nil || start < 0 {
		t.Fatalf("no %q in %q: %v", text, src, err)
	}
	pos := diag.At(file, src, start)
	end := diag.At(file, src, start+len(text))
	pos.EndLine, pos.EndColumn = int32(end.Line), int32(end.Column-(len(text)-utf8.RuneCountInString(text)))
	return pos
}

func TestEndsInTheJSONForm(t *testing.T) {
	for expr, want := range map[string]string{
		`get_env(\"A\")`:  "2:35-2:54",
		`dependency.a`:    "2:35-2:52",
		`[1][5]`:          "1:6-0:0",
		`[1] + 1`:         "1:3-0:0",
		`{ a = 1 } ? 1:2`: "1:3-0:0",
		`local.none.a`:    "2:35-2:52",
		`1 +\n\n\n\n[1]`:  "5:1-0:0",
	} {
		src := "{\n  \"terraform_version_constraint\": \"${" + expr + "}\"\n}"
		outcome := read("", map[string]string{"repo/live/unit/terragrunt.hcl.json": src}).outcome
		gaps := outcome.Gaps
		for _, invalid := range outcome.Errors {
			gaps = append(gaps, diag.Gap{Pos: invalid.Pos})
		}
		if len(gaps) != 1 || spell(gaps[0].Pos) != "terragrunt.hcl.json:"+want {
			t.Errorf("%s: got %+v, want %s", expr, gaps, want)
			continue
		}
		checkEnd(t, gaps[0].Pos, src)
	}
}

func TestJSONWithTabsHasNoEnds(t *testing.T) {
	src := "{\n\t\"terraform_version_constraint\": \"1\"}"
	u := read("", map[string]string{"repo/live/unit/terragrunt.hcl.json": src})
	if got, want := spell(u.ConstraintPos), "terragrunt.hcl.json:2:35-0:0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
