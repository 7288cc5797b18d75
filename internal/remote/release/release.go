// Package release is what is known of a provider's published packages, and what that says about a lock entry.
// Nothing in it does I/O.
package release

import (
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Release is one version of a provider. It holds only as much as had to be learned.
type Release struct {
	Packages map[platform.Platform]Package
	Absent   []platform.Platform // asked for, and not published
	Signed   []lockfile.Hash     // every line of SHA256SUMS, the manifest too; none from a mirror
}

// Package is a release for one platform. A hash that is not known is empty.
type Package struct {
	ZH lockfile.Hash

	// These were computed from the package itself. PackedH1 is the form that the engines hold a zip against.
	H1, PackedH1 lockfile.Hash

	// Claimed is the h1 that a server lists, or that an installed copy has. Nobody has signed it, and its form is not known.
	// So it is believed where a lock agrees with it, and is never written to one.
	Claimed []lockfile.Hash

	Mirrored bool // the engines check the zip against the claim, so an agreeing lock needs no zh
	Unpacked bool // it is a folder in a mirror, and has no zh
}

func (p Package) h1s() []lockfile.Hash {
	return append([]lockfile.Hash{p.H1, p.PackedH1}, p.Claimed...)
}

// In reports whether one of the hashes is this package's h1.
func (p Package) In(hashes []lockfile.Hash) bool { return shares(hashes, p.h1s()...) }

func shares(hashes []lockfile.Hash, others ...lockfile.Hash) bool {
	return slices.ContainsFunc(others, func(h lockfile.Hash) bool { return slices.Contains(hashes, h) })
}

// Has is true for a platform unless it is known to have no package.
func (r *Release) Has(on platform.Platform) bool { return !slices.Contains(r.Absent, on) }

// Coverage is what becomes of a read-only init on one platform.
type Coverage int

// The outcomes, from the best to the worst after the first.
const (
	Undecided Coverage = iota
	Covered
	Unusable // init installs the package, and the next command finds no h1 for it
	Refused
)

// Coverage holds an entry that has hashes against one platform's package.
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
	return outcome(installs, false) // every h1 is another platform's
}

// hasTwoForms reports whether some package has shown that a claim may be of the wrong form.
func (r *Release) hasTwoForms() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Packages)), func(p Package) bool { return p.H1 != p.PackedH1 })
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

// Contradicts reports whether an entry is known to be for other packages than these. A folder cannot be held against a zh.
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

// Learn adds what is known of one platform's package. A zip with another zh has replaced what was known.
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
		p.Claimed = nil // the truth is at hand
	}
	r.Packages[on] = p
}
