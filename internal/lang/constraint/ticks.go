package constraint

import "slices"

const maxHoles = 6 // of one range, beyond which an axis would only grow wider

// Ticks returns, in order, the versions at which one of the ranges changes, and the marked one if there is one.
func Ticks(ranges []Range, marked *Version) []Version {
	var ticks []Version
	if marked != nil {
		ticks = append(ticks, *marked)
	}
	for _, r := range ranges {
		for _, bound := range []*Bound{r.floor, r.ceiling} {
			if bound != nil && r.HasRelease() {
				ticks = append(ticks, bound.At)
			}
		}
		holes := r.Holes()
		ticks = slices.Concat(ticks, holes[:min(len(holes), maxHoles)], r.Named())
	}
	slices.SortFunc(ticks, Compare)
	return slices.Compact(ticks)
}
