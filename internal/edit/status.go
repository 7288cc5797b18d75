package edit

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Status says what became of a lock file, or why a module call was not recorded.
type Status string

// The statuses. Only Mended means that the file changes.
const (
	Unchanged  Status = "unchanged"
	Mended     Status = "mended"
	Ignored    Status = "ignored"    // the user has given a reason to live with the file's errors
	Refused    Status = "refused"    // running the command again will not help
	Unanswered Status = "unanswered" // a look-up failed, or a part of the configuration was not seen
)

// StatusOf returns the status of a change that an error has stopped: [Refused] if another run would meet the same
// cause, and otherwise [Unanswered].
func StatusOf(err error) Status {
	if diag.Of(err).Definite() {
		return Refused
	}
	return Unanswered
}

// SeeCheckRemedy is the remedy where no better one is known.
const SeeCheckRemedy = "see what lockaudit check --online says of it"

// GoOnlineRemedy is the remedy for what fix cannot do under --offline.
const GoOnlineRemedy = "run it without --offline"

const maxChanges = 40

// InRoots returns the end of a change's line, which names the first of its roots.
func InRoots(roots []string) screen.Span {
	return screen.Span{Style: screen.Dim, Text: "  (" + text.Some(roots, 3) + ")"}
}

// DrawChanges calls draw for the first changes of a list, and then says how many it has left out.
func DrawChanges[T any](page *screen.Page, changes []T, draw func(T)) {
	for _, change := range changes[:min(len(changes), maxChanges)] {
		draw(change)
	}
	if rest := len(changes) - maxChanges; rest > 0 {
		page.Linef("and %s (--format json has them all)", text.Count(rest, "more change"))
	}
}
