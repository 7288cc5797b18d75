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
	"github.com/lockaudit/lockaudit/internal/version"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// verdictOf returns the worst outcome of a root's hits. It is at best unknown if a part was not seen
// or a look-up failed.
func verdictOf(root *facts.Root, hits []rules.Hit) report.Verdict {
	verdict := report.Pass
	if !root.Whole() || slices.ContainsFunc(root.Providers, (*facts.Provider).LookupFailed) {
		verdict = report.Unknown
	}
	for _, h := range hits {
		if h.Outcome().Compare(verdict) > 0 {
			verdict = h.Outcome()
		}
	}
	return verdict
}

// Verdict returns a root's verdict.
func Verdict(root *facts.Root) report.Verdict { return verdictOf(root, rules.Check(root)) }

// Report applies every rule to every root.
func Report(run *facts.Run) *report.Report {
	j := judgeRun(run)
	setFingerprints(run, j.lists()...)
	return j.report()
}

// judgeRun collects the hits of a run.
func judgeRun(run *facts.Run) *judge {
	j := &judge{run: run, ignores: newIgnoreUse(run), base: checkBase(run), leftByFix: map[string]bool{}}
	// Batches keep every core busy, without having all the hits of a large repository in memory at once.
	for batch := range slices.Chunk(run.Roots, 256) {
		hits := make([][]rules.Hit, len(batch))
		parallel.Each(parallel.Local(), len(batch), func(i int) { hits[i] = rules.Check(batch[i]) })
		for i, root := range batch {
			j.addRoot(root, hits[i])
		}
	}
	for _, h := range rules.CheckRun(run) {
		j.addHit(nil, h, h.Old)
	}
	for _, h := range j.ignores.staleHits(j.base) {
		j.addHit(nil, h, false)
	}
	return j
}

// lists returns all the causes, whether or not they are reported.
func (j *judge) lists() []*causes { return []*causes{&j.open, &j.suppressed, &j.existing} }

// report ranks the causes, and completes the report.
func (j *judge) report() *report.Report {
	run := j.run
	open := j.open.ranked(run.Severities)
	j.result.Findings = findingsOf(open)
	j.result.Suppressed = findingsOf(j.suppressed.ranked(run.Severities))
	if run.Base != nil {
		j.result.Base = &report.Base{
			Revision:      run.Base.Revision,
			Commit:        run.Base.Commit,
			Existing:      len(j.existing.all),
			LeftOut:       run.Base.LeftOut,
			Changes:       rules.Changes(run.Roots),
			ModuleChanges: rules.ModuleChanges(run.Roots),
			EngineChanges: rules.EngineChanges(run.Roots),
		}
	}
	j.result.Version = version.Number
	j.result.Unsearched = run.Unsearched
	j.result.Next = j.next(open)
	return &j.result
}

// judge builds one report.
type judge struct {
	run     *facts.Run
	ignores *ignoreUse
	base    *baseHits
	result  report.Report

	open, suppressed, existing causes

	leftByFix map[string]bool // the roots whose lock files fix would not change, by path
}

// addRoot adds a root or a library to the report, with its hits.
func (j *judge) addRoot(root *facts.Root, hits []rules.Hit) {
	for i, old := range j.base.markOld(root, hits) {
		j.addHit(root, hits[i], old)
	}
	if j.isLeftByFix(root, hits) {
		j.leftByFix[root.Path()] = true
	}
	verdict := verdictOf(root, hits)
	if (verdict == report.Unknown || root.Graph.Empty) && j.base.hadVerdict(root) {
		for _, h := range rules.BecameUnknown(root) {
			j.addHit(root, h, false)
		}
	}
	if root.Library {
		j.result.Libraries = append(j.result.Libraries, report.Library{Path: root.Path()})
		for _, gap := range root.Gaps() {
			if facts.Unfinished(gap) {
				j.result.LibraryGaps = append(j.result.LibraryGaps, gap)
			}
		}
	} else {
		j.result.Roots = append(j.result.Roots, describeRoot(root, verdict))
	}
}

// addHit puts a hit among the open, the suppressed or the old ones. root is nil for a hit that belongs to none.
// A hit that the base had stays old when its ignore expires, so the date does not fail an unrelated change.
func (j *judge) addHit(root *facts.Root, h rules.Hit, old bool) {
	switch reason := j.ignores.apply(root, h); {
	case j.run.Severities[h.Rule.Name] == config.Off:
	case old:
		j.existing.add(root, h, "")
	case reason != "":
		j.suppressed.add(root, h, reason)
	default:
		j.open.add(root, h, "")
	}
}

// describeRoot returns a root's entry in the report.
func describeRoot(r *facts.Root, verdict report.Verdict) report.Root {
	root := report.Root{
		Path:      r.Path(),
		Engine:    string(r.Engine.Name),
		Platforms: text.Strings(r.Platforms),
		Lockfile:  lockfile.ReadOnly,
		Verdict:   verdict,
		Gaps:      r.Gaps(),
	}
	if r.PlainInit {
		root.Lockfile = lockfile.Writable
	}
	if r.Engine.Source != facts.NotKnown {
		root.EngineVersion = r.Engine.Version.String()
	}
	if o := r.Observed; o != nil {
		root.Verdict, root.Observed, root.Refusal = o.Predicted, o.Verdict, o.Output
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
