package modules

import (
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// whyNotCheckedOut says why this checkout lacks a folder that another checkout may have. The reason is the end of a
// sentence about the folder, and is "" if git leaves nothing out there.
func (b *builder) whyNotCheckedOut(dir string) (reason, hint string) {
	switch {
	case inEmptySubmodule(b.tree, dir):
		return " is in a git submodule that is not checked out", "git submodule update --init --recursive"
	case b.opts.Hidden != nil && b.opts.Hidden(dir):
		return " is left out of this sparse checkout", "git sparse-checkout disable"
	}
	return "", ""
}

// isLeftToPipeline reports whether a missing folder is one that git ignores, and that only a pipeline can put there.
func (b *builder) isLeftToPipeline(call *Call, dir string) bool {
	return b.opts.Ignored != nil && call.Caller.Package == nil && b.opts.Ignored(dir)
}

func ignoredFolderGap(call *Call, dir string) diag.Gap {
	const cause = " is in a folder that git ignores, and that is not here"
	return diag.Gap{
		Kind:    diag.NotInstalled,
		Pos:     call.Pos,
		Reason:  call.Label() + cause,
		Cause:   cause,
		Hint:    "run the step of the pipeline that fetches it before lockaudit",
		Ignored: dir,
	}
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// inEmptySubmodule reports whether dir is, or would be, in a git submodule that is not checked out.
func inEmptySubmodule(t *workspace.Tree, dir string) bool {
	for folder := range workspace.Upward(dir, ".") {
		if listing, err := t.List(folder); err == nil {
			return len(listing) == 0 && isSubmodule(t, folder)
		}
	}
	return false
}

// isSubmodule reports whether a .gitmodules file in or above dir names that folder.
func isSubmodule(t *workspace.Tree, dir string) bool {
	for top := range workspace.Upward(dir, ".") {
		src, _ := t.Read(path.Join(top, filename.GitModules)) // few folders have one
		names := func(match []string) bool { return path.Join(top, match[1]) == dir }
		if slices.ContainsFunc(submodulePath.FindAllStringSubmatch(string(src), -1), names) {
			return true
		}
	}
	return false
}
