package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// callID finds a call again in a later round, when its line may have moved.
type callID struct{ root, file, name string }

func idOf(r *facts.Root, call *modules.Call) callID {
	return callID{r.Dir, call.Pos.Filename, call.Name}
}

// callEdit is a release that one of a root's own calls is to move to.
type callEdit struct {
	use      dependency.Use
	from     string // for the account: the release that the call had before the upgrade, or else its ref
	tag      string // that a comment beside a commit may name
	to       dependency.Release
	selector string // the version or the ref that the call is to have
	reason   string // empty if the user has asked for it
	state    editState
}

type editState int

const (
	editPlanned editState = iota
	editWritten
	editRefused
)

// chooseCallTargets wishes for a release of the module that the user has named, call by call.
func (p *planner) chooseCallTargets(ctx context.Context, offers []*dependency.Available) {
	named := p.target.Version != ""
	hasIt := func(o *dependency.Available) bool { return slices.ContainsFunc(o.Releases, p.target.matches) }
	anyHasIt := slices.ContainsFunc(offers, hasIt)
	for _, o := range offers {
		pin, ref := o.Call.Pin()
		floats := pin != source.Exact && pin != source.Commit && pin != source.Tag
		// A call that floats takes its newest release unasked, and the lock file may not be ready for that.
		p.mend[o.Root.Dir] = p.mend[o.Root.Dir] || floats || lockIsStaleFor(o.Root, o.Call)
		switch isGit := o.Call.Source.Kind.HasTags(); {
		case isGit && o.Current == nil && !named:
			p.Log.Warn(o.Root,
				fmt.Sprintf("a call stays on %s, which is no version: to move it, name a tag, as in %s@TAG",
					cmp.Or(ref, "the default branch"), o.Name))
		case isGit && !hasIt(o) && anyHasIt:
			p.Log.Warn(o.Root, fmt.Sprintf("a call stays on %s, since its series of tags has no %s",
				cmp.Or(currentName(o), ref), p.target.Version))
		default:
			p.chooseCallTarget(ctx, o)
		}
	}
}

// lockIsStaleFor reports whether a root's lock file lacks what a call needs, as after a move that was only half made.
func lockIsStaleFor(r *facts.Root, call *modules.Call) bool {
	if call.Target == nil || !r.Lock.Valid() {
		return false
	}
	below := call.Target.Below()
	return slices.ContainsFunc(r.Providers, func(p *facts.Provider) bool {
		return (p.Entry == nil || r.Stale(p)) &&
			slices.ContainsFunc(p.Requirements, func(d modules.VersionRequirement) bool {
				return slices.Contains(below, d.Module)
			})
	})
}

func (p *planner) chooseCallTarget(ctx context.Context, o *dependency.Available) {
	c := p.choiceFor(o)
	if o.Current != nil && c.stays(ctx, o, *o.Current) && !c.mayGoBack &&
		!slices.ContainsFunc(o.Releases, func(r dependency.Release) bool {
			return c.wanted(r) && !o.IsAhead(r)
		}) {
		p.targetReleases = append(p.targetReleases, o.Current.Name) // it is on a pre-release, or on a tag that is gone
		return
	}
	to, found := c.newest(ctx)
	if !found {
		return
	}
	p.targetReleases = append(p.targetReleases, to.Name)
	if !c.stays(ctx, o, to) {
		p.planCallEdit(o, to, func(dependency.Release) bool { return false }, "")
	}
}

