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
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// ledger applies a run's ignores, and keeps track of which have matched.
type ledger struct {
	*facts.Run
	byRule  map[string][]*facts.Ignore
	matched map[*facts.Ignore]bool
}

func newLedger(run *facts.Run) *ledger {
	l := &ledger{run, map[string][]*facts.Ignore{}, map[*facts.Ignore]bool{}}
	for i, ignore := range run.Ignores {
		l.byRule[ignore.Rule] = append(l.byRule[ignore.Rule], &run.Ignores[i])
	}
	return l
}

// excuse returns the reason for which a hit is ignored, or "".
func (l *ledger) excuse(root *facts.Root, h rules.Hit) (reason string) {
	for _, ignore := range l.byRule[h.Rule.Name] {
		if l.covers(ignore, root, h) {
			l.matched[ignore] = true
			if !ignore.Expired {
				reason = cmp.Or(reason, ignore.Reason)
			}
		}
	}
	return reason
}

func (l *ledger) covers(ignore *facts.Ignore, root *facts.Root, h rules.Hit) bool {
	inPaths := func(e report.Evidence) bool { return ignore.CoversPath(path.Join(l.WorkDir, e.Location.File)) }
	inLines := func(e report.Evidence) bool {
		return ignore.CoversLine(path.Join(l.WorkDir, e.Location.File), e.Location.Line)
	}
	lines := slices.Concat([]report.Evidence{{Location: h.At}}, h.Blamed, h.Related)
	switch {
	case root == nil:
		return slices.ContainsFunc(lines, inPaths) && h.Rule.Name != rules.IgnoreExpired &&
			h.Rule.Name != rules.IgnoreUnused
	case ignore.IsComment():
		return slices.ContainsFunc(lines, inLines) || comesThrough(ignore, root, lines)
	}
	return ignore.CoversPath(root.Dir) || slices.ContainsFunc(lines, inPaths)
}

// comesThrough reports whether a comment is about a call that leads to one of the lines.
func comesThrough(comment *facts.Ignore, root *facts.Root, lines []report.Evidence) bool {
	return slices.ContainsFunc(root.Graph.Modules, func(m *modules.Module) bool {
		return m.Via != nil && comment.CoversLine(m.Via.Pos.Filename, m.Via.Pos.Line) &&
			slices.ContainsFunc(lines, func(e report.Evidence) bool {
				return strings.HasPrefix(e.Via+".", m.Path()+".")
			})
	})
}

// complaints returns a hit for each ignore that has expired or has matched nothing. Call it after all the other hits
// are filed.
func (l *ledger) complaints(before *past) []rules.Hit {
	var hits []rules.Hit
	for i := range l.Ignores {
		ignore := &l.Ignores[i]
		h, found := l.complaint(ignore)
		if found && (l.Base == nil || ignore.Edited || ignore.Expired || l.matchedBefore(ignore, before)) {
			h.Subject = ignore.Rule
			h.At = l.Locate(ignore.Pos)
			hits = append(hits, h)
		}
	}
	return hits
}

func (l *ledger) complaint(ignore *facts.Ignore) (h rules.Hit, found bool) {
	what := fmt.Sprintf("the ignore of %s (%s)", ignore.Rule, ignore.Reason)
	switch {
	case ignore.Expired && (l.matched[ignore] || ignore.Surveyed):
		return rules.Hit{
			Rule:    rules.Named(rules.IgnoreExpired),
			Message: what + " expired on " + ignore.Expires.Format(time.DateOnly),
		}, true
	case l.matched[ignore] || !ignore.Surveyed || l.Severities[ignore.Rule] == config.Off:
		return h, false
	}
	h = rules.Hit{Rule: rules.Named(rules.IgnoreUnused), Message: what + " matches nothing"}
	roots := slices.DeleteFunc(slices.Clone(l.Roots), func(r *facts.Root) bool { return !concerns(ignore, r) })
	switch rule := rules.Named(ignore.Rule); {
	case slices.ContainsFunc(roots, func(r *facts.Root) bool { return rule.Needs != nil && !rule.Needs(r) }):
		return h, false // another kind of run, such as one with --online, may need the ignore
	case slices.ContainsFunc(roots, func(r *facts.Root) bool { return !r.Whole() }):
		h.Mild, h.Message = true, h.Message+" that could be seen"
	}
	return h, true
}

// concerns reports whether a root reads anything that an ignore is about.
func concerns(ignore *facts.Ignore, r *facts.Root) bool {
	home := path.Dir(ignore.Pos.Filename)
	about := func(dir string) bool {
		return ignore.MayCoverIn(dir) || ignore.IsComment() && workspace.Within(home, dir)
	}
	return about(r.Dir) || slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool { return about(m.Dir) })
}

func (l *ledger) matchedBefore(ignore *facts.Ignore, before *past) bool {
	for root, hits := range before.hits {
		if slices.ContainsFunc(hits, func(h rules.Hit) bool {
			return h.Rule.Name == ignore.Rule && l.covers(ignore, root.Before, h)
		}) {
			return true
		}
	}
	return false
}
