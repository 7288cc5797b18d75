package edit

import (
	"bytes"
	"regexp"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var (
	// header matches the comments before the first line of code, and the key with which a JSON file may begin in their place.
	header = regexp.MustCompile(`\A(?:\s*(?:(?:#|//).*|/\*(?s:.*?)\*/))*(?:\s*\{\s*"//"\s*:\s*".*)?`)

	warning     = regexp.MustCompile(`(?i)(do not|don't|never) (manually |hand[- ])?(edit|modify|change)`)
	declaration = regexp.MustCompile(
		`(?im)@generated|^\W*(code |(this )?file (is |was |has been )?)?(auto-?|automatically )?generated (automatically )?(by|from|with)\b`)
)

// isGenerated reports whether a file's header says that a program writes it. A word about generated passwords does not count.
func isGenerated(content []byte) bool {
	said := header.Find(syntax.TrimBOM(content))
	return declaration.Match(said) || warning.Match(said) && bytes.Contains(bytes.ToLower(said), []byte("generat"))
}
