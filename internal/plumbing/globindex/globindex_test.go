package globindex

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func TestEveryGlobThatMatchesIsACandidate(t *testing.T) {
	joined := func(most int, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, most), func(parts []string) string {
			return strings.Join(parts, "")
		})
	}
	globs := joined(5, "a", "b", ".a", "/", "/", "*", "**", "?", "[ab]", "{a/b,.a}", `\a`)
	names := joined(5, "a", "b", ".a", "a/", "b/")
	rapid.Check(t, func(t *rapid.T) {
		var index Index[int]
		all := rapid.SliceOfN(globs, 50, 50).Draw(t, "globs")
		for i, glob := range all {
			index.Add(glob, i)
		}
		for _, name := range rapid.SliceOfN(names, 20, 20).Draw(t, "names") {
			candidates := index.Candidates(name)
			if !slices.IsSorted(candidates) {
				t.Fatalf("out of order: %v", candidates)
			}
			for i, glob := range all {
				if doublestar.MatchUnvalidated(glob, name) && !slices.Contains(candidates, i) {
					t.Fatalf("%s matches %s, and is no candidate", glob, name)
				}
			}
		}
	})
}

func TestFewGlobsAreCandidates(t *testing.T) {
	for format, name := range map[string]string{
		"teams/t%d/prod": "teams/t7/prod",
		"legacy/r%d/**":  "legacy/r7/a",
		"**/r%d":         "a/b/r7",
		"*.x%d":          "a/b.x7",
	} {
		var index Index[int]
		for i := range 100 {
			index.Add(fmt.Sprintf(format, i), i)
		}
		if got := index.Candidates(name); len(got) > 3 || !slices.Contains(got, 7) {
			t.Errorf("%s: got %v", format, got)
		}
	}
}
