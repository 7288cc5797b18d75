// Package facts is what is known about a root once everything has been read.
// The audit fills it in; rules and views only look at it.
package facts

import (
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
	"github.com/lockaudit/lockaudit/selections"
)

// Root is a root module, or a library that is audited in its place.
type Root struct {
	Dir     string
	DataDir string // where init keeps its files
	WorkDir string // what paths are shown relative to
	Library bool
	Unit    bool // of Terragrunt

	Engine      Engine
	Platforms   []platform.Platform
	Lock        Lock
	VersionFile *selections.VersionFile
	Reported    *selections.Reported // nil unless the engine was asked in this root
	Installed   map[lockfile.Address][]constraint.Version

	// Graph has no modules where the configuration is not read at all; Unread then says why.
	Graph  *modules.Graph
	Unread *report.Gap

	Rerun   Rerun
	Online  bool
	WaysOut map[string]Way // for conflicts, by a provider's address or the engine's name

	Before   *Root        // at the base of the change under review; nil if it is new, or there is none
	Observed *Observation // nil unless the real engine was to be run

	// These are derived from the rest by [Root.Derive].
	Providers       []*Provider // needed or locked, by address
	RequiredVersion Demands
	Calls           []Call // those to remote modules
}

// Rerun is what another command must be told to see a root as this run did.
type Rerun struct {
	Flags   []string
	AsRoots bool // the folders were named with --root
}

// Engine is the program that a root is judged for.
type Engine struct {
	Name    lockfile.Engine
	Version constraint.Version
	Source  VersionSource
	Named   constraint.Version // what a setting asks for, where parity has to run another
	Silence string             // why the binary gave no version, where that was the last resort
}

// VersionSource says where an engine's version came from.
type VersionSource int

// The sources, from the strongest to the weakest after the first.
const (
	NotKnown VersionSource = iota
	FromFlag
	FromConfig
	FromVersionFile
	FromBinary
)

// Lock is a root's lock file.
type Lock struct {
	Name    string
	File    *lockfile.File // nil if there is none
	Faults  []lockfile.Fault
	Ignored *gitignore.Pattern // nil if git would keep it

	Salvageable bool // it has faults, and fix can get past them

	// Only a Terragrunt unit's lock can be either of these.
	Borrowed bool // it is not beside the root: its source's, its template's, or one that it generates
	Unseen   bool // none was found, and a part that was not seen may bring one
}

// Valid reports whether there is a lock that the engine would read.
func (l Lock) Valid() bool { return l.File != nil && len(l.Faults) == 0 }

// Whole reports whether every requirement was seen.
func (r *Root) Whole() bool { return r.Unread == nil && r.Graph.Whole() }