// planCallEdit works out what a call has to say to get a release. suits tells whether another release would do as well,
// since a range takes its newest. A range that would take one which does not suit becomes an exact version.
func (p *planner) planCallEdit(
	o *dependency.Available, to dependency.Release, suits func(dependency.Release) bool, reason string,
) {
	id := idOf(o.Root, o.Call)
	selector, _ := dependency.Selector(o.Call)
	w := &callEdit{
		use:      o.Use,
		from:     cmp.Or(currentName(o), selector),
		tag:      currentName(o),
		to:       to,
		selector: to.Name,
		reason:   reason,
	}
	if earlier := p.callEdits[id]; earlier != nil {
		if earlier.state != editWritten || earlier.selector != selector {
			return // one move at a time
		}
		w.from, w.reason = earlier.from, earlier.reason
	}
	switch pin, _ := o.Call.Pin(); {
	case pin == source.Commit:
		w.selector = to.Commit
	case o.Call.Source.Kind.HasTags():
		prefix, _ := source.SplitRef(selector)
		w.selector = prefix + to.Name
	case selector != "":
		dialect := feature.ModuleDialect(o.Root.Engine.Name)
		moved := constraint.Of(dialect, selector).Move(to.Version)
		if taken, ok := o.Newest(constraint.Set{constraint.Of(dialect, moved)}); ok && (taken == to || suits(taken)) {
			w.selector, w.to = moved, taken
		}
	}
	p.callEdits[id] = w
}

// applyCallEdits edits the calls of a root, and checks that the edits of the last round have had their effect.
func (p *planner) applyCallEdits(r *facts.Root) {
	for _, call := range r.Calls {
		w := p.callEdits[idOf(r, call.Call)]
		if w == nil || w.state == editRefused {
			continue
		}
		p.expectCall(r, call.Call, w)
		if selector, at := dependency.Selector(call.Call); selector == w.selector {
			w.state = editWritten
		} else if w.state == editWritten {
			p.refuseCallEdit(r, call.Call, w, edit.ErrComputed)
		} else if p.holdsOthers(r, at, fmt.Sprintf("the call %s, which has to move to %s,", call.Name, w.to.Name),
			p.sharers(r, call.Call)) {
			w.state = editRefused
		} else if err := p.writeCallEdit(call.Call, w); err != nil {
			p.refuseCallEdit(r, call.Call, w, err)
		}
	}
}

// expectCall tells the plan of a wish, for its root and for those that share the call and cannot be chosen.
func (p *planner) expectCall(r *facts.Root, call *modules.Call, w *callEdit) {
	to := proof.Target{Selector: w.selector, Release: cmp.Or(w.to.Commit, w.to.Name), Name: w.to.Name}
	p.Plan.ExpectCall(r, call, to)
	for _, other := range p.Dependents.UnselectableReaders(call) {
		p.Plan.ExpectCall(other, call, to)
	}
}

// sharers returns the roots that an edit of a call reaches, and has the lock files of the chosen ones mended.
func (p *planner) sharers(r *facts.Root, call *modules.Call) []*facts.Root {
	_, at := dependency.Selector(call)
	sharers := append(p.Dependents.Readers(at.Filename, change.CallSubject(call)), r)
	for _, sharer := range sharers {
		p.mend[sharer.Dir] = p.mend[sharer.Dir] || p.Dependents.IsChosen(sharer)
	}
	return sharers
}

func (p *planner) writeCallEdit(call *modules.Call, w *callEdit) error {
	w.state = editWritten
	if w.selector == w.to.Commit {
		return p.SelectCommit(call, w.to.Commit, w.tag, w.to.Name)
	}
	return p.Select(call, w.selector)
}

func (p *planner) refuseCallEdit(r *facts.Root, call *modules.Call, w *callEdit, err error) {
	w.state = editRefused
	_, at := dependency.Selector(call)
	p.Log.Refuse(r, at, fmt.Sprintf("%s has to move to %s, and its version %v", w.use.Name, w.to.Name, err),
		change.ManualRemedy(err, w.selector))
}

// reviewCalls notes the calls that have moved, and checks them.
func (p *planner) reviewCalls(before, after *facts.Root) {
	was := map[callID]*modules.Call{}
	for _, call := range before.Calls {
		was[idOf(before, call.Call)] = call.Call
	}
	for _, call := range after.Calls {
		id := idOf(after, call.Call)
		w := p.callEdits[id]
		if w == nil || w.state != editWritten {
			continue
		}
		p.Log.Moved(w.use, w.from, w.to.Name, w.reason)
		if call.Target == nil && len(after.Graph.Gaps) > 0 {
			p.Log.AddGaps(after)
		}
		p.checkArguments(after, cmp.Or(was[id], call.Call), call.Call, w)
	}
}
