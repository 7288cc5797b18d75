// Package discover finds out which folders are roots, libraries and Terragrunt units, and which of them a path stands
// for.
package discover

import (
	"cmp"
	"os"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Finder looks at one version of the files. It works out only what it is asked, and is safe for concurrent use.
type Finder struct {
	ws     *workspace.Workspace
	loader *modules.Loader
	units  *terragrunt.Reader
	guide  Settings
	commit string

	folders      once.Map[string, *Folder]
	repositories once.Map[string, *Repository] // by top
	projects     once.Map[string, []*generatorProject]
}

// Settings is what discovery is told beside the files. Its functions are called concurrently, and must not ask the same
// [Finder].
type Settings struct {
	Git      *Git
	Tops     []string // of the repositories that the user has asked about
	Excludes func(dir string) bool
	Role     func(dir string) pipeline.Role // it counts only for a folder that holds code
	Inputs   func(dir string) pipeline.Inputs
	StandIns []string // the files that stand in for others, in any root
	Args     pipeline.InitArgs
	Getenv   func(name string) (string, bool) // gives TF_VAR_ values and TF_WORKSPACE

	// WasPrivate reports whether a file was private at the base of a change, which cannot make it public by editing
	// .gitignore.
	WasPrivate func(file string) bool

	Clean    bool // the files are to be seen as a clean checkout has them
	FewRoots bool // most roots will not be audited, so their files need not be parsed in full
}

// New returns a finder for a workspace, whose files loader reads.
// commit is what the workspace has been patched back to, or "" for the working tree.
func New(ws *workspace.Workspace, loader *modules.Loader, guide Settings, commit string) *Finder {
	f := &Finder{ws: ws, loader: loader, guide: guide, commit: commit}
	f.units = f.newUnitReader()
	return f
}

func (f *Finder) excludes(dir string) bool { return f.guide.Excludes(dir) }

// Folder is what can be told of one folder without looking at any other.
type Folder struct {
	tfdir.Survey
	Dir string

	configured bool // it has files that an engine reads
	locked     bool
	told       pipeline.Role
	unit       *terragrunt.Unit // nil unless it has a Terragrunt configuration
	components *modules.Stack   // nil unless it is a Terraform Stack

	testsOnly    bool // its configuration is tests and no other code
	standInsOnly bool // all its code is kept for other folders

	claimedBy *generatorProject // the generator that its code is for, or nil
	project   *generatorProject // nil unless it is the top of a project that builds roots
}

// HoldsCode reports whether the folder has a configuration for an engine, or for a tool that makes roots.
func (f *Folder) HoldsCode() bool { return f.configured || f.unit != nil || f.project != nil }

// TestsOnly reports whether the folder's configuration is tests and no other code.
func (f *Folder) TestsOnly() bool { return f.testsOnly }

// PlainRoot returns the folder as a root if it is one whatever calls it: with a backend and a lock file, and no
// Terragrunt.
func (f *Folder) PlainRoot() (Entry, bool) {
	return f.as(root), f.Backend && f.locked && f.unit == nil && f.claimedBy == nil && f.told != pipeline.Library
}

// Folder surveys a folder.
func (f *Finder) Folder(dir string) *Folder {
	return f.folders.Get(dir, func() *Folder {
		folder := &Folder{Dir: dir, locked: f.ws.Has(dir, filename.Lock)}
		f.survey(folder)
		if u := f.unitAt(dir); u != nil {
			folder.addUnit(u)
		} else if !folder.Backend { // with one, it is still a workspace, which is on its way to being a Stack
			f.addComponents(folder)
		}
		f.addProjects(folder)
		if folder.HoldsCode() {
			folder.told = f.guide.Role(dir)
		}
		return folder
	})
}

// addComponents counts the components of a Terraform Stack among the folders that it calls.
func (f *Finder) addComponents(folder *Folder) {
	folder.components = f.loader.Stack(folder.Dir)
	if folder.components != nil {
		folder.configured, folder.testsOnly, folder.Providers = true, false, true
		folder.Calls = append(folder.Calls, folder.components.Folders()...)
	}
}

// Entry is a folder where an audit starts: a root of some kind, or a library, which nothing calls and no init is run
// in.
type Entry struct {
	*Folder
	Library bool
	Kind    facts.Kind
	DataDir string          // where init keeps its files
	Engine  lockfile.Engine // the one that the root's own settings name, or ""
}

// role is what a folder turns out to be, once its callers are known.
type role int

const (
	calledModule role = iota
	library
	root
	unit
	template // a library that is a generator's input, and is not read
	unbuilt  // it stands for roots that a generator has yet to write
)

func (f *Folder) as(r role) Entry {
	e := Entry{Folder: f, Library: r == library || r == template, DataDir: dataDir(f.Dir)}
	switch {
	case r == unit:
		e.Kind, e.DataDir, e.Engine = facts.TerragruntUnit, dataDir(f.unit.WorkDir()), f.NamedEngine()
	case r == template || r == unbuilt || f.project != nil:
		e.Kind = facts.Template
	case f.components != nil:
		e.Kind = facts.Stack
	}
	return e
}

// Graph follows the calls of the root in dir, as the program that runs that kind of root would. It quotes no private
// text.
func (f *Finder) Graph(dir string, kind facts.Kind, opts modules.Options) (g *modules.Graph) {
	opts.Private = f.IsPrivate
	switch kind {
	case facts.TerragruntUnit:
		g = f.loader.UnitGraph(f.unitAt(dir), opts)
	case facts.Stack:
		g = f.loader.StackGraph(f.Folder(dir).components, opts)
	case facts.Template:
		g = f.templateGraph(dir)
	default:
		g = f.loader.Graph(dir, opts)
	}
	g.Withhold(f.LeadsToPrivate)
	return g
}

// dataDir returns where init keeps its files when it is run in dir.
func dataDir(dir string) string {
	return workspace.Join(dir, cmp.Or(os.Getenv("TF_DATA_DIR"), filename.DataDir))
}
