package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
)

// blameMuted puts the hits of unused entries down to a file whose code the engines do not see. Removing the entries
// would be no cure.
func blameMuted(r *facts.Root, hits []Hit) []Hit {
	if len(hits) == 0 {
		return nil
	}
	at := r.Locate(r.CommentedOut.Pos)
	return []Hit{{
		Subject: at.File, At: at, Advice: r.CommentedOut.Hint,
		Message: fmt.Sprintf("%s; that leaves entries in the lock which nothing needs", r.CommentedOut.Message),
	}}
}
