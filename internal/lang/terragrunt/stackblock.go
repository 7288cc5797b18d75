package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/address"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// targetOf returns the folder that a block of the stack in dir fills. If the path, to, is unknown or invalid, the
// block's label takes its place.
func targetOf(dir string, b tgconfig.Block, to tgconfig.Setting) string {
	if !b.Setting("no_dot_terragrunt_stack").Is("true") {
		dir = path.Join(dir, filename.StackDir)
	}
	name, known := to.Text()
	if !known || complaintAbout(name) != "" {
		name = b.Label
	}
	return path.Join(dir, path.Clean("/"+name))
}

// complaintAbout says why Terragrunt refuses the path of a unit or a nested stack, or returns "".
func complaintAbout(target string) string {
	switch {
	case strings.TrimSpace(target) == "":
		return "has no path"
	case path.IsAbs(target):
		return "has an absolute path"
	case strings.HasPrefix(path.Clean(target), ".."):
		return "has a path that leaves the stack's folder"
	}
	return ""
}

// claims holds the labels and the paths of the blocks of one stack file. Units and nested stacks each have their own.
type claims map[claim]bool

type claim struct{ kind, label, path string }

// add notes a block whose path is to, and returns its fault, or nil.
func (c claims) add(b tgconfig.Block, to tgconfig.Setting) *diag.Diagnostic {
	target, _ := to.Text()
	byLabel, byPath := claim{kind: b.Kind, label: b.Label}, claim{kind: b.Kind, path: strings.TrimSpace(target)}
	pos, complaint := b.Pos, ""
	switch {
	case b.Body().Arguments["enabled"] != nil: // only a later release takes this, and may then leave the block out
		return nil
	case strings.TrimSpace(b.Label) == "":
		complaint = "has no name"
	case c[byLabel]:
		complaint = "is declared twice"
	case to.Doubt() != nil:
	case c[byPath] && byPath.path != "":
		pos, complaint = to.Pos, "has the path of another "+b.Kind
	case to.IsSet():
		pos, complaint = to.Pos, complaintAbout(target)
	default:
		complaint = complaintAbout("")
	}
	c[byLabel], c[byPath] = true, true
	if complaint == "" {
		return nil
	}
	return new(refusal.InStack(pos, b.Body().Title(), complaint))
}

// templateOf returns the folder that a block of the stack at outer is copied from, or else why there is none.
func (g *generator) templateOf(outer *repo.Place, b tgconfig.Block) (home string, o Outcome) {
	what, from, view := b.Body().Title(), b.Setting("source"), g.run.View()
	written, _ := from.Text()
	if mapped, obstacle := address.Replace(written, g.env); obstacle == "" {
		written = mapped
	}
	name := workspace.Join(sourceBase(outer, b.Setting(fromCatalog)), written)
	home, err := view.Find(name)
	isPath := strings.HasPrefix(written, ".") || path.IsAbs(written)
	if path.IsAbs(written) {
		written = workspace.Rel(g.top, name) // a report must be the same on every machine
	}
	written = source.Redact(written)
	switch {
	case from.Doubt() != nil:
		o.hide(Blind, gapIn("the source of "+what, from.Doubt()))
	case strings.TrimSpace(written) == "":
		o.refuse(refusal.InStack(b.Pos, what, "has no source"))
	case err == nil && g.holdsConfig(home, b.Kind):
		return home, o
	case err == nil && !b.Setting("no_validation").IsSet() && !b.Setting("no_dot_terragrunt_stack").IsSet() &&
		!g.isEmpty(home):
		o.refuse(refusal.InStack(from.Pos, what, fmt.Sprintf("is copied from %s, which holds no %s", written, b.Kind)))
	case errors.Is(err, fs.ErrNotExist) && isPath && !view.MayAppear(path.Join(name, filename.Unit)):
		o.refuse(refusal.InStack(from.Pos, what, fmt.Sprintf("is copied from %s, which does not exist", written)))
	default:
		o.hide(Blind, Gap{
			Pos:    from.Pos,
			Reason: fmt.Sprintf("%s is copied from %s, which is no %s of this repository", what, written, b.Kind),
			Remedy: "have CI run terragrunt stack run -- init -lockfile=readonly, or lockaudit parity --run-terragrunt",
		})
	}
	return "", o
}

func (g *generator) holdsConfig(dir, kind string) bool {
	if kind == "stack" {
		return g.reader.tree.Has(dir, filename.UnitStack)
	}
	return g.reader.store.ConfigIn(dir) != ""
}

// isEmpty recognises a submodule that is not checked out.
func (g *generator) isEmpty(dir string) bool {
	listing, _ := g.reader.tree.List(dir)
	return len(listing) == 0
}
