package terragrunt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxStackDepth  = 8
	maxStackSize   = 10_000
	maxStackErrors = 10 // that are repeated in every unit
)

// Stack is a folder with a terragrunt.stack.hcl.
type Stack struct {
	Units     []*Unit  // as they would be generated, including the units of nested stacks
	Templates []string // the folders that units and nested stacks are copied from
}

// Stack returns the stack in dir, or nil if there is none.
// After this call, [Reader.Unit] also knows that stack's units.
func (r *Reader) Stack(dir string) *Stack {
	if !r.tree.Has(dir, filename.UnitStack) || r.IsScaffold(dir) {
		return nil
	}
	return r.stacks.Get(dir, func() *Stack {
		plan := r.planStack(dir)
		stack, listed := &Stack{Templates: plan.templates}, map[*Unit]bool{}
		for _, p := range plan.planned {
			u := r.units.Get(p.place.Dir, func() *Unit { return r.readPlanned(plan, p) })
			if u != nil && !plan.isTemplate && !listed[u] {
				stack.Units, listed[u] = append(stack.Units, u), true
			}
		}
		return stack
	})
}

// planStack returns the plan of the stack in dir, which other readers may have too.
func (r *Reader) planStack(dir string) *stackPlan {
	top, inputs := r.topOf(dir), r.given.Inputs(dir)
	return r.given.Shared.stacks.get(keyOf(dir, top, inputs), r.store, func(trace *tgconfig.Trace) *stackPlan {
		place := &tgconfig.Place{Dir: dir, Home: dir}
		e := r.expandStack(place, tgconfig.Options{Top: top, Env: inputs.Env, Trace: trace})
		if e.evaluation.MissesIgnoredFile() {
			e = e.retryWithIgnoredFiles(place)
		}
		e.noteUsage()
		return e.stackPlan
	})
}

// stackPlan is what terragrunt stack generate would write for one stack and those nested in it.
type stackPlan struct {
	top        string // of the repository
	planned    []plannedUnit
	templates  []string
	errors     []diag.Diagnostic // one of them is enough to keep every unit from being run
	isTemplate bool              // the stack needs values, so it works only inside another

	reads, absent, variables []string // as in a [Unit], which gets a copy of them

	// The folders that it has read. There may be one for each unit, so the units do not get a copy of these.
	folders   []string
	touchedBy once.Map[Change, bool]
}

// hasFolderIn reports whether a change touches one of the plan's folders.
func (p *stackPlan) hasFolderIn(c Change) bool {
	return p.touchedBy.Get(c, func() bool { return slices.ContainsFunc(p.folders, c.Touches) })
}

// expansion works out a plan.
type expansion struct {
	*stackPlan
	reader     *Reader
	opts       tgconfig.Options
	evaluation *tgconfig.Evaluation // shared with the nested stacks, so that one budget limits them all
}

// plannedUnit is a unit to be generated, or a part of the stack that cannot be followed.
// Such a part gets an empty unit, so that the report does not silently omit it.
type plannedUnit struct {
	place   *tgconfig.Place
	outcome Outcome // why the part cannot be followed; empty if the unit can be read
}

// expandStack plans the units of the stack at a place.
func (r *Reader) expandStack(place *tgconfig.Place, opts tgconfig.Options) *expansion {
	e := &expansion{stackPlan: &stackPlan{top: opts.Top}, reader: r, opts: opts, evaluation: r.configs.Begin(opts)}
	e.expand(place, 0)
	return e
}

// noteUsage adds to the plan what its evaluation has used.
func (e *expansion) noteUsage() {
	e.absent, e.variables = e.evaluation.Absent(), e.evaluation.Variables()
	for _, name := range e.evaluation.Reads() {
		if e.evaluation.View().IsDir(name) {
			e.folders = append(e.folders, name)
		} else {
			e.reads = append(e.reads, name)
		}
	}
}

