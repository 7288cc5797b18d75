package terragrunt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxStackDepth = 8
	maxStackSize  = 10_000
)

// placement is a folder where Terragrunt runs, which a stack may fill from another.
type placement struct {
	dir, home string
	values    cty.Value  // NilVal unless a stack gives them
	stack     *placement // nil unless a stack fills it
}

// actual returns where a file is before any stack is generated.
func (p *placement) actual(name string) string {
	for ; p != nil; p = p.stack {
		if p.home != "" && workspace.Within(p.dir, name) {
			return path.Join(p.home, workspace.Rel(p.dir, name))
		}
	}
	return name
}

// Stack is a folder with a terragrunt.stack.hcl.
type Stack struct {
	Units     []*Unit  // as they would be generated, those of nested stacks included
	Templates []string // the folders that units and nested stacks are copied from
}

// Stack returns the stack in dir, or nil if there is none. After it, [Reader.Unit] knows that stack's units.
func (r *Reader) Stack(dir string) *Stack {
	if !r.tree.Has(dir, filename.UnitStack) {
		return nil
	}
	return r.stacks.Get(dir, func() *Stack {
		g := &generator{evaluation: r.evaluation(nil, r.topOf(dir))}
		g.expand(&placement{dir: dir, home: dir}, 0)
		return &g.Stack
	})
}

// generator works out what terragrunt stack generate would write.
type generator struct {
	*evaluation
	Stack
}

func (g *generator) expand(place *placement, depth int) {
	g.place, g.imports = place, map[string]*imported{}
	name, whole := path.Join(place.dir, filename.UnitStack), path.Join(place.dir, filename.StackDir)
	c, err := g.open(name)
	if err != nil {
		g.add(whole, unusable(err, place.actual(name)))
		return
	}
	s := g.scope(c, name, place.dir)
	var nested []*placement
	for _, b := range c.blocks {
		switch {
		case depth > maxStackDepth || len(g.Templates) > maxStackSize:
			g.hide(whole, Gap{b.pos, fmt.Sprintf("the stack goes beyond the limit of %d levels or %d units", maxStackDepth, maxStackSize)})
			return
		case b.kind == "include":
			g.hide(whole, Gap{b.pos, "what a stack includes is not read"})
		case b.kind == "unit" || b.kind == "stack":
			if inner := g.placeOf(s, b); inner != nil && b.kind == "stack" {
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

// placeOf returns where a unit or stack block goes, or nil if it cannot be followed.
func (g *generator) placeOf(s *scope, b block) *placement {
	what, from, to := fmt.Sprintf("%s %q", b.kind, b.label), s.setting(b, "source"), s.setting(b, "path")
	inner := &placement{dir: path.Join(s.dir, filename.StackDir), values: s.setting(b, "values").value, stack: s.place}
	if s.setting(b, "no_dot_terragrunt_stack").is("true") {
		inner.dir = s.dir
	}
	name, known := to.text()
	if !known {
		name = b.label
	}
	inner.dir = path.Join(inner.dir, path.Clean("/"+name))
	if inner.dir == s.dir || !strings.Contains(inner.dir, filename.StackDir) && g.configIn(inner.dir) != "" {
		return nil // it has been generated, among the folders that are searched
	}
	written, _ := from.text()
	if home, _ := g.find(workspace.Join(s.dir, written)); written != "" && home != "" && (g.configIn(home) != "" || g.tree.Has(home, filename.UnitStack)) {
		inner.home, g.Templates = home, append(g.Templates, home)
	}
	switch {
	case from.doubt() != nil:
		g.hide(inner.dir, from.doubt().hides("the source of "+what))
	case inner.home == "":
		if path.IsAbs(written) {
			written = workspace.Rel(g.top, workspace.Name(written)) // a report is the same on every machine
		}
		g.hide(inner.dir, Gap{from.pos, fmt.Sprintf("%s is copied from %s, which is no folder of this repository", what, source.Redact(written))})
	case to.doubt() != nil:
		g.hide(inner.dir, to.doubt().hides("the path of "+what))
	case len(b.blocks) > 0:
		g.hide(inner.dir, Gap{b.blocks[0].pos, fmt.Sprintf("the %s block of %s is not read", b.blocks[0].kind, what)})
	default:
		return inner
	}
	return nil
}

func (g *generator) addUnit(place *placement) {
	g.register(place.dir, func() *Unit { return g.read(place, g.configIn(place.home), g.top) })
}

func (g *generator) hide(dir string, gap Gap) { g.add(dir, Outcome{Sight: Blind, Gaps: []Gap{gap}}) }

// add stands for what cannot be followed, so that it is never passed over in silence.
func (g *generator) add(dir string, why Outcome) {
	g.register(dir, func() *Unit {
		return &Unit{Dir: dir, reader: g.Reader, place: &placement{dir: dir}, top: g.top, own: why}
	})
}

func (g *generator) register(dir string, read func() *Unit) {
	u := g.units.Get(dir, func() *Unit {
		u := read()
		u.Deploys, u.Reads = true, slices.Concat(u.Reads, sortedKeys(g.reads))
		return u
	})
	if u != nil && !slices.Contains(g.Units, u) {
		g.Units = append(g.Units, u)
	}
}
