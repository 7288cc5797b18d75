package outdated

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// useStatus says how far behind one use of a dependency is. It counts only the releases that the policy permits.
type useStatus struct {
	*dependency.Available
	err error // of a look-up

	newest  *dependency.Release // nil if there is none
	inMajor *dependency.Release // the newest in the major that the use is in; nil only if newest is
	allowed *dependency.Release // the newest that needs no edit, or nil

	isDenied   bool // the policy denies the release that it has
	passedOver []*dependency.Obstacle
	policyGap  *policy.Violation // what the policy could not learn of a release that was counted, or nil
}

// statusOf asks the solver three questions about a use, none of which takes a download.
func statusOf(ctx context.Context, catalog *dependency.Catalog, u dependency.Use) useStatus {
	s := useStatus{Available: catalog.Available(ctx, u)}
	s.err = s.Err
	v := catalog.NewVariable(u)
	v.Goal, v.Current, v.Moves = solver.Newest, s.Current, solver.BackIfNeeded
	notForbidden := func(ctx context.Context, u dependency.Use, r dependency.Release) (*dependency.Obstacle, error) {
		o, err := catalog.Permitted(ctx, u, r)
		if o != nil && o.Violation.Kind.IsGap() { // a release whose age is not known is still worth hearing of
			s.policyGap = cmp.Or(s.policyGap, o.Violation)
			return nil, err
		}
		return o, err
	}
	v.Checks = []dependency.Check{notForbidden}
	choose := func() *dependency.Release {
		r, found, err := v.Choose(ctx)
		s.err = cmp.Or(s.err, err)
		if !found {
			return nil
		}
		return &r
	}
	if s.Current != nil {
		v.CurrentObstacle, _ = v.FirstObstacle(ctx, *s.Current, catalog.NotDenied) // which cannot fail
		s.isDenied = v.CurrentObstacle != nil
	}
	s.newest = choose()
	if s.newest == nil {
		return s
	}
	s.allowed = s.Current
	if u.Call == nil || !u.Call.Source.Kind.HasTags() {
		v.Constraints = u.Constraints().Set()
		s.allowed = choose()
	}
	v.Constraints, v.To = nil, s.at()
	for i, r := range s.Releases {
		if constraint.SameMajor(r.Version, s.at().Version) && v.To.Version.LessThan(r.Version) {
			v.To = &s.Releases[i]
		}
	}
	s.inMajor = cmp.Or(choose(), s.at())
	s.passedOver = v.Tried(ctx)
	if s.isDenied {
		s.passedOver = append(s.passedOver, v.CurrentObstacle)
	}
	return s
}

// at returns the release that the use has. With nothing locked, it counts as having the newest that it admits.
func (s useStatus) at() *dependency.Release { return cmp.Or(s.Current, s.allowed, s.newest) }

// dependency returns what is equal for the uses that share a row of the table. A git repository has a row for each
// kind of tags, which its newest tag identifies.
func (s useStatus) dependency() [3]string {
	if last := s.Releases[len(s.Releases)-1]; last.Commit != "" {
		return [3]string{string(s.Kind), s.Name, last.Name}
	}
	return [3]string{string(s.Kind), s.Name}
}

// isBehind reports whether the use has an older release than the newest, or a denied one, or admits none.
func (s useStatus) isBehind() bool {
	hasNone := s.isDenied || s.Current == nil && s.allowed == nil
	return s.newest != nil && (hasNone || s.at().Version.LessThan(s.newest.Version))
}

// isUntagged reports whether a git call is on a branch, or on a commit that no tag names.
func (s useStatus) isUntagged() bool {
	return s.Current == nil && len(s.Releases) > 0 && s.Releases[0].Commit != ""
}

// isAheadOfList reports whether a provider is locked at a release that is newer than any which is listed for it.
func (s useStatus) isAheadOfList() bool {
	return s.Provider != nil && s.Current != nil && len(s.Releases) > 0 &&
		dependency.Compare(s.Releases[len(s.Releases)-1], *s.Current) < 0
}

// isUnknown reports whether the use cannot be compared with any release, and so belongs in no row.
func (s useStatus) isUnknown() bool {
	return s.err != nil || len(s.Releases) == 0 || s.isUntagged() || s.isAheadOfList()
}

// unchecked returns the reason why the use could not be checked in full, or nil if there is none to report.
func (s useStatus) unchecked() *Unchecked {
	switch {
	case s.err != nil:
		d := diag.Of(s.err)
		return &Unchecked{Reason: d.Message, Remedy: d.Hint, Failed: !d.Definite()}
	case len(s.Releases) == 0 && (s.Call == nil || s.Current != nil):
		return &Unchecked{
			Reason: "no release of " + s.Name + " is listed",
			Remedy: "correct its source, or supply a token that can see it",
		}
	case s.isAheadOfList():
		return &Unchecked{
			Reason: fmt.Sprintf("%s %s is locked, and %s has only older releases", s.Name, s.Current.Name, s.Where),
			Remedy: edit.SeeCheckRemedy,
		}
	case s.isUntagged():
		return &Unchecked{
			Reason: "a call to " + s.Name + " is on a branch, or on a commit that no tag names",
			Remedy: "name a tag for the roots that are to have it: lockaudit upgrade " + s.Name + "@TAG PATH",
		}
	case s.policyGap != nil:
		return &Unchecked{Reason: s.policyGap.String(), Remedy: s.policyGap.Remedy(), Failed: s.policyGap.Unanswered}
	}
	return nil
}
