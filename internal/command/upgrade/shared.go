package upgrade

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// sharedEdits keeps track of the edits that reach several roots, since those roots can only move together.
type sharedEdits struct {
	draft   *change.Draft
	command []string        // the words that run this upgrade again
	groups  [][]*facts.Root // the roots that each edit reaches
}

// refuseIfLeftOut records that an edit for r reaches some roots. If the user has left any of them out, or a sparse
// checkout may hide one, it stops the draft and returns true. what names the edited thing in the message.
func (s *sharedEdits) refuseIfLeftOut(r *facts.Root, at diag.Span, what string, sharers []*facts.Root) bool {
	s.groups = append(s.groups, sharers)
	log, dependents := s.draft.Log, s.draft.Dependents
	if leftOut := dependents.LeftOut(sharers); len(leftOut) > 0 {
		names := text.Some(change.Paths(leftOut), 3)
		roots := slices.Concat(dependents.Chosen, leftOut)
		together := s.draft.Command(s.command, roots, dependents.AllLeftOut(leftOut))
		log.Refuse(r, at, fmt.Sprintf("%s is shared with %s, which you did not ask to move", what, names),
			"move them together: "+together)
		return true
	}
	if at.IsValid() && dependents.MayHaveAbsentReaders(r, at.Filename) {
		log.Refuse(r, at, what+" may be shared with roots that this sparse checkout leaves out",
			"git sparse-checkout disable")
		return true
	}
	return false
}

// withSharers returns the paths of some roots, and of all that share an edit with them, directly or through others.
func (s *sharedEdits) withSharers(paths map[string]bool) map[string]bool {
	paths = maps.Clone(paths)
	isAmong := func(r *facts.Root) bool { return paths[r.Path()] }
	for known := 0; known < len(paths); {
		known = len(paths)
		for _, group := range s.groups {
			if slices.ContainsFunc(group, isAmong) {
				for _, r := range group {
					paths[r.Path()] = true
				}
			}
		}
	}
	return paths
}
