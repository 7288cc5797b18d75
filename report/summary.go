package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// summary returns the sentences that end the table: what was audited, what was found, and what the verdicts are for.
func (v view) summary() string {
	r := v.report
	sentences := describeCoverage(r)
	addRoots := func(format string, matches func(Root) bool) {
		if n := count(r.Roots, matches); n > 0 {
			sentences = append(sentences, fmt.Sprintf(format, text.Count(n, "root")))
		}
	}
	if r.observed() {
		sentences = append(sentences, "Against the engine: "+countAgreements(r.Roots))
	}
	addRoots("Incomplete: a look-up failed for %s", func(root Root) bool { return root.hasGap(LookupFailed) })
	addRoots("Hashes from the cache were used for %s", Root.usesCache)
	addRoots("Incomplete: a limit was passed in %s", Root.hasGapBeyondLimit)
	if len(r.Libraries) > 0 {
		sentences = append(sentences, text.Count(len(r.Libraries), "library"))
	}
	sentences = append(sentences, v.countFindings())
	sentences = append(sentences, explainCounts(r)...)
	if v.opts.errorsOnly() {
		addRoots("Not fully checked: %s (--show gaps)", Root.hasGaps)
	}
	if r.Base != nil && r.Base.Existing > 0 {
		old := text.Count(r.Base.Existing, "finding")
		sentences = append(sentences, "Left out: "+old+" from before, which a run without --base shows")
	}
	if len(r.Roots) > 0 {
		sentences = append(sentences, enginesAndPlatforms(r.Roots)+plainInits(r.Roots))
	}
	return strings.Join(sentences, ". ") + "."
}

// explainCounts returns a sentence for counts that seem to disagree: an error where every root passes, or a root that
// fails with no error.
func explainCounts(r *Report) []string {
	refused := map[string]bool{}
	for _, root := range r.Roots {
		if root.Verdict.Compare(Unknown) > 0 {
			refused[root.Path] = true
		}
	}
	errors, harmless := 0, 0
	for _, f := range r.Findings {
		if f.Severity != Error {
			continue
		}
		errors++
		if !slices.ContainsFunc(f.Roots, func(root string) bool { return refused[root] }) {
			harmless++
		}
	}
	switch {
	case r.observed(): // the verdicts are then for this machine's platform alone
	case harmless > 0:
		return []string{"A verdict is only about init, which would not stop at " + someOf(harmless, errors)}
	case errors == 0 && len(refused) > 0 && len(r.Suppressed) == 0 && r.Base == nil:
		return []string{"What init would refuse is excluded by Terragrunt, or lowered by the config file"}
	}
	return nil
}

// someOf names some of the errors, as the object of a sentence.
func someOf(some, errors int) string {
	switch {
	case errors == 1:
		return "this error"
	case some == errors:
		return "these errors"
	}
	return fmt.Sprintf("%d of these errors", some)
}

// describeCoverage says how many roots were audited and what was left out, and says plainly if nothing was judged.
func describeCoverage(r *Report) (sentences []string) {
	switch counted := text.Count(len(r.Roots), "root") + ": " + countVerdicts(r.Roots); {
	case slices.ContainsFunc(r.Roots, Root.hasVerdict):
		sentences = []string{counted}
	case len(r.Roots) > 0:
		sentences = []string{counted + ", so no root could be judged"}
	case r.leftOut() == 0:
		sentences = []string{"No root was found, so no root could be judged and no lock file was checked"}
	}
	if r.leftOut() > 0 {
		sentences = append(sentences, "Not audited: "+text.Count(r.leftOut(), "root")+" that the change cannot affect")
	}
	if r.isSparse() {
		sentences = append(sentences, "Some folders are not checked out")
	} else if len(r.Unsearched) > 0 {
		sentences = append(sentences, "Some folders may not have been searched")
	}
	return sentences
}

// hasVerdict reports whether the audit or the real engine has shown how init fares in the root.
func (r Root) hasVerdict() bool { return r.Verdict != Unknown || r.refused() || r.Observed == Pass }

// leftOut returns how many roots were not audited, since the change under review cannot affect them.
func (r *Report) leftOut() int {
	if r.Base == nil {
		return 0
	}
	return r.Base.LeftOut
}