// expand plans the units of one stack file, and then those of its nested stacks.
func (e *expansion) expand(place *tgconfig.Place, depth int) {
	wholeStack := &tgconfig.Place{Dir: path.Join(place.Dir, filename.StackDir), Stack: place}
	config, err := e.evaluation.Stack(place)
	if err != nil {
		e.planUnknown(wholeStack, readErrorOutcome(err, place.OnDisk(path.Join(place.Dir, filename.UnitStack))))
		return
	}
	if depth == 0 {
		e.isTemplate = config.NeedsValues && !e.evaluation.View().Has(place.Dir, filename.UnitValues)
	}
	for _, err := range config.Unusable {
		e.planUnknown(wholeStack, mergeErrorOutcome(err, "an include"))
	}
	var nested []*tgconfig.Place
	taken := takenNames{}
	for _, b := range config.Blocks {
		switch {
		case depth > maxStackDepth || len(e.planned)+len(e.templates) > 2*maxStackSize:
			const format = "the stack goes beyond the limit of %d levels or %d units"
			gap := diag.Gap{Pos: b.Pos, Reason: fmt.Sprintf(format, maxStackDepth, maxStackSize)}
			e.planUnknown(wholeStack, gapOutcome(MayReplace, gap))
			return
		case b.Kind == "unit":
			if inner := e.placeOf(place, b, taken); inner != nil {
				e.planned = append(e.planned, plannedUnit{place: inner})
			}
		case b.Kind == "stack":
			if inner := e.placeOf(place, b, taken); inner != nil {
				nested = append(nested, inner)
			}
		}
	}
	for _, inner := range nested {
		e.expand(inner, depth+1)
	}
}

// placeOf returns where a unit or stack block of the stack at outer is generated. It returns nil if the block has been
// generated there already, or if it cannot be followed, in which case it plans an empty unit that says why.
func (e *expansion) placeOf(outer *tgconfig.Place, b tgconfig.Block, taken takenNames) *tgconfig.Place {
	target := b.Setting("path")
	inner := &tgconfig.Place{Dir: targetDir(outer.Dir, b, target), Values: b.Setting("values").Value, Stack: outer}
	var o Outcome
	inner.Home, o = e.templateOf(outer, b)
	if invalid := taken.add(b, target); invalid != nil {
		o = Outcome{Uncertainty: MayReplace, Errors: []diag.Diagnostic{*invalid}}
	}
	isGenerated := inner.Dir == outer.Dir ||
		!strings.Contains(inner.Dir, filename.StackDir) && e.evaluation.View().UnitFileIn(inner.Dir) != ""
	switch {
	case isGenerated && o.Errors == nil:
		return nil // the ordinary search for units finds this one
	case isGenerated:
		inner.Dir = path.Join(outer.Dir, filename.StackDir)
	}
	if inner.Home != "" {
		e.templates = append(e.templates, inner.Home)
	}
	if o.isEmpty() && target.Reason() != nil {
		o.addUnknown(MayReplace, "the path of "+b.Title(), target.Reason())
	}
	for _, nested := range b.Nested() {
		if nested.Kind == "autoinclude" && !b.Autoincluded {
			inner.Autoinclude = nested.AsAutoinclude()
		} else if o.isEmpty() {
			reason := fmt.Sprintf("the %s block of %s is not read", nested.Kind, b.Title())
			o.addGap(MayReplace, diag.Gap{Pos: nested.Pos, Reason: reason})
		}
	}
	if !o.isEmpty() {
		e.planUnknown(inner, o)
		return nil
	}
	return inner
}

// planUnknown plans an empty unit at a place, which says why a part of the stack cannot be followed.
func (e *expansion) planUnknown(place *tgconfig.Place, why Outcome) {
	e.errors = append(e.errors, why.Errors...)
	e.planned = append(e.planned, plannedUnit{place: &tgconfig.Place{Dir: place.Dir, Stack: place.Stack}, outcome: why})
}

// readPlanned reads a unit of a plan. It depends on all that its stack has used, and has the stack's errors too.
func (r *Reader) readPlanned(plan *stackPlan, p plannedUnit) *Unit {
	var u *Unit
	if p.outcome.isEmpty() {
		u = r.readUnit(p.place, r.store.UnitFileIn(p.place.Home), plan.top)
	} else {
		file := unitFile{reader: r, place: p.place, opts: tgconfig.Options{Top: plan.top}}
		u = &Unit{Dir: p.place.Dir, file: file, outcome: p.outcome}
	}
	u.Deploys, u.stack = true, plan
	u.committedLock = r.committedLock(plan.top, u.Dir)
	u.Reads = text.Distinct(slices.Concat(u.Reads, plan.reads))
	u.Variables = text.Distinct(slices.Concat(u.Variables, plan.variables))
	u.Absent = slices.Concat(u.Absent, plan.absent)
	u.outcome.Errors = slices.Clip(u.outcome.Errors) // other readers have them too
	u.outcome.addErrors(plan.errors[:min(len(plan.errors), maxStackErrors)]...)
	return u
}
