package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// targetDir returns the folder that a block of the stack in dir fills.
// If the block's path, target, is unknown or invalid, its label takes the place of that path.
func targetDir(dir string, b tgconfig.Block, target tgconfig.Setting) string {
	if !b.Setting("no_dot_terragrunt_stack").Is("true") {
		dir = path.Join(dir, filename.StackDir)
	}
	name, known := target.Text()
	if !known || checkTargetPath(name) != nil {
		name = b.Label
	}
	return path.Join(dir, path.Clean("/"+name))
}

var errNoPath = errors.New("has no path")

// checkTargetPath returns why Terragrunt rejects the path of a unit or a nested stack, worded for [stackError].
func checkTargetPath(target string) error {
	switch {
	case strings.TrimSpace(target) == "":
		return errNoPath
	case path.IsAbs(target):
		return errors.New("has an absolute path")
	case strings.HasPrefix(path.Clean(target), ".."):
		return errors.New("has a path that leaves the stack's folder")
	}
	return nil
}

// stackError returns the error of a unit or stack block that cannot be generated. why follows the block's title.
func stackError(pos diag.Span, b tgconfig.Block, why error) diag.Diagnostic {
	message := fmt.Sprintf("%s %v, so Terragrunt refuses the whole stack", b.Title(), why)
	return diag.Diagnostic{Pos: pos, Message: message}
}

// takenNames holds the labels and the paths that the blocks of one stack file have used so far.
type takenNames map[takenName]bool

// takenName has either a label or a path. A unit may have the same as a nested stack.
type takenName struct{ kind, label, path string }

// add records the label and the path of a block. It returns the error if either is invalid or taken.
func (taken takenNames) add(b tgconfig.Block, target tgconfig.Setting) *diag.Diagnostic {
	name, _ := target.Text()
	byLabel, byPath := takenName{kind: b.Kind, label: b.Label}, takenName{kind: b.Kind, path: strings.TrimSpace(name)}
	pos := b.Pos
	var why error
	switch {
	case b.Arguments["enabled"] != nil: // only a later release takes this, and may then leave the block out
		return nil
	case strings.TrimSpace(b.Label) == "":
		why = errors.New("has no name")
	case taken[byLabel]:
		why = errors.New("is declared twice")
	case target.Reason() != nil:
	case taken[byPath] && byPath.path != "":
		pos, why = target.Pos, errors.New("has the path of another "+b.Kind)
	case target.IsSet():
		pos, why = target.Pos, checkTargetPath(name)
	default:
		why = errNoPath
	}
	taken[byLabel], taken[byPath] = true, true
	if why == nil {
		return nil
	}
	return new(stackError(pos, b, why))
}

// templateOf returns the folder that a block of the stack at outer is copied from, or else why there is none.
func (e *expansion) templateOf(outer *tgconfig.Place, b tgconfig.Block) (home string, o Outcome) {
	from, view := b.Setting("source"), e.evaluation.View()
	written, _ := from.Text()
	if mapped, unknown := applySourceMap(written, e.opts.Env); unknown == nil {
		written = mapped
	}
	name := workspace.Join(sourceBase(outer, b.Setting(updateSourceWithCAS)), written)
	home, err := view.Find(name)
	isPath := strings.HasPrefix(written, ".") || path.IsAbs(written)
	if path.IsAbs(written) {
		written = workspace.Rel(e.opts.Top, name) // a report must be the same on every machine
	}
	written = source.Redact(written)
	switch {
	case from.Reason() != nil:
		o.addUnknown(MayReplace, "the source of "+b.Title(), from.Reason())
	case strings.TrimSpace(written) == "":
		o.reject(stackError(b.Pos, b, errors.New("has no source")))
	case err == nil && e.hasFileOfKind(home, b.Kind):
		return home, o
	case err == nil && isValidated(b) && len(view.Entries(home)) > 0: // an empty folder may be a submodule
		o.reject(stackError(from.Pos, b, fmt.Errorf("is copied from %s, which holds no %s", written, b.Kind)))
	case errors.Is(err, fs.ErrNotExist) && isPath && !view.GitIgnores(path.Join(name, filename.Unit)):
		gone := stackError(from.Pos, b, fmt.Errorf("is copied from %s, which does not exist", written))
		o.reject(view.WithSpelling(gone, name))
	default:
		o.addGap(MayReplace, diag.Gap{
			Pos:    from.Pos,
			Reason: fmt.Sprintf("%s is copied from %s, which is no %s of this repository", b.Title(), written, b.Kind),
			Hint:   "have CI run terragrunt stack run -- init -lockfile=readonly, or lockaudit parity --run-terragrunt",
		})
	}
	return "", o
}

// hasFileOfKind reports whether a folder has the file that a "unit" or a "stack" block needs of its source.
func (e *expansion) hasFileOfKind(dir, kind string) bool {
	if kind == "stack" {
		return e.evaluation.View().Has(dir, filename.UnitStack)
	}
	return e.evaluation.View().UnitFileIn(dir) != ""
}

// isValidated reports whether Terragrunt is sure to check that a block's source holds a unit or a stack.
func isValidated(b tgconfig.Block) bool {
	return !b.Setting("no_validation").IsSet() && !b.Setting("no_dot_terragrunt_stack").IsSet()
}
