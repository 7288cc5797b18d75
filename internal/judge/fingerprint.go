package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// setFingerprints gives each cause a hash of its rule, its subject and its place. That hash does not depend on the
// message, on where the command is run, or on lines that have moved.
//
// The place is the file, and the rank of the position among those in that file with the same rule and subject.
// Suppressed and old causes have a rank too, so that neither an ignore nor --base changes the fingerprints of others.
// Causes at one position are numbered in the order of the lists.
func setFingerprints(run *facts.Run, lists ...*causes) {
	var all []*merged
	for _, list := range lists {
		all = append(all, list.all...)
	}
	byPosition := func(a, b *merged) int {
		return cmp.Or(cmp.Compare(a.first.At.Line, b.first.At.Line), cmp.Compare(a.first.At.Column, b.first.At.Column))
	}
	slices.SortStableFunc(all, func(a, b *merged) int {
		return cmp.Or(compareGroups(a.first, b.first), byPosition(a, b))
	})
	rank, twin := 0, 0 // twin counts the causes at one position
	for i, m := range all {
		switch {
		case i == 0 || compareGroups(all[i-1].first, m.first) != 0:
			rank, twin = 1, 0
		case byPosition(all[i-1], m) != 0:
			rank, twin = rank+1, 0
		default:
			twin++
		}
		h := m.first
		fromTop := workspace.Rel(run.Top, workspace.Join(run.WorkDir, h.At.File))
		key := fmt.Appendf(nil, "%q %q %q %d %d", h.Rule.Name, subjectOf(h), fromTop, rank, twin)
		m.fingerprint = fmt.Sprintf("%.16x", sha256.Sum256(key))
	}
}

// compareGroups orders hits so that those with the same file, rule and subject come together.
func compareGroups(a, b rules.Hit) int {
	return cmp.Or(
		cmp.Compare(a.At.File, b.At.File),
		cmp.Compare(a.Rule.Name, b.Rule.Name),
		cmp.Compare(subjectOf(a), subjectOf(b)),
	)
}
