package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
)

func lockHostMismatch(r *facts.Root) []Hit {
	foreign := r.LockedForOtherEngine()
	if len(foreign) == 0 {
		return nil
	}
	engine, other := r.Engine.Name, r.OtherEngine()
	for _, p := range foreign {
		twin := r.Provider(r.AtOwnRegistry(p.Address))
		if len(p.Requirements) > 0 && (twin == nil || len(twin.Requirements) == 0) {
			return []Hit{{
				Subject: p.Address.String(), At: site(r, p.Requirements[0]).Own, Blamed: evidence(r, p.Requirements[0]),
				Message: fmt.Sprintf("a source names %s, and %s's read-only init refuses every lock that has it",
					p.Address, engine.Title()),
				Advice: "take the host out of that source, then run lockaudit fix",
			}}
		}
	}
	const advice = "that keeps the versions. But if %s is the right engine, write engine = %q in .lockaudit.hcl instead"
	return []Hit{{
		Subject: other.Host(), At: r.Locate(facts.HeaderOf(foreign[0].Entry)),
		Mendable: true, Command: reselectCommand(r),
		Message: fmt.Sprintf("the lock file is for %s's registry, and this root is run with %s",
			other.Title(), engine.Title()),
		Advice:    fmt.Sprintf(advice, other.Title(), other),
		Otherwise: "or, with the engine alone, which may move the versions:",
	}}
}
