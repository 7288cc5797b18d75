package facts

import (
	"fmt"
	"slices"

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

// Violation is what the team's policy has against one use.
type Violation struct {
	*policy.Violation
	Use
	Waived bool // an ignore covers it
}

// Bars reports whether the objection keeps the source from being fetched.
func (o Violation) Bars() bool { return o.Kind == policy.NotAllowed && !o.Waived }

// aboutVersion reports whether another version of the source might do.
func (o Violation) aboutVersion() bool {
	return o.Kind.Rule() != policy.SourceRule && (o.Denial == nil || o.Denial.Versions != nil)
}

// Line returns the line of configuration that the objection is about: the call or its version, or the nearest need of
// the provider. The module is nil if nothing that was seen needs the provider.
func (o Violation) Line() (*modules.Module, diag.Span) {
	switch {
	case o.Call != nil && o.aboutVersion() && o.Call.Version.Text != "":
		return o.Call.Caller, o.Call.Version.Pos
	case o.Call != nil:
		return o.Call.Caller, o.Call.Pos
	case len(o.Provider.Requirements) > 0:
		return o.Provider.Requirements[0].Module, o.Provider.Requirements[0].Pos
	}
	return nil, diag.Span{}
}

// Entry returns the lock entry that the objection is about, or nil if the configuration is to blame.
func (o Violation) Entry() *lockfile.Entry {
	if o.Provider == nil || !o.aboutVersion() && len(o.Provider.Requirements) > 0 {
		return nil
	}
	return o.Provider.Entry
}

// Place returns the line of the user's own files where the objection is shown.
func (o Violation) Place(r *Root) report.Location {
	if e := o.Entry(); e != nil {
		return r.Locate(VersionOf(e))
	}
	return r.Site(o.Line()).Own
}

// policyGaps returns what could not be held against the policy. The releases that lack a date for one reason share a
// gap.
func (r *Root) policyGaps() (gaps []report.Gap) {
	var undated [][]Violation
	for _, o := range r.Violations {
		switch {
		case o.Waived:
		case o.Bars() && o.Provider != nil && r.Online && !r.Library:
			gaps = append(gaps, report.Gap{
				Kind: report.Policy, Location: o.Place(r),
				Reason: "what is published of " + o.Address.String() + ", since the policy does not allow it",
				Remedy: "allow it, or ignore " + policy.SourceRule + " for it",
			})
		case o.Kind == policy.VersionUnknown:
			gaps = append(gaps, report.Gap{
				Kind: report.Policy, Reason: o.String(), Remedy: o.howToLearnVersion(r), Location: o.Place(r),
			})
		case o.Kind == policy.CallsUnknown:
			gaps = append(gaps, report.Gap{Kind: report.Policy, Reason: o.Reason, Remedy: o.Hint, Location: o.Place(r)})
		case o.Kind == policy.AgeUnknown:
			i := slices.IndexFunc(undated, func(alike []Violation) bool { return alike[0].Reason == o.Reason })
			if i < 0 {
				i, undated = len(undated), append(undated, nil)
			}
			undated[i] = append(undated[i], o)
		}
	}
	for _, alike := range undated {
		gaps = append(gaps, ageGap(r, alike))
	}
	return gaps
}

func (o Violation) howToLearnVersion(r *Root) string {
	switch {
	case o.Provider != nil:
		return "run lockaudit fix, and commit the lock file"
	case r.Online:
		return o.Remedy()
	}
	return "pass --online, or " + o.Remedy()
}

func ageGap(r *Root, alike []Violation) report.Gap {
	first := alike[0]
	gap := report.Gap{Kind: report.Policy, Remedy: first.Hint, Location: first.Place(r)}
	if first.Unanswered {
		gap.Kind = report.LookupFailed
	}
	names := make([]string, len(alike))
	for i, o := range alike {
		names[i] = o.Release()
	}
	gap.Reason = fmt.Sprintf("the age of %s, since %s", text.Some(text.Distinct(names), 2), first.Reason)
	return gap
}
