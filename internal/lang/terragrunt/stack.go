package terragrunt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxStackDepth = 8
	maxStackSize  = 10_000
)

// Stack is a folder with a terragrunt.stack.hcl.
type Stack struct {
	Units     []*Unit  // as they would be generated, including the units of nested stacks
	Templates []string // the folders that units and nested stacks are copied from
}

// Stack returns the stack in dir, or nil if there is none. After this call, [Reader.Unit] also knows that stack's units.
func (r *Reader) Stack(dir string) *Stack {
	if !r.tree.Has(dir, filename.UnitStack) {
		return nil
	}
	return r.stacks.Get(dir, func() *Stack {
		top := r.topOf(dir)
		g := &generator{reader: r, run: r.configs.Begin(top), top: top, stack: &Stack{}}
		g.expand(&repo.Place{Dir: dir, Home: dir}, 0)
		return g.stack
	})
}

// generator works out what terragrunt stack generate would write.
type generator struct {
	reader *Reader
	run    *tgconfig.Evaluation // shared with the nested stacks, so that one budget limits them all
	top    string               // of the repository
	stack  *Stack
}

func (g *generator) expand(place *repo.Place, depth int) {
	whole := path.Join(place.Dir, filename.StackDir)
	blocks, err := g.run.Stack(place)
	if err != nil {
		g.addUnseen(whole, unusable(err, place.Actual(path.Join(place.Dir, filename.UnitStack))))
		return
	}
	var nested []*repo.Place
	for _, b := range blocks {
		switch {
		case depth > maxStackDepth || len(g.stack.Templates) > maxStackSize:
			g.hide(whole, Gap{b.Pos, fmt.Sprintf("the stack goes beyond the limit of %d levels or %d units", maxStackDepth, maxStackSize)})
			return
		case b.Kind == "include":
			g.hide(whole, Gap{b.Pos, "what a stack includes is not read"})
		case b.Kind == "unit" || b.Kind == "stack":
			if inner := g.placeOf(place, b); inner != nil && b.Kind == "stack" {
				nested = append(nested, inner)
			} else if inner != nil {
				g.addUnit(inner)
			}
		}
	}
	for _, inner := range nested {
		g.expand(inner, depth+1)
	}
}

// placeOf returns where a unit or stack block of the stack at outer is generated, or nil if the block cannot be followed.
func (g *generator) placeOf(outer *repo.Place, b tgconfig.Block) *repo.Place {
	what, from, to := fmt.Sprintf("%s %q", b.Kind, b.Label), b.Setting("source"), b.Setting("path")
	inner := &repo.Place{Values: b.Setting("values").Value, Stack: outer}
	inner.Dir = targetOf(outer.Dir, b, to)
	if inner.Dir == outer.Dir || !strings.Contains(inner.Dir, filename.StackDir) && g.reader.store.ConfigIn(inner.Dir) != "" {
		return nil // the unit has already been generated, in a folder where the ordinary search finds it
	}
	written, _ := from.Text()
	if home, _ := g.run.Find(workspace.Join(outer.Dir, written)); written != "" && g.isTemplate(home) {
		inner.Home, g.stack.Templates = home, append(g.stack.Templates, home)
	}
	switch nested := b.Blocks(); {
	case from.Doubt() != nil:
		g.hide(inner.Dir, gapIn("the source of "+what, from.Doubt()))
	case inner.Home == "":
		if path.IsAbs(written) {
			written = workspace.Rel(g.top, workspace.Name(written)) // a report must be the same on every machine
		}
		g.hide(inner.Dir, Gap{from.Pos, fmt.Sprintf("%s is copied from %s, which is no folder of this repository", what, source.Redact(written))})
	case to.Doubt() != nil:
		g.hide(inner.Dir, gapIn("the path of "+what, to.Doubt()))
	case len(nested) > 0:
		g.hide(inner.Dir, Gap{nested[0].Pos, fmt.Sprintf("the %s block of %s is not read", nested[0].Kind, what)})
	default:
		return inner
	}
	return nil
}

// targetOf returns the folder that a block of the stack in dir fills. If the path, to, is unknown, the block's label takes its place.
func targetOf(dir string, b tgconfig.Block, to tgconfig.Setting) string {
	if !b.Setting("no_dot_terragrunt_stack").Is("true") {
		dir = path.Join(dir, filename.StackDir)
	}
	name, known := to.Text()
	if !known {
		name = b.Label
	}
	return path.Join(dir, path.Clean("/"+name))
}

func (g *generator) isTemplate(dir string) bool {
	return dir != "" && (g.reader.store.ConfigIn(dir) != "" || g.reader.tree.Has(dir, filename.UnitStack))
}

func (g *generator) addUnit(place *repo.Place) {
	g.register(place.Dir, func() *Unit { return g.reader.read(place, g.reader.store.ConfigIn(place.Home), g.top) })
}

func (g *generator) hide(dir string, gap Gap) {
	g.addUnseen(dir, Outcome{Sight: Blind, Gaps: []Gap{gap}})
}

// addUnseen adds an empty unit for a part of the stack that cannot be followed, so that the report does not silently omit that part.
func (g *generator) addUnseen(dir string, why Outcome) {
	g.register(dir, func() *Unit {
		return &Unit{Dir: dir, reader: g.reader, place: &repo.Place{Dir: dir}, top: g.top, own: why}
	})
}

func (g *generator) register(dir string, read func() *Unit) {
	u := g.reader.units.Get(dir, func() *Unit {
		u := read()
		u.Deploys, u.Reads = true, slices.Concat(u.Reads, g.run.Reads())
		return u
	})
	if u != nil && !slices.Contains(g.stack.Units, u) {
		g.stack.Units = append(g.stack.Units, u)
	}
}
