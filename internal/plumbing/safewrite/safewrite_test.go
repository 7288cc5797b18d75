package safewrite

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files holds the contents of a folder's files by their names.
type files map[string]string

func folderWith(t *testing.T, given files) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range given {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func holds(t *testing.T, dir string, want files) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	got := files{}
	for _, e := range entries {
		if content, err := os.ReadFile(filepath.Join(dir, e.Name())); err == nil {
			got[e.Name()] = string(content)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func lock(t *testing.T, tops ...string) *Tree {
	t.Helper()
	tree, err := Lock(t.Context(), tops, func() { t.Fatalf("%v had to wait", tops) })
	must(t, err)
	t.Cleanup(tree.Unlock)
	return tree
}

// edit takes the empty text for a file that was not there.
func edit(dir, name, old, content string) Edit {
	e := Edit{Path: filepath.Join(dir, name), New: []byte(content)}
	if old != "" {
		e.Old = []byte(old)
	}
	return e
}

func TestABatchIsWrittenWholeOrNotAtAll(t *testing.T) {
	systemtest.NeedLinks(t)
	before := files{"a": "old a", "b": "old b"}
	dir, outside := folderWith(t, before), folderWith(t, nil)
	must(t, os.Symlink(outside, filepath.Join(dir, "out")))
	must(t, os.Symlink("nowhere", filepath.Join(dir, "link")))
	tree, good := lock(t, dir), []Edit{edit(dir, "a", "old a", "new a"), edit(dir, "c", "", "new c")}
	for _, test := range []struct {
		last Edit
		want error
	}{
		{edit(dir, "b", "older b", "new b"), ErrChanged},
		{edit(dir, "b", "", "new b"), ErrChanged},
		{edit(dir, "deleted", "old", "new"), ErrChanged},
		{edit(outside, "b", "", "new b"), ErrOutside},
		{edit(dir, "out/b", "", "new b"), ErrOutside},
		{edit(dir, "link", "", "new b"), ErrLink},
		{edit(dir, "out/new/b", "", "new b"), ErrOutside},
		{edit(dir, "link/b", "", "new b"), ErrLink},
		{edit(dir, "gone/with/b", "old b", "new b"), ErrChanged},
	} {
		err := tree.Apply(t.Context(), append(good, test.last)...)
		if failed, ok := errors.AsType[*fs.PathError](err); !errors.Is(err, test.want) || !ok ||
			failed.Path != test.last.Path {
			t.Errorf("%s: got %v, want %v", test.last.Path, err, test.want)
		}
		holds(t, dir, before)
		holds(t, outside, nil)
	}

	if _, err := os.Stat(filepath.Join(dir, "gone")); err == nil {
		t.Error("a folder was left")
	}

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if !errors.Is(tree.Apply(interrupted, good...), context.Canceled) {
		t.Error("an interrupt was not reported")
	}
	holds(t, dir, before)

	must(t, tree.Apply(t.Context(), good...))
	holds(t, dir, files{"a": "new a", "b": "old b", "c": "new c"})
	must(t, undo(good))
	holds(t, dir, before)

	must(t, tree.Apply(t.Context(), edit(dir, "new/folder/a", "", "new a")))
	holds(t, filepath.Join(dir, "new", "folder"), files{"a": "new a"})
}

func TestARunWaitsForOneThatOverlaps(t *testing.T) {
	top := folderWith(t, nil)
	repo, sibling := filepath.Join(top, "repo"), filepath.Join(top, "sibling")
	inner := filepath.Join(repo, "inner")
	must(t, errors.Join(os.MkdirAll(inner, 0o755), os.Mkdir(sibling, 0o755)))
	first := lock(t, repo)
	lock(t, sibling).Unlock()
	for _, tops := range [][]string{{repo}, {inner}, {top}, {sibling, inner}} {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Lock(ctx, tops, cancel); !errors.Is(err, context.Canceled) {
			t.Fatalf("%v did not wait", tops)
		}
	}
	second, err := Lock(t.Context(), []string{inner, top}, first.Unlock)
	must(t, err)
	second.Unlock()
	holds(t, repo, nil)
}

func TestSweepTakesOnlyTheTemporaryFilesOfOneName(t *testing.T) {
	kept := files{"lock": "", "lock.tmp": "", "lock.previous.tmp": "", "other.ABCDEFG2.tmp": ""}
	dir := folderWith(t, kept)
	_, err := stage(filepath.Join(dir, "lock"), []byte("never committed"))
	must(t, err)
	lock(t, dir).RemoveLeftovers(filepath.Join(dir, "lock"))
	holds(t, dir, kept)
}

func TestOutputFollowsALink(t *testing.T) {
	systemtest.NeedLinks(t)
	dir := folderWith(t, files{"report": "old", "report.ABCDEFG2.tmp": "of a killed run"})
	must(t, os.Symlink("report", filepath.Join(dir, "link")))
	must(t, Output(filepath.Join(dir, "link"), []byte("new")))
	holds(t, dir, files{"report": "new", "link": "new"})
}

func TestOverwriteShortensAndLengthens(t *testing.T) {
	dir := folderWith(t, files{"a": "middling"})
	for _, content := range []string{"short", "much, much longer", ""} {
		must(t, overwrite(filepath.Join(dir, "a"), []byte(content)))
		holds(t, dir, files{"a": content})
	}
}

func TestScratchClearsWhatKilledRunsLeft(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	killed := filepath.Join(temporary, scratchPrefix+"1")
	must(t, os.MkdirAll(filepath.Join(killed, scratchWork), 0o700))
	must(t, os.WriteFile(filepath.Join(killed, scratchLock), nil, 0o600))

	running, removeRunning, err := Scratch()
	must(t, err)
	_, remove, err := Scratch()
	must(t, err)
	_, err = os.Stat(running)
	must(t, err)
	remove()
	removeRunning()
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
