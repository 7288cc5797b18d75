package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Review is what only the comparison with the base shows of a root. It is zero unless a change is reviewed.
type Review struct {
	// These two are filled in on both sides of the change.
	Mismatches []Mismatch // in the calls that the change touches
	Version    NamedVersion

	Lost []Loss

	// ConfiguredEngine is the engine in the settings, in words, if the change makes CI run another. Otherwise it is "".
	ConfiguredEngine string

	StrayLock bool // the root is new, and its lock file is for another engine than the roots around it

	// The tags of the commits that the root's calls leave and take.
	TagsLeft, TagsTaken CommitTags
}

// Mismatch is one way in which a call does not fit its module.
type Mismatch struct {
	modules.Mismatch
	Call   *modules.Call
	Folder string // of the module, as the working tree names it

	MayBeStale bool // the module is an installed copy, and a clean init may take a newer one
}

// IsRefusedAs reports whether a fault is this mismatch, as a release that checks inputs during init finds it.
func (m Mismatch) IsRefusedAs(fault modules.Fault) bool {
	return fault.AboutInputs && fault.Pos == m.Pos
}

// NamedVersion is the version that the repository names for a root's engine. It is zero if it names none.
type NamedVersion struct {
	Text  string
	Exact *constraint.Version // nil for a range
	Pos   diag.Span
}

// Loss is a file or a value that a root reads, and that the change leaves it without.
type Loss struct {
	diag.Diagnostic
	NeverHad bool // the base did not have it either, so the pipeline may be meant to write it
}

// HasResources reports whether the root may manage resources of a provider, which would then be in its state.
func (r *Root) HasResources(provider lockfile.Address) bool {
	return slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool {
		recorded := m.Package != nil && m.Package.From == modules.Recorded // the module lock records no resources
		return slices.ContainsFunc(m.Providers, func(n tfdir.Requirement) bool {
			return n.Provider == provider && (n.InUse || recorded)
		})
	})
}
