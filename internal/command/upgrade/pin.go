// Package pin rewrites the module calls that float, so that they keep what init selects now.
package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/modules"
)

// PinOptions says how firmly to pin.
type PinOptions struct {
	Commits bool // replace tags by their commits too
}

type pinner struct {
	*change.Draft
	PinOptions
	mend       map[string]bool // the roots in which a call is to take another release than their lock file was made for
	skipped    int
	unpinnable map[diag.Span]string // why the proof has refused to pin a line, by its position
}

// PlanPins pins the own calls of the roots that a gatherer was opened for. The gatherer must be online.
// A call that cannot be pinned is named in a warning, and holds up no other.
func PlanPins(ctx context.Context, g *gather.Gatherer, opts PinOptions) (*change.Draft, error) {
	draft, err := change.Begin(ctx, g)
	if err != nil {
		return nil, err
	}
	barred := map[diag.Span]string{}
	for {
		p := &pinner{Draft: draft.Empty(), PinOptions: opts, mend: map[string]bool{}, unpinnable: barred}
		objections, err := p.pinAll(ctx)
		known := len(barred)
		for _, o := range objections {
			if o.Call != nil {
				_, at := dependency.Selector(o.Call)
				barred[at] = cmp.Or(barred[at], "in "+o.Root.Path()+", "+o.Reason)
			}
		}
		if err != nil || len(barred) == known {
			return p.Draft, cmp.Or(err, context.Cause(ctx))
		}
	}
}

func (p *pinner) pinAll(ctx context.Context) ([]proof.Objection, error) {
	var unrecorded []*facts.Root // as after a run that was killed before it wrote the module lock
	for _, r := range p.Dependents.Chosen {
		for _, call := range r.Calls {
			if p.floats(ctx, r, call.Call) {
				p.pin(ctx, r, call.Call)
			}
		}
		lock, _ := p.Gatherer.Graphs.ModuleLock(r.Dir) // a damaged one has already stopped the command
		if lock.Content != nil && slices.ContainsFunc(r.Calls, func(call facts.Call) bool {
			return call.Locked == nil
		}) {
			unrecorded = append(unrecorded, r)
		}
	}
	p.Files.Apply()
	a := p.Log
	calls := text.Count(len(p.Files.Changes), "module call")
	a.Done = "Pinned " + calls + "."
	a.Planned = "Would pin " + calls + "."
	a.Idle = "No module call floats."
	a.Failed = "Cannot pin the module calls."
	if p.skipped > 0 {
		a.Idle = "No more module calls can be pinned."
	}
	return p.Prove(ctx, change.ProveOptions{Users: unrecorded, Mend: p.mend})
}

func (p *pinner) floats(ctx context.Context, r *facts.Root, call *modules.Call) bool {
	switch pin, ref := call.Pin(); {
	case pin == source.Tag && call.Source.Kind.HasTags() && call.Caller.Package == nil:
		return p.Commits || p.isBranch(ctx, r, call, ref)
	default:
		return pin == source.Range || pin == source.Branch || pin == source.Unpinned
	}
}

// isBranch sees through a branch that is named like a version, such as v2.
func (p *pinner) isBranch(ctx context.Context, r *facts.Root, call *modules.Call, ref string) bool {
	if call.Target == nil {
		return false
	}
	refs, err := p.Gatherer.Downloads.Refs(ctx, r, call)
	return err == nil && refs.Tags[ref] == "" && refs.Branches[ref] != ""
}

func (p *pinner) pin(ctx context.Context, r *facts.Root, call *modules.Call) {
	u, known := dependency.OfCall(r, call)
	_, at := dependency.Selector(call)
	switch {
	case call.Caller.Package != nil:
		p.skip(r, fmt.Sprintf("%s floats inside %s, which only that module's owner can pin",
			call.Source, call.Caller.Package.Name))
	case call.Source.IsPrivate():
		p.skip(r, call.Label()+" has to be pinned by hand")
	case !known:
		p.skip(r, fmt.Sprintf("%s is neither in a registry nor in git, so it has to be pinned by hand", call.Source))
	case call.Target == nil && slices.ContainsFunc(r.Gaps(), facts.Unfinished):
		p.Log.AddGaps(r)
	case p.Gatherer.Vetter.Bars(r, call.Source):
		p.skip(r, fmt.Sprintf("%s is not pinned, since the policy does not allow it", call.Label()))
	case call.Target == nil || call.Target.Package.From != modules.Downloaded:
		p.skip(r,
			fmt.Sprintf("%s cannot be installed, so it selects nothing: lockaudit --online says why", call.Label()))
	case p.unpinnable[at] != "":
		p.skip(r, fmt.Sprintf("the call at %s is not pinned, since %s", r.Locate(at), p.unpinnable[at]))
	case conflictIn(r, call) != "":
		p.skip(r, fmt.Sprintf("%s is not pinned, since init fails with what it selects now: no version of %s fits",
			call.Label(), conflictIn(r, call)))
	case !p.checkModuleLock(ctx, r, call):
	case call.Source.Kind.HasTags():
		p.pinCommit(ctx, u)
	default:
		p.pinVersion(ctx, u)
	}
}

