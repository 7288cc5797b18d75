package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

// fingerprint gives each cause two names that do not depend on where the command is run, or on lines that have moved.
// Where two lists have a cause at the same place, the earlier list gets the names that a lone cause would.
func fingerprint(run *facts.Run, lists ...*causes) {
	var all []*merged
	for _, list := range lists {
		nameByMessage(run, list.all)
		all = append(all, list.all...)
	}
	nameByPlace(run, all)
}

// nameByMessage makes the first fingerprint, which changes if a message is reworded. Causes that are alike are numbered down their file.
func nameByMessage(run *facts.Run, all []*merged) {
	taken := map[identity]int{}
	byLine := func(a, b *merged) int { return cmp.Compare(a.first.At.Line, b.first.At.Line) }
	for _, m := range slices.SortedStableFunc(slices.Values(all), byLine) {
		id := identityOf(m.first)
		taken[id]++
		m.fingerprint = hash(fmt.Sprintf("%q %q %q %q %d %t", id.rule.Name, id.subject, id.message, fromTop(run, id.file), taken[id], m.reason != ""))
	}
}

// nameByPlace makes the second fingerprint, from the rule, the subject and the place.
//
// The place is the file, and the rank of the position among those in that file with the same rule and subject.
// Suppressed and old causes have a rank too, so that neither an ignore nor --base renames the others.
func nameByPlace(run *facts.Run, all []*merged) {
	type tally struct {
		last       report.Location
		rank, twin int // twin counts the causes at one position
	}
	tallies := map[identity]tally{}
	byPosition := func(a, b *merged) int {
		return cmp.Or(cmp.Compare(a.first.At.Line, b.first.At.Line), cmp.Compare(a.first.At.Column, b.first.At.Column))
	}
	for _, m := range slices.SortedStableFunc(slices.Values(all), byPosition) {
		id := identityOf(m.first)
		id.message = ""
		t, at := tallies[id], m.first.At
		if t.twin++; at.Line != t.last.Line || at.Column != t.last.Column {
			t = tally{last: at, rank: t.rank + 1}
		}
		tallies[id] = t
		m.fingerprintV2 = hash(fmt.Sprintf("%q %q %q %d %d", id.rule.Name, id.subject, fromTop(run, id.file), t.rank, t.twin))
	}
}

func fromTop(run *facts.Run, shown string) string {
	return workspace.Rel(run.Top, path.Join(run.WorkDir, shown))
}

func hash(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
