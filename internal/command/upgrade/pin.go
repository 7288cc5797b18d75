package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
)

// PinOptions says how firmly to pin.
type PinOptions struct {
	Commits bool // replace tags by their commits too
}

// pinner is the state of one attempt to pin the calls of the chosen roots.
type pinner struct {
	*change.Draft
	PinOptions
	catalog    *dependency.Catalog
	mend       map[string]bool      // the roots in which a call is to take another release than was locked for
	skipped    int                  // how many calls are left floating
	unpinnable map[diag.Span]string // why an earlier attempt could not pin a line, by its position
}

// PlanPins pins the own calls of the roots that a gatherer was opened for. The gatherer must be online. A call
// that cannot be pinned is named in a warning, and holds up no other: if package proof refuses one, PlanPins
// starts again without it.
func PlanPins(ctx context.Context, g *gather.Gatherer, opts PinOptions) (*change.Draft, error) {
	draft, err := change.Begin(ctx, g, nil)
	if err != nil {
		return nil, err
	}
	unpinnable, catalog := map[diag.Span]string{}, dependency.NewCatalog(draft.Gatherer)
	for {
		p := &pinner{
			Draft: draft.Empty(), PinOptions: opts, catalog: catalog, mend: map[string]bool{}, unpinnable: unpinnable,
		}
		diagnostics, err := p.pinAll(ctx)
		known := len(unpinnable)
		for _, d := range diagnostics {
			if d.Call != nil {
				_, at := facts.Selector(d.Call)
				unpinnable[at] = cmp.Or(unpinnable[at], "in "+d.Root.Path()+", "+d.Message)
			}
		}
		if err != nil || len(unpinnable) == known {
			return p.Draft, cmp.Or(err, context.Cause(ctx))
		}
	}
}

// pinAll pins every floating call of the chosen roots, and returns the diagnostics of package proof for the draft.
func (p *pinner) pinAll(ctx context.Context) ([]proof.Diagnostic, error) {
	var unrecorded []*facts.Root // as after a run that was killed before it wrote the module lock
	for _, r := range p.Dependents.Chosen {
		for _, call := range r.Calls {
			if p.floats(call.Call) {
				p.pin(ctx, r, call.Call)
			}
		}
		lock, _ := p.Gatherer.Graphs.ModuleLock(r.Dir) // a damaged one has already stopped the command
		lacksRecord := func(call facts.Call) bool { return call.Locked == nil }
		if lock.Content != nil && slices.ContainsFunc(r.Calls, lacksRecord) {
			unrecorded = append(unrecorded, r)
		}
	}
	p.Files.Apply()
	calls := text.Count(len(p.Files.Changes), "module call")
	p.Log.Summaries = change.Summaries{
		Changed:   "Pinned " + calls + ".",
		DryRun:    "Would pin " + calls + ".",
		Unchanged: "No module call floats.",
		Stopped:   "Cannot pin the module calls.",
	}
	if p.skipped > 0 {
		p.Log.Summaries.Unchanged = "No more module calls can be pinned."
	}
	return p.Prove(ctx, change.ProveOptions{Users: unrecorded, Mend: p.mend})
}

// floats reports whether a call needs a pin: it has a range, a branch or no version at all. With
// --commits, a git tag counts too.
func (p *pinner) floats(call *modules.Call) bool {
	pin, _ := call.Pin()
	return pin.Floats() || p.Commits && pin == source.Tag && call.Source.Kind.HasTags() && call.Caller.Package == nil
}

// pin pins one floating call, or else warns of why it is left as it is.
func (p *pinner) pin(ctx context.Context, r *facts.Root, call *modules.Call) {
	u, known := dependency.OfCall(r, call)
	_, at := facts.Selector(call)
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
	case p.Gatherer.Vetter.ForbidsFetch(r, call.Source):
		p.skip(r, fmt.Sprintf("%s is not pinned, since the policy does not allow it", call.Label()))
	case call.Target == nil || call.Target.Package.From != modules.Downloaded:
		p.skip(r, call.Label()+" cannot be installed, so it selects nothing: lockaudit --online says why")
	case p.unpinnable[at] != "":
		p.skip(r, fmt.Sprintf("the call at %s is not pinned, since %s", r.Locate(at), p.unpinnable[at]))
	case conflictIn(r, call) != "":
		p.skip(r, fmt.Sprintf("%s is not pinned, since init fails with what it selects now: no version of %s fits",
			call.Label(), conflictIn(r, call)))
	case contentChanged(call):
		p.skip(r, call.Label()+" is not pinned, since its content differs from the module lock: "+
			"review that, and run lockaudit lock-modules --upgrade")
	case call.Source.Kind.HasTags():
		p.warnIfMoved(r, call)
		p.pinCommit(ctx, u)
	default:
		p.warnIfMoved(r, call)
		p.pinVersion(ctx, u)
	}
}

// conflictIn returns the name of a provider, or of the engine, of which no version fits because of a constraint in or
// below a call's module. It returns "" if there is none.
func conflictIn(r *facts.Root, call *modules.Call) string {
	conflicts := r.Conflicts()
	for _, subject := range slices.Sorted(maps.Keys(conflicts)) {
		if anyFrom(conflicts[subject], call.Target.Below()) {
			return strings.TrimPrefix(subject, r.Engine.Name.Host()+"/")
		}
	}
	return ""
}

