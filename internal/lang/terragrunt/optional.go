package terragrunt

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
)

// excused returns the unit as it is with the files that git ignores and the pipeline may write, if those can mend one of its faults.
// Such a fault becomes a [MissingFile]. Otherwise it returns u itself.
func (u *Unit) excused() *Unit {
	place := *u.place
	if place.Supposed != nil {
		place.Values = *place.Supposed
	}
	other := u.reader.readWith(u.reader.configs.Begin(u.top, u.env).Supposing(), &place, u.config, u.env)
	result := u
	for _, fault := range u.own.Faults {
		if !slices.ContainsFunc(other.own.Faults, func(kept syntax.Problem) bool { return kept.Pos == fault.Pos }) {
			other.Missing = append(other.Missing, MissingFile{Pos: fault.Pos, Message: fault.Message, Optional: true})
			result = other
		}
	}
	return result
}

// supposeValues gives each planned unit the values that it has with the files that git ignores and the pipeline may write.
// If those files can mend a fault of the stack itself, it returns the stack as it is with them.
func (g *generator) supposeValues(top *repo.Place) *generator {
	other := &generator{reader: g.reader, run: g.reader.configs.Begin(g.top, g.env).Supposing(), top: g.top, env: g.env, stack: &Stack{}}
	other.expand(top, 0)
	if len(other.faults) < len(g.faults) {
		return other
	}
	places := map[string]*repo.Place{}
	for _, p := range other.planned {
		places[p.place.Dir] = p.place
	}
	for _, p := range g.planned {
		if twin := places[p.place.Dir]; twin != nil && twin.Home != "" {
			p.place.Supposed = &twin.Values
		}
	}
	return g
}
