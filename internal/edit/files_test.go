package edit_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// open returns a repository with one file, and the span between « and » in that file. The marks are not part of the
// content. git ignores any file that is named override.tf.
func open(t *testing.T, name, marked string) (*edit.Files, diag.Span) {
	t.Helper()
	before, rest, _ := strings.Cut(marked, "«")
	inside, after, _ := strings.Cut(rest, "»")
	content := before + inside + after
	g := gathertest.Files{name: content}.Open(t, gathertest.Options())
	full := workspace.Name(gathertest.Top + "/" + name)
	start := diag.CharacterAt(full, []byte(content), len(before))
	end := diag.CharacterAt(full, []byte(content), len(before+inside))
	isIgnored := func(name string) bool { return strings.HasSuffix(name, "/override.tf") }
	files := edit.New(g.Workspace, edit.Repositories(g.Workspace, g.Request), isIgnored, g.Finder.OwnerOf)
	return files, diag.Between(start.Begin(), end.Begin())
}

type operation func(*edit.Files, diag.Span) error

func replaceString(from, to string) operation {
	return func(f *edit.Files, at diag.Span) error { return f.ReplaceString(at, from, to) }
}

func replaceVersion(from, to string) operation {
	return func(f *edit.Files, at diag.Span) error { return f.ReplaceVersion(at, from, to) }
}

func setRef(from, to string) operation {
	return func(f *edit.Files, at diag.Span) error {
		return f.SetParameter(at, edit.Parameter{Name: "ref", Value: from}, edit.Parameter{Name: "ref", Value: to})
	}
}

func replaceNull(f *edit.Files, at diag.Span) error { return f.ReplaceNull(at, "2.0.0") }
func dropDepth(f *edit.Files, at diag.Span) error   { return f.DropParameter(at, "depth") }
func addVersion(f *edit.Files, at diag.Span) error  { return f.AddVersion(at, "2.0.0") }

func TestAnEditChangesOnlyItsString(t *testing.T) {
	for _, c := range []struct {
		name, file, given string
		do                operation
		want              string // "" if the file stays as it is
		err               error
	}{
		{"a constraint", "a.tf", `v =   «"~> 1.0"» # "~> 1.0"`, replaceString("~> 1.0", "~> 2.0"),
			`v =   "~> 2.0" # "~> 1.0"`, nil},
		{"after wide characters", "a.tf", `/* äö */ v = «"1"»`, replaceString("1", "2"), `/* äö */ v = "2"`, nil},
		{"escaped as Go writes JSON", "a.tf.json", `{"v": «"~\u003e 1.0"»}`, replaceString("~> 1.0", "~> 2.0"),
			`{"v": "~\u003e 2.0"}`, nil},
		{"inside another string", "a.hcl", `«c = "v = \"1.0\""»`, replaceString("1.0", "2.0"),
			`c = "v = \"2.0\""`, nil},
		{"computed", "a.tf", `v = «local.v»`, replaceString("1", "2"), "", edit.ErrComputed},
		{"written twice", "a.tf", `v = «x ? "1" : "1"»`, replaceString("1", "2"), "", edit.ErrAmbiguous},
		{"generated", "a.tf", "# @generated\nv = «\"1\"»", replaceString("1", "2"), "", edit.ErrGenerated},
		{"ignored", "override.tf", `v = «"1"»`, replaceString("1", "2"), "", edit.ErrIgnored},

		{"a version file", ".tool-versions", "terraform «v1.5.7» # LTS\n", replaceVersion("1.5.7", "1.9.0"),
			"terraform v1.9.0 # LTS\n", nil},
		{"a longer version", ".terraform-version", "«1.5.70»", replaceVersion("1.5.7", "1.9.0"), "", edit.ErrComputed},
		{"null", "a.tf", `v = «null»`, replaceNull, `v = "2.0.0"`, nil},
		{"not null", "a.tf", `v = «var.v»`, replaceNull, "", edit.ErrComputed},

		{"a ref", "a.tf", `s = «"r.git?depth=1&ref=v1"»`, setRef("v1", "net/v2+a"),
			`s = "r.git?depth=1&ref=net/v2%2Ba"`, nil},
		{"a first parameter", "a.tf", `s = «"r.git"»`, setRef("", "v2"), `s = "r.git?ref=v2"`, nil},
		{"a second parameter", "a.tf", `s = «"r.git?a=b"»`, setRef("", "v2"), `s = "r.git?a=b&ref=v2"`, nil},
		{"another ref", "a.tf", `s = «"r.git?ref=v10"»`, setRef("v1", "v2"), "", edit.ErrComputed},
		{"drop the first", "a.tf", `s = «"r.git?depth=1&ref=v1"»`, dropDepth, `s = "r.git?ref=v1"`, nil},
		{"drop the last", "a.tf", `s = «"r.git?ref=v1&depth=1"»`, dropDepth, `s = "r.git?ref=v1"`, nil},

		{"a version, aligned", "a.tf", "module \"m\" {\n  source = «\"a/b/c\"»\n}\n", addVersion,
			"module \"m\" {\n  source  = \"a/b/c\"\n  version = \"2.0.0\"\n}\n", nil},
		{"a version, unformatted", "a.tf", "module \"m\" {\r\n    source=«\"a/b/c\"»\r\n}\r\n", addVersion,
			"module \"m\" {\r\n    source=\"a/b/c\"\r\n    version=\"2.0.0\"\r\n}\r\n", nil},
		{"a version, in one line", "a.tf", "module \"m\" { source = «\"a/b/c\"» }\n", addVersion,
			"module \"m\" {\n  source  = \"a/b/c\"\n  version = \"2.0.0\"\n}\n", nil},
		{"a version, in JSON", "a.tf.json", `{"source": «"a/b/c"»}`, addVersion,
			`{"source": "a/b/c", "version": "2.0.0"}`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			files, at := open(t, c.file, c.given)
			if err := c.do(files, at); !errors.Is(err, c.err) {
				t.Fatalf("got the error %v, want %v", err, c.err)
			}
			got := ""
			if files.Apply() {
				got = string(files.Edit(at.Filename).New)
			}
			if got != c.want {
				t.Errorf(" got %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestTheFirstOfTwoEditsToOneStringWinsItsRound(t *testing.T) {
	files, at := open(t, "a.tf", "\nv = «\"1\"»")
	for _, to := range []string{"2", "3"} {
		if err := files.ReplaceString(at, "1", to); err != nil {
			t.Fatal(err)
		}
	}
	files.Apply()
	if want := []edit.Change{{File: at.Filename, Line: 2, Old: "1", New: "2"}}; !slices.Equal(files.Changes, want) {
		t.Errorf("got %v, want %v", files.Changes, want)
	}
	if files.Apply() {
		t.Error("an empty round has changed something")
	}
}
