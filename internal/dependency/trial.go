package dependency

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/modules"
)

// trial is a root as it would be if one of its calls had another release.
type trial struct {
	Use
	root  *facts.Root
	call  *modules.Call
	below []*modules.Module // the call's module and all that it calls; none if it cannot be installed
}

// try reads a root with another release in a call. It fails if a download does, since that proves nothing.
func (c *Catalog) try(ctx context.Context, u Use, engine facts.Engine, r Release) (trial, error) {
	run := *u.Root
	run.Engine = engine
	t := trial{Use: u, root: c.gatherer.Graphs.WithCallAt(ctx, &run, u.Call, r.Name), call: new(modules.Call)}
	for _, call := range t.root.Calls {
		if call.Pos == u.Call.Pos && call.Name == u.Call.Name && call.Source == u.Call.Source {
			t.call = call.Call
		}
	}
	if t.call.Target != nil {
		t.below = t.call.Target.Below()
	}
	for _, gap := range t.gaps() {
		if gap.Kind == diag.NotFetched {
			return t, &diag.Diagnostic{Kind: diag.Unanswered, Message: gap.Reason, Hint: gap.Hint}
		}
	}
	return t, nil
}

// gaps returns what could not be seen of the release.
func (t trial) gaps() []modules.Gap {
	return slices.DeleteFunc(slices.Clone(t.root.Graph.Gaps), func(g modules.Gap) bool {
		return g.Pos != t.Call.Pos && !slices.Contains(t.below, g.Module)
	})
}

// trialKey is all that it depends on whether a release suits a call.
type trialKey struct {
	call    *modules.Call
	engine  constraint.Version
	release string
}

// unsuitable returns why a call cannot have a release whatever the providers are, or nil.
func (c *Catalog) unsuitable(ctx context.Context, u Use, engine facts.Engine, r Release) (*Obstacle, error) {
	return c.trials.Get(trialKey{u.Call, engine.Version, r.Name}, func() (*Obstacle, error) {
		t, err := c.try(ctx, u, engine, r)
		if err != nil {
			return nil, err
		}
		o := cmp.Or(c.mismatch(t, r), t.newFault(), t.newGap(), t.engineConflict())
		if o == nil {
			o, err = c.forbiddenInside(ctx, t)
		}
		if o != nil {
			o.Reason = fmt.Sprintf("with %s %s, %s", u.Name, r.Name, o.Reason)
			o.At = cmp.Or(o.At, new(u.Root.Locate(u.Call.Pos)))
		}
		return o, err
	})
}

// newFault returns the first thing that the engine would refuse with the release, and does not now.
// An engine that the release excludes may well be unable to read it, and that requirement is the better explanation.
func (t trial) newFault() *Obstacle {
	isBelow := func(r modules.VersionRequirement) bool { return slices.Contains(t.below, r.Module) }
	excluding := t.root.RequiredVersion.Excluding(t.root.Engine.Version)
	if t.root.Engine.Source != facts.NotKnown && slices.ContainsFunc(excluding, isBelow) {
		return nil
	}
	for _, fault := range t.root.Graph.Faults {
		isSame := func(old modules.Fault) bool { return old.Message == fault.Message }
		isElsewhere := fault.Module != nil && fault.Module.Package != nil && !slices.Contains(t.below, fault.Module)
		if !isElsewhere && !t.isOfTwin(fault) && !slices.ContainsFunc(t.Root.Graph.Faults, isSame) {
			return &Obstacle{Kind: Uninstallable, Reason: fault.Message, Remedy: fault.Hint}
		}
	}
	return nil
}

// isOfTwin reports whether a fault is about another call. The trial moves each call that has the same source and
// version, and the others get trials of their own.
func (t trial) isOfTwin(fault modules.Fault) bool {
	isSame := func(m modules.Mismatch) bool { return m.Pos == fault.Pos }
	return slices.ContainsFunc(t.root.Calls, func(other facts.Call) bool {
		return other.Call != t.call && other.Caller.Package == nil &&
			(other.Pos == fault.Pos || fault.AboutInputs && slices.ContainsFunc(other.Mismatches(), isSame))
	})
}

// newGap returns the first part of the release that cannot be seen, if the root has no such gap now.
func (t trial) newGap() *Obstacle {
	for _, gap := range t.gaps() {
		if !slices.ContainsFunc(t.Root.Graph.Gaps, func(old modules.Gap) bool { return old.Reason == gap.Reason }) {
			return &Obstacle{Kind: Uninstallable, Reason: gap.Reason, Remedy: gap.Hint}
		}
	}
	return nil
}

// engineConflict returns an obstacle if the release leaves no version of an engine whose version is not known. Where
// it is known, the solver sees to that.
func (t trial) engineConflict() *Obstacle {
	conflict := t.root.RequiredVersion.Conflict()
	if conflict == nil || t.root.Engine.Source != facts.NotKnown || t.Root.RequiredVersion.Conflict() != nil {
		return nil
	}
	var constraints []string
	for _, member := range conflict {
		constraints = append(constraints, strconv.Quote(member.Constraint.String()))
	}
	return &Obstacle{
		Kind:   Uninstallable,
		Reason: "no version of " + t.Root.Engine.Name.Title() + " satisfies " + strings.Join(constraints, " and "),
		Remedy: "move the engine too, with lockaudit upgrade engine",
	}
}

// forbiddenInside returns an obstacle if the release calls one that the policy forbids, and that the root lacks now.
func (c *Catalog) forbiddenInside(ctx context.Context, t trial) (*Obstacle, error) {
	for _, call := range t.root.Calls {
		if call.Target == nil || !slices.Contains(t.below, call.Caller) {
			continue
		}
		inner := call.Target.Package
		isSame := func(old facts.Call) bool { return old.Target != nil && old.Target.Package.Name == inner.Name }
		if slices.ContainsFunc(t.Root.Calls, isSame) {
			continue
		}
		_, asked := call.Pin()
		violation, err := c.gatherer.Vetter.Module(ctx, t.Root, call.Call, cmp.Or(inner.Version, asked))
		if err != nil {
			return nil, err
		}
		if violation != nil && !violation.Kind.IsGap() {
			return &Obstacle{Kind: Forbidden, Reason: violation.String(), Remedy: violation.Remedy()}, nil
		}
	}
	return nil, nil
}
