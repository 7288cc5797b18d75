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

// mockChecker reads the folders that a root's mock_provider blocks take their data from, each of them once.
type mockChecker struct {
	builder *builder
	root    *rootModule
	module  *Module         // gets the faults and the gaps
	checked map[string]bool // by folder
}

// checkFile checks the source folders of one test file's mock providers.
func (c *mockChecker) checkFile(tests *tffile.File) {
	if !c.builder.release.Has(feature.MockProviders) {
		return
	}
	for _, p := range tests.Providers {
		written := p.MockSource()
		if dir := workspace.Join(c.root.Dir, written); written != "" && !c.checked[dir] {
			c.checked[dir] = true
			c.checkFolder(p, dir)
		}
	}
}

// checkFolder reads the source folder of a mock provider, or reports why it is not there.
func (c *mockChecker) checkFolder(p tffile.Provider, dir string) {
	graph, tree := c.builder.graph, c.builder.tree
	what := fmt.Sprintf("the source folder of mock_provider %q", p.Name)
	addGap := func(reason, hint string) {
		graph.AddGap(c.module, diag.Gap{Kind: diag.NotRead, Pos: p.MockDir.Pos, Reason: what + reason, Hint: hint})
	}
	if reason, hint := c.builder.whyNotCheckedOut(dir); reason != "" {
		addGap(reason, hint)
		return
	}
	switch resolved, err := tree.Real(dir); {
	case err == nil && tree.IsDir(resolved):
		c.readFolder(resolved)
	case c.pipelineCreates(dir):
		c.readFolder(dir)
	case c.root.Copied:
		const reason = " is not in the module, and may not be in the copy that the engine runs in"
		addGap(reason, "put that folder into the module")
	default:
		graph.addFault(c.module, tree.WithSpelling(diag.Diagnostic{
			Pos:     p.MockDir.Pos,
			Message: what + " is not there",
			Hint:    "write its path from the root, and not from the test file; or restore the folder",
		}, dir, p.MockSource()))
	}
}

// readFolder adds the faults and the gaps of the mock data files in a folder.
func (c *mockChecker) readFolder(dir string) {
	mocks := c.root.Folder.ReadMocks(c.root.Layout.List(dir, filename.Mock), c.builder.loader.read)
	c.builder.graph.addAll(c.module, mocks.Faults, mocks.Gaps)
}

// pipelineCreates reports whether the pipeline puts a file into a folder, and so creates it.
func (c *mockChecker) pipelineCreates(dir string) bool {
	for name := range c.builder.opts.Pipeline.StandIns {
		if workspace.Within(dir, path.Join(c.root.Dir, path.Dir(name))) {
			return true
		}
	}
	return false
}
