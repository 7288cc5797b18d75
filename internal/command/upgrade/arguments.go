package upgrade

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/modules"
)

// checkArguments stops the draft where a call's arguments have fitted the old release of its module, and do not fit the
// new. Most releases of the engines would let init pass, and fail at the next plan.
func (p *planner) checkArguments(r *facts.Root, before, after *modules.Call, w *callEdit) {
	misfits := slices.DeleteFunc(slices.Clone(after.Misfits), func(f diag.Diagnostic) bool {
		return slices.ContainsFunc(before.Misfits, func(old diag.Diagnostic) bool { return old.Message == f.Message })
	})
	if after.AsRoot && before.Target != nil && after.Target != nil {
		misfits = p.misfitInputs(r, before.Target.Variables(), after)
	}
	for _, f := range misfits {
		p.Log.Refuse(r, f.Pos, fmt.Sprintf("with %s %s, %s", w.use.Name, w.to.Name, f.Message),
			fmt.Sprintf("read the module's upgrade notes; then change the arguments and write %q in one edit, and "+
				"run this again", w.selector))
	}
}

// misfitInputs is for a Terragrunt unit. An input for which there is no variable has no effect, and no program would
// say so.
func (p *planner) misfitInputs(r *facts.Root, old []tffile.Variable, call *modules.Call) (misfits []diag.Diagnostic) {
	unit, now := p.Gatherer.Finder.Unit(r.Dir), call.Target.Variables()
	find := func(among []tffile.Variable, v tffile.Variable) *tffile.Variable {
		if i := slices.IndexFunc(among, func(other tffile.Variable) bool {
			return other.Address == v.Address
		}); i >= 0 {
			return &among[i]
		}
		return nil
	}
	check := func(name string, wrongIfGiven bool, misfit string) {
		if _, given, doubt := unit.Input(name); doubt != nil && wrongIfGiven {
			p.Log.Warn(r, "the module's variable "+name+" is gone, and the unit's inputs may still set it")
		} else if doubt == nil && given == wrongIfGiven {
			misfits = append(misfits, diag.Diagnostic{Pos: call.Pos, Message: fmt.Sprintf(misfit, name)})
		}
	}
	for _, v := range old {
		if find(now, v) == nil {
			check(v.Name(), true, "the unit's inputs set %s, which is no variable of that module")
		}
	}
	for _, v := range now {
		if was := find(old, v); v.Required() && (was == nil || !was.Required()) {
			check(v.Name(), false, "the unit's inputs do not set %s, which that module requires")
		}
	}
	return misfits
}
