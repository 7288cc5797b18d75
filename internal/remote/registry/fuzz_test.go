package registry

import (
	"strings"
	"testing"
)

func FuzzSums(f *testing.F) {
	f.Add(strings.Repeat("a", 64) + "  a.zip\r\n\n" + strings.Repeat("B", 64) + " *b.json")
	f.Fuzz(func(t *testing.T, document string) {
		for name, hash := range parseSums(document) {
			if !strings.Contains(document, name) || hash.Scheme() != "zh" {
				t.Errorf("got %q for %q", hash, name)
			}
		}
	})
}
