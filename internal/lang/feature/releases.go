package feature

import (
	"slices"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Releases is a set of releases of both engines, with one bit for each. The operators |, & and &^ combine sets.
type Releases uint64

// Line is the releases of one engine whose checks of the configuration are known.
type Line struct {
	starts []start
	bit    int // stands for every release that is not listed. Those of starts follow it
}

// start is version 1.minor.patch, the first of a run of versions that make the same checks.
type start struct{ minor, patch int }

// The listed releases. A patch release has a place of its own only where a check changes with it.
var (
	Terraform = Line{bit: 0, starts: []start{
		{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0}, {8, 0}, {9, 0},
		{10, 0}, {11, 0}, {12, 0}, {13, 0}, {14, 0}, {15, 0}, {15, 7}, {15, 8}, {15, 9}, {16, 0},
	}}
	OpenTofu = Line{bit: 40, starts: []start{
		{6, 0}, {7, 0}, {7, 1}, {8, 0}, {9, 0}, {10, 0}, {11, 0}, {11, 4}, {12, 0}, {13, 0},
	}}
)

var (
	// Listed has the releases of which it is known what they refuse.
	Listed = Terraform.All() | OpenTofu.All()
	// Final leaves out a release that is listed as it stood in development, and so may have gained names since.
	Final = Listed &^ OpenTofu.From(13)
	// Every also has the rest: a version that is not known, a newer one, a pre-release, and one before 1.0.
	Every = Listed | Terraform.unlisted() | OpenTofu.unlisted()
)

func lineOf(engine lockfile.Engine) Line {
	if engine == lockfile.OpenTofu {
		return OpenTofu
	}
	return Terraform
}

// unlisted returns the set that stands for the engine's releases which are not listed.
func (l Line) unlisted() Releases { return 1 << l.bit }

// All returns the engine's listed releases.
func (l Line) All() Releases { return l.From(0) }

// From returns the listed releases from 1.minor.0 on.
func (l Line) From(minor int) Releases { return l.FromPatch(minor, 0) }

// Before returns the listed releases below 1.minor.0.
func (l Line) Before(minor int) Releases { return l.All() &^ l.From(minor) }

// FromPatch returns the listed releases from 1.minor.patch on.
func (l Line) FromPatch(minor, patch int) (set Releases) {
	for i, s := range l.starts {
		if s.minor > minor || s.minor == minor && s.patch >= patch {
			set |= l.unlisted() << (i + 1)
		}
	}
	return set
}

// find returns the index in starts of the run that a version belongs to, or -1.
func (l Line) find(minor, patch int) int {
	for i, s := range slices.Backward(l.starts) {
		if s.minor == minor && s.patch <= patch {
			return i
		}
	}
	return -1
}

// In reports whether the release is one of a set.
func (r Release) In(set Releases) bool {
	line := lineOf(r.Engine)
	if r.unusual {
		return set&line.unlisted() != 0
	}
	return set&(line.unlisted()<<(line.find(r.Minor, r.patch)+1)) != 0
}

// Releases returns the releases that have a feature, or may have it since they are not listed.
func (f Since) Releases() Releases {
	return Terraform.From(f.Terraform) | OpenTofu.From(f.Tofu) | Every&^Listed
}
