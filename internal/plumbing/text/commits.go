package text

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// The lengths of a commit's ID.
const (
	ShortCommit    = 7  // as git shows it
	ReviewedCommit = 12 // in a text for a pull request, which is read long after
	wholeCommit    = 40
)

// commitID matches an ID that stands alone, is a value, or follows a module's name. That leaves a checksum after its
// algorithm as it is, and a folder after a slash.
var commitID = lazyregexp.New(`(?:^|[ ("=@])([[:xdigit:]]{7,64})\b`)

// Tagged names a commit by its tag, which may be "". The commit stays in sight, since a tag may be only a claim.
func Tagged(commit, tag string) string {
	if tag == "" {
		return commit
	}
	return tag + " (" + commit + ")"
}

// TagOf returns the tag in a text from [Tagged], or the whole text if it has none.
func TagOf(tagged string) string {
	tag, _, _ := strings.Cut(tagged, " (")
	return tag
}

// CommitShortener returns a function that cuts each whole commit ID in some texts to a number of digits. An ID keeps as
// many more as tell it from the others in those texts, since anyone can make a commit that starts like another.
func CommitShortener(digits int, texts ...string) func(string) string {
	if !slices.ContainsFunc(texts, mayHaveCommit) {
		return func(s string) string { return s }
	}
	var ids []string
	for _, s := range texts {
		for _, match := range commitID.FindAllStringSubmatch(s, -1) {
			ids = append(ids, match[1])
		}
	}
	ids = Distinct(ids)
	short := map[string]string{}
	for i, id := range ids {
		kept := digits
		for _, neighbour := range ids[max(i-1, 0):min(i+2, len(ids))] {
			for kept < len(id) && neighbour != id && strings.HasPrefix(neighbour, id[:kept]) {
				kept++
			}
		}
		if len(id) >= wholeCommit {
			short[id] = id[:kept]
		}
	}
	return func(s string) string {
		for _, at := range slices.Backward(commitID.FindAllStringSubmatchIndex(s, -1)) {
			if id, isWhole := short[s[at[2]:at[3]]]; isWhole {
				s = s[:at[2]] + id + s[at[3]:]
			}
		}
		return s
	}
}

// mayHaveCommit reports whether a text has as many digits in a row as a whole ID, which spares most texts the search.
func mayHaveCommit(s string) bool {
	run := 0
	for i := 0; i < len(s) && run < wholeCommit; i++ {
		run++
		if strings.IndexByte("0123456789abcdefABCDEF", s[i]) < 0 {
			run = 0
		}
	}
	return run == wholeCommit
}
