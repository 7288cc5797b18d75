package workspace

import (
	"bytes"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Annotation starts a comment that tells lockaudit to ignore a finding.
const Annotation = "lockaudit:ignore"

// Annotated returns the content of each file that has been read and may hold such a comment, so that none is read
// twice. It leaves out downloaded files, because the author of a remote module has no say in what is reported.
func (t *Tree) Annotated() map[string][]byte { return t.annotated.Known() }

// AnnotatedFile returns the content of a file if it is among those of [Tree.Annotated].
func (t *Tree) AnnotatedFile(name string) ([]byte, bool) { return t.annotated.Peek(name) }

// isAnnotated reports whether a file may hold a comment that ignores a finding.
func isAnnotated(name string, content []byte) bool {
	return bytes.Contains(content, []byte(Annotation)) && filename.TakesComments(name) && !filename.InSkipped(name)
}
