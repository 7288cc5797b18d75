package constraint

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

const plainTerm = `\s*(=|!=|<=?|>=?|~>)?\s*v?\d{1,9}(\.\d{1,9}){0,2}(-(alpha|beta|rc)\.?\d{0,9})?\s*`

var plainText = lazyregexp.New(`^` + plainTerm + `(,` + plainTerm + `)*$`)

// IsPlain reports whether a text is a version or a constraint and nothing more, so that it may be shown even if it is
// private. The parsers take more than this: any word as a pre-release, and any number, such as a PIN, as a version.
func IsPlain(text string) bool {
	return strings.ContainsAny(text, ".<>=v") && plainText.MatchString(text)
}
