package facts

import (
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
)

// HeaderOf returns where the block of a lock entry is opened.
func HeaderOf(e *lockfile.Entry) syntax.Span { return syntax.Between(e.Pos, e.End) }

// VersionOf returns where a lock entry has its version.
func VersionOf(e *lockfile.Entry) syntax.Span { return syntax.Between(e.VersionPos, e.VersionEnd) }

// ConstraintsOf returns where a lock entry has its constraints, or its header if it has none.
func ConstraintsOf(e *lockfile.Entry) syntax.Span {
	return syntax.Between(e.ConstraintsPos, e.ConstraintsEnd)
}

// HashesOf returns where a lock entry has its hashes, or its header if it has none.
func HashesOf(e *lockfile.Entry) syntax.Span { return syntax.Between(e.HashesPos, e.HashesEnd) }

// PutAt moves all the positions of a lock entry to one place. It is for an entry that is in none of the user's files.
func PutAt(e *lockfile.Entry, at syntax.Span) {
	e.Pos, e.End = at.Begin(), at.End()
	e.VersionPos, e.ConstraintsPos, e.HashesPos = e.Pos, e.Pos, e.Pos
	e.VersionEnd, e.ConstraintsEnd, e.HashesEnd = e.End, e.End, e.End
}
