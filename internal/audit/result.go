package audit

import (
	"context"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Audit is a finished run, for the commands that go on from its facts.
type Audit struct {
	Roots []*facts.Root // and then the libraries, each in path order

	auditor *auditor
	base    *base // nil unless a change is reviewed
}

// Path turns a name into a path of the operating system.
func (a *Audit) Path(name string) string { return a.auditor.disk.Path(name) }

// Read returns a file's content as it is now.
func (a *Audit) Read(name string) ([]byte, error) { return a.auditor.tree.Read(name) }

// WithLock returns a root's facts as they would be with another lock file.
func (a *Audit) WithLock(r *facts.Root, file *lockfile.File) *facts.Root {
	trial := *r
	trial.Lock = facts.Lock{Name: r.Lock.Name, File: file}
	trial.Derive()
	return &trial
}

// LookUp adds to a root what is published of its providers, or what the cache has.
func (a *Audit) LookUp(ctx context.Context, r *facts.Root) { a.auditor.lookUp(ctx, r, AtHashes) }
