package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
)

func lockHostMismatch(r *facts.Root) []hit {
	foreign := r.Foreign()
	if len(foreign) == 0 {
		return nil
	}
	engine, other := r.Engine.Name, r.OtherEngine()
	for _, p := range foreign {
		if twin := r.Provider(r.Twin(p.Address)); len(p.Needs) > 0 && (twin == nil || len(twin.Needs) == 0) {
			return []hit{{
				subject: p.Address.String(), at: site(r, p.Needs[0]).Own, blamed: evidence(r, p.Needs[0]),
				message: fmt.Sprintf("a source names %s, and %s's read-only init refuses every lock that has it", p.Address, engine.Title()),
				advice:  "take the host out of that source, then run lockaudit fix",
			}}
		}
	}
	return []hit{{
		subject: other.Host(), at: r.Locate(foreign[0].Entry.Pos), mendable: true, command: reselect(r),
		message: fmt.Sprintf("the lock is for %s's registry, and this root is run with %s", other.Title(), engine.Title()),
		advice:  fmt.Sprintf("that keeps the versions. Or, if %s is the right engine, use it alone and review them, since they may move:", engine),
	}}
}
