package facts

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Use is one provider of a root, or one of its calls. Exactly one of the two is set.
type Use struct {
	Provider *Provider
	Call     *modules.Call
}

// Violation is a use that the team's policy forbids, or may forbid.
type Violation struct {
	*policy.Violation
	Use
	Ignored bool // an ignore covers it
}

// ForbidsFetch reports whether the violation keeps the source from being fetched.
func (v Violation) ForbidsFetch() bool { return v.Kind == policy.NotAllowed && !v.Ignored }

// FixMends reports whether the violation is a denied lock entry, and the constraints admit a version to move it to.
func (v Violation) FixMends() bool {
	p := v.Provider
	if v.Kind != policy.Denied || v.OfBase || v.Denial.Versions == nil || p == nil || p.Entry == nil {
		return false
	}
	if !p.LookedUp() {
		return p.Unlockable == nil && !v.Denial.Covers(p.Constraints.Set())
	}
	_, anyFits := p.Newest()
	return p.Unlockable == nil && anyFits
}

// aboutVersion reports whether another version of the source might do.
func (v Violation) aboutVersion() bool {
	return v.Kind.Rule() != policy.SourceRule && (v.Denial == nil || v.Denial.Versions != nil)
}

// Line returns the line of configuration that the violation is about: the call or its version, or the nearest
// requirement on the provider. The module is nil if nothing that was seen requires the provider.
func (v Violation) Line() (*modules.Module, diag.Span) {
	switch {
	case v.Call != nil && v.aboutVersion() && v.Call.Version.Text != "":
		return v.Call.Caller, v.Call.Version.Pos
	case v.Call != nil:
		return v.Call.Caller, v.Call.Pos
	case len(v.Provider.Requirements) > 0:
		return v.Provider.Requirements[0].Module, v.Provider.Requirements[0].Pos
	}
	return nil, diag.Span{}
}

// Entry returns the lock entry that the violation is about, or nil if the configuration is to blame.
func (v Violation) Entry() *lockfile.Entry {
	if v.Provider == nil || !v.aboutVersion() && len(v.Provider.Requirements) > 0 {
		return nil
	}
	return v.Provider.Entry
}

// Place returns the line of the user's own files where the violation is shown.
func (v Violation) Place(r *Root) report.Location {
	if e := v.Entry(); e != nil {
		return r.Locate(VersionOf(e))
	}
	return r.Site(v.Line()).Own
}

// addPolicy adds what could not be checked against the policy. Releases that lack a date for one reason share a gap.
func (l *gapList) addPolicy() {
	r := l.root
	var undated []Violation
	for _, v := range r.Violations {
		add := func(reason, remedy string) {
			l.add(report.Gap{Kind: report.Policy, Reason: reason, Remedy: remedy, Location: v.Place(r)})
		}
		switch {
		case v.Ignored:
		case v.ForbidsFetch() && v.Provider != nil && r.Online && !r.Library:
			reason := "what is published of " + v.Address.String() + ", since the policy does not allow it"
			add(reason, "allow it, or ignore "+policy.SourceRule+" for it")
		case v.Kind == policy.VersionUnknown:
			add(v.String(), v.howToLearnVersion(r))
		case v.Kind == policy.CallsUnknown:
			add(v.Reason, v.Hint)
		case v.Kind == policy.AgeUnknown:
			undated = append(undated, v)
		}
	}
	for _, alike := range text.GroupBy(undated, func(v Violation) string { return v.Reason }) {
		l.add(ageGap(r, alike))
	}
}

// howToLearnVersion returns the remedy for a source that a deny block covers, and whose version is not known.
func (v Violation) howToLearnVersion(r *Root) string {
	switch {
	case v.Provider != nil:
		return "run lockaudit fix, and commit the lock file"
	case r.Online:
		return v.Remedy()
	}
	return "pass --online, or " + v.Remedy()
}

// ageGap returns the one gap for some releases whose dates are not known for the same reason.
func ageGap(r *Root, alike []Violation) report.Gap {
	first := alike[0]
	gap := report.Gap{Kind: report.Policy, Remedy: first.Hint, Location: first.Place(r)}
	if first.Unanswered {
		gap.Kind = report.LookupFailed
	}
	names := make([]string, len(alike))
	for i, v := range alike {
		names[i] = v.Release()
	}
	gap.Reason = fmt.Sprintf("the age of %s, since %s", text.Some(text.Distinct(names), 2), first.Reason)
	return gap
}
