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
	return []hit{{
		subject: other.Host(), at: r.Locate(foreign[0].Entry.Pos), mendable: true, command: reselect(r),
		message: fmt.Sprintf("the lock is for %s's registry, and this root is run with %s", other.Title(), engine.Title()),
		advice:  fmt.Sprintf("that keeps the versions. Or, if %s is the right engine, use it alone and review them, since they may move:", engine),
	}}
}
