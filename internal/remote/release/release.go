// Package release compares a lock entry with what is known of a provider's published packages.
// It does no I/O.
package release

import (
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Release is one version of a provider. It may be incomplete, since a run looks up only the packages that it needs.
type Release struct {
	Packages map[platform.Platform]Package
	Absent   []platform.Platform // the platforms that were asked for and have no package
	Signed   []lockfile.Hash     // every hash in SHA256SUMS, the manifest's too; a mirror gives none

	// Listed holds each platform's h1 and zh as OpenTofu's registry lists them. Nobody has signed these h1 hashes.
	// It is empty unless OpenTofu 1.12 would record them: the provider is of that registry, and signatures are not
	// enforced.
	Listed map[platform.Platform][]lockfile.Hash `json:"-"`

	// Echoed holds the zh that a network mirror lists for a platform, if the engine records that. OpenTofu does, for
	// its own platform.
	Echoed map[platform.Platform]lockfile.Hash `json:"-"`
}

// Recorded returns the hashes that a plain init on one platform writes to the lock file, in order.
// takesListed says whether the engine reads [Release.Listed]. The package's own h1 is left out until it is computed or
// listed.
func (r *Release) Recorded(on platform.Platform, takesListed bool) []lockfile.Hash {
	p, known := r.Packages[on]
	hashes := []lockfile.Hash{p.H1, r.Echoed[on]}
	if known && !p.Mirrored {
		hashes = append(hashes, r.Signed...)
		if takesListed {
			hashes = append(hashes, slices.Concat(slices.Collect(maps.Values(r.Listed))...)...)
		}
	}
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(h lockfile.Hash) bool { return h == "" })
}

// Package is a release for one platform. A hash that is not known is empty.
type Package struct {
	ZH lockfile.Hash

	// H1 and PackedH1 are computed from the package itself: H1 from the unpacked files, and PackedH1 from the zip's
	// entries. They differ if the zip has entries for folders. init checks a zip against PackedH1, and later commands
	// check H1.
	H1, PackedH1 lockfile.Hash

	// Claimed holds the h1 that a server lists, or that an installed copy has. Nobody has signed it, and it may be
	// either H1 or PackedH1. So a claim is believed if the lock file agrees with it, but is never written to a lock
	// file.
	Claimed []lockfile.Hash

	Mirrored bool // from a mirror: init checks the zip against the claim, so a lock file with that h1 needs no zh
	Unpacked bool // the package is a folder in a mirror, and so has no zh
}

func (p Package) h1s() []lockfile.Hash {
	return append([]lockfile.Hash{p.H1, p.PackedH1}, p.Claimed...)
}

// In reports whether one of the hashes is this package's h1.
func (p Package) In(hashes []lockfile.Hash) bool { return shares(hashes, p.h1s()...) }

func shares(hashes []lockfile.Hash, others ...lockfile.Hash) bool {
	return slices.ContainsFunc(others, func(h lockfile.Hash) bool { return slices.Contains(hashes, h) })
}

// Has reports whether the release may have a package for a platform. It is false only if the package is known to be
// absent.
func (r *Release) Has(on platform.Platform) bool { return !slices.Contains(r.Absent, on) }

// Coverage is the outcome of init with a read-only lock file on one platform.
type Coverage int

// Undecided means that too little is known. The other outcomes run from the best to the worst.
const (
	Undecided Coverage = iota
	Covered
	Unusable // init installs the package, and the next command finds no h1 for it
	Refused
)

// Coverage compares a lock entry, which must have hashes, with the package for one platform.
func (r *Release) Coverage(e *lockfile.Entry, on platform.Platform) Coverage {
	p, known := r.Packages[on]
	installs := shares(e.Hashes, p.ZH, p.PackedH1) || p.Unpacked && e.Count(lockfile.H1) == 0
	switch {
	case !known:
		return Undecided
	case p.H1 != "":
		return outcome(installs, shares(e.Hashes, p.H1))
	case p.In(e.Hashes) && (installs || p.Mirrored) && !r.hasTwoForms():
		return Covered
	case p.In(e.Hashes) || len(r.Unexplained(e.Hashes)) > 0:
		return Undecided
	case p.ZH == "" && e.Count(lockfile.ZH) > 0:
		return Undecided
	}
	return outcome(installs, false) // every h1 in the entry belongs to another platform
}

// hasTwoForms reports whether H1 and PackedH1 differ for some package. A claimed h1 may then be the wrong one of the
// two.
func (r *Release) hasTwoForms() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Packages)), func(p Package) bool {
		return p.H1 != p.PackedH1
	})
}

func outcome(installs, verifies bool) Coverage {
	switch {
	case !installs:
		return Refused
	case !verifies:
		return Unusable
	}
	return Covered
}

// Unexplained returns the h1 hashes that no package is known to have.
func (r *Release) Unexplained(hashes []lockfile.Hash) []lockfile.Hash {
	rest := slices.DeleteFunc(slices.Clone(hashes), func(h lockfile.Hash) bool { return h.Scheme() != lockfile.H1 })
	for _, p := range r.Packages {
		rest = slices.DeleteFunc(rest, func(h lockfile.Hash) bool { return slices.Contains(p.h1s(), h) })
	}
	return rest
}

// Recognises reports whether any of the hashes is known to be a package's. The manifest is not a package.
func (r *Release) Recognises(hashes []lockfile.Hash) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Packages)), func(p Package) bool {
		return shares(hashes, p.ZH) || p.In(hashes)
	})
}

// Contradicts reports whether a lock entry is known to be for other packages than this release's.
// An unpacked package has no zh, so it says nothing about an entry that has only zh hashes.
func (r *Release) Contradicts(e *lockfile.Entry) bool {
	compared := func(p Package) bool { return e.Count(lockfile.H1) > 0 || !p.Unpacked && e.Count(lockfile.ZH) > 0 }
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Packages)), compared) && !r.Recognises(e.Hashes)
}

// Foreign returns the zh hashes that SHA256SUMS does not list.
func (r *Release) Foreign(hashes []lockfile.Hash) []lockfile.Hash {
	return slices.DeleteFunc(slices.Clone(hashes), func(h lockfile.Hash) bool {
		return len(r.Signed) == 0 || h.Scheme() != lockfile.ZH || slices.Contains(r.Signed, h)
	})
}

// Learn records what is known of one platform's package. Earlier knowledge is kept only if it is about a zip with the
// same zh.
func (r *Release) Learn(on platform.Platform, p Package) {
	if r.Packages == nil {
		r.Packages = map[platform.Platform]Package{}
	}
	if old := r.Packages[on]; old.ZH == p.ZH && p.ZH != "" {
		if p.H1 == "" {
			p.H1, p.PackedH1 = old.H1, old.PackedH1
		}
		p.Claimed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Claimed, p.Claimed))))
	}
	if p.H1 != "" {
		p.Claimed = nil // the computed hashes make claims needless
	}
	r.Packages[on] = p
}
