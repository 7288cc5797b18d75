package modules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/computed"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// Only sources that keep computing new arguments for each other come near these limits.
const (
	maxDepth   = 1_000
	maxModules = 50_000
)

// walk is the state of following the calls of one root, depth first.
type walk struct {
	*builder
	root      rootModule
	variables rootVariables
	inputs    *computed.Root // what computed sources are evaluated with
	manifest  manifest
	packages  map[string]*Package // the remote modules found so far, by the key under which init installs them

	visits      map[string][]*visit // by folder
	unevaluated []*visit            // those with a const variable that init cannot evaluate
	moduleCount int
	inTests     bool // the configuration is done, and the calls of test files are being followed
}

// visit is one Module with what it was built from.
type visit struct {
	module   *Module
	folder   *tfdir.Folder
	scope    *computed.Scope
	key      installKey
	rootCall *tffile.Call // the call in the root, or the test's run, through which it was reached; nil for the root
	depth    int

	open       bool // its calls are being followed, so a call back to it is a cycle
	configures bool // it, or a module below it, has a provider block that is not empty
}

// edge is a call that is being followed.
type edge struct {
	*Call
	from   *visit
	scope  *computed.Scope // where its arguments are evaluated; nil for a test's run
	block  *tffile.Call
	target *tfdir.Target
	key    installKey
}

func newWalk(b *builder, root rootModule) *walk {
	w := &walk{builder: b, root: root, packages: map[string]*Package{}, visits: make(map[string][]*visit, 16)}
	w.variables = rootVariables{root: &w.root, loader: b.loader, opts: &b.opts, workDir: b.workDir}
	w.inputs = &computed.Root{
		Dir:       root.Dir,
		Input:     w.variables.fromEnvironment,
		Workspace: b.workspace,
		Private:   b.opts.Private,
	}
	return w
}

// run reads the root, and follows its calls and then those of its tests.
func (w *walk) run() {
	root := &visit{scope: w.inputs.Scope(w.root.Dir, w.root.Folder, nil, nil), key: rootKey}
	w.addModule(root, w.root.place, w.root.Folder)
	w.graph.Empty = w.rootIsEmpty()
	if w.graph.Empty {
		return // init stops here, and looks at neither the state nor the tests
	}
	if w.release.Has(feature.ComputedSources) { // no other release reads variables files during init
		w.inputs.Values = w.variables.files()
		for _, file := range w.inputs.Values {
			w.graph.addAll(root.module, file.Faults, nil)
		}
	}
	var damage []diag.Diagnostic
	w.manifest, damage = readManifest(w.tree, w.opts.DataDir)
	if w.opts.Install { // which writes the manifest anew
		w.graph.installed, w.graph.engine = new(w.manifest), w.release.Engine
	} else {
		w.graph.addAll(root.module, damage, nil)
	}
	if !w.root.Copied {
		w.graph.addAll(root.module, w.root.Folder.RootFaults(), nil)
	}
	w.followCalls(root)
	if len(w.graph.Faults) == 0 { // otherwise a source may already have been refused for the same value
		w.graph.addAll(root.module, root.scope.CheckValues(), nil)
	}
	w.followTests(root) // the root is closed by now, so a test that runs it again is no cycle
	w.addInvalidConstants()
	w.graph.ReadsPrivate = w.inputs.ReadsPrivate
}

// rootIsEmpty reports whether init takes the root for an empty folder.
func (w *walk) rootIsEmpty() bool {
	if !w.root.Folder.Empty {
		return false
	}
	return !w.release.Has(feature.TestsAlone) || len(w.root.testFiles(w.release, w.opts.Pipeline)) == 0
}

