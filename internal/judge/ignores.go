package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

// Ignores finds the ignores of a run that are about a hit. It is safe for concurrent use.
type Ignores struct {
	run    *facts.Run
	byRule map[string]*ruleIgnores

	hasComment     map[string]bool                               // the files with an ignore comment, by name
	commentedCalls once.Map[*facts.Root, map[string][]diag.Span] // the calls in those files, by their module's path
}

// ruleIgnores is the ignores of one rule.
type ruleIgnores struct {
	all   []*facts.Ignore
	index config.IgnoreIndex
}

// IgnoresOf indexes the ignores of a run.
func IgnoresOf(run *facts.Run) *Ignores {
	s := &Ignores{run: run, byRule: map[string]*ruleIgnores{}, hasComment: map[string]bool{}}
	for i := range run.Ignores {
		ignore := &run.Ignores[i]
		ofRule := cmp.Or(s.byRule[ignore.Rule], new(ruleIgnores))
		ofRule.all = append(ofRule.all, ignore)
		ofRule.index.Add(&ignore.Ignore)
		s.byRule[ignore.Rule] = ofRule
		if ignore.IsComment() {
			s.hasComment[ignore.Pos.Filename] = true
		}
	}
	return s
}

// covering returns the ignores that are about a hit, expired or not. root is nil for a hit that belongs to none.
func (s *Ignores) covering(root *facts.Root, h rules.Hit) (found []*facts.Ignore) {
	ofRule := s.byRule[h.Rule.Name]
	if ofRule == nil || h.Rule.Name == rules.IgnoreExpired || h.Rule.Name == rules.IgnoreUnused {
		return nil // a finding about an ignore cannot itself be ignored
	}
	for _, i := range ofRule.index.Covering(s.siteOf(root, h)) {
		found = append(found, ofRule.all[i])
	}
	return found
}

// reasonFor returns the reason for which a hit is ignored, or "". root may be nil.
func (s *Ignores) reasonFor(root *facts.Root, h rules.Hit) string {
	return reasonOf(s.covering(root, h))
}

// reasonOf returns the reason of the first ignore that has not expired, or "".
func reasonOf(ignores []*facts.Ignore) string {
	for _, ignore := range ignores {
		if !ignore.Expired {
			return ignore.Reason
		}
	}
	return ""
}

// siteOf returns the lines that a hit shows, and the calls that lead to them from files with an ignore comment.
// root may be nil.
func (s *Ignores) siteOf(root *facts.Root, h rules.Hit) (site config.Site) {
	var calls map[string][]diag.Span
	if root != nil {
		site.Root = root.Dir
		calls = s.commentedCalls.Get(root, func() map[string][]diag.Span { return s.findCommentedCalls(root) })
	}
	for _, e := range slices.Concat([]report.Evidence{{Location: h.At}}, h.Blamed, h.Related) {
		name := workspace.Join(s.run.WorkDir, e.Location.File)
		site.Lines = append(site.Lines, diag.Span{Filename: name, Line: e.Location.Line})
		for end := len(e.Via); end > 0 && len(calls) > 0; end = strings.LastIndexByte(e.Via[:end], '.') {
			site.Calls = append(site.Calls, calls[e.Via[:end]]...)
		}
	}
	return site
}

func (s *Ignores) findCommentedCalls(root *facts.Root) map[string][]diag.Span {
	calls := map[string][]diag.Span{}
	for _, m := range root.Graph.Modules {
		if m.Via != nil && s.hasComment[m.Via.Pos.Filename] {
			calls[m.Path()] = append(calls[m.Path()], m.Via.Pos)
		}
	}
	return calls
}
