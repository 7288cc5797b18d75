package baseline

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

type files = gathertest.Files

const (
	backend  = "terraform {\n  backend \"s3\" {}\n}\n"
	lockFile = ".terraform.lock.hcl"
	settings = ".lockaudit.hcl"

	// deleted is the content with which an edit removes a file.
	deleted = "\x00"
)

var (
	call = gathertest.Call
	need = gathertest.Need
	lock = gathertest.Lock
)

// edited returns the files with some edits.
func edited(before, edits files) files {
	after := maps.Clone(before)
	maps.Copy(after, edits)
	maps.DeleteFunc(after, func(_, content string) bool { return content == deleted })
	return after
}

// review returns the review of some edits to a commit. Both sides are in memory.
func review(t *testing.T, commit, edits files, opts gather.Options) *Base {
	t.Helper()
	working := edited(commit, edits).Open(t, opts)
	top := workspace.Name(gathertest.Top)
	back := &rewind{Patch: workspace.NewPatch(), ws: working.Workspace}
	for _, file := range slices.Sorted(maps.Keys(edits)) {
		name := path.Join(top, file)
		back.changed = append(back.changed, name)
		if content, existed := commit[file]; existed {
			back.PutContent(name, []byte(content))
			back.restored = append(back.restored, name)
		} else {
			back.Remove(name)
		}
	}
	return newBase(t.Context(), working, newSides(working, top, "0123abc", back), "main")
}

// prepared returns the setups that a review chooses.
func prepared(t *testing.T, b *Base) []facts.Setup {
	t.Helper()
	setups, err := b.Now.Prepare(b.Choose)
	if err != nil {
		t.Fatal(err)
	}
	return setups
}

// compared returns the roots that a review chooses, with both their sides.
func compared(t *testing.T, b *Base) []*facts.Root {
	t.Helper()
	roots, err := b.Now.Resolve(t.Context(), prepared(t, b), probe.None)
	if err != nil {
		t.Fatal(err)
	}
	roots, err = b.Compare(t.Context(), roots)
	if err != nil {
		t.Fatal(err)
	}
	return roots
}

// rootAt returns the compared root in a folder.
func rootAt(t *testing.T, b *Base, dir string) *facts.Root {
	t.Helper()
	for _, r := range compared(t, b) {
		if r.Path() == dir {
			return r
		}
	}
	t.Fatalf("%s is not audited", dir)
	return nil
}

