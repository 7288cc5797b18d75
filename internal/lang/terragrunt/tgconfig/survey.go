package tgconfig

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/mistakes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// File returns the configuration's own file.
func (c *Config) File() *tgfile.File { return c.own.file }

// Mistakes returns the first mistake in each of the merged files that can be told without evaluating it.
func (c *Config) Mistakes() (found []diag.Diagnostic) {
	for _, l := range c.layers {
		if l.body.Kind != "" {
			continue // the body is a block of a stack's file, and not a unit's file
		}
		if problem := l.run.loader.mistakes.Get(l.file, func() *diag.Diagnostic {
			return mistakes.InUnit(l.file)
		}); problem != nil {
			found = append(found, *problem)
		}
	}
	return found
}

// Survey evaluates every argument, so that [Evaluation.Reads] also has the files that decide no dependency.
// A string that names a file counts as a read, since that is how extra_arguments and hooks name theirs.
func (c *Config) Survey() {
	for _, l := range c.layers {
		l.allLocals()
		l.survey(l.body)
	}
}

func (s *scope) survey(b tgfile.Block) {
	for _, name := range sortedKeys(b.Arguments) {
		for _, word := range s.setting(b, name).Texts() {
			s.run.view.Note(workspace.Join(s.dir, strings.TrimPrefix(word, "-var-file=")))
		}
	}
	for _, inner := range b.Blocks {
		if inner.Kind != "locals" {
			s.survey(inner)
		}
	}
}
