// Package modlock reads and writes the module lock, .lockaudit.modules.hcl.
//
// That file records what each remote call resolved to, with an outline of the module: its requirements and its calls,
// which are enough to complete a graph offline.
package modlock

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/lockfile"
)

// HintReinstall is the advice for a module that init has installed with other content than its record has.
const HintReinstall = "delete .terraform/modules and run init; if it still differs, review the module's change, " +
	"then run lockaudit lock-modules --upgrade"

// Lock is the content of a module lock. A nil Lock has no records.
type Lock struct {
	records map[Key]*Record
}

// Key is a call as it is written, so that an edit to the call leaves it with no record.
// The engine is part of the key because each engine reads its own files, and has its own default registry.
type Key struct {
	source, constraint string
	engine             lockfile.Engine
	ofUnit             bool
}

// KeyOf returns the key of a call. ofUnit is set for the source of a Terragrunt unit, which is recorded file by file.
func KeyOf(engine lockfile.Engine, s source.Handle, version string, ofUnit bool) Key {
	return Key{s.Actual().Identity(), strings.Join(strings.Fields(version), " "), engine, ofUnit}
}

// Record is what one call resolved to.
type Record struct {
	Source     string          `hcl:"source,label"`
	Constraint string          `hcl:"constraint,label"`
	Engine     lockfile.Engine `hcl:"engine"`
	OfUnit     bool            `hcl:"terragrunt,optional"`
	Version    string          `hcl:"version,optional"`
	Commit     string          `hcl:"commit,optional"`
	Hash       string          `hcl:"hash"`
	ConfigHash string          `hcl:"configuration_hash,optional"` // empty if the module has only configuration files
	Files      int             `hcl:"files,optional"`
	Dir        string          `hcl:"dir,optional"`
	Folders    []*Folder       `hcl:"folder,block"`
}

// NewRecord returns an empty record for a call.
func NewRecord(k Key) *Record {
	return &Record{Source: k.source, Constraint: k.constraint, Engine: k.engine, OfUnit: k.ofUnit}
}

func (r *Record) key() Key { return Key{r.Source, r.Constraint, r.Engine, r.OfUnit} }

// unitSuffix returns what follows the call's name in a list if the record is of a Terragrunt unit's source.
func (r *Record) unitSuffix() string {
	if r.OfUnit {
		return " (Terragrunt)"
	}
	return ""
}

// Folder returns the outline of a folder, which is named from the top of the package, or nil.
func (r *Record) Folder(name string) *Folder {
	if i := slices.IndexFunc(r.Folders, func(f *Folder) bool { return f.Path == name }); i >= 0 {
		return r.Folders[i]
	}
	return nil
}

// Find returns the record of a call, or nil.
func (l *Lock) Find(k Key) *Record {
	if l == nil {
		return nil
	}
	return l.records[k]
}

// IsForOtherEngine reports whether there are records, and all of them are for the other engine.
func (l *Lock) IsForOtherEngine(engine lockfile.Engine) bool {
	for key := range l.records {
		if key.engine == engine {
			return false
		}
	}
	return len(l.records) > 0
}

// Of returns a lock with only one engine's records.
func (l *Lock) Of(engine lockfile.Engine) (own Lock) {
	for _, r := range l.sorted() {
		if r.Engine == engine {
			own.put(r)
		}
	}
	return own
}

func (l *Lock) sorted() []*Record {
	if l == nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(l.records), func(a, b *Record) int {
		return cmp.Or(
			cmp.Compare(a.Source, b.Source),
			cmp.Compare(a.Constraint, b.Constraint),
			cmp.Compare(a.Engine, b.Engine),
			cmp.Compare(a.unitSuffix(), b.unitSuffix()),
		)
	})
}

// All yields each recorded call in order, named by its source and version constraint, with its record.
func (l *Lock) All() iter.Seq2[string, *Record] {
	return func(yield func(string, *Record) bool) {
		for _, r := range l.sorted() {
			call := strings.TrimSpace(r.Source+" "+r.Constraint) + r.unitSuffix()
			if r.Engine != lockfile.Terraform && !strings.HasPrefix(r.Source, r.Engine.Host()) {
				call += " (" + string(r.Engine) + ")"
			}
			if !yield(call, r) {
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

func (l *Lock) put(r *Record) {
	if l.records == nil {
		l.records = map[Key]*Record{}
	}
	l.records[r.key()] = r
}

// Add stores a copy of a record. If the call already has one, that stays. If both are of the same content, it gains the
// new one's folders, since different roots may reach different folders of one package.
func (l *Lock) Add(r *Record) {
	added := *r
	if old := l.records[r.key()]; old != nil {
		if old == r || old.Hash != r.Hash {
			return
		}
		added = *old
		added.Folders = slices.Concat(old.Folders, r.Folders)
	}
	byPath := func(a, b *Folder) int { return cmp.Compare(a.Path, b.Path) }
	added.Folders = slices.SortedStableFunc(slices.Values(added.Folders), byPath)
	added.Folders = slices.CompactFunc(added.Folders, func(a, b *Folder) bool { return a.Path == b.Path })
	l.put(&added)
}
