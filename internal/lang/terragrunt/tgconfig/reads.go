package tgconfig

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// EvaluateAll evaluates every local and argument, so that [Evaluation.Reads] also has the files that decide no
// dependency. A string that names a file counts as a read, since that is how extra_arguments and hooks name theirs.
func (c *Config) EvaluateAll() {
	for _, l := range c.layers {
		l.allLocals()
		l.markNamedFilesRead(l.body)
	}
}

// markNamedFilesRead evaluates the arguments of a block and of those nested in it, and counts as read each
// file that an element of one names.
func (s *scope) markNamedFilesRead(b RawBlock) {
	for _, name := range sortedKeys(b.Arguments) {
		for _, word := range s.setting(b, name).Texts() {
			s.evaluation.view.MarkRead(workspace.Join(s.dir, strings.TrimPrefix(word, "-var-file=")))
		}
	}
	for _, inner := range b.Blocks {
		if inner.Kind != "locals" {
			s.markNamedFilesRead(inner)
		}
	}
}
