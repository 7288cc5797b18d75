package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTrimDropsTheOldestAndNothingForeign(t *testing.T) {
	dir := Dir(t.TempDir())
	for age, key := range []string{"new", "middle", "old"} {
		dir.Write("shelf", key, nil)
		if err := os.Chtimes(dir.file("shelf", key), time.Time{}, time.Now().AddDate(0, 0, -age)); err != nil {
			t.Fatal(err)
		}
	}
	foreign := filepath.Join(string(dir), "shelf", "notes.txt")
	if err := os.WriteFile(foreign, make([]byte, 3*blockSize), 0o644); err != nil {
		t.Fatal(err)
	}
	trim(filepath.Dir(foreign), 2*blockSize)
	for name, want := range map[string]bool{dir.file("shelf", "new"): true, dir.file("shelf", "middle"): true, dir.file("shelf", "old"): false, foreign: true} {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
