package modules

import (
	"iter"

	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// LockName is the name of the module lock, at the top of a repository.
const LockName = filename.ModuleLock

// Lock is the module lock, the file [LockName]. It records what remote calls resolved to, with enough of each module to
// complete a graph offline. The engines do not read it, but keep the modules that are installed by it.
//
// The zero Lock is empty, and [Lock.Record] fills it. A nil Lock can be read, and has no records.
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

// content returns the records, or nil for a nil Lock.
func (l *Lock) content() *modlock.Lock {
	if l == nil {
		return nil
	}
	return &l.records
}

// Bytes returns the file's content.
func (l *Lock) Bytes() []byte { return l.content().Bytes() }

// All yields each recorded call in order, named by its source and version constraint, with what it resolved to.
func (l *Lock) All() iter.Seq2[string, *Package] {
	return func(yield func(string, *Package) bool) {
		for call, r := range l.content().All() {
			if !yield(call, recordedPackage(r.Source, r)) {
				return
			}
		}
	}
}

// Find returns what a call resolved to for an engine, or nil if the lock has no record of it.
func (l *Lock) Find(engine lockfile.Engine, call *Call) *Package {
	if l == nil {
		return nil // this spares the cost of spelling the key
	}
	r := l.records.Find(call.lockKey(engine))
	if r == nil {
		return nil
	}
	return recordedPackage(r.Source, r)
}

// Of returns a lock with only one engine's records.
func (l *Lock) Of(engine lockfile.Engine) *Lock { return &Lock{l.content().Of(engine)} }

// IsForOtherEngine reports whether there are records, and none of them is for an engine.
func (l *Lock) IsForOtherEngine(engine lockfile.Engine) bool {
	return l != nil && l.records.IsForOtherEngine(engine)
}

// findForOther returns what a call resolved to for the other engine than the given one, or nil.
func (l *Lock) findForOther(engine lockfile.Engine, call *Call) *Package {
	asRead, err := source.Parse(call.Source.Actual().Written(), engine.Other()) // with that engine's default registry
	if err != nil {
		return nil
	}
	other := *call.WrittenCall
	other.Source = source.Intern(asRead)
	return l.Find(engine.Other(), &Call{WrittenCall: &other})
}

// Keep copies into l the record that a package was read from. It does nothing for nil, or for a
// package that is not [Recorded].
func (l *Lock) Keep(p *Package) {
	if p != nil && p.record != nil {
		l.records.Add(p.record)
	}
}

// Fill adds other's records for the calls that have none.
func (l *Lock) Fill(other *Lock) { l.records.Fill(other.content()) }

// recordedPackage returns a package as the module lock describes it, without its files.
func recordedPackage(name string, r *modlock.Record) *Package {
	return &Package{Name: name, Version: r.Version, Commit: r.Commit, Hash: r.Hash, From: Recorded, record: r}
}

// lockKey returns the key of the call's record in the module lock.
func (c *Call) lockKey(engine lockfile.Engine) modlock.Key {
	return modlock.KeyOf(engine, c.Source, c.Version.Text, c.AsRoot)
}
