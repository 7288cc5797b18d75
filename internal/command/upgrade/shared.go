package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// sharing finds the edits that would reach roots which do not take part.
type sharing struct {
	draft   *change.Draft
	request Request
	known   once.Map[sharedLine, *dependency.Obstacle]
}

// sharedLine is the lines of a file on one subject.
type sharedLine struct {
	file    string
	subject change.Subject
}

// check is the [dependency.Check] that no other root shares a use's call or lock file.
func (s *sharing) check(_ context.Context, u dependency.Use, _ dependency.Release) (*dependency.Obstacle, error) {
	r := u.Root
	line, at, what := sharedLine{r.Lock.Name, change.LockSubject}, diag.Span{}, "the lock file"
	switch {
	case u.Kind == dependency.Module:
		_, at = facts.Selector(u.Call)
		line, what = sharedLine{at.Filename, change.CallSubject(u.Call)}, "the call "+u.Call.Name
	case u.Kind == dependency.Engine || r.Library:
		return nil, nil
	}
	return s.known.Get(line, func() *dependency.Obstacle {
		return s.obstacle(r, at, what, s.draft.Dependents.Readers(line.file, line.subject))
	}), nil
}

// obstacle returns one if an edit for r reaches a root that does not take part, or that a sparse checkout may hide.
// what names the edited thing in the message.
func (s *sharing) obstacle(r *facts.Root, at diag.Span, what string, sharers []*facts.Root) *dependency.Obstacle {
	dependents := s.draft.Dependents
	o := &dependency.Obstacle{Kind: dependency.Uneditable}
	if at.IsValid() {
		o.At = new(r.Locate(at))
	}
	switch leftOut := dependents.LeftOut(sharers); {
	case len(leftOut) > 0:
		why := "which you did not ask to move"
		if slices.ContainsFunc(leftOut, dependents.IsHeld) {
			why = "which cannot move"
		}
		o.Reason = fmt.Sprintf("%s is shared with %s, %s", what, text.Some(change.Paths(leftOut), 3), why)
		o.Remedy = "move them together"
		if s.request.Like == "" { // whose paths decide which roots are paired
			roots := slices.Concat(dependents.Chosen, leftOut)
			o.Remedy += ": " + s.draft.Command(s.request.words(), roots, dependents.AllLeftOut(leftOut))
		}
	case at.IsValid() && dependents.MayHaveAbsentReaders(r, at.Filename):
		o.Reason = what + " may be shared with roots that this sparse checkout leaves out"
		o.Remedy = "git sparse-checkout disable"
	default:
		return nil
	}
	return o
}

// refuseIfLeftOut stops the draft for the result of [sharing.obstacle], and reports whether there was one.
func (s *sharing) refuseIfLeftOut(r *facts.Root, at diag.Span, what string, sharers []*facts.Root) bool {
	o := s.obstacle(r, at, what, sharers)
	if o != nil {
		s.draft.Log.Refuse(r, at, o.Reason, o.Remedy)
	}
	return o != nil
}