// addModule gives a visit its Module. The faults and gaps of a folder go into the graph on its first visit only.
func (w *walk) addModule(v *visit, at place, f *tfdir.Folder) {
	v.folder, v.configures = f, f.ConfiguresAnyProvider()
	v.module = &Module{
		Dir:             at.Dir,
		Package:         at.Package,
		Providers:       slices.Clip(f.Requirements),
		RequiredVersion: f.RequiredVersion,
	}
	if at.Package != nil {
		v.module.folder = f
	}
	if len(w.visits[at.Dir]) == 0 {
		w.graph.addAll(v.module, f.Faults, f.Gaps)
	}
	w.visits[at.Dir] = append(w.visits[at.Dir], v)
	w.moduleCount++
}

// followCalls checks a module's const variables, and follows each of its calls.
func (w *walk) followCalls(v *visit) {
	f := v.folder
	defer w.prefetch(v)()
	v.open = true
	w.checkStaticValues(v)
	var postponed []edge
	for i := range f.Calls.Items {
		block := &f.Calls.Items[i]
		target, isLiteral := f.Targets[block.Address]
		if !isLiteral {
			target = w.resolve(v, block)
		}
		e := v.addCall(block, w.concealPrivateSource(v.module, target), v.key.child(block.Name))
		e.scope = v.scope
		if _, _, inside := insidePackage(e.Source); inside {
			postponed = append(postponed, e) // until after the call that installs that package
		} else {
			w.follow(e)
		}
	}
	for _, e := range postponed {
		w.follow(e)
	}
	v.open = false
}

// addCall adds a call to the visit's module, and returns the edge to follow.
func (v *visit) addCall(block *tffile.Call, target *tfdir.Target, key installKey) edge {
	call := &Call{WrittenCall: &target.WrittenCall, Caller: v.module}
	v.module.Calls = append(v.module.Calls, call)
	return edge{Call: call, from: v, block: block, target: target, key: key}
}

// rootCall returns the call in the root, or the test's run, that the edge lies below.
func (e edge) rootCall() *tffile.Call { return cmp.Or(e.from.rootCall, e.block) }

// enter connects a call to the module in a folder. It reuses an earlier visit that has the same inputs and the same
// installed modules, and otherwise visits the folder anew.
func (w *walk) enter(e edge, at place) {
	var found bool
	at.Dir, found = w.reach(e.Call, at.Dir)
	if !found {
		return
	}
	f := w.root.Folder // a test or an example may call the root's folder again
	if at.Dir != w.root.Dir {
		f = w.loader.folder(at.Dir, w.release)
	}
	v := &visit{
		scope:    w.inputs.Scope(at.Dir, f, e.scope, e.block),
		key:      w.manifest.keyIfInstalled(e.key),
		rootCall: e.rootCall(),
		depth:    e.from.depth + 1,
	}
	for _, earlier := range w.visits[at.Dir] {
		switch {
		case earlier.open && v.scope.SameInputs(earlier.scope):
			message := fmt.Sprintf("%s calls %s, which leads back to this call", e.Name, e.Source)
			w.graph.refuse(e.Call, diag.Cycle, message, "remove one call of the cycle")
			return
		case earlier.key == v.key && v.scope.SameInputs(earlier.scope):
			w.connect(e, earlier)
			return
		}
	}
	if v.depth > maxDepth || w.moduleCount >= maxModules || len(w.visits[at.Dir]) >= maxDepth {
		w.reportCallLimit(e.Call)
		return
	}
	w.addModule(v, at, f)
	w.followCalls(v)
	w.connect(e, v)
}

// reportCallLimit adds a gap at the first call of a graph that goes beyond a limit.
func (w *walk) reportCallLimit(call *Call) {
	if w.hitCallLimit {
		return
	}
	w.hitCallLimit = true
	const format = "the calls go beyond the limit of %d levels, %[1]d variants of a module, or %d modules"
	w.graph.AddGap(call.Caller, diag.Gap{
		Kind:        diag.NotRead,
		Pos:         call.Pos,
		Reason:      fmt.Sprintf(format, maxDepth, maxModules),
		Hint:        "look for a module that calls itself with changing arguments",
		BeyondLimit: true,
	})
}