// conflictIn returns a provider or the engine on which a call's module has a part in a conflict, or "".
func conflictIn(r *facts.Root, call *modules.Call) string {
	conflicts := r.Conflicts()
	for _, subject := range slices.Sorted(maps.Keys(conflicts)) {
		if slices.ContainsFunc(conflicts[subject], func(d modules.VersionRequirement) bool {
			return slices.Contains(call.Target.Below(), d.Module)
		}) {
			return strings.TrimPrefix(subject, r.Engine.Name.Host()+"/")
		}
	}
	return ""
}

// checkModuleLock holds what a call selects against its record in the module lock, which pinning replaces. It reports whether
// to go on. A range or a branch is meant to move. A tag is not, and to pin its new commit would silence module-changed
// for good.
func (p *pinner) checkModuleLock(ctx context.Context, r *facts.Root, call *modules.Call) bool {
	was, now := call.Locked, call.Target.Package
	if was == nil || was.Hash == now.Hash && was.Version == now.Version {
		return true
	}
	if p.tagOf(ctx, r, call) != "" || was.Version != "" && was.Version == now.Version {
		p.skip(r,
			call.Label()+
				" is not pinned, since its content differs from the module lock: review that, and run lockaudit "+
				"lock-modules --upgrade")
		return false
	}
	p.mend[r.Dir] = true
	p.Log.Warn(r, fmt.Sprintf("%s now selects %.12s, and the module lock had %.12s",
		call.Label(), cmp.Or(now.Version, now.Commit), cmp.Or(was.Version, was.Commit)))
	return true
}

// tagOf returns the tag that a call is on, or "". Only the repository can tell a tag from a branch or a short commit.
func (p *pinner) tagOf(ctx context.Context, r *facts.Root, call *modules.Call) string {
	if !call.Source.Kind.HasTags() {
		return ""
	}
	ref, _ := dependency.Selector(call)
	_, name := source.SplitRef(ref)
	if refs, err := p.Gatherer.Downloads.Refs(ctx, r, call); err != nil || refs.Tags[name] == "" {
		return ""
	}
	return name
}

func (p *pinner) skip(r *facts.Root, why string) {
	p.skipped++
	p.Log.Warn(r, why)
}

func (p *pinner) pinCommit(ctx context.Context, u dependency.Use) {
	call, tag := u.Call, p.tagOf(ctx, u.Root, u.Call)
	ref, _ := dependency.Selector(call)
	// A commit holds what the call has now, so only what the policy is sure of counts.
	if objection, _ := p.Gatherer.Vetter.Module(ctx, u.Root, call, ref); objection != nil && !objection.Kind.IsGap() {
		p.skip(u.Root, "a call was not pinned, since "+objection.String())
		return
	}
	commit := call.Target.Package.Commit
	p.recordPin(u, cmp.Or(ref, "the default branch"), commit, p.SelectCommit(call, commit, tag, tag))
}

// pinVersion takes the newest release that the call admits and the policy allows. Without a policy, that is what init
// takes.
func (p *pinner) pinVersion(ctx context.Context, u dependency.Use) {
	offer := dependency.AvailableFor(ctx, p.Gatherer, u)
	var objections []*policy.Violation
	for _, release := range slices.Backward(offer.Releases) {
		if !u.Constraints().Set().Admits(release.Version) {
			continue
		}
		objection, err := offer.Violation(ctx, release)
		if err != nil {
			p.Log.AddError(u.Root, err)
			return
		} else if objection != nil {
			objections = append(objections, objection)
			continue
		}
		for _, line := range policy.PassedOver(objections) {
			p.Log.PassOver(u.Root, line)
			p.mend[u.Root.Dir] = true
		}
		p.recordPin(u, cmp.Or(u.Call.Version.Text, "any version"), release.Name, p.Select(u.Call, release.Name))
		return
	}
	if len(objections) > 0 {
		p.skip(u.Root, "a call was not pinned, since "+objections[0].String())
	}
}

func (p *pinner) recordPin(u dependency.Use, from, to string, err error) {
	if _, at := dependency.Selector(u.Call); err != nil {
		p.skip(u.Root,
			fmt.Sprintf("the version of %s at %s %v: it selects %s now", u.Call.Name, u.Root.Locate(at), err, to))
		return
	}
	p.Log.Pinned(u, from, to)
	p.Plan.ExpectCall(u.Root, u.Call, proof.Target{Selector: to, Release: to, Name: to})
}
