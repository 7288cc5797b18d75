package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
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

// nameByMessage makes the first fingerprint, which changes if a message is reworded. Causes that are alike are numbered
// down their file.
func nameByMessage(run *facts.Run, all []*merged) {
	taken := map[identity]int{}
	byLine := func(a, b *merged) int { return cmp.Compare(a.first.At.Line, b.first.At.Line) }
	for _, m := range slices.SortedStableFunc(slices.Values(all), byLine) {
		id := identityOf(m.first)
		taken[id]++
		m.fingerprint = hash(fmt.Sprintf("%q %q %q %q %d %t",
			id.rule.Name, id.subject, id.message, fromTop(run, id.file), taken[id], m.reason != ""))
	}
}

// nameByPlace makes the second fingerprint, from the rule, the subject and the place.
//
// The place is the file, and the rank of the position among those in that file with the same rule and subject.
// Suppressed and old causes have a rank too, so that neither an ignore nor --base renames the others.
func nameByPlace(run *facts.Run, all []*merged) {
	byPosition := func(a, b *merged) int {
		return cmp.Or(cmp.Compare(a.first.At.Line, b.first.At.Line), cmp.Compare(a.first.At.Column, b.first.At.Column))
	}
	slices.SortStableFunc(all, func(a, b *merged) int { return cmp.Or(byGroup(a.first, b.first), byPosition(a, b)) })
	rank, twin := 0, 0 // twin counts the causes at one position
	for i, m := range all {
		switch {
		case i == 0 || byGroup(all[i-1].first, m.first) != 0:
			rank, twin = 1, 0
		case byPosition(all[i-1], m) != 0:
			rank, twin = rank+1, 0
		default:
			twin++
		}
		h := m.first
		m.fingerprintV2 = hash(fmt.Sprintf("%q %q %q %d %d",
			h.Rule.Name, subjectOf(h), fromTop(run, h.At.File), rank, twin))
	}
}

// byGroup brings together the hits that have the same rule, subject and file.
func byGroup(a, b rules.Hit) int {
	return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.Rule.Name, b.Rule.Name),
		cmp.Compare(subjectOf(a), subjectOf(b)))
}

func fromTop(run *facts.Run, shown string) string {
	return workspace.Rel(run.Top, path.Join(run.WorkDir, shown))
}

func hash(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
