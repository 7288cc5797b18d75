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

func (t *table) summary() string {
	sentences := t.countRoots()
	if t.observed() {
		sentences = append(sentences, "Against the engine: "+countAgreements(t.Roots))
	}
	if failed := t.rootsWithGap(LookupFailed); failed > 0 {
		sentences = append(sentences, "Incomplete: a look-up failed for "+text.Count(failed, "root"))
	}
	if cached := count(t.Roots, Root.usesCache); cached > 0 {
		sentences = append(sentences, "Hashes from the cache were used for "+text.Count(cached, "root"))
	}
	if n := count(t.Roots, func(r Root) bool {
		return slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.BeyondLimit })
	}); n > 0 {
		sentences = append(sentences, "Incomplete: a limit was passed in "+text.Count(n, "root"))
	}
	if len(t.Libraries) > 0 {
		sentences = append(sentences, text.Count(len(t.Libraries), "library"))
	}
	sentences = append(append(sentences, t.countFindings()), t.reconcile()...)
	if open := count(t.Roots, func(r Root) bool { return len(r.Gaps) > 0 }); open > 0 && t.errorsOnly() {
		sentences = append(sentences, "Not fully checked: "+text.Count(open, "root")+" (--show gaps)")
	}
	if t.Base != nil && t.Base.Existing > 0 {
		sentences = append(sentences,
			"Left out: "+text.Count(t.Base.Existing, "finding")+" from before, which a run without --base shows")
	}
	if len(t.Roots) > 0 {
		sentences = append(sentences, setting(t.Roots))
	}
	return strings.Join(sentences, ". ") + "."
}

// reconcile explains counts that seem to disagree: an error where every root passes, or a root that fails with no
// error.
func (r *Report) reconcile() []string {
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
		return []string{"The config file lowers the severity of what init would refuse"}
	}
	return nil
}

func someOf(some, errors int) string {
	switch {
	case errors == 1:
		return "this error"
	case some == errors:
		return "these errors"
	}
	return fmt.Sprintf("%d of these errors", some)
}

// countRoots says what was audited, and says so plainly where that amounts to nothing.
func (r *Report) countRoots() (sentences []string) {
	switch counted := text.Count(len(r.Roots), "root") + ": " + countVerdicts(r.Roots); {
	case r.judgedAny():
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

func (r *Report) judgedAny() bool {
	return slices.ContainsFunc(r.Roots, func(root Root) bool {
		return root.Verdict != Unknown || root.refused() || root.Observed == Pass
	})
}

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

func (t *table) countFindings() string {
	counts := countSeverities(t.Findings)
	line := text.Count(counts[Error], "error") + ", " + text.Count(counts[Warning], "warning")
	if counts[Warning] > 0 && t.errorsOnly() {
		line += " (--show warning)"
	}
	if counts[Note] > 0 {
		line += ", " + text.Count(counts[Note], "note")
		if t.From != Note && !t.inFull() {
			line += " (--show note)"
		}
	}
	if suppressed := len(t.Report.Suppressed); suppressed > 0 {
		line += fmt.Sprintf(", %d suppressed", suppressed)
		if !t.inFull() {
			line += " (--show suppressed)"
		}
	}
	if t.Base != nil {
		return "New since " + t.Base.Revision + ": " + line
	}
	return line
}

// headline says in a few words how it went, and is reassuring only if all was seen.
func (r *Report) headline() string {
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
	add(count(r.Roots, func(root Root) bool { return len(root.Gaps) > 0 }), "root", " not fully checked")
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
	case !r.judgedAny():
		parts = append(parts, "no root could be judged")
	}
	return cmp.Or(text.Join(parts), "no "+adjective+"errors or warnings")
}

func count(roots []Root, holds func(Root) bool) int {
	n := 0
	for _, root := range roots {
		if holds(root) {
			n++
		}
	}
	return n
}

// setting names the engines and platforms that the verdicts hold for.
func setting(roots []Root) string {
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

func (r *Report) isSparse() bool {
	return slices.ContainsFunc(r.Unsearched, func(g Gap) bool { return g.Kind == NotCheckedOut })
}
