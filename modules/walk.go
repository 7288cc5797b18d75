package modules

import (
	"fmt"
	"go/token"
	"slices"
)

// Only sources that compute ever new arguments for each other come near these.
const (
	maxDepth   = 1_000
	maxModules = 50_000
)

// walk builds the graph of one root.
type walk struct {
	*Loader
	root     string
	workDir  string // where the engine runs: the root, or Terragrunt's copy of it
	unit     *unit  // nil unless Terragrunt puts the root together
	opts     Options
	release  release
	values   []*file // the root's variable files, the weakest first
	manifest manifest
	packages map[string]*Package // by key, those that are in use
	graph    Graph

	visits  map[string][]*visit // by folder
	count   int
	inTests bool
}

// visit is one Module with what it was built from.
type visit struct {
	*scope
	module *Module
	key    installKey
	depth  int
	open   bool // its calls are being followed

	configures bool // it, or a module below it, has a provider block that is not empty
}

func newWalk(l *Loader, root string, opts Options) *walk {
	return &walk{
		Loader: l, root: root, workDir: root, opts: opts, release: releaseOf(opts.Engine, opts.Version),
		packages: map[string]*Package{}, visits: map[string][]*visit{},
	}
}

func (w *walk) run() *Graph {
	root := w.start()
	w.explore(root)
	if w.graph.Modules = byDistance(root.module); !w.graph.Empty {
		w.readState(root.module)
	}
	return new(w.graph) // a copy, which does not keep the walk alive
}

func (w *walk) start() *visit {
	root := w.newVisit(w.root, nil, nil)
	root.key = rootKey
	w.begin(root)
	return root
}

func (w *walk) explore(root *visit) {
	if w.graph.Empty = root.folder.empty; w.graph.Empty {
		return // init stops here, and looks at neither state nor tests
	}
	w.readValues(root.module)
	w.readManifest(root.module)
	w.followCalls(root)
	// The root is closed by now, so a test that runs it again is no cycle.
	w.followTests(root)
}

func (w *walk) newVisit(dir string, caller *scope, call *callBlock) *visit {
	return &visit{scope: &scope{walk: w, dir: dir, folder: w.folderAt(dir), caller: caller, call: call}}
}

func (w *walk) begin(v *visit) {
	f := v.folder
	v.configures = f.configures()
	v.module = &Module{Dir: v.dir, Providers: slices.Clip(f.needs), RequiredVersion: f.requiredVersion, folder: f}
	if len(w.visits[v.dir]) == 0 {
		w.adopt(v.module, f)
	}
	w.visits[v.dir] = append(w.visits[v.dir], v)
	w.count++
}

// adopt puts a folder's faults and gaps in the graph.
func (w *walk) adopt(m *Module, f *folder) {
	for _, fault := range f.faults {
		w.fault(m, fault)
	}
	for _, gap := range f.gaps {
		w.gap(m, gap)
	}
}

func (w *walk) fault(m *Module, fault Fault) {
	fault.Module = m
	w.graph.Faults = append(w.graph.Faults, fault)
}

func (w *walk) gap(m *Module, gap Gap) {
	gap.Module = m
	w.graph.Gaps = append(w.graph.Gaps, gap)
}

func (w *walk) followCalls(v *visit) {
	v.open = true
	w.checkConstants(v)
	w.prefetch(v.folder)
	var postponed []func()
	for i := range v.folder.calls.items {
		block := &v.folder.calls.items[i]
		t, settled := v.folder.targets[block.address]
		if !settled {
			t = resolve(*block, w.release, v.evaluate)
		}
		e := edge{from: v, scope: v.scope, block: block, target: t, key: v.key.child(block.name)}
		e.call = w.record(v.module, block, t)
		if _, _, inside := w.insidePackage(e); inside {
			postponed = append(postponed, func() { w.follow(e) }) // until the call that installs the package
		} else {
			w.follow(e)
		}
	}
	for _, follow := range postponed {
		follow()
	}
	v.open = false
}

// edge is a call that is being followed.
type edge struct {
	*target
	from  *visit
	scope *scope // where its arguments are evaluated; nil for a test
	block *callBlock
	call  *Call
	key   installKey
}

func (w *walk) record(caller *Module, block *callBlock, t *target) *Call {
	call := &Call{Name: block.address, Caller: caller, Pos: block.pos, Source: t.source, Version: t.version}
	if block.source != nil {
		call.Pos = block.source.pos
	}
	caller.Calls = append(caller.Calls, call)
	return call
}

// reach returns the real name of a folder that is called. Where it reports false, it has put the reason in the graph.
func (w *walk) reach(e edge, dir string) (string, bool) {
	if w.inEmptySubmodule(dir) {
		reason := fmt.Sprintf("%s (%s) is in a git submodule that is not checked out", e.call.Name, e.source)
		w.unseen(e, reason, "git submodule update --init --recursive")
		return "", false
	}
	dir, err := w.tree.Real(dir)
	if err == nil {
		_, err = w.tree.List(dir)
	}
	if err != nil {
		w.refuse(e, NotFound, fmt.Sprintf("%s calls %s: %v", e.call.Name, e.source, err), "correct the source, or restore the folder")
		return "", false
	}
	return dir, true
}

// enter finds or builds the Module that a call leads to.
func (w *walk) enter(e edge, dir string, pkg *Package) {
	dir, ok := w.reach(e, dir)
	if !ok {
		return
	}
	v := w.newVisit(dir, e.scope, e.block)
	v.key, v.depth = w.manifest.relevant(e.key), e.from.depth+1
	for _, earlier := range w.visits[dir] {
		switch {
		case earlier.open && v.agrees(earlier.scope):
			w.refuse(e, Cycle, fmt.Sprintf("%s calls %s, which leads back to this call", e.call.Name, e.source), "remove one call of the cycle")
			return
		case earlier.key == v.key && v.agrees(earlier.scope):
			e.call.Target = earlier.module
			w.checkWiring(e, earlier)
			return
		}
	}
	if v.depth > maxDepth || w.count >= maxModules || len(w.visits[dir]) >= maxDepth {
		w.beyondLimit(e.from.module, e.call.Pos)
		return
	}
	w.begin(v)
	v.module.Package, e.call.Target = pkg, v.module
	w.followCalls(v)
	w.checkWiring(e, v)
}

func (w *walk) refuse(e edge, kind FaultKind, message, hint string) {
	w.fault(e.from.module, Fault{Kind: kind, Pos: e.call.Pos, Message: message, Hint: hint})
}

func (w *walk) beyondLimit(m *Module, pos token.Position) {
	reason := fmt.Sprintf("the calls go beyond the limit of %d levels, %[1]d variants of a module, or %d modules", maxDepth, maxModules)
	if !slices.ContainsFunc(w.graph.Gaps, func(g Gap) bool { return g.Reason == reason }) {
		w.gap(m, Gap{Kind: NotRead, Pos: pos, Reason: reason, Hint: "look for a module that calls itself with changing arguments", BeyondLimit: true})
	}
}

// byDistance lists the modules breadth first, which gives each its shortest path.
func byDistance(root *Module) []*Module {
	modules := []*Module{root}
	for i := 0; i < len(modules); i++ {
		for _, call := range modules[i].Calls {
			if m := call.Target; m != nil && m != root && m.Via == nil {
				m.Via, modules = call, append(modules, m)
			}
		}
	}
	return modules
}
