package terragrunt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/mistakes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxStackDepth  = 8
	maxStackSize   = 10_000
	maxStackFaults = 10 // that are repeated in every unit
)

// Stack is a folder with a terragrunt.stack.hcl.
type Stack struct {
	Units     []*Unit  // as they would be generated, including the units of nested stacks
	Templates []string // the folders that units and nested stacks are copied from
}

// Stack returns the stack in dir, or nil if there is none. After this call, [Reader.Unit] also knows that stack's
// units.
func (r *Reader) Stack(dir string) *Stack {
	if !r.tree.Has(dir, filename.UnitStack) || r.IsScaffold(dir) {
		return nil
	}
	return r.stacks.Get(dir, func() *Stack {
		g := r.newGenerator(dir)
		place := &repo.Place{Dir: dir, Home: dir}
		g.expand(place, 0)
		if g.run.LacksIgnored() {
			g = g.withIgnoredFiles(place)
		}
		for _, p := range g.planned {
			g.register(p)
		}
		if g.isTemplate {
			g.stack.Units = nil
		}
		return g.stack
	})
}

// generator works out what terragrunt stack generate would write.
type generator struct {
	reader *Reader
	run    *tgconfig.Evaluation // shared with the nested stacks, so that one budget limits them all
	top    string               // of the repository
	env    pipeline.Env
	stack  *Stack

	planned    []plan
	faults     []diag.Diagnostic // one of them is enough to keep every unit from being run
	isTemplate bool              // the stack needs values, so it works only inside another
}

func (r *Reader) newGenerator(dir string) *generator {
	top, env := r.topOf(dir), r.given.Inputs(dir).Env
	return &generator{reader: r, run: r.configs.Begin(top, env), top: top, env: env, stack: &Stack{}}
}

// plan is a unit to be generated, or a part of the stack that cannot be followed.
// Such a part gets an empty unit, so that the report does not silently omit it.
type plan struct {
	place  *repo.Place
	unseen Outcome // clear if the unit can be read
}

func (g *generator) expand(place *repo.Place, depth int) {
	whole := &repo.Place{Dir: path.Join(place.Dir, filename.StackDir), Stack: place}
	file, blocks, err := g.run.Stack(place)
	if err != nil {
		g.addUnseen(whole, unusable(err, place.Actual(path.Join(place.Dir, filename.UnitStack))))
		return
	}
	if depth == 0 {
		g.isTemplate = mistakes.NeedsValues(file) && !g.reader.tree.Has(place.Dir, filename.UnitValues)
	}
	var nested []*repo.Place
	taken := claims{}
	for _, b := range blocks {
		switch {
		case depth > maxStackDepth || len(g.planned)+len(g.stack.Templates) > 2*maxStackSize:
			g.hide(whole, Gap{
				Pos: b.Pos,
				Reason: fmt.Sprintf("the stack goes beyond the limit of %d levels or %d units",
					maxStackDepth, maxStackSize),
			})
			return
		case b.Kind == "include":
			g.hide(whole, Gap{Pos: b.Pos, Reason: "what a stack includes is not read"})
		case b.Kind == "unit" || b.Kind == "stack":
			if inner := g.placeOf(place, b, taken); inner != nil && b.Kind == "stack" {
				nested = append(nested, inner)
			} else if inner != nil {
				g.planned = append(g.planned, plan{place: inner})
			}
		}
	}
	for _, inner := range nested {
		g.expand(inner, depth+1)
	}
}

// placeOf returns where a unit or stack block of the stack at outer is generated, or nil if the block cannot be
// followed.
func (g *generator) placeOf(outer *repo.Place, b tgconfig.Block, taken claims) *repo.Place {
	what, to := b.Body().Title(), b.Setting("path")
	inner := &repo.Place{Dir: targetOf(outer.Dir, b, to), Values: b.Setting("values").Value, Stack: outer}
	var o Outcome
	inner.Home, o = g.templateOf(outer, b)
	if fault := taken.add(b, to); fault != nil {
		o = Outcome{Visibility: Blind, Faults: []diag.Diagnostic{*fault}}
	}
	isThere := inner.Dir == outer.Dir ||
		!strings.Contains(inner.Dir, filename.StackDir) && g.reader.store.ConfigIn(inner.Dir) != ""
	switch {
	case isThere && o.Faults == nil:
		return nil // the unit has already been generated, in a folder where the ordinary search finds it
	case isThere:
		inner.Dir = path.Join(outer.Dir, filename.StackDir)
	}
	if inner.Home != "" {
		g.stack.Templates = append(g.stack.Templates, inner.Home)
	}
	if o.isClear() && to.Doubt() != nil {
		o.hide(Blind, gapIn("the path of "+what, to.Doubt()))
	}
	for _, nested := range b.Blocks() {
		if nested.Kind == "autoinclude" && b.Kind == "unit" {
			inner.Autoinclude = nested.Body()
		} else if o.isClear() {
			o.hide(Blind,
				Gap{Pos: nested.Pos, Reason: fmt.Sprintf("the %s block of %s is not read", nested.Kind, what)})
		}
	}
	if !o.isClear() {
		g.addUnseen(inner, o)
		return nil
	}
	return inner
}

func (g *generator) hide(place *repo.Place, gap Gap) {
	g.addUnseen(place, Outcome{Visibility: Blind, Gaps: []Gap{gap}})
}

func (g *generator) addUnseen(place *repo.Place, why Outcome) {
	g.faults = append(g.faults, why.Faults...)
	g.planned = append(g.planned, plan{&repo.Place{Dir: place.Dir, Stack: place.Stack}, why})
}

func (g *generator) register(p plan) {
	r, dir := g.reader, p.place.Dir
	u := r.units.Get(dir, func() *Unit {
		u := &Unit{Dir: dir, reader: r, place: p.place, top: g.top, own: p.unseen}
		if p.unseen.isClear() {
			u = r.read(p.place, r.store.ConfigIn(p.place.Home), g.top)
		}
		u.Deploys, u.keptLock = true, r.keptLock(g.top, dir)
		u.Reads, u.Variables = text.Distinct(slices.Concat(u.Reads, g.run.Reads())),
			text.Distinct(slices.Concat(u.Variables, g.run.Variables()))
		u.Absent = append(u.Absent, g.run.Absent()...)
		u.own.object(g.faults[:min(len(g.faults), maxStackFaults)]...)
		return u
	})
	if u != nil && !slices.Contains(g.stack.Units, u) {
		g.stack.Units = append(g.stack.Units, u)
	}
}

// StackDir returns the folder in which terragrunt stack generate makes the unit, or "" if no stack does.
func (u *Unit) StackDir() (dir string) {
	for place := u.place.Stack; place != nil; place = place.Stack {
		dir = place.Dir
	}
	return dir
}
