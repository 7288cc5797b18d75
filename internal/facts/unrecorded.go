package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// TakesListedHashes reports whether init is known to record the hashes that a registry lists for every platform.
func (e Engine) TakesListedHashes() bool {
	return e.Source != NotKnown && e.Release().Has(feature.ListedHashesRecorded)
}

// Unrecorded returns the hashes that a plain init, on one of the platforms, would add to those of an entry. It returns
// none if the entry has a zh that the release no longer signs: a package may then have been replaced, and nothing
// should vouch for the new one.
func Unrecorded(
	hashes []lockfile.Hash, of *release.Release, platforms []platform.Platform, takesListed bool,
) []lockfile.Hash {
	if len(of.UnsignedZH(hashes)) > 0 {
		return nil
	}
	var added []lockfile.Hash
	for _, on := range platforms {
		added = append(added, of.Recorded(on, takesListed)...)
	}
	slices.Sort(added)
	return slices.DeleteFunc(slices.Compact(added), func(h lockfile.Hash) bool { return slices.Contains(hashes, h) })
}
