// Package release compares a lock entry with what is known of a provider's published packages.
// It does no I/O.
package release

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Release is one version of a provider. It may be incomplete, since a run looks up only the packages that it needs.
type Release struct {
	Packages map[platform.Platform]Package
	Absent   []platform.Platform // the platforms that were asked for and have no package
	Signed   []lockfile.Hash     // every hash in SHA256SUMS, the manifest's too; a mirror gives none

	// Unmirrored holds those of Absent that only a mirror is known to lack, which their machines need not use.
	Unmirrored []platform.Platform `json:"-"`

	// Listed holds each platform's h1 and zh as OpenTofu's registry lists them. Nobody has signed these h1
	// hashes. It is empty unless OpenTofu 1.12 would record them: the provider is from that registry, and
	// signatures are not enforced.
	Listed map[platform.Platform][]lockfile.Hash `json:"-"`

	// MirrorZH holds the zh that a network mirror lists for a platform, if the engine records it on that platform.
	MirrorZH map[platform.Platform]lockfile.Hash `json:"-"`
}

// Recorded returns the hashes that a plain init on one platform writes to the lock file, sorted. takesListed says
// whether the engine reads [Release.Listed]. The package's own h1 is left out until it is computed or listed.
func (r *Release) Recorded(on platform.Platform, takesListed bool) []lockfile.Hash {
	p, known := r.Packages[on]
	hashes := []lockfile.Hash{p.H1, r.MirrorZH[on]}
	if known && !p.Mirrored {
		hashes = append(hashes, r.Signed...)
		if takesListed {
			for _, listed := range r.Listed {
				hashes = append(hashes, listed...)
			}
		}
	}
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(h lockfile.Hash) bool { return h == "" })
}

// Package is a release for one platform. A hash that is not known is empty. The cache stores it under these names.
type Package struct {
	ZH lockfile.Hash

	// H1 and PackedH1 are computed from the package itself: H1 from the unpacked files, and PackedH1 from the zip's
	// entries. They differ if the zip has entries for folders.
	// init checks a zip against PackedH1, and later commands check the unpacked files against H1.
	H1, PackedH1 lockfile.Hash

	// Claimed holds the h1 that a server lists, or that an installed copy has. Nobody has signed it, and it may be
	// either H1 or PackedH1. So it is believed if the lock file agrees with it, but is never written to a lock file.
	Claimed []lockfile.Hash

	Route
	Unpacked bool // the package is a folder in a mirror, and so has no zh
}

// Route is what init checks of a package because of where it comes from. It is zero for a registry.
type Route struct {
	Mirrored bool // from a mirror: init checks the zip against the claim, so a lock file with that h1 needs no zh
	NeedsZH  bool // from an OCI mirror: init looks for the zh in the lock file before it downloads anything
}

// h1s returns every h1 that the package is known or claimed to have.
func (p Package) h1s() []lockfile.Hash {
	return append([]lockfile.Hash{p.H1, p.PackedH1}, p.Claimed...)
}

// In reports whether one of the hashes is this package's h1.
func (p Package) In(hashes []lockfile.Hash) bool { return containsAny(hashes, p.h1s()...) }

// IsVouchedFor reports whether one of the hashes was computed from this package, in any of its forms.
func (p Package) IsVouchedFor(hashes []lockfile.Hash) bool {
	return containsAny(hashes, p.ZH, p.H1, p.PackedH1)
}

func containsAny(hashes []lockfile.Hash, others ...lockfile.Hash) bool {
	return slices.ContainsFunc(others, func(h lockfile.Hash) bool { return h != "" && slices.Contains(hashes, h) })
}

// Has reports whether the release may have a package for a platform: it is not known to lack one.
func (r *Release) Has(on platform.Platform) bool { return !slices.Contains(r.Absent, on) }

// Unplaced returns those of some platforms that may have a package of which nothing is known, since only a mirror has
// been asked.
func (r *Release) Unplaced(platforms []platform.Platform) []platform.Platform {
	return slices.DeleteFunc(slices.Clone(platforms), func(on platform.Platform) bool {
		_, known := r.Packages[on]
		return !slices.Contains(r.Unmirrored, on) && (known || !r.Has(on) || len(r.Signed) > 0)
	})
}

// Shortfall returns how many of the [Release.Unplaced] platforms an entry is sure to have no h1 for, since too few of
// its hashes are left once those of the known packages are set aside.
func (r *Release) Shortfall(e *lockfile.Entry, platforms []platform.Platform) int {
	return max(0, len(r.Unplaced(platforms))-len(r.UnmatchedH1(e.Hashes)))
}

// PlatformsOf returns the platforms whose package is known to have one of the hashes as its h1, sorted.
// A zh does not count, since init records the zh of every platform wherever it runs.
func (r *Release) PlatformsOf(hashes []lockfile.Hash) []platform.Platform {
	var platforms []platform.Platform
	for on, p := range r.Packages {
		if p.In(hashes) {
			platforms = append(platforms, on)
		}
	}
	slices.Sort(platforms)
	return platforms
}

