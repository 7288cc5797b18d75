// Package rules turns facts into findings and verdicts. Nothing in it does I/O.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/report"
)

// hit is what a rule finds in one root.
type hit struct {
	rule    *Rule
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
	shortfall int // how many platforms lack a hash, where they cannot be named too
	advice    string
	mendable  bool           // by lockaudit fix
	upgrade   string         // the provider that fix must be told to move
	command   string         // for this root alone
	verdict   report.Verdict // in place of the rule's
}

// outcome is the best verdict that the hit leaves its root: by default, an error is a refusal by the engine.
// A severity in the config file does not change what the engine does.
func (h hit) outcome() report.Verdict {
	if h.rule.Severity == report.Error {
		return cmp.Or(h.verdict, report.Fail)
	}
	return cmp.Or(h.verdict, report.Pass)
}

func hitsOf(root *facts.Root) []hit {
	var hits []hit
	for i := range All {
		if rule := &All[i]; rule.check != nil && (!root.Library || !rule.rootsOnly) {
			for _, h := range rule.check(root) {
				h.rule = rule
				hits = append(hits, h)
			}
		}
	}
	return hits
}

func verdictOf(root *facts.Root, hits []hit) report.Verdict {
	verdict := report.Pass
	if !root.Whole() || slices.ContainsFunc(root.Providers, func(p *facts.Provider) bool { return p.Published != nil && !p.LookedUp() }) {
		verdict = report.Unknown
	}
	for _, h := range hits {
		if h.outcome().Compare(verdict) > 0 {
			verdict = h.outcome()
		}
	}
	return verdict
}

// Predict returns a root's verdict.
func Predict(root *facts.Root) report.Verdict { return verdictOf(root, hitsOf(root)) }

// Judge applies every rule to every root.
func Judge(run *facts.Run) *report.Report {
	j := &judge{Run: run, ledger: newLedger(run), past: pastOf(run)}
	// In batches, so that the cores are used and the hits of a large repository are never all held at once.
	for batch := range slices.Chunk(run.Roots, 256) {
		hits := make([][]hit, len(batch))
		parallel.Each(parallel.Local(), len(batch), func(i int) { hits[i] = hitsOf(batch[i]) })
		for i, root := range batch {
			j.take(root, hits[i])
		}
	}
	for _, h := range j.ledger.complaints(j.past) {
		j.file(nil, h, false)
	}
	j.result.Findings, j.result.Suppressed = j.open.findings(run), j.suppressed.findings(run)
	if run.Base != nil {
		j.result.Base = &report.Base{Revision: run.Base.Revision, Commit: run.Base.Commit, Existing: len(j.existing.all), Changes: changes(run.Roots)}
	}
	return &j.result
}

type judge struct {
	*facts.Run
	ledger *ledger
	past   *past
	result report.Report

	open, suppressed, existing causes
}

func (j *judge) take(root *facts.Root, hits []hit) {
	for i, old := range j.past.recognise(root, hits) {
		j.file(root, hits[i], old)
	}
	if root.Library {
		j.result.Libraries = append(j.result.Libraries, report.Library{Path: root.Path()})
	} else {
		j.result.Roots = append(j.result.Roots, describe(root, verdictOf(root, hits)))
	}
}

// file puts a hit where it belongs. root is nil for one that concerns none.
func (j *judge) file(root *facts.Root, h hit, old bool) {
	switch reason := j.ledger.excuse(root, h); {
	case j.Severities[h.rule.Name] == config.Off:
	case old:
		j.existing.add(root, h, "")
	case reason != "":
		j.suppressed.add(root, h, reason)
	default:
		j.open.add(root, h, "")
	}
}

// Refusals looks at what would make the engine refuse a root. It returns the first thing that fix should have mended,
// and whether anything is beyond fix.
func Refusals(root *facts.Root) (mendable string, beyond bool) {
	for _, h := range hitsOf(root) {
		switch {
		case h.outcome() == report.Pass:
		case h.mendable:
			mendable = cmp.Or(mendable, strings.Replace(h.message, "{}", h.value, 1))
		default:
			beyond = true
		}
	}
	return mendable, beyond
}

// Tolerated returns the reason for which the user ignores a refusal that fix would mend, or "".
// It also reports whether the root has another such refusal, which is not ignored.
func Tolerated(run *facts.Run, root *facts.Root) (reason string, others bool) {
	if len(run.Ignores) == 0 {
		return "", false
	}
	ignores := newLedger(run)
	for _, h := range hitsOf(root) {
		if h.mendable && h.outcome() != report.Pass {
			excuse := ignores.excuse(root, h)
			reason, others = cmp.Or(reason, excuse), others || excuse == ""
		}
	}
	return reason, others
}

// BeyondFix returns the findings that make the engine refuse these roots, and that no lock file can mend.
func BeyondFix(roots []*facts.Root) []report.Finding {
	var beyond causes
	for _, root := range roots {
		for _, h := range hitsOf(root) {
			if !h.mendable && h.outcome() != report.Pass {
				beyond.add(root, h, "")
			}
		}
	}
	return beyond.findings(&facts.Run{WorkDir: ".", Top: "."})
}

func describe(r *facts.Root, verdict report.Verdict) report.Root {
	root := report.Root{Path: r.Path(), Engine: string(r.Engine.Name), Platforms: text.Strings(r.Platforms), Verdict: verdict, Gaps: r.Gaps()}
	if r.Engine.Source != facts.NotKnown {
		root.EngineVersion = r.Engine.Version.String()
	}
	if o := r.Observed; o != nil {
		root.Verdict, root.Observed, root.Refusal = o.Predicted, o.Verdict, o.Words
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
