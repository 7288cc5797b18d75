package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Provider is one provider as a root needs it and as its lock has it.
type Provider struct {
	Address lockfile.Address
	// Every mention, the nearest to the root first; none if nothing visible needs it.
	Requirements modules.VersionRequirements
	Constraints  modules.VersionRequirements // those of them that have a constraint
	Conflict     modules.VersionRequirements // a minimal subset that admits nothing, or nil
	Entry        *lockfile.Entry             // nil unless the provider is in a valid lock file

	Mirror Mirror // zero unless the CLI config file has the provider installed from a mirror alone

	Published *Published       // nil unless the provider was looked up
	Release   *release.Release // of the locked version: looked up, or else from the cache, or nil

	// Unlockable is why the policy forbids the newest version that fits, where the provider needs a new entry and the
	// policy forbids all those versions. Otherwise it is nil.
	Unlockable *policy.Violation

	// HashesCopiedFrom is an entry of another release, at the base of the change under review, whose hashes Entry has.
	// It is nil if there is none.
	HashesCopiedFrom *lockfile.Entry
	// Unverified is set if the change under review adds hashes to Entry that could not be checked against any package.
	Unverified bool
}

// Mirror is the flag that makes providers lock use a mirror, with its value.
type Mirror struct {
	Flag     string
	Location string // "" for a URL with a path, which is private, since some mirrors have their token there
}

// Published is what a provider's registry or mirrors said.
type Published struct {
	Where    string
	Mirror   *release.Mirror      // nil unless only mirrors were asked
	Versions []constraint.Version // in order
	Portable []constraint.Version // those of them that are listed with a package for every required platform
	Warnings []string             // the registry's own words
	// The h1 hashes that the change under review adds to the entry, and that no package has.
	UnknownHashes []lockfile.Hash
	Uninstallable *diag.Diagnostic // why init refuses the list of versions, or else the locked one, though it is listed
	LookupError   *diag.Diagnostic // if it is set, nothing else that was learned is used

	// Elsewhere is set if the locked version, or any that fits, is not at this address and is at the other registry's.
	Elsewhere *Elsewhere

	// Selected is nil unless the provider has no lock entry, and the root's plain init would write one.
	Selected *Selection

	Violation *policy.Violation // by the version that init -upgrade would take, or nil

	// The solver chooses these two, among the versions that the policy permits and that have every required platform.
	// Each is nil if there is none, or if it is not needed.
	Upgrade     *constraint.Version // the newest that is allowed, where the one that init -upgrade takes will not do
	Replacement *constraint.Version // the one to move to, where the locked one lacks a platform or is deleted
}

// Selection is what a plain init takes for a provider that has no lock entry.
type Selection struct {
	Entry   *lockfile.Entry  // it has no hashes, and is placed at the line that decides the version
	Release *release.Release // nil if that version cannot be installed
}

// Elsewhere is a release of a provider under the same name, at the other of the engines' two registries.
type Elsewhere struct {
	Address lockfile.Address
	Version constraint.Version // the locked one if it is there, or else the newest that fits
}

// Unmirrored returns the required platforms of which nothing is known, since a mirror lacks the locked package.
func (p *Provider) Unmirrored() []platform.Platform {
	if p.Release == nil {
		return nil
	}
	return p.Release.Unmirrored
}

// MirrorLags reports whether a provider comes from a mirror in which init -upgrade would select an older version than
// the locked one, though the constraints admit that.
func (p *Provider) MirrorLags() bool {
	if !p.LookedUp() || p.Published.Mirror == nil || p.Entry == nil || !p.Constraints.Admits(p.Entry.Version) {
		return false
	}
	newest, found := p.Newest()
	return found && newest.LessThan(p.Entry.Version)
}

// LacksPlatform reports whether a version is listed without a required platform.
// Some servers list no platforms, so the list counts only if it has all of them for some version.
func (p *Published) LacksPlatform(v constraint.Version) bool {
	return len(p.Portable) > 0 && !slices.Contains(p.Portable, v)
}

// LookedUp reports whether the registry has answered in this run.
func (p *Provider) LookedUp() bool { return p.Published != nil && p.Published.LookupError == nil }

// LookupFailed reports whether the registry was asked in this run, and gave no answer that can be used.
func (p *Provider) LookupFailed() bool { return p.Published != nil && !p.LookedUp() }

// Newest returns what init -upgrade would select.
func (p *Provider) Newest() (constraint.Version, bool) {
	return p.Constraints.Set().Newest(p.Published.Versions)
}

// NewestExcluded returns the newest release of all, and the constraints that exclude it.
func (p *Provider) NewestExcluded() (constraint.Version, modules.VersionRequirements) {
	newest, ok := constraint.Set(nil).Newest(p.Published.Versions)
	if !ok {
		return newest, nil
	}
	return newest, p.Constraints.Excluding(newest)
}

// Upgrade is a run of lockaudit upgrade that mends a finding, and moves only the roots that have it.
type Upgrade struct {
	Targets []string // none if only an edit by hand would move no more than it must
	Advice  string   // the same move as an edit by hand, or ""

	With    []string // the paths of roots outside this run that have the finding too, and have to move with it
	AsRoots bool     // a search of those folders would find other roots too
	Open    bool     // a target has the word VERSION in place of one, so a person has to complete the command
}

// Call is a call to a remote module.
type Call struct {
	*modules.Call
	Constraints modules.VersionRequirements // its version, if it has one
}

// InstalledTexts returns the versions of a provider that init has unpacked in a root, as text.
func InstalledTexts(r *Root, p *Provider) []string {
	texts := make([]string, len(r.Installed[p.Address]))
	for i, v := range r.Installed[p.Address] {
		texts[i] = v.String()
	}
	return texts
}

// Selector returns what a call asks for, which is its version or its ref, and where that is or would be written.
func Selector(call *modules.Call) (string, diag.Span) {
	switch {
	case call.Source.Kind.HasTags():
		return call.Source.Parsed().Parameter("ref"), call.Pos
	case call.Version.Text == "":
		return "", call.Pos
	}
	return call.Version.Text, call.Version.Pos
}
