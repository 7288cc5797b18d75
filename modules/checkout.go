package modules

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// whyNotCheckedOut says why this checkout lacks a folder that another checkout may have. The reason is the end of a
// sentence about the folder, and is "" if git leaves nothing out there.
func (b *builder) whyNotCheckedOut(dir string) (reason, hint string) {
	switch {
	case b.tree.InEmptySubmodule(dir):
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
