package edit

import (
	"bytes"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

var (
	// header matches the comments before the first line of code, and the "//" key that stands for them in JSON.
	header = lazyregexp.New(`\A(?:\s*(?:(?:#|//).*|/\*(?s:.*?)\*/))*(?:\s*\{\s*"//"\s*:\s*".*)?`)

	warning = lazyregexp.New(
		`(?i)(do not|don't|never) (manually |hand[- ])?(edit|modify|change)( it\b| them\b| the )?`)
	declaration = lazyregexp.New(
		`(?im)@generated|^\W*(code |(this )?file (is |was |has been )?)?(auto-?|automatically )?generated ` +
			`(automatically )?(by|from|with)\b`)
)

// isGenerated reports whether a file's header says that a program writes it. A word about generated passwords does not
// count, and neither does a warning about another file.
func isGenerated(content []byte) bool {
	said := bytes.ToLower(header.Find(syntax.TrimBOM(content)))
	warned := warning.FindSubmatch(said)
	isWarned := warned != nil && (len(warned[len(warned)-1]) == 0 || bytes.Contains(said, []byte("this file")))
	return declaration.Match(said) || isWarned && bytes.Contains(said, []byte("generat"))
}
