package once

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression at its first use, so that a large one does not slow every start of the program.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
