package judge

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/rules"
)

// ignoreUse keeps track of which ignores have matched, in one report.
type ignoreUse struct {
	*Ignores
	matched    map[*facts.Ignore]bool
	blindSpots once.Map[string, blindSpots] // by rule
}

func newIgnoreUse(run *facts.Run) *ignoreUse {
	return &ignoreUse{Ignores: IgnoresOf(run), matched: map[*facts.Ignore]bool{}}
}

// apply is [Ignores.reasonFor], and counts every ignore that is about the hit as used.
func (s *ignoreUse) apply(root *facts.Root, h rules.Hit) (reason string) {
	covering := s.covering(root, h)
	for _, ignore := range covering {
		s.matched[ignore] = true
	}
	return reasonOf(covering)
}

// staleHits returns a hit for each ignore that has expired or has matched nothing. Under --base, it leaves out an
// ignore that was unused before. It must be called after [ignoreUse.apply] has seen every other hit.
func (s *ignoreUse) staleHits(before *baseHits) []rules.Hit {
	var hits []rules.Hit
	matchedBefore := sync.OnceValue(func() map[*facts.Ignore]bool { return s.matchedAt(before) })
	for i := range s.run.Ignores {
		ignore := &s.run.Ignores[i]
		h, found := s.staleHit(ignore)
		if found && (s.run.Base == nil || ignore.Edited || ignore.Expired || matchedBefore()[ignore]) {
			h.Subject = ignore.Rule
			h.At = s.run.Locate(ignore.Pos)
			hits = append(hits, h)
		}
	}
	return hits
}

// staleHit returns the hit for an ignore that has expired, or that this run shows to be unused.
func (s *ignoreUse) staleHit(ignore *facts.Ignore) (h rules.Hit, found bool) {
	what := fmt.Sprintf("the ignore of %s (%s)", ignore.Rule, ignore.Reason)
	switch {
	case ignore.Expired && (s.matched[ignore] || ignore.AllRootsSeen):
		return rules.Hit{
			Rule:    rules.Named(rules.IgnoreExpired),
			Message: what + " expired on " + ignore.Expires.Format(time.DateOnly),
		}, true
	case s.matched[ignore] || !ignore.AllRootsSeen || s.run.Severities[ignore.Rule] == config.Off:
		return h, false
	}
	h = rules.Hit{Rule: rules.Named(rules.IgnoreUnused), Message: what + " matches nothing"}
	blind := s.blindSpots.Get(ignore.Rule, func() blindSpots { return s.blindSpotsOf(ignore.Rule) })
	switch {
	case blind.unchecked[ignore]:
		return h, false // another kind of run, such as one with --online, may need the ignore
	case blind.partial[ignore]:
		h.NoteOnly = true
		h.Message += " that could be seen"
	}
	return h, true
}

// blindSpots is the ignores of a rule that may be about a finding which this run cannot make.
type blindSpots struct {
	unchecked map[*facts.Ignore]bool // one of its roots lacks what the rule needs
	partial   map[*facts.Ignore]bool // one of its roots is not seen in full
}

func (s *ignoreUse) blindSpotsOf(name string) blindSpots {
	rule, ignores := rules.Named(name), s.byRule[name]
	return blindSpots{
		unchecked: ignores.about(s.run.Roots, func(r *facts.Root) bool { return rule.Needs != nil && !rule.Needs(r) }),
		partial:   ignores.about(s.run.Roots, func(r *facts.Root) bool { return !r.Whole() }),
	}
}

// about returns the ignores that are about anything which one of the chosen roots reads.
func (g *ruleIgnores) about(roots []*facts.Root, isChosen func(*facts.Root) bool) map[*facts.Ignore]bool {
	dirs := map[string]bool{}
	for _, r := range roots {
		if !isChosen(r) {
			continue
		}
		dirs[r.Dir] = true
		for _, m := range r.Graph.Modules {
			dirs[m.Dir] = true
		}
	}
	found := map[*facts.Ignore]bool{}
	for i := range g.index.About(slices.Collect(maps.Keys(dirs))) {
		found[g.all[i]] = true
	}
	return found
}

// matchedAt returns the ignores that cover a hit at the base of the change.
func (s *ignoreUse) matchedAt(before *baseHits) map[*facts.Ignore]bool {
	matched := map[*facts.Ignore]bool{}
	for root, hits := range before.hits {
		for _, h := range hits {
			for _, ignore := range s.covering(root.Before, h) {
				matched[ignore] = true
			}
		}
	}
	return matched
}
