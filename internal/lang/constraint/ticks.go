package constraint

import "slices"

const maxHoles = 6 // holes that get a tick in one range; more would only make the axis wider

// AxisTicks returns the versions to label on an axis, in order:
// those at which a range changes, and the marked ones that are not nil.
func AxisTicks(ranges []Range, marked ...*Version) []Version {
	var ticks []Version
	for _, v := range marked {
		if v != nil {
			ticks = append(ticks, *v)
		}
	}
	for _, r := range ranges {
		for _, bound := range []*Bound{r.floor, r.ceiling} {
			if bound != nil && r.HasRelease() {
				ticks = append(ticks, bound.At)
			}
		}
		holes := r.Excluded()
		ticks = slices.Concat(ticks, holes[:min(len(holes), maxHoles)], r.Named())
	}
	slices.SortFunc(ticks, Compare)
	return slices.Compact(ticks)
}
