package terragrunt

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// preconditions are what Terragrunt looks for in the working directory before it runs the engine.
type preconditions struct {
	needsCode   bool      // a .tf or .tofu file; false if the unit may never be run, or remote_state generates one
	backend     string    // the type of a backend block, or ""
	remoteState diag.Span // of the remote_state that asks for that block
}

func readPreconditions(c *tgconfig.Config) preconditions {
	state := c.RemoteState()
	p := preconditions{remoteState: state.Pos}
	if !state.Get("generate").IsSet() {
		p.needsCode = !c.Setting("", "skip").IsSet() && c.Blocks("exclude") == nil
		p.backend, _ = state.Get("backend").Text()
	}
	return p
}

// checkPreconditions adds the error of a layout that has no code, or lacks the backend block that remote_state needs.
func (l *Layout) checkPreconditions() {
	const noCode = "the unit has no .tf or .tofu file, of its own or from a source"
	const noCodeHint = "correct its source, or if the pipeline adds the code, name a stand-in for it under " +
		"generated in " + filename.Settings

	u, p := l.unit, l.unit.preconditions
	pos := diag.Start(u.file.place.OnDisk(path.Join(u.Dir, u.file.name)))
	if u.Source != nil {
		pos = u.Source.Pos
	}
	hasBackend := func(file string) bool { return mayDeclareBackend(l.tree, file, p.backend) }
	switch {
	case !l.hasCode() && p.needsCode && l.surelyLacks(filename.IsConfig):
		l.reject(diag.Diagnostic{Pos: pos, Message: noCode, Hint: noCodeHint})
	case !l.hasCode():
		l.addGap(MayAdd, diag.Gap{Pos: pos, Reason: noCode, Hint: noCodeHint, NeedsSetting: true})
	case p.backend != "" && l.surelyLacks(hasBackend):
		l.addErrors(diag.Diagnostic{
			Pos:     p.remoteState,
			Message: fmt.Sprintf("remote_state needs a backend %q block, and the unit's code has none", p.backend),
			Hint:    `add generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" } to remote_state`,
		})
	}
}

// hasCode reports whether the layout has a .tf or .tofu file.
func (l *Layout) hasCode() bool {
	for name := range l.Files {
		if filename.IsConfig(name) {
			return true
		}
	}
	return false
}

// surelyLacks reports whether Terragrunt's search for a wanted file is sure to fail. It searches the folders below the
// working directory too, and those of a remote source may not all be at hand.
func (l *Layout) surelyLacks(wanted func(file string) bool) bool {
	u := l.unit
	mayBeWanted := func(g *generatedFile) bool { return g.reason != nil || g.optional || wanted(l.fileOf(g)) }
	if slices.ContainsFunc(u.generated, mayBeWanted) || u.Source != nil && u.Source.Dir == "" {
		return false
	}
	return !mayContain(l.tree, u.Home, wanted) && !mayContain(l.tree, l.module.Dir, wanted)
}

// backendBlock is as loose as Terragrunt's own search, which a comment satisfies too.
var backendBlock = lazyregexp.New(`backend(?:[ \t]+|":\s*\{\s*)"([^"]*)"`)

// mayDeclareBackend reports whether a file of code has a backend block of some type, or cannot be read.
func mayDeclareBackend(tree *workspace.Tree, file, backend string) bool {
	if !filename.IsConfig(file) {
		return false
	}
	src, err := tree.Read(file)
	if err != nil || syntax.Encrypted(src) {
		return true
	}
	isWanted := func(match [][]byte) bool { return string(match[1]) == backend }
	return slices.ContainsFunc(backendBlock.FindAllSubmatch(src, -1), isWanted)
}

// mayContain reports whether a wanted file lies in a folder or below it, or a link to a folder may lead to one.
func mayContain(tree *workspace.Tree, dir string, wanted func(file string) bool) bool {
	if dir == "" {
		return false
	}
	listing, _ := tree.List(dir)
	return slices.ContainsFunc(listing, func(e workspace.Entry) bool {
		switch {
		case filename.IsSkipped(e.Name):
			return false
		case e.Type.IsDir():
			return mayContain(tree, e.Path, wanted)
		}
		return wanted(e.Path) || e.Type&fs.ModeSymlink != 0 && tree.IsDir(e.Path)
	})
}
