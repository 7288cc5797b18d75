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

// inputChanges is what a call would have to change for another release of its module.
type inputChanges struct {
	unknown []string // it sets these, and the release has no such variables
	missing []string // the release requires these, and it does not set them
	at      diag.Span
}

// mismatch returns an obstacle if a call's arguments fit the release that it has, and not the one on trial. Most
// releases of the engines would let init pass, and fail at the next plan.
func (c *Catalog) mismatch(t trial, r Release) *Obstacle {
	changes, subject, sets, omits := newMismatches(t.Call, t.call), t.Call.Name, "sets", "does not set"
	if t.Call.AsRoot {
		changes, _ = c.unitMismatches(t)
		subject, sets, omits = "the unit's inputs", "set", "do not set"
	}
	const most = 3
	var parts []string
	if n := len(changes.unknown); n == 1 {
		parts = append(parts, sets+" "+changes.unknown[0]+", which is no variable of that module")
	} else if n > 1 {
		parts = append(parts, sets+" "+text.Some(changes.unknown, most)+", which are no variables of that module")
	}
	if len(changes.missing) > 0 {
		parts = append(parts, omits+" "+text.Some(changes.missing, most)+", which that module requires")
	}
	if len(parts) == 0 {
		return nil
	}
	const remedy = "read the module's upgrade notes; then change the arguments and write %q in one edit, " +
		"and run this again"
	return &Obstacle{
		Kind:   Mismatch,
		Reason: subject + " " + strings.Join(parts, ", and "),
		Remedy: fmt.Sprintf(remedy, r.Name),
		At:     new(t.Root.Locate(changes.at)),
	}
}

// newMismatches returns what is wrong with a call's arguments after a move, and was not before.
func newMismatches(before, after *modules.Call) (changes inputChanges) {
	var old []string
	for _, m := range before.InputMismatches {
		old = append(append(old, m.Unknown), m.Missing...)
	}
	isOld := func(name string) bool { return name == "" || slices.Contains(old, name) }
	for _, m := range slices.Backward(after.InputMismatches) {
		unknown := slices.DeleteFunc([]string{m.Unknown}, isOld)
		missing := slices.DeleteFunc(slices.Clone(m.Missing), isOld)
		if len(unknown)+len(missing) > 0 {
			changes = inputChanges{append(unknown, changes.unknown...), append(missing, changes.missing...), m.Pos}
		}
	}
	return changes
}

// unitMismatches is [newMismatches] for the inputs of a Terragrunt unit. Terragrunt itself ignores an input that has no
// variable. unsure has the variables that are gone, where the inputs cannot be evaluated.
func (c *Catalog) unitMismatches(t trial) (changes inputChanges, unsure []string) {
	if t.Call.Target == nil || t.call.Target == nil {
		return changes, nil
	}
	unit := c.gatherer.Finder.Unit(t.Root.Dir)
	removed, required := changedVariables(t.Call.Target.Variables(), t.call.Target.Variables())
	for _, name := range removed {
		if _, given, gap := unit.Input(name); gap != nil {
			unsure = append(unsure, name)
		} else if given {
			changes.unknown = append(changes.unknown, name)
		}
	}
	for _, name := range required {
		if _, given, gap := unit.Input(name); gap == nil && !given {
			changes.missing = append(changes.missing, name)
		}
	}
	changes.at = t.Call.Pos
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
