package terragrunt

import (
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// demands is what Terragrunt looks for in the working directory before it runs the engine.
type demands struct {
	code    bool   // some configuration; false for a unit that may never be run, or that may generate some
	backend string // the type of a backend block, or ""
	state   diag.Span
}

func readDemands(c *tgconfig.Config) demands {
	state := c.RemoteState()
	generate := state.Get("generate")
	d := demands{
		code: !generate.IsSet() && !c.Strongest("", "skip").IsSet() && c.Blocks("exclude") == nil, state: state.Pos,
	}
	if !generate.IsSet() {
		d.backend, _ = state.Get("backend").Text()
	}
	return d
}

// checkDemands judges a layout of which nothing is unseen. Terragrunt searches the folders below the working directory
// too. Those of a remote source may not all be at hand, so nothing is sure of such a unit.
func (u *Unit) checkDemands(l *Layout, m Module) {
	lacks := func(wanted func(file string) bool) bool {
		tree := u.reader.tree
		generated := slices.ContainsFunc(u.drafts, func(d *draft) bool {
			return d.doubt != nil || d.optional || wanted(d.file)
		})
		return (u.Source == nil || u.Source.Dir != "") && !generated && !holds(tree, u.Home, wanted) &&
			!holds(tree, m.Dir, wanted)
	}
	pos := diag.Start(u.place.Actual(path.Join(u.Dir, u.config)))
	if u.Source != nil {
		pos = u.Source.Pos
	}
	switch noCode := refusal.NoCode(pos,
		"correct its source, or if the pipeline adds the code, name a stand-in for it under generated in "+
			filename.Settings); {
	case !l.hasConfig() && u.demands.code && lacks(filename.IsConfig):
		l.refuse(noCode)
	case !l.hasConfig():
		l.hide(Partial, Gap{Pos: pos, Reason: noCode.Message, Remedy: noCode.Hint, NeedsSetting: true})
	case u.demands.backend != "" && lacks(u.hasBackend):
		l.object(refusal.NoBackend(u.demands.state, u.demands.backend))
	}
}

// backendBlock is as loose as Terragrunt's own search, which a comment satisfies too.
var backendBlock = regexp.MustCompile(`backend(?:[ \t]+|":\s*\{\s*)"([^"]*)"`)

func (u *Unit) hasBackend(file string) bool {
	if !filename.IsConfig(file) {
		return false
	}
	src, err := u.reader.tree.Read(file)
	return err != nil || syntax.Encrypted(src) ||
		slices.ContainsFunc(backendBlock.FindAllSubmatch(src, -1), func(match [][]byte) bool {
			return string(match[1]) == u.demands.backend
		})
}

// holds reports whether a wanted file may lie in a folder or below it. A link to a folder may lead to one.
func holds(tree *workspace.Tree, dir string, wanted func(file string) bool) bool {
	if dir == "" {
		return false
	}
	listing, _ := tree.List(dir)
	return slices.ContainsFunc(listing, func(e workspace.Entry) bool {
		switch {
		case filename.IsSkipped(e.Name):
			return false
		case e.Type.IsDir():
			return holds(tree, e.Path, wanted)
		}
		return wanted(e.Path) || e.Type&fs.ModeSymlink != 0 && tree.IsDir(e.Path)
	})
}
