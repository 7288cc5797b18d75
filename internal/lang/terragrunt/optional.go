package terragrunt

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
)

// withIgnoredFiles returns the unit as it is with the files that git ignores and the pipeline may write,
// if those can mend one of its faults. Such a fault becomes a [MissingFile].
// Otherwise it returns u itself.
func (u *Unit) withIgnoredFiles() *Unit {
	place := *u.place
	if place.ValuesWithIgnored != nil {
		place.Values = *place.ValuesWithIgnored
	}
	run := u.reader.configs.Begin(u.top, u.env)
	run.AssumeIgnoredFiles()
	other := u.reader.readWith(run, &place, u.config, u.env)
	result := u
	for _, fault := range u.own.Faults {
		if !slices.ContainsFunc(other.own.Faults, func(kept diag.Diagnostic) bool { return kept.Pos == fault.Pos }) {
			other.Missing = append(other.Missing, MissingFile{Pos: fault.Pos, Message: fault.Message, Optional: true})
			result = other
		}
	}
	return result
}

// withIgnoredFiles gives each planned unit the values that it has with the files that git ignores and the pipeline may
// write. If those files can mend a fault of the stack itself, it returns the stack as it is with them.
func (g *generator) withIgnoredFiles(top *repo.Place) *generator {
	other := g.reader.newGenerator(top.Dir)
	other.run.AssumeIgnoredFiles()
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
			p.place.ValuesWithIgnored = &twin.Values
		}
	}
	return g
}
