package upgrade

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/modules"
)

// checkArguments stops the draft where a call's arguments fit the old release of its module, and do not fit the new.
// Most releases of the engines would let init pass, and fail at the next plan.
func checkArguments(d *change.Draft, r *facts.Root, before, after *modules.Call, e *callEdit) {
	mismatches := newMismatches(before.InputMismatches, after.InputMismatches)
	if after.AsRoot && before.Target != nil && after.Target != nil {
		mismatches = unitInputMismatches(d, r, before, after)
	}
	remedy := fmt.Sprintf("read the module's upgrade notes; then change the arguments and write %q in one edit, "+
		"and run this again", e.selector)
	for _, m := range mismatches {
		d.Log.Refuse(r, m.Pos, fmt.Sprintf("with %s %s, %s", e.use.Name, e.to.Name, m.Message), remedy)
	}
}

// newMismatches returns the diagnostics about a call's arguments that it has after a move, and did not have before.
func newMismatches(before, after []modules.InputMismatch) (gained []diag.Diagnostic) {
	for _, m := range after {
		isSame := func(old modules.InputMismatch) bool {
			return old.Unknown == m.Unknown && slices.Equal(old.Missing, m.Missing)
		}
		if !slices.ContainsFunc(before, isSame) {
			gained = append(gained, m.Diagnostic)
		}
	}
	return gained
}

// unitInputMismatches returns a diagnostic for each input of a Terragrunt unit whose variable the move of its source
// removes, and for each newly required variable that has no input. Terragrunt itself ignores an input that has no
// variable.
// Where the inputs cannot be evaluated, it only warns of a removed variable.
func unitInputMismatches(d *change.Draft, r *facts.Root, before, after *modules.Call) (mismatches []diag.Diagnostic) {
	unit := d.Gatherer.Finder.Unit(r.Dir)
	add := func(format, name string) {
		mismatches = append(mismatches, diag.Diagnostic{Pos: after.Pos, Message: fmt.Sprintf(format, name)})
	}
	removed, required := changedVariables(before.Target.Variables(), after.Target.Variables())
	for _, name := range removed {
		switch _, given, gap := unit.Input(name); {
		case gap != nil:
			d.Log.Warn(r, "the module's variable "+name+" is gone, and the unit's inputs may still set it")
		case given:
			add("the unit's inputs set %s, which is no variable of that module", name)
		}
	}
	for _, name := range required {
		if _, given, gap := unit.Input(name); gap == nil && !given {
			add("the unit's inputs do not set %s, which that module requires", name)
		}
	}
	return mismatches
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
