package once

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression when it is first needed. It is for the large ones, which would slow every start
// of the program.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
