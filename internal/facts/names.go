package facts

import (
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Names reports whether a word of the user's names a provider: aws and hashicorp/aws both match the end of its address.
func Names(word string, provider lockfile.Address) bool {
	return strings.EqualFold(lastParts(provider, word), word)
}

// lastParts returns the end of a provider's address, with as many parts as like has.
func lastParts(provider lockfile.Address, like string) string {
	parts := []string{provider.Host, provider.Namespace, provider.Type}
	return strings.Join(parts[max(len(parts)-1-strings.Count(like, "/"), 0):], "/")
}

// CheckProvider fails unless a word names a provider of some root. Its error suggests the nearest provider, or else
// keyword, which is the one other word that the caller takes.
func CheckProvider(roots []*Root, word, keyword string) error {
	known := []string{keyword}
	for _, r := range roots {
		for _, p := range r.Providers {
			if Names(word, p.Address) {
				return nil
			}
			known = append(known, lastParts(p.Address, word))
		}
	}
	if near, ok := text.Nearest(word, text.Distinct(known)); ok {
		return fmt.Errorf("nothing that could be seen needs or locks %q: did you mean %s?", word, near)
	}
	return fmt.Errorf("nothing that could be seen needs or locks %q", word)
}