func (r Root) usesCache() bool {
	return slices.ContainsFunc(r.Providers, func(p Provider) bool { return p.Verified == VerifiedByCache })
}

func countVerdicts(roots []Root) string {
	counts := map[Verdict]int{}
	for _, r := range roots {
		counts[r.Verdict]++
	}
	var parts []string
	for _, v := range []Verdict{Pass, Fail, Unusable, Unknown} {
		if counts[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[v], v))
		}
	}
	return text.Join(parts)
}

func countSeverities(findings []Finding) map[Severity]int {
	counts := map[Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	return counts
}

// countFindings counts the findings by severity, and names the flag that shows each hidden part.
func (v view) countFindings() string {
	counts := countSeverities(v.report.Findings)
	line := text.Count(counts[Error], "error") + ", " + text.Count(counts[Warning], "warning")
	if counts[Warning] > 0 && v.opts.errorsOnly() {
		line += " (--show warning)"
	}
	if counts[Note] > 0 {
		line += ", " + text.Count(counts[Note], "note")
		if v.opts.From != Note && !v.opts.inFull() {
			line += " (--show note)"
		}
	}
	if suppressed := len(v.report.Suppressed); suppressed > 0 {
		line += fmt.Sprintf(", %d suppressed", suppressed)
		if !v.opts.inFull() {
			line += " (--show suppressed)"
		}
	}
	if v.report.Base != nil {
		return "New since " + v.report.Base.Revision + ": " + line
	}
	return line
}

// headline sums up a report in a few words. It says "no errors or warnings" only if everything was checked.
func headline(r *Report) string {
	var parts []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, text.Count(n, noun)+rest)
		}
	}
	adjective, counts := "", countSeverities(r.Findings)
	if r.Base != nil {
		adjective = "new "
	}
	add(counts[Error], adjective+"error", "")
	add(counts[Warning], adjective+"warning", "")
	add(count(r.Roots, Root.refused), "root", " refused by the engine")
	add(count(r.Roots, Root.hasGaps), "root", " not fully checked")
	if r.isSparse() {
		parts = append(parts, "some folders not checked out")
	} else if len(r.Unsearched) > 0 {
		parts = append(parts, "some folders not searched")
	}
	switch {
	case len(r.Roots) == 0 && r.leftOut() > 0:
		parts = append(parts, "no root is affected")
	case len(r.Roots) == 0:
		parts = append(parts, "no lock file was checked")
	case !slices.ContainsFunc(r.Roots, Root.hasVerdict):
		parts = append(parts, "no root could be judged")
	}
	return cmp.Or(text.Join(parts), "no "+adjective+"errors or warnings")
}

func count(roots []Root, matches func(Root) bool) int {
	n := 0
	for _, root := range roots {
		if matches(root) {
			n++
		}
	}
	return n
}

// enginesAndPlatforms names the engines and platforms that the verdicts are for.
func enginesAndPlatforms(roots []Root) string {
	engines := map[lockfile.Engine][]string{}
	var platforms []string
	for _, r := range roots {
		engine := lockfile.Engine(r.Engine)
		engines[engine] = append(engines[engine], cmp.Or(r.EngineVersion, "of unknown version"))
		platforms = append(platforms, r.Platforms...)
	}
	var parts []string
	for _, engine := range slices.Sorted(maps.Keys(engines)) {
		if versions := text.Distinct(engines[engine]); len(versions) <= 2 {
			parts = append(parts, engine.Title()+" "+strings.Join(versions, " and "))
		} else {
			parts = append(parts, fmt.Sprintf("%d versions of %s", len(versions), engine.Title()))
		}
	}
	return text.Join(append(parts, text.Distinct(platforms)...))
}

// plainInits ends the summary for the roots whose verdicts are those of a plain init. It is "" if there are none.
func plainInits(roots []Root) string {
	switch n := count(roots, func(r Root) bool { return r.Lockfile == lockfile.Writable }); n {
	case 0:
		return ""
	case len(roots):
		return ", plain init"
	default:
		return ", plain init in " + text.Count(n, "root")
	}
}

// isSparse reports whether a sparse checkout leaves out folders that may have roots.
func (r *Report) isSparse() bool {
	return slices.ContainsFunc(r.Unsearched, func(g Gap) bool { return g.Kind == NotCheckedOut })
}
