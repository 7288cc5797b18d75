package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// callID identifies a call from one round of edits to the next, although its line may have moved.
type callID struct{ root, file, name string }

func idOf(r *facts.Root, call *modules.Call) callID {
	return callID{r.Dir, call.Pos.Filename, call.Name}
}

// callEdit is the move of one of a root's own calls to another release.
type callEdit struct {
	use      dependency.Use
	from     string // for the output: the release that the call had before the upgrade, or else its ref
	tag      string // that a comment beside a commit may name
	to       dependency.Release
	selector string // the version or the ref that the call is to have
	reason   string // empty if the user has asked for it
	state    editState
}

// editState says how far a [callEdit] has come.
type editState int

const (
	editPlanned editState = iota
	editWritten
	editRefused
)

// chooseCallTargets plans an edit for each call of the module that the user has named. It only warns of a git call that
// is on no version, or whose series of tags lacks the named one.
func (p *planner) chooseCallTargets(ctx context.Context, uses []*dependency.Available) {
	named := p.target.Version != ""
	hasIt := func(a *dependency.Available) bool { return slices.ContainsFunc(a.Releases, p.target.matches) }
	anyHasIt := slices.ContainsFunc(uses, hasIt)
	for _, a := range uses {
		pin, ref := a.Call.Pin()
		floats := pin != source.Exact && pin != source.Commit && pin != source.Tag
		// A call that floats takes its newest release unasked, and the lock file may not be ready for that.
		p.mend[a.Root.Dir] = p.mend[a.Root.Dir] || floats || lockIsStaleFor(a.Root, a.Call)
		switch isGit := a.Call.Source.Kind.HasTags(); {
		case isGit && a.Current == nil && !named:
			const warning = "a call stays on %s, which is no version: to move it, name a tag, as in %s@TAG"
			p.Log.Warn(a.Root, fmt.Sprintf(warning, cmp.Or(ref, "the default branch"), a.Name))
		case isGit && !hasIt(a) && anyHasIt:
			p.Log.Warn(a.Root, fmt.Sprintf("a call stays on %s, since its series of tags has no %s",
				cmp.Or(a.CurrentName(), ref), p.target.Version))
		default:
			p.chooseCallTarget(ctx, a)
		}
	}
}

// lockIsStaleFor reports whether a root's lock file lacks a provider that a call's module needs, or has a version of it
// that does not fit, as after a move that was only half made.
func lockIsStaleFor(r *facts.Root, call *modules.Call) bool {
	if call.Target == nil || !r.Lock.Valid() {
		return false
	}
	below := call.Target.Below()
	return slices.ContainsFunc(r.Providers, func(p *facts.Provider) bool {
		return (p.Entry == nil || r.Stale(p)) && anyFrom(p.Requirements, below)
	})
}

// anyFrom reports whether any of the requirements is written in one of the given modules.
func anyFrom(requirements []modules.VersionRequirement, among []*modules.Module) bool {
	return slices.ContainsFunc(requirements, func(req modules.VersionRequirement) bool {
		return slices.Contains(among, req.Module)
	})
}

// chooseCallTarget chooses the newest release that the user's target matches for one call, and plans the edit unless
// the call has that release already.
func (p *planner) chooseCallTarget(ctx context.Context, a *dependency.Available) {
	c := p.choiceFor(a)
	isWantedAndNoOlder := func(r dependency.Release) bool { return c.wanted(r) && !a.IsAhead(r) }
	canMoveUp := slices.ContainsFunc(a.Releases, isWantedAndNoOlder)
	if a.Current != nil && c.stays(ctx, a, *a.Current) && !c.mayGoBack && !canMoveUp {
		p.targetReleases = append(p.targetReleases, a.Current.Name) // it is on a pre-release, or on a tag that is gone
		return
	}
	to, found := c.newest(ctx)
	if !found {
		return
	}
	p.targetReleases = append(p.targetReleases, to.Name)
	if !c.stays(ctx, a, to) {
		p.planCallEdit(a, to, func(dependency.Release) bool { return false }, "")
	}
}

