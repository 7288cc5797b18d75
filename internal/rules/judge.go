// Package rules turns facts into findings and verdicts. Nothing in it does I/O.
package rules

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/report"
)

// hit is what a rule finds in one root.
type hit struct {
	subject string
	at      report.Location

	// cause tells this hit from others of the rule and subject. Hits that agree in all three make one finding.
	// If it is empty, the location and the blamed lines stand for it.
	cause  string
	blamed []report.Evidence

	// The message may hold {}, which stands for the values of all the merged hits.
	message, value string

	mild      bool              // it is no more than a note
	conflict  bool              // blamed is a minimal conflict
	related   []report.Evidence // gathered from all the merged hits
	platforms []string
	advice    string
	mend      string         // flags for lockaudit fix, besides the roots
	command   string         // for this root alone
	verdict   report.Verdict // in place of the rule's
}

// Judge applies every rule to every root.
func Judge(roots []*facts.Root) *report.Report {
	result := new(report.Report)
	causes := map[causeKey]*merged{}
	var all []*merged
	for _, root := range roots {
		verdict := report.Pass
		if !root.Whole() || slices.ContainsFunc(root.Providers, func(p *facts.Provider) bool { return p.Published != nil && !p.LookedUp() }) {
			verdict = report.Unknown
		}
		for i := range All {
			rule := &All[i]
			for _, h := range rule.apply(root) {
				verdict = slices.MaxFunc([]report.Verdict{verdict, cmp.Or(h.verdict, rule.verdict())}, report.Verdict.Compare)
				key := h.key(rule)
				if causes[key] == nil {
					causes[key] = &merged{rule: rule, order: i, first: h, seen: map[report.Evidence]bool{}}
					all = append(all, causes[key])
				}
				causes[key].add(root, h)
			}
		}
		if root.Library {
			result.Libraries = append(result.Libraries, report.Library{Path: root.Path()})
		} else {
			result.Roots = append(result.Roots, describe(root, verdict))
		}
	}
	slices.SortStableFunc(all, byImportance)
	for _, m := range all {
		result.Findings = append(result.Findings, m.finding())
	}
	return result
}

func (rule *Rule) apply(root *facts.Root) []hit {
	if root.Library && rule.rootsOnly {
		return nil
	}
	return rule.check(root)
}

// verdict is the best that a root can get once the rule fires: by default, an error is a refusal by the engine.
func (rule *Rule) verdict() report.Verdict {
	if rule.Severity == report.Error {
		return report.Fail
	}
	return report.Pass
}

func describe(r *facts.Root, verdict report.Verdict) report.Root {
	root := report.Root{Path: r.Path(), Engine: string(r.Engine.Name), Platforms: text.Strings(r.Platforms), Verdict: verdict, Gaps: r.Gaps()}
	if r.Engine.Source != facts.NotKnown {
		root.EngineVersion = r.Engine.Version.String()
	}
	for _, p := range r.Providers {
		provider := report.Provider{Address: p.Address.String(), Constraints: p.Demands.Set().Normal(), Installed: versionTexts(r.Installed[p.Address])}
		if p.Entry != nil {
			provider.Locked, provider.Verified = p.Entry.Version.String(), verified(r, p)
		}
		if r.Reported != nil {
			if selected, ok := r.Reported.Providers[p.Address]; ok {
				provider.Selected = selected.String()
			}
		}
		root.Providers = append(root.Providers, provider)
	}
	return root
}
