package facts

import (
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Names reports whether a provider's address ends as the user's word does, such as aws or hashicorp/aws.
func Names(word string, provider lockfile.Address) bool {
	return strings.EqualFold(ending(provider, word), word)
}

func ending(provider lockfile.Address, like string) string {
	parts := []string{provider.Host, provider.Namespace, provider.Type}
	return strings.Join(parts[max(len(parts)-1-strings.Count(like, "/"), 0):], "/")
}

// CheckProvider fails unless a word names a provider of some root. Its error offers the nearest provider, or the
// keyword if that is nearer.
func CheckProvider(roots []*Root, word, keyword string) error {
	known := []string{keyword}
	for _, r := range roots {
		for _, p := range r.Providers {
			if Names(word, p.Address) {
				return nil
			}
			known = append(known, ending(p.Address, word))
		}
	}
	if near, ok := text.Nearest(word, text.Distinct(known)); ok {
		return fmt.Errorf("nothing that could be seen needs or locks %q: did you mean %s?", word, near)
	}
	return fmt.Errorf("nothing that could be seen needs or locks %q", word)
}
