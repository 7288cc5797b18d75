package modules

import (
	"io/fs"
	"sync/atomic"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/reference"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Loader builds graphs. It reads each folder once however many roots reach it, so use one loader for all the roots of a
// repository, and a new one after files have changed. It is safe for concurrent use.
type Loader struct {
	files *tffile.Reader

	base     *Loader     // for the tree that this one was patched from, or nil
	isBase   atomic.Bool // another loader has this one as its base
	folders  once.Map[folderKey, *tfdir.Folder]
	packages packageCache
	units    once.Map[string, *terragrunt.Reader] // by the top of the repository, which limits what a unit can read

	referencesIn once.Map[*tfdir.Folder, map[string][]reference.Reference]
	commitTags   once.Map[tfdir.WrittenCall, string]
	claimedTags  once.Map[tfdir.WrittenCall, string]
	spelledTags  once.Map[commitSpelling, string]
}

type folderKey struct {
	dir     string
	release feature.Release
}

// NewLoader returns a loader that reads from fsys, which must be rooted high enough to hold everything
// that ".." and links lead to.
func NewLoader(fsys fs.FS) *Loader {
	tree := workspace.New(fsys)
	return &Loader{files: tffile.NewReader(tree), packages: packageCache{tree: tree}}
}

// Beside returns a loader for another version of the same files. Where that is a patch over this loader's files, as the
// command makes them, the two share the folders that are unchanged.
func (l *Loader) Beside(fsys fs.FS) *Loader {
	tree := workspace.New(fsys)
	l.isBase.Store(true)
	return &Loader{files: l.files.Beside(tree), base: l, packages: packageCache{tree: tree}}
}

// Files returns the reader that parses each file for this loader.
func (l *Loader) Files() *tffile.Reader { return l.files }

// Survey is what a folder shows before an engine is chosen for it, which helps to tell roots from called modules.
// It has these fields:
//
//	Backend   bool     // it has a backend or cloud block
//	Providers bool     // it configures a provider
//	Tofu      bool     // it has files that only OpenTofu reads
//	Computed  bool     // a source is not a literal, so only a graph can tell where it leads
//	Calls     []string // the folders that its literal local sources lead to, tests included
//	Tested    []string // those of them that only its tests call
//	Missing   []string // the folders that such sources name, and that are not there
type Survey = tfdir.Survey

// Survey reads the files of both engines in dir, whose name must not lead through a link.
// It reports false if there is no configuration.
func (l *Loader) Survey(dir string) (Survey, bool) { return tfdir.SurveyOf(l.files, dir) }

// Options describes the run of the engine that a graph is for.
type Options struct {
	Engine  lockfile.Engine  // [lockfile.Terraform] or [lockfile.OpenTofu]
	Version versions.Version // zero for the newest behaviour
	DataDir string           // where init keeps its files; empty for .terraform in the working directory

	// Getenv gives TF_VAR_ values and TF_WORKSPACE, as [os.LookupEnv] would. If it is nil, none is set.
	Getenv func(name string) (string, bool)

	// Clean says that the files are those of a clean checkout and that Getenv gives no TF_VAR_ value.
	// It changes only the hint for a variable with no value.
	Clean bool

	// Pipeline is what CI adds to the root before init.
	Pipeline Pipeline

	// Hidden reports whether a sparse checkout leaves out code in a folder. It may be nil.
	Hidden func(dir string) bool

	// Ignored reports whether git ignores a folder. If a called one is missing, a pipeline is then taken to fetch it.
	// It may be nil.
	Ignored func(dir string) bool

	// Private reports whether the text of a file must stay out of messages. If it is set, so do the values that Getenv
	// gives. It may be nil.
	Private func(file string) bool

	// Fetch downloads a remote module, given a call's source and version constraint. It may be asked for one module
	// twice, and concurrently. If it is nil, remote modules come from DataDir or Lock.
	Fetch func(source, version string) Download

	// Lock stands in for the remote modules that are neither fetched nor installed in DataDir. It may be nil.
	Lock *Lock

	// KeepLocked prefers a record in Lock to both Fetch and DataDir.
	KeepLocked bool

	// KeepCallSites has each call keep what [Call.Mismatches] needs.
	KeepCallSites bool

	// Forbids reports whether the team's policy forbids fetching a source. It may be nil.
	Forbids func(Source) bool

	// FetchRoot, if set, takes the place of Fetch for the source of a Terragrunt unit, since Terragrunt downloads that
	// by its own rules.
	FetchRoot func(source, version string) Download

	// FetchRecorded downloads exactly what a record of Lock has. If it is set beside Fetch and Lock, the lock binds:
	// a call gets its recorded module, and one with no record is a gap. Under KeepLocked it does not bind, and a call
	// that has only the other engine's record gets that module.
	FetchRecorded func(source string, record *Package) Download

	// Install builds the graph that [Graph.Layout] is to install in DataDir. It needs Fetch. Where no lock binds, each
	// module is the one that init would keep or take.
	Install bool
}

// Graph reads the root module in dir, and follows its calls and those of its tests. It never returns nil: whatever
// cannot be read is among the graph's faults and gaps.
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

// read returns a parsed file. A file in a recorded package comes from the module lock.
func (l *Loader) read(ref tffile.Ref) *tffile.File {
	if recorded, found := l.packages.recordedFiles.Peek(ref.Target); found {
		return recorded
	}
	return l.files.Read(ref)
}

// folder returns the merged module in a folder as a release reads it. All roots share the result.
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
