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
	dirOf := func(l *Loan) string { return filepath.Join(ps.mirror.Dir, l.taken[0].Dir()) }
	lend := func(major uint64) *Loan {
		id := registry.Package{Version: registry.Version{Number: constraint.Version{Major: major}}}
		ps.take(id).size = maxIdleSize
		loan := &Loan{from: ps, taken: []registry.Package{id}}
		if err := os.MkdirAll(dirOf(loan), 0o755); err != nil {
			t.Fatal(err)
		}
		return loan
	}
	inUse, older, newer := lend(1), lend(2), lend(3)
	lend(1).Return()
	older.Return()
	newer.Return()
	for loan, want := range map[*Loan]bool{inUse: true, older: false, newer: true} {
		if _, err := os.Stat(dirOf(loan)); (err == nil) != want {
			t.Errorf("%v: %v", loan.taken, err)
		}
	}
}
