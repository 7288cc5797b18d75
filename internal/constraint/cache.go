package constraint

import "github.com/lockaudit/lockaudit/internal/once"

// Cache parses each text once: a repository has thousands of constraints, and dozens of texts.
// Its zero value is ready, and it is safe for concurrent use.
type Cache struct {
	parsed once.Map[cacheKey, *Constraint]
}

type cacheKey struct {
	dialect Dialect
	text    string
}

// Get returns the constraint, or nil if the text is empty or invalid.
func (c *Cache) Get(d Dialect, text string) *Constraint {
	return c.parsed.Get(cacheKey{d, text}, func() *Constraint {
		parsed, _ := Parse(d, text)
		return parsed
	})
}