// planCallEdit works out the version or the ref that a call needs to get a release, and records that for the next
// round. A range stays a range if the newest release that it would then admit is the one asked for, or one that suits
// accepts. Otherwise it becomes an exact version.
func (p *planner) planCallEdit(
	a *dependency.Available, to dependency.Release, suits func(dependency.Release) bool, reason string,
) {
	id := idOf(a.Root, a.Call)
	selector, _ := facts.Selector(a.Call)
	e := &callEdit{
		use:      a.Use,
		from:     cmp.Or(a.CurrentName(), selector),
		tag:      a.CurrentName(),
		to:       to,
		selector: to.Name,
		reason:   reason,
	}
	if earlier := p.callEdits[id]; earlier != nil {
		if earlier.state != editWritten || earlier.selector != selector {
			return // one move at a time
		}
		e.from, e.reason = earlier.from, earlier.reason
	}
	switch pin, _ := a.Call.Pin(); {
	case pin == source.Commit:
		e.selector = to.Commit
	case a.Call.Source.Kind.HasTags():
		prefix, _ := source.SplitRef(selector)
		e.selector = prefix + to.Name
	case selector != "":
		dialect := feature.ModuleDialect(a.Root.Engine.Name)
		moved := constraint.Of(dialect, selector).MoveTo(to.Version)
		if taken, ok := a.Newest(constraint.Set{constraint.Of(dialect, moved)}); ok && (taken == to || suits(taken)) {
			e.selector, e.to = moved, taken
		}
	}
	p.callEdits[id] = e
}

// applyCallEdits makes the planned edits of a root's calls, and checks that those of the last
// round have had their effect.
func (p *planner) applyCallEdits(r *facts.Root) {
	for _, call := range r.Calls {
		e := p.callEdits[idOf(r, call.Call)]
		if e == nil || e.state == editRefused {
			continue
		}
		p.expectCall(r, call.Call, e)
		switch selector, at := facts.Selector(call.Call); {
		case selector == e.selector:
			e.state = editWritten
		case e.state == editWritten: // the edit of the last round has had no effect
			p.refuseCallEdit(r, call.Call, e, edit.ErrComputed)
		default:
			p.writeCallEdit(r, call.Call, at, e)
		}
	}
}

// expectCall tells package proof what a call is to select, in its root and in those that share it and cannot be chosen.
func (p *planner) expectCall(r *facts.Root, call *modules.Call, e *callEdit) {
	to := proof.Target{Selector: e.selector, Release: cmp.Or(e.to.Commit, e.to.Name), Name: e.to.Name}
	p.Plan.ExpectCall(r, call, to)
	for _, other := range p.Dependents.UnselectableReaders(call) {
		p.Plan.ExpectCall(other, call, to)
	}
}

// sharers returns the roots that an edit of a call reaches, and marks the lock files of the chosen ones for mending.
func (p *planner) sharers(r *facts.Root, call *modules.Call) []*facts.Root {
	_, at := facts.Selector(call)
	sharers := append(p.Dependents.Readers(at.Filename, change.CallSubject(call)), r)
	for _, sharer := range sharers {
		p.mend[sharer.Dir] = p.mend[sharer.Dir] || p.Dependents.IsChosen(sharer)
	}
	return sharers
}

// writeCallEdit edits the version or the ref of a call, which stands at a span. It stops the draft if a root that the
// user has left out reads the call too, or if the string cannot be edited.
func (p *planner) writeCallEdit(r *facts.Root, call *modules.Call, at diag.Span, e *callEdit) {
	what := fmt.Sprintf("the call %s, which has to move to %s,", call.Name, e.to.Name)
	if p.shared.refuseIfLeftOut(r, at, what, p.sharers(r, call)) {
		e.state = editRefused
		return
	}
	e.state = editWritten
	var err error
	if e.selector == e.to.Commit {
		err = p.Files.SelectCommit(call, e.to.Commit, e.tag, e.to.Name)
	} else {
		err = p.Files.Select(call, e.selector)
	}
	if err != nil {
		p.refuseCallEdit(r, call, e, err)
	}
}

// refuseCallEdit stops the draft for a call whose version cannot be edited. err says why not.
func (p *planner) refuseCallEdit(r *facts.Root, call *modules.Call, e *callEdit, err error) {
	e.state = editRefused
	_, at := facts.Selector(call)
	p.Log.Refuse(r, at, fmt.Sprintf("%s has to move to %s, and its version %v", e.use.Name, e.to.Name, err),
		edit.ManualRemedy(err, e.selector))
}

// reviewCalls logs each call of a root that has moved. It stops the draft if the new module cannot be read, or does not
// take the call's arguments.
func (p *planner) reviewCalls(before, after *facts.Root) {
	was := map[callID]*modules.Call{}
	for _, call := range before.Calls {
		was[idOf(before, call.Call)] = call.Call
	}
	for _, call := range after.Calls {
		id := idOf(after, call.Call)
		e := p.callEdits[id]
		if e == nil || e.state != editWritten {
			continue
		}
		p.Log.Moved(e.use, e.from, e.to.Name, e.reason)
		if call.Target == nil && len(after.Graph.Gaps) > 0 {
			p.Log.AddGaps(after)
		}
		checkArguments(p.Draft, after, cmp.Or(was[id], call.Call), call.Call, e)
	}
}
