package syntax

import "fmt"

const (
	// maxDepth keeps the recursive parser far from the end of its stack, where Go cannot recover.
	maxDepth = 10_000

	// maxTokens bounds the parser's memory, which is some hundred bytes for each. Ordinary code has that many in 10 MB.
	maxTokens = 2_000_000

	// maxPieces bounds the lines and interpolations of one string, which the parser joins in quadratic time.
	maxPieces = 50_000
)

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

// CheckLength fails for a file that is too long to parse, though it may be sound. One that nests too deeply is left to [Parse].
func CheckLength(src []byte, isJSON bool) error {
	if len(src) <= maxPieces {
		return nil
	}
	return measure(src, formOf(isJSON)).tooLong()
}

func (s size) tooLong() error {
	switch {
	case s.tokens > maxTokens:
		return fmt.Errorf("longer than the limit of %d tokens", maxTokens)
	case s.pieces > maxPieces:
		return fmt.Errorf("beyond the limit of %d lines or interpolations in one string", maxPieces)
	}
	return nil
}

func beyondLimits(name string, src []byte, f form) *Problem {
	if len(src) <= maxDepth {
		return nil // most files, and each level takes a byte
	}
	s := measure(src, f)
	if s.depth > maxDepth {
		return &Problem{Pos: Start(name), Message: fmt.Sprintf("the file nests deeper than the limit of %d levels", maxDepth)}
	}
	if err := s.tooLong(); err != nil {
		return &Problem{Pos: Start(name), Message: "the file is " + err.Error()}
	}
	return nil
}
