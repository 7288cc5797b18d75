package dependency

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
)

// callChanges is what a call, and the code around it, would have to change for another release of its module.
type callChanges struct {
	names map[modules.MismatchKind][]string
	at    diag.Span // of the first
}

func (c *callChanges) add(kind modules.MismatchKind, name string, at diag.Span) {
	if c.names == nil {
		c.names, c.at = map[modules.MismatchKind][]string{}, at
	}
	if !slices.Contains(c.names[kind], name) {
		c.names[kind] = append(c.names[kind], name)
	}
}

// mismatch returns an obstacle if a call fits the release that it has, and not the one on trial. Most releases of the
// engines would let init pass, and fail at the next plan.
func (c *Catalog) mismatch(t trial, r Release) *Obstacle {
	changes := newMismatches(t.Call.Mismatches(), t.call.Mismatches())
	subject, sets, omits := t.Call.Name, "sets", "does not set"
	if t.Call.AsRoot {
		changes, _ = c.unitMismatches(t)
		subject, sets, omits = "the unit's inputs", "set", "do not set"
	}
	if changes.names == nil {
		return t.mismatchInside()
	}
	toChange := "the arguments"
	if len(changes.names[modules.UnknownOutput]) > 0 {
		toChange = "those lines"
	}
	const remedy = "read the module's upgrade notes; then change %s and write %q in one edit, and run this again"
	return &Obstacle{
		Kind:   Mismatch,
		Reason: subject + " " + changes.inWords(sets, omits),
		Remedy: fmt.Sprintf(remedy, toChange, r.Name),
		At:     new(t.Root.Locate(changes.at)),
	}
}

// mismatchInside returns an obstacle if a call in the release itself does not fit, unless it does not now either.
func (t trial) mismatchInside() *Obstacle {
	var before []modules.Mismatch
	if t.Call.Target != nil {
		for _, m := range t.Call.Target.Below() {
			for _, call := range m.Calls {
				before = append(before, call.Mismatches()...)
			}
		}
	}
	for _, m := range t.below {
		for _, call := range m.Calls {
			if changes := newMismatches(before, call.Mismatches()); changes.names != nil {
				reason := "its own " + call.Name + " " + changes.inWords("sets", "does not set")
				return &Obstacle{Kind: Uninstallable, Reason: reason, Remedy: "name another release of the module"}
			}
		}
	}
	return nil
}

// inWords returns the predicate of a sentence about the call.
func (c callChanges) inWords(sets, omits string) string {
	var parts []string
	say := func(kind modules.MismatchKind, verb, one, several string) {
		const most = 3
		if names := c.names[kind]; len(names) == 1 {
			parts = append(parts, verb+" "+names[0]+", which "+one)
		} else if len(names) > 1 {
			parts = append(parts, verb+" "+text.Some(names, most)+", which "+several)
		}
	}
	say(modules.UnknownInput, sets, "is no variable of that module", "are no variables of that module")
	say(modules.MissingInput, omits, "that module requires", "that module requires")
	say(modules.UnknownOutput, "is asked for", "is no output of that module", "are no outputs of that module")
	return strings.Join(parts, ", and ")
}

// newMismatches returns what is wrong with a call after a move, and was not before.
func newMismatches(before, after []modules.Mismatch) (changes callChanges) {
	for _, m := range after {
		isSame := func(old modules.Mismatch) bool { return old.Kind == m.Kind && old.Name == m.Name }
		if !slices.ContainsFunc(before, isSame) {
			changes.add(m.Kind, m.Name, m.Pos)
		}
	}
	return changes
}

// unitMismatches is [newMismatches] for the inputs of a Terragrunt unit. Terragrunt itself ignores an input that has no
// variable. unsure has the variables that are gone, where the inputs cannot be evaluated.
func (c *Catalog) unitMismatches(t trial) (changes callChanges, unsure []string) {
	if t.Call.Target == nil || t.call.Target == nil {
		return changes, nil
	}
	unit := c.gatherer.Finder.Unit(t.Root.Dir)
	removed, required := changedVariables(t.Call.Target.Variables(), t.call.Target.Variables())
	for _, name := range removed {
		if _, given, gap := unit.Input(name); gap != nil {
			unsure = append(unsure, name)
		} else if given {
			changes.add(modules.UnknownInput, name, t.Call.Pos)
		}
	}
	for _, name := range required {
		if _, given, gap := unit.Input(name); gap == nil && !given {
			changes.add(modules.MissingInput, name, t.Call.Pos)
		}
	}
	return changes, unsure
}

// InputsAtRisk returns the variables that a release of a unit's source has lost, and that the unit's inputs may still
// set. Any that they are known to set make the release unsuitable.
func (c *Catalog) InputsAtRisk(ctx context.Context, u Use, r Release) []string {
	if !u.Call.AsRoot {
		return nil
	}
	t, _ := c.try(ctx, u, u.Root.Engine, r) // the solver has had the release downloaded
	_, unsure := c.unitMismatches(t)
	return unsure
}

// changedVariables returns the names of the variables that a module's new release has removed, and of those that it
// requires and the old one did not.
func changedVariables(before, after []tffile.Variable) (removed, required []string) {
	index := func(among []tffile.Variable, v tffile.Variable) int {
		return slices.IndexFunc(among, func(other tffile.Variable) bool { return other.Address == v.Address })
	}
	for _, v := range before {
		if index(after, v) < 0 {
			removed = append(removed, v.Name())
		}
	}
	for _, v := range after {
		if i := index(before, v); v.Required() && (i < 0 || !before[i].Required()) {
			required = append(required, v.Name())
		}
	}
	return removed, required
}
