// Package facts is what is known about a root once everything has been read.
// Package gather fills it in. Rules and commands only look at it, and nothing here does I/O.
package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Setup is how a root is run: its folder, its engine, its platforms and its lock file. All of that is known before the
// root's module calls are followed.
type Setup struct {
	Dir     string
	DataDir string // where init keeps its files
	WorkDir string // what paths are shown relative to
	Library bool
	Kind    Kind

	Examples string // the folder of a module's examples or tests that holds it, or ""
	Excluded bool   // it is a unit that Terragrunt passes over when it runs all

	Engine        Engine
	Platforms     []platform.Platform
	Lock          Lock
	PlainInit     bool // the pipeline runs init without -lockfile=readonly, so init may write the lock file
	InitUpgrades  bool // that plain init also gets -upgrade
	LockedModules bool // the pipeline runs install-modules before init
	VersionFile   *VersionFile
	Reported      *Reported // nil unless the engine was asked in this root
	Installed     map[lockfile.Address][]constraint.Version

	Configured      bool // the run has a config file
	HasLockfileFlag bool // --lockfile is given, which no config file could overrule
	Online          bool
	Rerun           Rerun
}

// KeepsNoLock reports whether the team does without the root's lock file: git ignores it, and CI writes its own.
func (s *Setup) KeepsNoLock() bool { return s.PlainInit && s.Lock.Ignored != nil }

// Root is a root module with its call graph, or a library that is audited in its place. [NewRoot] makes one.
type Root struct {
	Setup
	Graph  *modules.Graph // it has no modules where the configuration is not read at all
	Unread *report.Gap    // why the configuration is not read, or nil

	// These follow from the graph and the lock.
	Providers       []*Provider // needed or locked, by address
	RequiredVersion modules.VersionRequirements
	Calls           []Call // those to remote modules

	// These two may explain a lock entry that nothing needs, and are sought only where there is one.
	HiddenCode  *diag.Diagnostic // a slip that hides code from the engine, such as a comment that runs on
	StateUnseen bool             // the state lies in a backend, or elsewhere out of sight

	// Each of the rest comes from a step that a command may leave out, and is zero without it.
	Upgrades   map[string]Upgrade // the remedies, by the key of [Root.Conflicts] or by the denied release
	Violations []Violation        // the team's policy
	Observed   *Observation       // a run of the real engine

	Deprecations map[*modules.Call]string // a registry's words about the release that a call has; from the look-up

	Before     *Root // at the base of the change under review; nil if the root is new
	OnlyAtBase bool  // only the change under review makes it look like no root, or excludes it
	Review     Review
}

// NewRoot returns the root that has a setup and a graph.
func NewRoot(s Setup, graph *modules.Graph) *Root {
	r := &Root{Setup: s, Graph: graph}
	r.Derive()
	return r
}

// Clone returns a copy of the root with copies of its providers, for a step to add its results to.
func (r *Root) Clone() *Root {
	clone := *r
	clone.Providers = make([]*Provider, len(r.Providers))
	for i, p := range r.Providers {
		clone.Providers[i] = new(*p)
		if p.Published != nil {
			clone.Providers[i].Published = new(*p.Published)
		}
	}
	clone.Violations = slices.Clone(r.Violations)
	for i, v := range r.Violations {
		if at := slices.Index(r.Providers, v.Provider); at >= 0 {
			clone.Violations[i].Provider = clone.Providers[at]
		}
	}
	return &clone
}

// Rerun is what another command must be told to see a root as this run did.
type Rerun struct {
	Flags   []string // each is followed by its value
	Paths   []string // as they were given
	AsRoots bool     // the folders were named with --root
}

// Engine is the program that a root is judged for.
type Engine struct {
	Name lockfile.Engine
	// A setting or a version file chooses this engine; otherwise it is inferred, as from the lock.
	Explicit     bool
	Overrules    bool            // a flag or the pipeline chooses this engine, and other runs would take the other one
	Disputed     bool            // no setting chooses this engine, and the nearest version file is for the other one
	Pinned       lockfile.Engine // the one that the nearest version file is for, or ""
	Assumed      bool            // nothing in the repository or the settings shows an engine, so this is the default
	Version      constraint.Version
	Source       VersionSource
	Named        constraint.Version // the version that a setting asks for, where another one was run in its place
	PosInCI      diag.Span          // the line that names what CI runs, where that overrules the settings
	WhyNoVersion string             // why the binary gave no version, if it was asked
}

// Release returns the release that the root is judged for, which is the newest if the version is not known.
func (e Engine) Release() feature.Release { return feature.ReleaseOf(e.Name, e.Version) }

// VersionSource says where an engine's version came from.
type VersionSource int

// The sources. From FromFlag to FromBinary, they go from the strongest to the weakest.
const (
	NotKnown VersionSource = iota
	FromFlag
	FromConfig
	FromVersionFile
	FromBinary
	FromPipeline // it comes first only for a change under review, or for a version file that cannot be CI's
)

// Lock is a root's lock file.
type Lock struct {
	Name    string
	File    *lockfile.File // nil if there is none
	Faults  []lockfile.Fault
	Ignored *gitignore.Pattern // the pattern that keeps the file out of git, or nil
	Local   *lockfile.File     // the file that only this machine has, where the root is judged without it; or nil

	Salvageable bool // it has faults, and fix can get past them

	// Only the lock of a root that a tool assembles can be either of these.
	Borrowed bool // the file is not beside the root: it comes from the root's source or template, or is generated
	Unseen   bool // no lock file was found, but a part that was not seen may bring one
}

// WouldBeIgnored reports whether there is no lock file, and git would ignore a new one.
func (l Lock) WouldBeIgnored() bool { return l.File == nil && l.Ignored != nil }

// Valid reports whether there is a lock that the engine would read.
func (l Lock) Valid() bool { return l.File != nil && len(l.Faults) == 0 }

// Whole reports whether every requirement was seen.
func (r *Root) Whole() bool { return r.Unread == nil && r.Graph.Whole() }
