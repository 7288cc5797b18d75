package modules

import (
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// followTests adds what the root's test files need, since init installs that too.
func (w *walk) followTests(root *visit) {
	if !w.release.Has(feature.TestFiles) {
		return
	}
	w.inTests = true
	w.checkTestFolder(root.module)
	mocks := mockChecker{builder: w.builder, root: &w.root, module: root.module, checked: map[string]bool{}}
	for _, ref := range w.root.testFiles(w.release, w.opts.Pipeline) {
		if ref.Hidden() && (ref.Dir == w.root.Dir || !w.release.Has(feature.HiddenTestFiles)) {
			continue
		}
		tests := w.loader.read(ref)
		file, ok := w.root.Folder.ReadTest(tests)
		if ok {
			modules := w.followRuns(root, tests, testKey(w.root.Dir, ref))
			w.graph.addAll(root.module, w.root.Folder.CheckTestProviders(tests, modules), nil)
			mocks.checkFile(tests)
		}
		w.graph.addAll(root.module, file.Faults, file.Gaps)
		root.module.Providers = append(root.module.Providers, file.Requirements...)
	}
}

// resolve works out a source that is not a literal.
func (w *walk) resolve(v *visit, call *tffile.Call) *tfdir.Target {
	if w.inTests && w.release.In(feature.LiteralSourcesInTests) {
		return tfdir.Resolve(*call, w.release, func(e *tffile.Expression, what string) (cty.Value, *tfdir.Target) {
			return tfdir.ConstantOnly(e, what+", in a module that a test runs,")
		})
	}
	return v.scope.Resolve(*call)
}

// checkTestFolder refuses a file in the place of the folder of tests.
func (w *walk) checkTestFolder(root *Module) {
	usesDefault := !w.root.Copied && w.opts.Pipeline.Args.TestDir == ""
	if !usesDefault || !w.release.In(feature.Listed) || !w.tree.Has(w.root.Dir, filename.TestDir) {
		return
	}
	name := path.Join(w.root.Dir, filename.TestDir)
	if info, err := w.tree.Stat(name); err == nil && !info.IsDir() {
		w.graph.addFault(root, diag.Diagnostic{
			Pos:     diag.Start(name),
			Message: "tests is a file, and init looks for a folder of that name",
			Hint:    "rename the file",
		})
	}
}

// testKey returns the key below which init installs the modules of a test file's runs.
func testKey(rootDir string, ref tffile.Ref) installKey {
	key := rootKey.child("test")
	if ref.Dir != rootDir {
		key = key.child(strings.ReplaceAll(workspace.Rel(rootDir, ref.Dir), "/", "."))
	}
	if ref.JSON || ref.Tofu {
		return key.child(ref.Base) // init takes off only the ending .tftest.hcl
	}
	return key.child(ref.Stem)
}

// followRuns follows the calls of a test file. It returns the folder of each, which is nil where it was not seen.
func (w *walk) followRuns(root *visit, tests *tffile.File, key installKey) []*tfdir.Folder {
	modules := make([]*tfdir.Folder, len(tests.Calls))
	for i := range tests.Calls {
		block := &tests.Calls[i]
		t := tfdir.Resolve(*block, w.release, tfdir.ConstantOnly)
		kind := t.Source.Kind
		isURL := kind != "" && !kind.IsLocal() && !kind.HasVersions()
		if isURL && !w.release.Has(feature.RemoteSourcesForTests) {
			const message = "a test can run only a local or a registry module"
			t = tfdir.RefusedTarget(diag.InvalidSource, block.Source.Pos, message, "")
		}
		e := root.addCall(block, t, key.child(block.Name))
		if w.graph.runKeys == nil {
			w.graph.runKeys = map[*Call]installKey{}
		}
		w.graph.runKeys[e.Call] = e.key
		w.follow(e)
		if e.Target != nil {
			modules[i] = w.visits[e.Target.Dir][0].folder
		}
	}
	return modules
}
