package facts

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// HeaderOf returns where the block of a lock entry is opened.
func HeaderOf(e *lockfile.Entry) diag.Span { return diag.Between(e.Pos, e.End) }

// VersionOf returns where a lock entry has its version.
func VersionOf(e *lockfile.Entry) diag.Span { return diag.Between(e.VersionPos, e.VersionEnd) }

// ConstraintsOf returns where a lock entry has its constraints, or its header if it has none.
func ConstraintsOf(e *lockfile.Entry) diag.Span {
	return diag.Between(e.ConstraintsPos, e.ConstraintsEnd)
}

// HashesOf returns where a lock entry has its hashes, or its header if it has none.
func HashesOf(e *lockfile.Entry) diag.Span { return diag.Between(e.HashesPos, e.HashesEnd) }

// SetPositions moves all the positions of a lock entry to one place.
// It is for an entry that is in none of the user's files.
func SetPositions(e *lockfile.Entry, at diag.Span) {
	e.Pos, e.End = at.Begin(), at.End()
	e.VersionPos, e.ConstraintsPos, e.HashesPos = e.Pos, e.Pos, e.Pos
	e.VersionEnd, e.ConstraintsEnd, e.HashesEnd = e.End, e.End, e.End
}
