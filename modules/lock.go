package modules

import (
	"iter"

	"github.com/lockaudit/lockaudit/internal/graph/modlock"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// LockName is the name of the module lock, at the top of a repository.
const LockName = filename.ModuleLock

// Lock records what remote calls resolved to, with enough of each module to complete a graph. The engines do not read it.
type Lock struct {
	records modlock.Lock
}

// ParseLock reads a module lock; name is used in its error.
func ParseLock(name string, src []byte) (*Lock, error) {
	records, err := modlock.Parse(name, src)
	if err != nil {
		return nil, err
	}
	return &Lock{*records}, nil
}

// Bytes returns the file's content.
func (l *Lock) Bytes() []byte { return l.internal().Bytes() }

// All yields each call, in words and in order, with what it resolved to. A nil Lock has none.
func (l *Lock) All() iter.Seq2[string, *Package] {
	return func(yield func(string, *Package) bool) {
		for call, r := range l.internal().All() {
			if !yield(call, &Package{Name: r.Source, Version: r.Version, Commit: r.Commit, Hash: r.Hash}) {
				return
			}
		}
	}
}

// Record adds each remote call of a graph that a [Loader] has built with [Options.Fetch].
// It leaves out a module that has a fault, or a file that was not read, since a record could only hide that.
func (l *Lock) Record(g *Graph) {
	if g.built != nil {
		g.built.RecordInto(l.internal())
	}
}

// Fill adds other's records for the calls that have none.
func (l *Lock) Fill(other *Lock) { l.internal().Fill(other.internal()) }

func (l *Lock) internal() *modlock.Lock {
	if l == nil {
		return nil
	}
	return &l.records
}
