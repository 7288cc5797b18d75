package cache

import (
	"os"
	"testing"
)

func TestOnlyAnIntactEntryIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		change func(d Dir) error
		found  bool
	}{
		"intact":    {func(Dir) error { return nil }, true},
		"empty":     {func(d Dir) error { return os.Truncate(d.file("bucket", "key"), 0) }, false},
		"cut short": {func(d Dir) error { return os.Truncate(d.file("bucket", "key"), checksumLineSize+1) }, false},
		"moved":     {func(d Dir) error { return os.Rename(d.file("bucket", "b"), d.file("bucket", "key")) }, false},
	} {
		dir := Dir(t.TempDir())
		Put(dir, "bucket", "key", 42)
		Put(dir, "bucket", "b", 42)
		if err := test.change(dir); err != nil {
			t.Fatal(err)
		}
		if got, found := Get[int](dir, "bucket", "key"); found != test.found || found && got != 42 {
			t.Errorf("%s: got %d, %t", name, got, found)
		}
	}
}

func TestTheEmptyDirKeepsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	Put("", "bucket", "key", 42)
	written, _ := os.ReadDir(".")
	if _, found := Get[int]("", "bucket", "key"); found || len(written) > 0 {
		t.Errorf("found: %t, written: %v", found, written)
	}
}
