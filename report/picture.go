package report

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// picture is a conflict on a version axis. Places on it are in percent, in order and not to scale.
type picture struct {
	Ticks []tick
	Bars  []bar
}

type tick struct {
	At    float64
	Label string
}

// bar is what one constraint admits.
type bar struct {
	Evidence
	From, To float64 // equal if it has no interval
	Dots     []dot
	Empty    bool
}

// dot is a version that a range ends at, names or leaves out.
type dot struct {
	At       float64
	Included bool
}

// picture draws a finding's conflict. It returns nil if there is none, or if a constraint does not parse.
func (f Finding) picture() *picture {
	lines := f.Conflict
	if len(lines) == 1 {
		lines = lines[0].terms() // it contradicts itself, which only its terms can show
	}
	var ranges []constraint.Range
	for _, e := range lines {
		c, err := constraint.Parse(dialectOf(f.Subject), e.Constraint)
		if err != nil {
			return nil
		}
		ranges = append(ranges, c.Range())
	}
	ticks := axis(constraint.AxisTicks(ranges))
	if len(ticks) == 0 {
		return nil
	}
	p := new(picture)
	for _, v := range ticks {
		p.Ticks = append(p.Ticks, tick{ticks.place(v), v.String()})
	}
	for i, r := range ranges {
		p.Bars = append(p.Bars, ticks.bar(lines[i], r))
	}
	return p
}

// terms splits a line's constraint at its commas.
func (e Evidence) terms() []Evidence {
	var terms []Evidence
	for term := range strings.SplitSeq(e.Constraint, ",") {
		terms = append(terms, Evidence{Constraint: strings.TrimSpace(term), Location: e.Location})
	}
	return terms
}

// dialectOf returns the dialect of the constraints on a finding's subject. It matters, since "~> 1" admits more for a
// module than for a provider.
func dialectOf(subject string) constraint.Dialect {
	switch parts := strings.Split(subject, "/"); {
	case subject == string(lockfile.Terraform) || subject == string(lockfile.OpenTofu):
		return constraint.Engine
	// A module's address also has three parts, but the first is then no host.
	case len(parts) == 3 && (strings.ContainsAny(parts[0], ".:") || parts[0] == "localhost"):
		return constraint.Provider
	}
	return constraint.TofuModule
}

// axis is the versions that a picture marks, in order.
type axis []constraint.Version

// place returns where a version lies on the axis, in percent.
func (a axis) place(v constraint.Version) float64 {
	return float64(1000*(slices.Index(a, v)+1)/(len(a)+1)) / 10
}

func (a axis) bar(e Evidence, r constraint.Range) bar {
	b := bar{Evidence: e, Empty: r.Empty()}
	for _, v := range r.Named() {
		b.Dots = append(b.Dots, dot{a.place(v), true})
	}
	if !r.HasRelease() {
		return b
	}
	end := func(bound *constraint.Bound, edge float64) float64 {
		if bound == nil {
			return edge
		}
		b.Dots = append(b.Dots, dot{a.place(bound.At), bound.Included})
		return a.place(bound.At)
	}
	from, to := end(r.Floor(), 0), end(r.Ceiling(), 100)
	b.From, b.To = from, to
	for _, hole := range r.Excluded() {
		if slices.Contains(a, hole) {
			b.Dots = append(b.Dots, dot{At: a.place(hole)})
		}
	}
	return b
}
