package gather

import (
	"go/token"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace/parsed"
	"github.com/lockaudit/lockaudit/lockfile"
)

// These functions describe the form in which the parse cache holds a lock file.

func codeLock(c *parsed.Coder, lock *facts.Lock) {
	parsed.Flags(c, &lock.Salvageable)
	parsed.List(c, &lock.Faults, func(c *parsed.Coder, f *lockfile.Fault) {
		codePositions(c, &f.Pos, &f.End)
		parsed.Text(c, &f.Message)
		parsed.Text(c, &f.Hint)
	})
	parsed.Optional(c, &lock.File, func(c *parsed.Coder, f *lockfile.File) {
		parsed.Text(c, &f.Writer)
		parsed.List(c, &f.Entries, codeEntry)
	})
}

func codeEntry(c *parsed.Coder, e *lockfile.Entry) {
	for _, s := range []*string{&e.Provider.Host, &e.Provider.Namespace, &e.Provider.Type, &e.Constraints} {
		parsed.Text(c, s)
	}
	for _, n := range []*uint64{&e.Version.Major, &e.Version.Minor, &e.Version.Patch} {
		parsed.Number(c, n)
	}
	parsed.Text(c, &e.Version.Prerelease)
	parsed.Text(c, &e.Version.Metadata)
	parsed.List(c, &e.Hashes, parsed.Text)
	codePositions(c, &e.Pos, &e.End)
	codePositions(c, &e.VersionPos, &e.VersionEnd)
	codePositions(c, &e.ConstraintsPos, &e.ConstraintsEnd)
	codePositions(c, &e.HashesPos, &e.HashesEnd)
}

func codePositions(c *parsed.Coder, start, end *token.Position) {
	span := syntax.Between(*start, *end)
	parsed.Span(c, &span)
	*start, *end = span.Begin(), span.End()
}
