package modules

import (
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// checkMocks reads the folders that a test file's mock providers take their data from, but for those already checked.
func (w *walk) checkMocks(root *Module, tests *tffile.File, checked map[string]bool) {
	if !w.release.Has(feature.MockProviders) {
		return
	}
	for _, p := range tests.Providers {
		if dir := workspace.Join(w.root.Dir, p.MockSource()); p.MockSource() != "" && !checked[dir] {
			checked[dir] = true
			w.checkMockSource(root, p, dir)
		}
	}
}

func (w *walk) checkMockSource(root *Module, p tffile.Provider, dir string) {
	what := fmt.Sprintf("the source folder of mock_provider %q", p.Name)
	unseen := func(reason, hint string) {
		w.graph.AddGap(root, diag.Gap{Kind: diag.NotRead, Pos: p.MockDir.Pos, Reason: what + reason, Hint: hint})
	}
	switch resolved, err := w.tree.Real(dir); {
	case inEmptySubmodule(w.tree, dir):
		unseen(" is in a git submodule that is not checked out", "git submodule update --init --recursive")
	case w.opts.Hidden != nil && w.opts.Hidden(dir):
		unseen(" is left out of this sparse checkout", "git sparse-checkout disable")
	case err == nil && w.tree.IsDir(resolved):
		w.readMocks(root, resolved)
	case w.pipelineFills(dir):
		w.readMocks(root, dir)
	case w.root.Copied:
		unseen(" is not in the module, and may not be in the copy that the engine runs in",
			"put that folder into the module")
	default:
		w.graph.addFault(root, diag.Diagnostic{
			Pos: p.MockDir.Pos, Message: what + " is not there",
			Hint: "write its path from the root, and not from the test file; or restore the folder",
		})
	}
}

func (w *walk) readMocks(root *Module, dir string) {
	mocks := w.root.Folder.ReadMocks(w.root.Layout.List(dir, filename.Mock), w.loader.read)
	w.graph.addAll(root, mocks.Faults, mocks.Gaps)
}

// pipelineFills reports whether the pipeline puts a file into a folder, and so creates it.
func (w *walk) pipelineFills(dir string) bool {
	for name := range w.opts.Pipeline.StandIns {
		if workspace.Within(dir, path.Join(w.root.Dir, path.Dir(name))) {
			return true
		}
	}
	return false
}
