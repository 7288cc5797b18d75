package scratch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
)

func TestOnlyUnusedPackagesMakeRoom(t *testing.T) {
	ps, err := Space{Dir: t.TempDir()}.Packages()
	if err != nil {
		t.Fatal(err)
	}
	defer ps.Close()
	dirOf := func(l *Lease) string { return filepath.Join(ps.mirror.Dir, l.taken[0].Dir()) }
	acquire := func(major uint64) *Lease {
		id := registry.Package{Version: registry.Version{Number: constraint.Version{Major: major}}}
		ps.take(id).size = maxIdleSize
		lease := &Lease{from: ps, taken: []registry.Package{id}}
		if err := os.MkdirAll(dirOf(lease), 0o755); err != nil {
			t.Fatal(err)
		}
		return lease
	}
	inUse, older, newer := acquire(1), acquire(2), acquire(3)
	acquire(1).Release()
	older.Release()
	newer.Release()
	for lease, want := range map[*Lease]bool{inUse: true, older: false, newer: true} {
		if _, err := os.Stat(dirOf(lease)); (err == nil) != want {
			t.Errorf("%v: %v", lease.taken, err)
		}
	}
}
