// Package judge turns the hits of the rules into a report: it merges them by cause, applies ignores and --base, and
// gives verdicts. Nothing in it does I/O.
package judge

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

func verdictOf(root *facts.Root, hits []rules.Hit) report.Verdict {
	verdict := report.Pass
	if !root.Whole() || slices.ContainsFunc(root.Providers, func(p *facts.Provider) bool {
		return p.Published != nil && !p.LookedUp()
	}) {
		verdict = report.Unknown
	}
	for _, h := range hits {
		if h.Outcome().Compare(verdict) > 0 {
			verdict = h.Outcome()
		}
	}
	return verdict
}

// Predict returns a root's verdict.
func Predict(root *facts.Root) report.Verdict { return verdictOf(root, rules.Check(root)) }

// Report applies every rule to every root.
func Report(run *facts.Run) *report.Report {
	j := &judge{Run: run, ledger: newLedger(run), past: pastOf(run), leftByFix: map[string]bool{}}
	// The roots are taken in batches, so that the cores are used and the hits of a large repository are never all held
	// at once.
	for batch := range slices.Chunk(run.Roots, 256) {
		hits := make([][]rules.Hit, len(batch))
		parallel.Each(parallel.Local(), len(batch), func(i int) { hits[i] = rules.Check(batch[i]) })
		for i, root := range batch {
			j.take(root, hits[i])
		}
	}
	for _, h := range rules.CheckRun(run) {
		j.file(nil, h, h.Old)
	}
	for _, h := range j.ledger.complaints(j.past) {
		j.file(nil, h, false)
	}
	fingerprint(run, &j.open, &j.suppressed, &j.existing)
	j.result.Findings, j.result.Suppressed = j.open.findings(run.Severities), j.suppressed.findings(run.Severities)
	if run.Base != nil {
		j.result.Base = &report.Base{
			Revision: run.Base.Revision,
			Commit:   run.Base.Commit,
			Existing: len(j.existing.all),
			LeftOut:  run.Base.LeftOut,
			Changes:  rules.Changes(run.Roots), ModuleChanges: rules.ModuleChanges(run.Roots),
		}
	}
	j.result.Unsearched = run.Unsearched
	j.result.Next = j.next()
	return &j.result
}

type judge struct {
	*facts.Run
	ledger *ledger
	past   *past
	result report.Report

	open, suppressed, existing causes

	leftByFix map[string]bool // by the path of a root
}

func (j *judge) take(root *facts.Root, hits []rules.Hit) {
	for i, old := range j.past.recognise(root, hits) {
		j.file(root, hits[i], old)
	}
	if j.isLeftByFix(root, hits) {
		j.leftByFix[root.Path()] = true
	}
	verdict := verdictOf(root, hits)
	if (verdict == report.Unknown || root.Graph.Empty) && j.past.hadVerdict(root) {
		for _, h := range rules.BecameUnknown(root) {
			j.file(root, h, false)
		}
	}
	if root.Library {
		j.result.Libraries = append(j.result.Libraries, report.Library{Path: root.Path()})
		j.result.LibraryGaps = append(j.result.LibraryGaps, slices.DeleteFunc(root.Gaps(), func(g report.Gap) bool {
			return !facts.Unfinished(g)
		})...)
	} else {
		j.result.Roots = append(j.result.Roots, describe(root, verdict))
	}
}

// file sorts a hit among the open, the suppressed or the old ones. root is nil for a hit that belongs to none.
func (j *judge) file(root *facts.Root, h rules.Hit, old bool) {
	switch reason := j.ledger.excuse(root, h); {
	case j.Severities[h.Rule.Name] == config.Off:
	case old:
		j.existing.add(root, h, "")
	case reason != "":
		j.suppressed.add(root, h, reason)
	default:
		j.open.add(root, h, "")
	}
}

func describe(r *facts.Root, verdict report.Verdict) report.Root {
	root := report.Root{
		Path:      r.Path(),
		Engine:    string(r.Engine.Name),
		Platforms: text.Strings(r.Platforms),
		Verdict:   verdict,
		Gaps:      r.Gaps(),
	}
	if r.Engine.Source != facts.NotKnown {
		root.EngineVersion = r.Engine.Version.String()
	}
	if o := r.Observed; o != nil {
		root.Verdict, root.Observed, root.Refusal = o.Predicted, o.Verdict, o.Words
	}
	for _, p := range r.Providers {
		provider := report.Provider{
			Address:     p.Address.String(),
			Constraints: p.Constraints.Set().Normal(),
			Installed:   facts.InstalledTexts(r, p),
		}
		if p.Entry != nil {
			provider.Locked, provider.Verified = p.Entry.Version.String(), rules.Verified(r, p)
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
