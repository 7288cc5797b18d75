package modules

import (
	"io/fs"
	"sync/atomic"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Loader builds graphs, and merges each folder once however many roots reach it. It is safe for concurrent use.
type Loader struct {
	files *tffile.Reader

	base    *Loader     // for the tree that this one was patched from, or nil
	isBase   atomic.Bool // some loader has this one as its other
	folders  once.Map[folderKey, *tfdir.Folder]
	packages packageCache
	units    once.Map[string, *terragrunt.Reader] // by the top of the repository, which limits what a unit can read
}

type folderKey struct {
	dir     string
	release feature.Release
}

// NewLoader reads from fsys, which must be rooted high enough to hold everything that ".." and links lead to.
func NewLoader(fsys fs.FS) *Loader {
	tree := workspace.New(fsys)
	return &Loader{files: tffile.NewReader(tree), packages: packageCache{tree: tree}}
}

// Beside returns a loader for another version of the same files.
// Where that is a patch over this loader's files, as the command makes them, the two share the folders that are
// unchanged.
func (l *Loader) Beside(fsys fs.FS) *Loader {
	tree := workspace.New(fsys)
	l.isBase.Store(true)
	return &Loader{files: l.files.Beside(tree), base: l, packages: packageCache{tree: tree}}
}

// Files returns the reader that parses each file for this loader.
func (l *Loader) Files() *tffile.Reader { return l.files }

// Survey is what a folder shows before an engine is chosen for it. It has the fields Backend, Providers, Tofu, Computed
// and Calls.
type Survey = tfdir.Survey

// Survey reads the files of both engines in dir, whose name must not lead through a link.
// It reports false if there is no configuration.
func (l *Loader) Survey(dir string) (Survey, bool) { return tfdir.SurveyOf(l.files, dir) }

// Options describes the run of the engine that a graph is for.
type Options struct {
	Engine  lockfile.Engine
	Version versions.Version // zero for the newest behaviour
	DataDir string           // where init keeps its files; empty for .terraform in the working directory

	Clean bool // the files are those of a clean checkout, so Getenv gives no TF_VAR_ value

	// Getenv gives TF_VAR_ values and TF_WORKSPACE. It may be nil.
	Getenv func(name string) (string, bool)

	Pipeline Pipeline

	// Hidden reports whether a sparse checkout leaves out code in a folder. It may be nil.
	Hidden func(dir string) bool

	// Private reports whether the text of a file may not be shown. Where it is set, neither may what Getenv gives.
	Private func(file string) bool

	// A remote module is taken from the first of these that has it: Fetch, DataDir, Lock. With KeepLocked, Lock comes
	// first.
	Fetch      func(source, version string) Download // it may be asked for one module twice, and concurrently
	Lock       *Lock
	KeepLocked bool

	// Bars reports whether the team's policy forbids fetching a source. It may be nil.
	Bars func(Source) bool

	// FetchRoot, if set, takes the place of Fetch for the module that a root is laid over, which a tool downloads by
	// its own rules.
	FetchRoot func(source, version string) Download
}

// Graph follows the calls of a root that the engine reads where it stands.
// Whatever cannot be read is among the graph's faults and gaps.
func (l *Loader) Graph(dir string, opts Options) *Graph {
	if resolved, err := l.files.Tree().Real(dir); err == nil {
		dir = resolved
	}
	b := l.newBuilder(dir, opts)
	start := b.rootInPlace(place{Dir: dir})
	root := b.explore(start)[0]
	b.graph.order(root)
	if !b.graph.Empty {
		b.readState(root, b.stateFile(start.Layout))
	}
	return b.graph
}

// read returns the facts of a file, which the module lock has if the file lies in a recorded package.
func (l *Loader) read(ref tffile.Ref) *tffile.File {
	if recorded, found := l.packages.recordedFiles.Peek(ref.Target); found {
		return recorded
	}
	return l.files.Read(ref)
}

func (l *Loader) folder(dir string, r feature.Release) *tfdir.Folder {
	return l.folders.Get(folderKey{dir, r}, func() *tfdir.Folder {
		if recorded, found := l.packages.recordedFolders.Peek(dir); found {
			return recorded.Expand(dir, r)
		}
		if l.base != nil && l.files.Tree().Unchanged(dir) {
			return l.base.folder(dir, r)
		}
		return tfdir.Load(l.files, dir, r)
	})
}

// rootFolder is [Loader.folder] for a root. In a very large repository it is not kept, since a root is seldom read
// twice, unless another version of the tree shares this loader's work.
func (l *Loader) rootFolder(dir string, r feature.Release) *tfdir.Folder {
	f := l.folder(dir, r)
	if l.files.IsLarge() && !l.isBase.Load() {
		l.folders.Forget(folderKey{dir, r})
	}
	return f
}