// anyPackage reports whether one of the known packages passes a test.
func (r *Release) anyPackage(test func(Package) bool) bool {
	for _, p := range r.Packages {
		if test(p) {
			return true
		}
	}
	return false
}

// Coverage is the outcome of init with a read-only lock file on one platform.
type Coverage int

// Undecided means that too little is known. The other outcomes run from the best to the worst.
const (
	Undecided Coverage = iota
	Covered            // init installs the package, and later commands accept it
	Unusable           // init installs the package, and the next command finds no h1 for it
	Refused            // init finds no hash for the package
)

// Coverage compares a lock entry, which must have hashes, with the package for one platform.
func (r *Release) Coverage(e *lockfile.Entry, on platform.Platform) Coverage {
	p, known := r.Packages[on]
	installs := containsAny(e.Hashes, p.ZH, p.PackedH1) || p.Unpacked && e.Count(lockfile.H1) == 0
	switch {
	case !known:
		return Undecided
	case p.NeedsZH && !containsAny(e.Hashes, p.ZH):
		return Refused
	case p.H1 != "":
		return coverageOf(installs, containsAny(e.Hashes, p.H1))
	case p.In(e.Hashes) && (installs || p.Mirrored) && !r.hasFolderEntries():
		return Covered
	case p.In(e.Hashes) || len(r.UnmatchedH1(e.Hashes)) > 0:
		return Undecided
	case p.ZH == "" && e.Count(lockfile.ZH) > 0:
		return Undecided
	}
	return coverageOf(installs, false) // every h1 in the entry belongs to another platform
}

// hasFolderEntries reports whether some zip is known to have entries for folders. H1 and PackedH1 then differ, and a
// claimed h1 may be the wrong one of the two.
func (r *Release) hasFolderEntries() bool {
	return r.anyPackage(func(p Package) bool { return p.H1 != p.PackedH1 })
}

// coverageOf combines whether init installs a package and whether later commands accept the unpacked files.
func coverageOf(installs, verifies bool) Coverage {
	switch {
	case !installs:
		return Refused
	case !verifies:
		return Unusable
	}
	return Covered
}

// UnmatchedH1 returns the h1 hashes that no package is known to have.
func (r *Release) UnmatchedH1(hashes []lockfile.Hash) []lockfile.Hash {
	rest := slices.DeleteFunc(slices.Clone(hashes), func(h lockfile.Hash) bool { return h.Scheme() != lockfile.H1 })
	for _, p := range r.Packages {
		rest = slices.DeleteFunc(rest, func(h lockfile.Hash) bool { return slices.Contains(p.h1s(), h) })
	}
	return rest
}

// MatchesAny reports whether any of the hashes is known to be a package's. The manifest is not a package.
func (r *Release) MatchesAny(hashes []lockfile.Hash) bool {
	hasZH := func(p Package) bool { return containsAny(hashes, p.ZH) }
	return r.anyPackage(hasZH) || len(r.PlatformsOf(hashes)) > 0
}

// HintMismatch is the advice for a lock entry that a release contradicts.
const HintMismatch = "if the version was edited by hand, delete the entry and run lockaudit fix; " +
	"if not, find out why the packages changed before you trust them"

// Contradicts reports whether a lock entry is known to be for other packages than this release's.
// An unpacked package has no zh, so it says nothing about an entry that has only zh hashes.
func (r *Release) Contradicts(e *lockfile.Entry) bool {
	compared := func(p Package) bool { return e.Count(lockfile.H1) > 0 || !p.Unpacked && e.Count(lockfile.ZH) > 0 }
	return r.anyPackage(compared) && !r.MatchesAny(e.Hashes)
}

// UnsignedZH returns the zh hashes that SHA256SUMS does not list. It returns none if that file is not known.
func (r *Release) UnsignedZH(hashes []lockfile.Hash) []lockfile.Hash {
	return slices.DeleteFunc(slices.Clone(hashes), func(h lockfile.Hash) bool {
		return len(r.Signed) == 0 || h.Scheme() != lockfile.ZH || slices.Contains(r.Signed, h)
	})
}

// AddPackage records what is known of one platform's package, and merges it with an earlier record of the same zh.
func (r *Release) AddPackage(on platform.Platform, p Package) {
	if r.Packages == nil {
		r.Packages = map[platform.Platform]Package{}
	}
	if old := r.Packages[on]; old.ZH == p.ZH && p.ZH != "" {
		if p.H1 == "" {
			p.H1, p.PackedH1 = old.H1, old.PackedH1
		}
		claimed := slices.Concat(old.Claimed, p.Claimed)
		slices.Sort(claimed)
		p.Claimed = slices.Compact(claimed)
	}
	if p.H1 != "" {
		p.Claimed = nil // the computed hashes make claims needless
	}
	r.Packages[on] = p
}
