package judge

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// baseHits is what the rules find at the base of a change. It is empty if no change is reviewed.
type baseHits struct {
	hits   map[*facts.Root][]rules.Hit // by the root as it is now
	advice map[identity]bool           // the hits that change no verdict, on lines that any root may come to use
}

// checkBase applies the rules to each root as it was before the change.
func checkBase(run *facts.Run) *baseHits {
	b := &baseHits{map[*facts.Root][]rules.Hit{}, map[identity]bool{}}
	roots := slices.DeleteFunc(slices.Clone(run.Roots), func(r *facts.Root) bool { return r.Before == nil })
	hits := make([][]rules.Hit, len(roots))
	parallel.Each(parallel.Local(), len(roots), func(i int) { hits[i] = rules.Check(roots[i].Before) })
	for i, root := range roots {
		b.hits[root] = hits[i]
		for _, h := range hits[i] {
			if isAdvice(h) {
				b.advice[identityOf(h)] = true
			}
		}
	}
	return b
}

// isAdvice reports whether a hit is about a line, and breaks no root that comes to use that line.
func isAdvice(h rules.Hit) bool {
	return h.Outcome() == report.Pass && !h.Rule.RootsOnly && !h.Rule.OfPolicy && !h.Rule.BreaksCallers
}

// matchers are the ways in which a hit can match one from before, from the closest to the loosest.
var matchers = []func(now, then identity) bool{
	func(now, then identity) bool { return now == then },
	func(now, then identity) bool { return now.subject == then.subject && now.key == then.key },
	func(now, then identity) bool { return now.subject == then.subject && now.rule.OnePerSubject },
}

// markOld says of each of a root's hits whether it was there before. Each earlier hit matches at most one of them.
func (b *baseHits) markOld(root *facts.Root, hits []rules.Hit) []bool {
	old, before := make([]bool, len(hits)), b.hits[root]
	if len(b.hits) == 0 {
		return old
	}
	now, then := identities(hits), identities(before)
	ways := matchers
	if root.Before != nil && root.Before.Dir != root.Dir {
		ways = ways[:len(ways)-1] // it is only likely that a moved root is the same one, so the keys must match too
	}
	for _, alike := range ways {
		for i, h := range hits {
			for k := 0; k < len(before) && !old[i]; k++ {
				if then[k].rule == h.Rule && alike(now[i], then[k]) && noWorseThan(h, before[k]) {
					old[i] = true
					then[k] = identity{} // it is used up
				}
			}
		}
	}
	for i, h := range hits {
		// A root that starts to use a line does not make the advice on that line new.
		isSame := func(was rules.Hit) bool { return identityOf(was) == now[i] }
		inherited := b.advice[now[i]] && !slices.ContainsFunc(before, isSame)
		old[i] = (old[i] || inherited) && !h.NeverOld
	}
	return old
}

// hadVerdict reports whether a root was one before the change, and was not unknown then.
func (b *baseHits) hadVerdict(root *facts.Root) bool {
	return root.Before != nil && !root.Library && !root.Before.Library &&
		verdictOf(root.Before, b.hits[root]) != report.Unknown
}

func identities(hits []rules.Hit) []identity {
	ids := make([]identity, len(hits))
	for i, h := range hits {
		ids[i] = identityOf(h)
	}
	return ids
}

// noWorseThan reports whether a hit is no more severe than an earlier one, and lacks no further platform.
func noWorseThan(h, before rules.Hit) bool {
	newlyMissing := func(on string) bool { return len(before.Platforms) > 0 && !slices.Contains(before.Platforms, on) }
	return (h.NoteOnly || !before.NoteOnly) && (h.Accepted || !before.Accepted) && h.Shortfall <= before.Shortfall &&
		h.Outcome().Compare(before.Outcome()) <= 0 &&
		!slices.ContainsFunc(h.Platforms, newlyMissing)
}
