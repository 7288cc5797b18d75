package safewrite

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
)

func TestAFileThatIsHeldOpenIsWaitedForAndThenLeftAsItWas(t *testing.T) {
	dir := folderWith(t, files{"a": "old a", "b": "old b"})
	tree, edits := lock(t, dir), []Edit{edit(dir, "a", "old a", "new a"), edit(dir, "b", "old b", "new b")}
	held, err := os.Open(edits[1].Path)
	must(t, err)

	err = tree.Apply(t.Context(), edits...)
	failed, named := errors.AsType[*fs.PathError](err)
	if !errors.Is(err, inuse.Err) || !named || failed.Path != edits[1].Path || Remedy(err) != inuse.Remedy {
		t.Errorf("got %v", err)
	}
	holds(t, dir, files{"a": "old a", "b": "old b"})

	time.AfterFunc(200*time.Millisecond, func() { _ = held.Close() })
	must(t, tree.Apply(t.Context(), edits...))
	holds(t, dir, files{"a": "new a", "b": "new b"})
}

func TestAReadOnlyFileIsNotSaidToBeHeldOpen(t *testing.T) {
	name := filepath.Join(folderWith(t, files{"a": "old"}), "a")
	must(t, os.Chmod(name, 0o444))
	defer func() { must(t, os.Chmod(name, 0o644)) }()
	if err := Output(name, []byte("new")); errors.Is(err, inuse.Err) {
		t.Errorf("got %v", err)
	}
}