// annotated returns the facts of a whole review.
func annotated(t *testing.T, b *Base) *facts.Run {
	t.Helper()
	run, err := b.Now.Facts(compared(t, b), time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	run.OrphanLocks = b.Now.Scope.OrphanLocks(nil)
	run, err = b.Annotate(t.Context(), *run, 0)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func pathsOf(setups []facts.Setup) string {
	var paths []string
	for _, s := range setups {
		paths = append(paths, s.Path())
	}
	return strings.Join(paths, " ")
}

func TestCompareFindsWhatEachRootWas(t *testing.T) {
	t.Parallel()
	code := backend + need("null", "~> 3.0")
	commit := files{"a/main.tf": code, "lib/main.tf": need("tls", "4.0.0")}
	move := files{"a/main.tf": deleted, "old/a/main.tf": code}
	for name, c := range map[string]struct {
		edits files
		want  string
	}{
		"nothing changes":     {nil, "a=a, lib=lib(library)"},
		"a root is added":     {files{"b/main.tf": backend}, "a=a, b=new, lib=lib(library)"},
		"a root is deleted":   {files{"a/main.tf": deleted}, "lib=lib(library)"},
		"a root moves":        {move, "old/a=a, lib=lib(library)"},
		"a root is copied":    {files{"b/main.tf": code}, "a=a, b=new, lib=lib(library)"},
		"a library is rooted": {files{"lib/backend.tf": backend}, "a=a, lib=lib(library)"},

		"a root is excluded":       {files{settings: `exclude = ["a"]`}, "a=a(kept), lib=lib(library)"},
		"a root loses its backend": {files{"a/main.tf": ""}, "a=a(kept), lib=lib(library)"},
		"a root is made a library": {files{settings: `root "a" { role = "library" }`}, "a=a(kept), lib=lib(library)"},
		"a root becomes a module": {
			files{"a/main.tf": "", "b/main.tf": backend + call("a", "../a")},
			"b=new, lib=lib(library)",
		},
	} {
		var got []string
		for _, r := range compared(t, review(t, commit, c.edits, gathertest.Options())) {
			got = append(got, r.Path()+"="+origin(r))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

// origin says what a root was in the commit.
func origin(r *facts.Root) string {
	switch {
	case r.Before == nil:
		return "new"
	case r.Before.Library:
		return r.Before.Path() + "(library)"
	case r.OnlyAtBase:
		return r.Before.Path() + "(kept)"
	}
	return r.Before.Path()
}

func TestARootCannotMoveOutOfTheReview(t *testing.T) {
	t.Parallel()
	code := backend + need("null", "~> 3.0")
	commit := files{"a/main.tf": code, "b/main.tf": backend, "old/c/main.tf": backend, settings: `exclude = ["old"]`}
	b := review(t, commit, files{"a/main.tf": deleted, "old/a/main.tf": code}, gathertest.Options())
	if got := pathsOf(prepared(t, b)); got != "b old/a" {
		t.Errorf("got %s", got)
	}
}

func TestEachSideIsReadByItsOwnFiles(t *testing.T) {
	t.Parallel()
	commit := files{
		"main.tf": backend + need("null", "~> 3.0"),
		lockFile:  lock("null", "3.1.0"),
		settings:  `platforms = ["linux_amd64"]`,
	}
	edits := files{lockFile: lock("null", "3.2.1"), settings: `platforms = ["darwin_arm64"]`}
	opts := gathertest.Options()
	opts.Platforms = nil
	b := review(t, commit, edits, opts)
	resolved, err := b.Now.Roots(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	roots, err := b.Compare(t.Context(), resolved)
	if err != nil {
		t.Fatal(err)
	}
	for want, r := range map[string]*facts.Root{
		"3.1.0 [linux_amd64] 1.15.5":  roots[0].Before,
		"3.2.1 [darwin_arm64] 1.15.5": roots[0],
	} {
		if got := fmt.Sprint(r.Providers[0].Entry.Version, r.Platforms, r.Engine.Version); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if resolved[0].Before != nil {
		t.Error("Compare has changed its input")
	}
}

func TestChooseFollowsPathsThatTheChangeRemoves(t *testing.T) {
	t.Parallel()
	module := need("null", "~> 3.0")
	commit := files{
		"a/main.tf":         backend + call("m", "../modules/m"),
		"b/main.tf":         backend,
		"b/extra.tf":        "",
		"modules/m/main.tf": module,
		"README.md":         "",
	}
	move := files{"modules/m/main.tf": deleted, "shared/m/main.tf": module}
	for _, c := range []struct {
		path  string
		edits files
		want  string
	}{
		{"b/extra.tf", files{"b/extra.tf": deleted}, "b"},
		{"b", files{"b/main.tf": deleted, "b/extra.tf": deleted}, ""},
		{"modules/m", files{"modules/m/main.tf": deleted}, "a"},
		{"shared/m", move, "a shared/m"},
		{"README.md", files{"README.md": "new"}, ""},
	} {
		opts := gathertest.Options()
		opts.Paths = []string{c.path}
		if got := pathsOf(prepared(t, review(t, commit, c.edits, opts))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}

	opts := gathertest.Options()
	opts.Paths = []string{"never"}
	if _, err := review(t, commit, move, opts).Choose(); err == nil {
		t.Error("a path that neither side has is accepted")
	}
}

const computedCall = "variable \"dir\" { const = true }\nmodule \"m\" { source = \"./${var.dir}\" }\n"

func TestAnnotateListsWhatTheChangeLoosens(t *testing.T) {
	t.Parallel()
	const usual = "var_files = [\"x.tfvars\"]\n"
	commit := files{
		"a/main.tf":        backend + computedCall,
		"a/providers.tf":   "",
		"a/x.tfvars":       `dir = "x"`,
		"a/also-x.tfvars":  `dir = "x"`,
		"a/y.tfvars":       `dir = "y"`,
		"a/x/main.tf":      need("null", "3.1.0"),
		"a/y/main.tf":      need("null", "3.2.1"),
		"ci/providers.txt": "",
		settings:           usual,
	}
	for config, want := range map[string]string{
		usual:                           "",
		`var_files = ["also-x.tfvars"]`: "",
		`var_files = ["y.tfvars"]`:      "has another var_files, which changes what a reads",
		usual + `exclude = ["a"]`:       `excludes "a"`,

		usual + `generated = { "new.tf" = "ci/providers.txt" }`: "",
		usual + `generated = { "providers.tf" = "ci/providers.txt" }`: "has a stand-in for providers.tf, " +
			"which is committed in a",
	} {
		opts := gathertest.Options()
		opts.Roots = []string{"a"}
		var got []string
		for _, l := range annotated(t, review(t, commit, files{settings: config}, opts)).Base.Loosenings {
			got = append(got, l.Words)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}

func TestAnnotateTellsOldUnclaimedLocksAndEditedIgnores(t *testing.T) {
	t.Parallel()
	const ignore = "# lockaudit:ignore lock-missing why\n"
	commit := files{"a/main.tf": ignore + backend, "b/main.tf": backend, "old/" + lockFile: ""}
	edits := files{"b/main.tf": ignore + backend, "new/" + lockFile: ""}
	run := annotated(t, review(t, commit, edits, gathertest.Options()))
	var got []string
	for _, u := range run.OrphanLocks {
		got = append(got, fmt.Sprint(path.Base(path.Dir(u.Name)), " old=", u.Old))
	}
	for _, i := range run.Ignores {
		got = append(got, fmt.Sprint(path.Base(path.Dir(i.Pos.Filename)), " edited=", i.Edited))
	}
	if want := []string{"new old=false", "old old=true", "a edited=false", "b edited=true"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
