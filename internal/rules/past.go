package rules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/report"
)

// past is what was found at the base of a change. It is empty where none is reviewed.
type past struct {
	hits   map[*facts.Root][]hit // by the root as it is now
	advice map[identity]bool     // on lines that any root may come to use
}

func pastOf(run *facts.Run) *past {
	p := &past{map[*facts.Root][]hit{}, map[identity]bool{}}
	roots := slices.DeleteFunc(slices.Clone(run.Roots), func(r *facts.Root) bool { return r.Before == nil })
	hits := make([][]hit, len(roots))
	parallel.Each(parallel.Local(), len(roots), func(i int) { hits[i] = hitsOf(roots[i].Before) })
	for i, root := range roots {
		p.hits[root] = hits[i]
		for _, h := range hits[i] {
			if h.outcome() == report.Pass && !h.rule.rootsOnly {
				p.advice[h.identity()] = true
			}
		}
	}
	return p
}

// likenesses are the ways in which a hit can be one from before, from the closest to the loosest.
var likenesses = []func(now, then identity) bool{
	func(now, then identity) bool { return now == then },
	func(now, then identity) bool { return now.subject == then.subject && now.message == then.message },
	func(now, then identity) bool { return now.subject == then.subject && now.rule.onePerSubject },
}

// recognise says of each of a root's hits whether it was there before. An earlier hit excuses one hit, and no second.
func (p *past) recognise(root *facts.Root, hits []hit) []bool {
	old, before := make([]bool, len(hits)), p.hits[root]
	if len(p.hits) == 0 {
		return old
	}
	now, then := identities(hits), identities(before)
	ways := likenesses
	if root.Before != nil && root.Before.Dir != root.Dir {
		ways = ways[:len(ways)-1] // that it is the same root is only likely, so its faults must be the very same
	}
	for _, alike := range ways {
		for i, h := range hits {
			for k := 0; k < len(before) && !old[i]; k++ {
				if then[k].rule == h.rule && alike(now[i], then[k]) && h.noWorseThan(before[k]) {
					old[i], then[k] = true, identity{}
				}
			}
		}
	}
	for i := range hits {
		old[i] = old[i] || p.advice[now[i]] && !slices.ContainsFunc(before, func(h hit) bool { return h.identity() == now[i] })
	}
	return old
}

func identities(hits []hit) []identity {
	ids := make([]identity, len(hits))
	for i, h := range hits {
		ids[i] = h.identity()
	}
	return ids
}

func (h hit) noWorseThan(before hit) bool {
	newlyMissing := func(on string) bool { return len(before.platforms) > 0 && !slices.Contains(before.platforms, on) }
	return (h.mild || !before.mild) && h.shortfall <= before.shortfall && h.outcome().Compare(before.outcome()) <= 0 &&
		!slices.ContainsFunc(h.platforms, newlyMissing)
}
