package safewrite

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func demand(t *testing.T, name string, want owner, mode fs.FileMode) {
	t.Helper()
	info, err := os.Stat(name)
	must(t, err)
	if ownerOf(info) != want || mode != 0 && info.Mode() != mode {
		t.Errorf("%s has %v and %v, want %v and %v", filepath.Base(name), ownerOf(info), info.Mode(), want, mode)
	}
}

func TestAFileKeepsItsOwnerAndMode(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make files of other users")
	}
	alice, bob := owner{1001, 2001}, owner{1002, 2002}
	dir := folderWith(t, files{"a": "old"})
	a := filepath.Join(dir, "a")
	must(t, errors.Join(os.Chown(dir, bob.user, bob.group), os.Chown(a, alice.user, alice.group), os.Chmod(a, 0o640)))
	tree := lock(t, dir)
	must(t, tree.Apply(t.Context(), edit(dir, "a", "old", "by root"), edit(dir, "new", "", "by root")))
	demand(t, a, alice, 0o640)
	demand(t, filepath.Join(dir, "new"), bob, 0)

	// The user for file access is a setting of the thread, which ends with the test since it is never unlocked.
	must(t, errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(a, 0o666)))
	runtime.LockOSThread()
	must(t, syscall.Setfsuid(bob.user))
	err := tree.Apply(t.Context(), edit(dir, "a", "by root", "by bob"))
	must(t, errors.Join(err, syscall.Setfsuid(0)))
	demand(t, a, alice, 0o666)
	holds(t, dir, files{"a": "by bob", "new": "by root"})
}

func TestAWriteThatIsCutShortLeavesTheOldContent(t *testing.T) {
	before := files{"a": "old"}
	dir := folderWith(t, before)
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	tree, long := lock(t, dir), edit(dir, "a", "old", strings.Repeat("x", 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	errs := []error{
		tree.Apply(t.Context(), long), Output(long.Path, long.New), Output(long.Path+"bsent", long.New),
		overwrite(long.Path, long.New),
	}
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	for i, err := range errs {
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("write %d: got %v", i, err)
		}
	}
	holds(t, dir, before)
}

func TestAFullDiskIsNamed(t *testing.T) {
	full := &fs.PathError{Op: "write", Path: "a.tmp", Err: syscall.ENOSPC}
	if err := Cause(errors.Join(full, nil)); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
}

func TestOutputWritesIntoAPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	written := make(chan error)
	go func() { written <- Output(pipe, []byte("report")) }()
	got, err := os.ReadFile(pipe)
	must(t, errors.Join(err, <-written))
	if string(got) != "report" {
		t.Errorf("got %q", got)
	}
}
