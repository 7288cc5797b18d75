package upgrade

import (
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/lockfile"
)

// checkToolPins stops the draft for each root in which a tool such as Atmos pins a provider or the engine to other
// versions than the chosen one. Where it is not sure that the pin applies, it warns.
func (e *editor) checkToolPins(v *dependency.Variable, c solver.Choice) {
	if !c.Moves() && v.Goal == solver.Follow {
		return
	}
	for _, u := range v.Uses {
		var provider lockfile.Address
		if u.Kind == dependency.Provider {
			provider = u.Provider.Address
		}
		for _, pin := range e.Gatherer.Finder.PinsAgainst(u.Root, provider, c.Release.Version) {
			if pin.Sure {
				e.Log.Refuse(u.Root, pin.Pos, pin.Message, pin.Remedy)
			} else {
				e.Log.WarnEvenIfStopped(u.Root, pin.String())
			}
		}
	}
}
