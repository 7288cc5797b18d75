package modules

import (
	"errors"
	"fmt"
	"io/fs"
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

// builder holds one root's graph while it is built, with the steps that every kind of root shares.
// [unitBuilder] and [stackBuilder] add the steps of a Terragrunt unit and of a Terraform Stack.
type builder struct {
	graph   *Graph
	release feature.Release

	loader  *Loader
	tree    *workspace.Tree
	workDir string
	opts    Options

	hitCallLimit bool // the graph already has the gap that says so
}

// newBuilder starts the graph of a root. workDir is where the engine runs.
func (l *Loader) newBuilder(workDir string, opts Options) *builder {
	if opts.DataDir == "" {
		opts.DataDir = path.Join(workDir, filename.DataDir)
	}
	if opts.Getenv == nil {
		opts.Getenv = func(string) (string, bool) { return "", false }
	}
	return &builder{
		graph:   new(Graph),
		release: feature.ReleaseOf(opts.Engine, opts.Version),
		loader:  l,
		tree:    l.files.Tree(),
		workDir: workDir,
		opts:    opts,
	}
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

// testFiles returns the root's test files that a release reads.
func (r *rootModule) testFiles(release feature.Release, p Pipeline) []tffile.Ref {
	return tffile.ReadBy(release, p.Tests(r.Layout.List, r.Dir))
}

// layout is a root's files as the engine finds them, after a pipeline or Terragrunt has added its own.
type layout interface {
	// List is a [tffile.Lister].
	List(dir string, kind filename.Kind) []tffile.Ref
	// Find returns where a local call leads, given the folder that its source names.
	// If it reports false, it has added a fault or a gap to the graph.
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

// explore follows every call from a root. It returns the root's module first, and then each other module in the same
// folder, such as one that a test runs.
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

// reach follows the links in the name of a called folder, and checks that the folder is there.
// If it reports false, it has added a fault or a gap to the graph.
func (b *builder) reach(call *Call, dir string) (string, bool) {
	if reason, hint := b.whyNotCheckedOut(dir); reason != "" {
		b.graph.addCallGap(call, diag.NotInstalled, call.Label()+reason, hint)
		return "", false
	}
	target, err := b.tree.Real(dir)
	if err == nil {
		_, err = b.tree.List(target)
	}
	if errors.Is(err, fs.ErrNotExist) && b.isLeftToPipeline(call, dir) {
		b.graph.AddGap(call.Caller, ignoredFolderGap(call, dir))
		return "", false
	}
	if err != nil {
		message := fmt.Sprintf("%s calls %s: %v", call.Name, call.Source, err)
		hint := "correct the source, or restore the folder"
		if note := b.tree.SpellingNote(dir, call.Source.Actual().Written()); note != "" && !call.Source.IsPrivate() {
			message, hint = message+note, workspace.CaseHint
		}
		b.graph.refuse(call, diag.NotFound, message, hint)
		return "", false
	}
	return target, true
}
