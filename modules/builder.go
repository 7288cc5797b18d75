package modules

import (
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/computed"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// builder has the steps from which one root's graph is made. [Loader.Graph] takes them for an ordinary root.
// A kind of root that a tool puts together, such as a Terragrunt unit, takes them in a package of its own.
type builder struct {
	graph   *Graph
	release feature.Release

	loader  *Loader
	tree    *workspace.Tree
	workDir string
	opts    Options
}

// newBuilder starts the graph of a root. workDir is where the engine runs.
func (l *Loader) newBuilder(workDir string, opts Options) *builder {
	if opts.DataDir == "" {
		opts.DataDir = path.Join(workDir, filename.DataDir)
	}
	if opts.Getenv == nil {
		opts.Getenv = func(string) (string, bool) { return "", false }
	}
	return &builder{new(Graph), feature.ReleaseOf(opts.Engine, opts.Version), l, l.files.Tree(), workDir, opts}
}

// rootModule is the module that the engine starts from.
type rootModule struct {
	place
	Folder *tfdir.Folder
	Layout layout
	Copied bool // the engine runs in a copy of the root's files, so the data folder does not lie among them

	// Component says that a Terraform Stack gives the variables their values, which are not known here.
	Component bool

	// Outline returns what the module lock keeps of the downloaded module that the root is laid over. It may be nil.
	Outline func() *modlock.Folder
}

// layout answers for a root's files as they lie where the engine runs.
type layout interface {
	// List is a [tffile.Lister].
	List(dir string, kind filename.Kind) []tffile.Ref
	// Find returns what a local call finds, given the folder that its source spells.
	// Where it reports false, it has put the reason in the graph.
	Find(call *Call, dir string) (place, bool)
	// Input returns the value of TF_VAR_name that the engine gets, given the one in the user's environment.
	Input(name string, user computed.Input) computed.Input
	// File returns where a file of the working directory is read from, or "" to look for it there.
	File(name string) string
}

// inPlace is the layout of a root that the engine reads where it stands.
type inPlace struct{ *tffile.Reader }

func (inPlace) Find(call *Call, dir string) (place, bool) {
	return place{dir, call.Caller.Package}, true
}
func (inPlace) Input(_ string, user computed.Input) computed.Input { return user }
func (inPlace) File(string) string                                 { return "" }

// explore follows every call from a root. It returns the root's module, and then any other module that is the same
// folder.
func (b *builder) explore(root rootModule) (modules []*Module) {
	if root.Outline != nil {
		b.graph.overlay = &overlay{root.Folder, root.Outline}
	}
	w := newWalk(b, root)
	w.run()
	for _, v := range w.visits[root.Dir] {
		modules = append(modules, v.module)
	}
	return modules
}

// reach follows the links in the name of a folder that is called. Where it reports false, it has put the reason in the
// graph.
func (b *builder) reach(call *Call, dir string) (string, bool) {
	if inEmptySubmodule(b.tree, dir) {
		b.graph.addCallGap(call, diag.NotInstalled, call.Label()+" is in a git submodule that is not checked out",
			"git submodule update --init --recursive")
		return "", false
	}
	if b.opts.Hidden != nil && b.opts.Hidden(dir) {
		b.graph.addCallGap(call, diag.NotInstalled, call.Label()+" is left out of this sparse checkout",
			"git sparse-checkout disable")
		return "", false
	}
	dir, err := b.tree.Real(dir)
	if err == nil {
		_, err = b.tree.List(dir)
	}
	if err != nil {
		b.graph.refuse(call, diag.NotFound, fmt.Sprintf("%s calls %s: %v", call.Name, call.Source, err),
			"correct the source, or restore the folder")
		return "", false
	}
	return dir, true
}
