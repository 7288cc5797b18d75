package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// ignoreSet applies a run's ignores, and keeps track of which have matched.
type ignoreSet struct {
	run     *facts.Run
	byRule  map[string][]*facts.Ignore
	matched map[*facts.Ignore]bool

	hasComment map[string]bool // the files with an ignore comment, by name
}

func newIgnoreSet(run *facts.Run) *ignoreSet {
	s := &ignoreSet{run, map[string][]*facts.Ignore{}, map[*facts.Ignore]bool{}, map[string]bool{}}
	for i, ignore := range run.Ignores {
		s.byRule[ignore.Rule] = append(s.byRule[ignore.Rule], &run.Ignores[i])
		if ignore.IsComment() {
			s.hasComment[ignore.Pos.Filename] = true
		}
	}
	return s
}

// reasonFor returns the reason for which a hit is ignored, or "". root is nil for a hit that belongs to none.
func (s *ignoreSet) reasonFor(root *facts.Root, h rules.Hit) (reason string) {
	ignores := s.byRule[h.Rule.Name]
	if len(ignores) == 0 || h.Rule.Name == rules.IgnoreExpired || h.Rule.Name == rules.IgnoreUnused {
		return "" // a finding about an ignore cannot itself be ignored
	}
	site := s.siteOf(root, h)
	for _, ignore := range ignores {
		if ignore.Covers(site) {
			s.matched[ignore] = true
			if !ignore.Expired {
				reason = cmp.Or(reason, ignore.Reason)
			}
		}
	}
	return reason
}

// siteOf returns the lines that a hit shows, and the calls that lead to them from files with an ignore comment.
// root may be nil.
func (s *ignoreSet) siteOf(root *facts.Root, h rules.Hit) (site config.Site) {
	shown := slices.Concat([]report.Evidence{{Location: h.At}}, h.Blamed, h.Related)
	var chains []string
	for _, e := range shown {
		name := workspace.Join(s.run.WorkDir, e.Location.File)
		site.Lines = append(site.Lines, diag.Span{Filename: name, Line: e.Location.Line})
		if e.Via != "" {
			chains = append(chains, e.Via+".")
		}
	}
	if root == nil {
		return site
	}
	site.Root = root.Dir
	for _, m := range root.Graph.Modules {
		passesThrough := func(chain string) bool { return strings.HasPrefix(chain, m.Path()+".") }
		if m.Via != nil && s.hasComment[m.Via.Pos.Filename] && slices.ContainsFunc(chains, passesThrough) {
			site.Calls = append(site.Calls, m.Via.Pos)
		}
	}
	return site
}

// staleHits returns a hit for each ignore that has expired or has matched nothing. Under --base, it leaves out an
// ignore that was unused before. It must be called after [ignoreSet.reasonFor] has seen every other hit.
func (s *ignoreSet) staleHits(before *baseHits) []rules.Hit {
	var hits []rules.Hit
	for i := range s.run.Ignores {
		ignore := &s.run.Ignores[i]
		h, found := s.staleHit(ignore)
		if found && (s.run.Base == nil || ignore.Edited || ignore.Expired || s.matchedBefore(ignore, before)) {
			h.Subject = ignore.Rule
			h.At = s.run.Locate(ignore.Pos)
			hits = append(hits, h)
		}
	}
	return hits
}

// staleHit returns the hit for an ignore that has expired, or that this run shows to be unused.
func (s *ignoreSet) staleHit(ignore *facts.Ignore) (h rules.Hit, found bool) {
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
	roots := slices.DeleteFunc(slices.Clone(s.run.Roots), func(r *facts.Root) bool { return !mayApplyTo(ignore, r) })
	switch rule := rules.Named(ignore.Rule); {
	case slices.ContainsFunc(roots, func(r *facts.Root) bool { return rule.Needs != nil && !rule.Needs(r) }):
		return h, false // another kind of run, such as one with --online, may need the ignore
	case slices.ContainsFunc(roots, func(r *facts.Root) bool { return !r.Whole() }):
		h.NoteOnly = true
		h.Message += " that could be seen"
	}
	return h, true
}

// mayApplyTo reports whether a root reads anything that an ignore is about.
func mayApplyTo(ignore *facts.Ignore, r *facts.Root) bool {
	home := path.Dir(ignore.Pos.Filename)
	about := func(dir string) bool {
		return ignore.MayCoverIn(dir) || ignore.IsComment() && workspace.Within(home, dir)
	}
	return about(r.Dir) || slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool { return about(m.Dir) })
}

// matchedBefore reports whether an ignore covers a hit at the base of the change.
func (s *ignoreSet) matchedBefore(ignore *facts.Ignore, before *baseHits) bool {
	for root, hits := range before.hits {
		for _, h := range hits {
			if h.Rule.Name == ignore.Rule && ignore.Covers(s.siteOf(root.Before, h)) {
				return true
			}
		}
	}
	return false
}
