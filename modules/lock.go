package modules

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/lockfile"
)

// LockName is the name of the module lock, at the top of a repository.
const LockName = ".lockaudit.modules.hcl"

// Lock records what remote calls resolved to, with enough of each module to complete a graph. The engines do not read it.
type Lock struct {
	records map[lockKey]*lockRecord
}

// lockKey is a call as it is written, so that an edit to the call leaves it with no record.
// The engine is part of it since each has its own files and its own default registry.
type lockKey struct {
	source, constraint string
	engine             lockfile.Engine
	ofUnit             bool
}

func keyOf(engine lockfile.Engine, s Source, version Constraint) lockKey {
	return lockKey{s.parsed().Identity(), strings.Join(strings.Fields(version.Text), " "), engine, s.ofUnit}
}

type lockRecord struct {
	Source     string          `hcl:"source,label"`
	Constraint string          `hcl:"constraint,label"`
	Engine     lockfile.Engine `hcl:"engine"`
	OfUnit     bool            `hcl:"terragrunt,optional"`
	Version    string          `hcl:"version,optional"`
	Commit     string          `hcl:"commit,optional"`
	Hash       string          `hcl:"hash"`
	ConfigHash string          `hcl:"configuration_hash,optional"` // empty where it has no other files
	Files      int             `hcl:"files,optional"`
	Dir        string          `hcl:"dir,optional"`
	Folders    []*lockFolder   `hcl:"folder,block"`
}

func (r *lockRecord) key() lockKey { return lockKey{r.Source, r.Constraint, r.Engine, r.OfUnit} }

func (r *lockRecord) user() string {
	if r.OfUnit {
		return " (Terragrunt)"
	}
	return ""
}

func (r *lockRecord) pack() *Package {
	return &Package{Name: r.Source, Version: r.Version, Commit: r.Commit, Hash: r.Hash}
}

func (r *lockRecord) folder(name string) *lockFolder {
	if i := slices.IndexFunc(r.Folders, func(f *lockFolder) bool { return f.Path == name }); i >= 0 {
		return r.Folders[i]
	}
	return nil
}

func (l *Lock) find(engine lockfile.Engine, t *target) *lockRecord {
	if l == nil {
		return nil
	}
	return l.records[keyOf(engine, t.source, t.version)]
}

// lacks reports whether all the records are for the other engine.
func (l *Lock) lacks(engine lockfile.Engine) bool {
	for key := range l.records {
		if key.engine == engine {
			return false
		}
	}
	return len(l.records) > 0
}

func (l *Lock) sorted() []*lockRecord {
	if l == nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(l.records), func(a, b *lockRecord) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Constraint, b.Constraint), cmp.Compare(a.Engine, b.Engine), cmp.Compare(a.user(), b.user()))
	})
}

// All yields each call, in words and in order, with what it resolved to. A nil Lock has none.
func (l *Lock) All() iter.Seq2[string, *Package] {
	return func(yield func(string, *Package) bool) {
		for _, r := range l.sorted() {
			call := strings.TrimSpace(r.Source+" "+r.Constraint) + r.user()
			if r.Engine != lockfile.Terraform && !strings.HasPrefix(r.Source, r.Engine.Host()) {
				call += " (" + string(r.Engine) + ")"
			}
			if !yield(call, r.pack()) {
				return
			}
		}
	}
}

// Fill adds other's records for the calls that have none.
func (l *Lock) Fill(other *Lock) {
	for _, r := range other.sorted() {
		if l.records[r.key()] == nil {
			l.put(r)
		}
	}
}

func (l *Lock) put(r *lockRecord) {
	if l.records == nil {
		l.records = map[lockKey]*lockRecord{}
	}
	l.records[r.key()] = r
}
