package syntax

import (
	"errors"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

const (
	// maxDepth keeps the recursive parser far from the end of its stack, where Go cannot recover.
	maxDepth = 10_000

	// maxTokens bounds the parser's memory, which is some hundred bytes for each token.
	// Ordinary code has that many tokens in 10 MB.
	maxTokens = 2_000_000

	// maxCopied bounds what takes the parser quadratic time: joining the lines of a string, and reading the digits of a
	// number. A heredoc of about 20,000 lines of 80 characters reaches it, and takes some seconds to parse.
	maxCopied = 16 << 30
)

// form is the syntax that a text is in.
type form int

const (
	native form = iota
	asJSON
	template
)

func formOf(isJSON bool) form {
	if isJSON {
		return asJSON
	}
	return native
}

// CheckLength fails for a file that is too long to parse, though it may be valid.
// A file that nests too deeply is left to [Parse].
func CheckLength(src []byte, isJSON bool) error {
	if len(src) <= maxDepth {
		return nil
	}
	return estimateSize(src, formOf(isJSON)).tooLong()
}

// tooLong returns an error if the text would cost the parser too much memory or time.
func (s size) tooLong() error {
	switch {
	case s.tokens > maxTokens:
		return fmt.Errorf("longer than the limit of %d tokens", maxTokens)
	case s.copied > maxCopied:
		return errors.New("beyond the limit of about 20,000 lines in a string, or 250,000 digits in a number")
	}
	return nil
}

// checkLimits returns a fault for a text that is too deep or too long to give to the parser, or nil.
func checkLimits(name string, src []byte, f form) *diag.Diagnostic {
	if len(src) <= maxDepth {
		return nil // a file this short cannot reach any limit, since each level takes at least a byte
	}
	s := estimateSize(src, f)
	if s.depth > maxDepth {
		message := fmt.Sprintf("the file nests deeper than the limit of %d levels", maxDepth)
		return &diag.Diagnostic{Pos: diag.Start(name), Message: message}
	}
	if err := s.tooLong(); err != nil {
		return &diag.Diagnostic{Pos: diag.Start(name), Message: "the file is " + err.Error()}
	}
	return nil
}