// differsFromRecord reports whether a call selects something else than the module lock has for it.
func differsFromRecord(call *modules.Call) bool {
	was, now := call.Locked, call.Target.Package
	return was != nil && (was.Hash != now.Hash || was.Version != now.Version)
}

// contentChanged reports whether a tag or a published version has other content than the module lock has for it. Such a
// call must not be pinned: that would replace its record, and silence the rule module-changed for good.
func contentChanged(call *modules.Call) bool {
	if !differsFromRecord(call) {
		return false
	}
	was, now := call.Locked, call.Target.Package
	return call.Tag() != "" || was.Version != "" && was.Version == now.Version
}

// warnIfMoved warns if a range or a branch has moved on since the module lock was written, and has the root's lock file
// mended for what it selects.
func (p *pinner) warnIfMoved(r *facts.Root, call *modules.Call) {
	if !differsFromRecord(call) {
		return
	}
	was, now := call.Locked, call.Target.Package
	p.mend[r.Dir] = true
	short := text.CommitShortener(text.ReviewedCommit, now.Commit, was.Commit)
	p.Log.Warn(r, fmt.Sprintf("%s now selects %s, and the module lock had %s",
		call.Label(), cmp.Or(now.Version, short(now.Commit)), cmp.Or(was.Version, short(was.Commit))))
}

// skip warns that a call is left floating, and counts it.
func (p *pinner) skip(r *facts.Root, why string) {
	p.skipped++
	p.Log.Warn(r, why)
}

// pinCommit rewrites a git call to the commit that it selects, unless the policy forbids what it has.
func (p *pinner) pinCommit(ctx context.Context, u dependency.Use) {
	call, tag := u.Call, u.Call.Tag()
	ref, _ := facts.Selector(call)
	// The commit keeps what the call has already, so only what the policy is sure of counts.
	if violation, _ := p.Gatherer.Vetter.Module(ctx, u.Root, call, ref); violation != nil && !violation.Kind.IsGap() {
		p.skip(u.Root, "a call was not pinned, since "+violation.String())
		return
	}
	commit := call.Target.Package.Commit
	p.recordPin(u, cmp.Or(ref, "the default branch"), commit, p.Files.SelectCommit(call, commit, tag, tag))
}

// pinVersion rewrites a registry call to the newest release that it admits and the policy allows. Without a policy,
// that is what init takes.
func (p *pinner) pinVersion(ctx context.Context, u dependency.Use) {
	release, passedOver, err := p.choose(ctx, u)
	switch {
	case err != nil:
		p.Log.AddError(u.Root, err)
	case release != nil:
		for _, line := range dependency.PassedOver(passedOver) {
			p.Log.PassOver(u.Root, line)
			p.mend[u.Root.Dir] = true
		}
		p.recordPin(u, cmp.Or(u.Call.Version.Text, "any version"), release.Name, p.Files.Select(u.Call, release.Name))
	default:
		p.skip(u.Root, "a call was not pinned, since "+passedOver[0].Reason)
	}
}

// choose returns the release to pin a call to, and the obstacles of the newer ones that it admits.
// The release is nil if the policy forbids the one that init takes, and no other fits the root.
func (p *pinner) choose(ctx context.Context, u dependency.Use) (*dependency.Release, []*dependency.Obstacle, error) {
	a := p.catalog.Available(ctx, u)
	if a.Err != nil {
		return nil, nil, a.Err
	}
	if forbidden, err := p.catalog.Permitted(ctx, u, *a.Current); forbidden == nil || err != nil {
		return a.Current, nil, err
	}
	limits := dependency.Limits{Platforms: dependency.RequiredPlatforms}
	problem, err := p.catalog.NewProblem(ctx, []*facts.Root{u.Root}, limits)
	if err != nil {
		return nil, nil, err
	}
	v := problem.Of(u)
	if err := cmp.Or(problem.SetGoals(ctx, dependency.NewestAdmitted(problem, u)), v.Err); err != nil {
		return nil, nil, err
	}
	solution, err := problem.Solve(ctx)
	passedOver := append([]*dependency.Obstacle{v.CurrentObstacle}, v.Tried(ctx)...)
	if err != nil || len(solution.Conflicts) > 0 {
		return nil, passedOver, err
	}
	return &solution.Choices[0].Release, passedOver, nil
}

// recordPin logs that a call was pinned, and tells package proof to expect that. If err says that the edit has
// failed, it warns instead.
func (p *pinner) recordPin(u dependency.Use, from, to string, err error) {
	if _, at := facts.Selector(u.Call); err != nil {
		const why = "the version of %s at %s %v: it selects %s now"
		p.skip(u.Root, fmt.Sprintf(why, u.Call.Name, u.Root.Locate(at), err, to))
		return
	}
	p.Log.Pinned(u, from, to)
	p.Plan.ExpectCall(u.Root, u.Call, proof.Target{Selector: to, Release: to, Name: to})
}
