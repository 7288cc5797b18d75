package view

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Place is the kind of argument that a constraint is written in, as the user names it on the command line.
type Place string

// The places.
const (
	InProvider Place = "provider"
	InModule   Place = "module"
	InEngine   Place = "engine"
)

// Places lists every place, in the order in which they are shown.
var Places = []Place{InProvider, InModule, InEngine}

// dialect returns the rules by which an engine reads a constraint in this place.
func (p Place) dialect(engine lockfile.Engine) constraint.Dialect {
	switch p {
	case InProvider:
		return constraint.Provider
	case InEngine:
		return constraint.Engine
	default:
		return feature.ModuleDialect(engine)
	}
}

// Explanation is what a constraint means in each place that was asked about.
type Explanation struct {
	Constraint string     `json:"constraint"`
	Provider   *Meaning   `json:"provider,omitempty"`
	Module     *Meaning   `json:"module,omitempty"`
	Engine     *Meaning   `json:"engine,omitempty"`
	Published  *Published `json:"published,omitempty"` // only if a provider was named and looked up

	meanings []*Meaning
	tried    []string
}

// Meaning is what a constraint means in one place.
type Meaning struct {
	Valid   bool     `json:"valid"`
	Range   string   `json:"range"`
	Admits  []string `json:"admits"` // those of the tried versions that it admits, in the order given
	Error   string   `json:"problem,omitempty"`
	Instead string   `json:"instead,omitempty"`
	Traps   []Trap   `json:"traps"`

	place Place
	empty bool
}

// Trap is a way in which a constraint probably does not mean what its author intended.
type Trap struct {
	Kind    constraint.TrapKind `json:"kind"`
	Message string              `json:"message"`
	Instead string              `json:"instead,omitempty"`
}

// Explain reads a constraint in each place, and tries versions against it.
func Explain(written string, places []Place, engine lockfile.Engine, tried []string) (*Explanation, error) {
	versions := make([]constraint.Version, len(tried))
	for i, word := range tried {
		var err error
		versions[i], err = constraint.ParseVersion(word)
		if err != nil {
			return nil, err
		}
	}
	e := &Explanation{Constraint: written, tried: tried}
	fields := map[Place]**Meaning{InProvider: &e.Provider, InModule: &e.Module, InEngine: &e.Engine}
	for _, place := range Places {
		if slices.Contains(places, place) {
			m := e.meaning(place, place.dialect(engine), versions)
			*fields[place] = m
			e.meanings = append(e.meanings, m)
		}
	}
	return e, nil
}

// meaning reads the constraint in one dialect, and tries the versions against it. For an invalid constraint it gives
// the error, and a valid spelling if one is known.
func (e *Explanation) meaning(place Place, dialect constraint.Dialect, versions []constraint.Version) *Meaning {
	c, err := constraint.Parse(dialect, e.Constraint)
	if err != nil {
		return &Meaning{place: place, Error: err.Error(), Instead: constraint.SuggestValid(dialect, e.Constraint)}
	}
	m := &Meaning{place: place, Valid: true, Range: c.Range().String(), empty: c.Range().Empty()}
	for i, v := range versions {
		if c.Admits(v) {
			m.Admits = append(m.Admits, e.tried[i])
		}
	}
	for _, trap := range c.Traps() {
		m.Traps = append(m.Traps, Trap(trap))
	}
	return m
}

// Usable reports whether the constraint is valid and admits some version in each place that was asked about.
// If a provider was looked up, the constraint must also admit one of its published versions.
func (e *Explanation) Usable() bool {
	if e.Published != nil && len(e.Published.Admits) == 0 {
		return false
	}
	return !slices.ContainsFunc(e.meanings, (*Meaning).admitsNothing)
}

// admitsNothing reports whether the constraint is invalid, or its range is empty.
func (m *Meaning) admitsNothing() bool { return !m.Valid || m.empty }
