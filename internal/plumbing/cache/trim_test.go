package cache

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestTrimDropsTheOldestAndNothingForeign(t *testing.T) {
	dir := Dir(t.TempDir())
	for age, key := range []string{"new", "middle", "old"} {
		dir.Write("bucket", key, nil)
		if err := os.Chtimes(dir.file("bucket", key), time.Time{}, time.Now().AddDate(0, 0, -age)); err != nil {
			t.Fatal(err)
		}
	}
	foreign := filepath.Join(string(dir), "bucket", "notes.txt")
	if err := os.WriteFile(foreign, make([]byte, 3*blockSize), 0o644); err != nil {
		t.Fatal(err)
	}
	trim(filepath.Dir(foreign), 2*blockSize)
	for name, want := range map[string]bool{
		dir.file("bucket", "new"):    true,
		dir.file("bucket", "middle"): true,
		dir.file("bucket", "old"):    false,
		foreign:                      true,
	} {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALongLivedProcessTrimsAgain(t *testing.T) {
	dir, other := Dir(t.TempDir()), Dir(t.TempDir())
	trimmed = recentFolders{} // other tests have set its time by the real clock
	synctest.Test(t, func(t *testing.T) {
		other.Write("bucket", "key", nil)
		dir.Write("bucket", "huge", nil)
		huge := dir.file("bucket", "huge")
		if err := os.Truncate(huge, maxBucketSize+1); err != nil {
			t.Fatal(err)
		}
		dir.Write("bucket", "soon", nil)
		if _, err := os.Stat(huge); err != nil {
			t.Errorf("the bucket is trimmed on every write: %v", err)
		}
		time.Sleep(trimInterval)
		dir.Write("bucket", "later", nil)
		if _, err := os.Stat(huge); err == nil {
			t.Error("the bucket is not trimmed a second time")
		}
		if len(trimmed.folders) != 1 {
			t.Errorf("a folder that is no longer used is remembered: %v", trimmed.folders)
		}
	})
}
