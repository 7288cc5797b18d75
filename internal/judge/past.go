package judge

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// past is what was found at the base of a change. It is empty if no change is reviewed.
type past struct {
	hits   map[*facts.Root][]rules.Hit // by the root as it is now
	advice map[identity]bool           // the hits that refuse nothing, on lines that any root may come to use
}

func pastOf(run *facts.Run) *past {
	p := &past{map[*facts.Root][]rules.Hit{}, map[identity]bool{}}
	roots := slices.DeleteFunc(slices.Clone(run.Roots), func(r *facts.Root) bool { return r.Before == nil })
	hits := make([][]rules.Hit, len(roots))
	parallel.Each(parallel.Local(), len(roots), func(i int) { hits[i] = rules.Check(roots[i].Before) })
	for i, root := range roots {
		p.hits[root] = hits[i]
		for _, h := range hits[i] {
			if h.Outcome() == report.Pass && !h.Rule.RootsOnly && !h.Rule.OfPolicy {
				p.advice[identityOf(h)] = true
			}
		}
	}
	return p
}

// likenesses are the ways in which a hit can be one from before, from the closest to the loosest.
var likenesses = []func(now, then identity) bool{
	func(now, then identity) bool { return now == then },
	func(now, then identity) bool { return now.subject == then.subject && now.message == then.message },
	func(now, then identity) bool { return now.subject == then.subject && now.rule.OnePerSubject },
}

// recognise says of each of a root's hits whether it was there before. Each earlier hit excuses at most one of them.
func (p *past) recognise(root *facts.Root, hits []rules.Hit) []bool {
	old, before := make([]bool, len(hits)), p.hits[root]
	if len(p.hits) == 0 {
		return old
	}
	now, then := identities(hits), identities(before)
	ways := likenesses
	if root.Before != nil && root.Before.Dir != root.Dir {
		ways = ways[:len(ways)-1] // it is only likely that a moved root is the same one, so its messages must match too
	}
	for _, alike := range ways {
		for i, h := range hits {
			for k := 0; k < len(before) && !old[i]; k++ {
				if then[k].rule == h.Rule && alike(now[i], then[k]) && noWorseThan(h, before[k]) {
					old[i], then[k] = true, identity{}
				}
			}
		}
	}
	for i := range hits {
		old[i] = old[i] || p.advice[now[i]] && !slices.ContainsFunc(before, func(h rules.Hit) bool {
			return identityOf(h) == now[i]
		})
		old[i] = old[i] && !hits[i].NeverOld
	}
	return old
}

// hadVerdict reports whether a root was one before the change, and was not unknown then.
func (p *past) hadVerdict(root *facts.Root) bool {
	return root.Before != nil && !root.Library && !root.Before.Library &&
		verdictOf(root.Before, p.hits[root]) != report.Unknown
}

func identities(hits []rules.Hit) []identity {
	ids := make([]identity, len(hits))
	for i, h := range hits {
		ids[i] = identityOf(h)
	}
	return ids
}

func noWorseThan(h, before rules.Hit) bool {
	newlyMissing := func(on string) bool { return len(before.Platforms) > 0 && !slices.Contains(before.Platforms, on) }
	return (h.Mild || !before.Mild) && h.Shortfall <= before.Shortfall && h.Outcome().Compare(before.Outcome()) <= 0 &&
		!slices.ContainsFunc(h.Platforms, newlyMissing)
}
