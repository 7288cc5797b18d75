package change

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// root makes a folder count as a root.
const root = "provider \"terraform\" {}\n"

// begin starts a draft for the roots below some paths, or for all if none is given.
func begin(t *testing.T, files gathertest.Files, paths ...string) *Draft {
	t.Helper()
	opts := gathertest.Options()
	opts.Paths = paths
	d, err := Begin(t.Context(), files.Open(t, opts), nil)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func nameOf(file string) string { return workspace.Name(gathertest.Top + "/" + file) }

func TestSelectEditsWhereTheVersionIsWritten(t *testing.T) {
	const git = "git::https://git.example.com/net"
	for _, c := range []struct {
		name, given string
		commit      bool
		want        string
		err         error
	}{
		{name: "a version", given: `source = "a/b/c"; version = "~> 1.0"`, want: `source = "a/b/c"; version = "2.0"`},
		{name: "no version", given: `source = "a/b/c"`, want: `source  = "a/b/c"; version = "2.0"`},
		{name: "null", given: `source = "a/b/c"; version = null`, want: `source = "a/b/c"; version = "2.0"`},
		{name: "the same version", given: `source = "a/b/c"; version = "2.0"`},
		{name: "computed", given: `source = "a/b/c"; version = "${1}.0"`, err: edit.ErrComputed},
		{name: "a ref", given: `source = "` + git + `?ref=v1"`, want: `source = "` + git + `?ref=2.0"`},
		{name: "no ref", given: `source = "` + git + `"`, want: `source = "` + git + `?ref=2.0"`},
		{
			name: "a commit drops the depth", commit: true,
			given: `source = "` + git + `?depth=1&ref=v1" # v1`, want: `source = "` + git + `?ref=abc1234" # v2`,
		},
		{
			name: "a commit takes the place of the depth", commit: true,
			given: `source = "` + git + `?depth=1"`, want: `source = "` + git + `?ref=abc1234" # v2`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			block := func(body string) string {
				return root + "module \"m\" {\n  " + strings.ReplaceAll(body, "; ", "\n  ") + "\n}\n"
			}
			d := begin(t, gathertest.Files{"main.tf": block(c.given)})
			call := d.Dependents.Chosen[0].Calls[0].Call
			var err error
			if c.commit {
				err = d.Files.SelectCommit(call, "abc1234", "v1", "v2")
			} else {
				err = d.Files.Select(call, "2.0")
			}
			if !errors.Is(err, c.err) || d.Files.Apply() != (c.want != "") {
				t.Fatalf("got the error %v, and the changes %v", err, d.Files.Changes)
			}
			if c.want != "" && string(d.edits()[0].New) != block(c.want) {
				t.Errorf("got\n%s", d.edits()[0].New)
			}
		})
	}
}

func TestWhatFollowsFromAnEditIsWrittenBeforeIt(t *testing.T) {
	want := []string{
		"z/.terraform.lock.hcl", "y/ci.yml", "x/versions.tf", "b/calls.tf", "a/calls.tf", filename.ModuleLock,
	}
	d := begin(t, gathertest.Files{"main.tf": root})
	d.Files.CallFiles = []string{nameOf("a/calls.tf"), nameOf("b/calls.tf")}
	for _, file := range want {
		d.Files.AddEdits([]safewrite.Edit{{Path: gathertest.Top + "/" + file, New: []byte("new")}})
	}
	if got := d.result().Files; !slices.Equal(got, want) {
		t.Errorf(" got %v\nwant %v", got, want)
	}
}

func TestWhoReadsALine(t *testing.T) {
	d := begin(t, gathertest.Files{
		"dev/main.tf":    root + gathertest.Call("m", "../shared"),
		"prod/main.tf":   root + gathertest.Call("m", "../shared"),
		"other/main.tf":  root + gathertest.Need("null", "~> 3.0"),
		"shared/main.tf": gathertest.Need("null", "~> 3.0"),
	}, "dev")
	for _, c := range []struct {
		file             string
		subject          Subject
		readers, leftOut string
	}{
		{"shared/main.tf", "hashicorp/null", "dev prod", "prod"},
		{"shared/main.tf", "", "dev prod", "prod"},
		{"shared/main.tf", EngineSubject, "", ""},
		{"other/main.tf", "hashicorp/null", "other", "other"},
		{"dev/.terraform.lock.hcl", LockSubject, "dev", ""},
	} {
		readers := d.Dependents.Readers(nameOf(c.file), c.subject)
		got, leftOut := strings.Join(Paths(readers), " "), strings.Join(Paths(d.Dependents.LeftOut(readers)), " ")
		if got != c.readers || leftOut != c.leftOut {
			t.Errorf("%s on %q: read by %q, of which %q is left out", c.file, c.subject, got, leftOut)
		}
	}
}

func TestACommandNamesItsRootsBriefly(t *testing.T) {
	files := gathertest.Files{}
	for dir := range strings.FieldsSeq("dev/a dev/b dev/c dev/d prod prod/inner") {
		files[dir+"/main.tf"] = root
	}
	d := begin(t, files)
	named := func(dirs string) []*facts.Root {
		return slices.DeleteFunc(slices.Clone(d.Dependents.Chosen), func(r *facts.Root) bool {
			return !slices.Contains(strings.Fields(dirs), r.Path())
		})
	}
	for _, c := range []struct{ roots, avoid, want string }{
		{"dev/a dev/b", "prod", " dev/a dev/b"},
		{"dev/a dev/b dev/c dev/d", "prod", " dev"},
		{"dev/a dev/b dev/c prod/inner", "dev/d prod", " dev/a dev/b dev/c prod/inner"},
		{"prod", "prod/inner", " --root prod"},
	} {
		got := d.Command([]string{"pin"}, named(c.roots), named(c.avoid))
		if !strings.HasPrefix(got, "lockaudit pin") || !strings.HasSuffix(got, c.want) {
			t.Errorf("%s without %s: got %q", c.roots, c.avoid, got)
		}
	}
}
