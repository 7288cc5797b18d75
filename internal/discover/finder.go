// Package discover finds out which folders are roots, libraries and Terragrunt units. A library is a module that
// nothing in the repository calls. The package also tells which of those a path on the command line stands for.
//
// A [Finder] surveys one [Folder] at a time. A [Repository] puts the folders and the calls between them together, and
// its [Checkout] tells how the working tree differs from the clean checkout that CI has.
package discover

import (
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// Finder looks at one version of the files. It works out only what it is asked, and is safe for concurrent use.
type Finder struct {
	Pipelines Pipelines

	ws         *workspace.Workspace
	loader     *modules.Loader
	settings   Settings
	surveyor   surveyor
	units      unitFinder
	generators *generators

	folders      once.Map[string, *Folder]
	repositories once.Map[string, *Repository] // by top
}

// Settings is what discovery is told beside the files.
// Its functions are called concurrently, and must not ask the same [Finder].
type Settings struct {
	Git      *Git
	Units    *terragrunt.Shared // with the finders of other versions of the files
	Commit   string             // what the workspace has been patched back to, or "" for the working tree
	Tops     []string           // of the repositories that the user has asked about
	Excludes func(dir string) bool
	Role     func(dir string) pipeline.Role // it counts only for a folder that holds code
	Inputs   func(dir string) pipeline.Inputs
	StandIns []string // the files that the config file has in place of those that CI generates, in any root
	Args     pipeline.InitArgs
	Getenv   func(name string) (string, bool) // gives TF_VAR_ values and TF_WORKSPACE

	// WasPrivate reports whether a file was private at the base of a change. A change must not be able to make a file
	// public by editing .gitignore.
	WasPrivate func(file string) bool

	Clean       bool // the files are to be seen as a clean checkout has them
	ParseLazily bool // only the files that may tell what a folder is are parsed, since few roots will be audited
}

// New returns a finder for a workspace, whose files loader reads.
func New(ws *workspace.Workspace, loader *modules.Loader, settings Settings) *Finder {
	f := &Finder{ws: ws, loader: loader, settings: settings}
	f.Pipelines = Pipelines{ws: ws, inputs: settings.Inputs, args: settings.Args}
	f.surveyor = surveyor{tree: ws.Tree, files: loader.Files(), settings: &f.settings}
	f.generators = &generators{ws: ws, files: loader.Files()}
	given := terragrunt.ReaderOptions{
		Inputs:  settings.Inputs,
		Tracked: func(file string) bool { return f.Repository(file).Tracks(file) },
		Private: f.IsPrivate,
		Omitted: f.hidesFromUnit,
		Shared:  settings.Units,
	}
	f.units = unitFinder{ws: ws, reader: terragrunt.NewReader(ws.Tree, ws.Top).With(given)}
	return f
}

// Files returns the reader that parses the files for this finder.
func (f *Finder) Files() *tffile.Reader { return f.loader.Files() }

func (f *Finder) excludes(dir string) bool { return f.settings.Excludes(dir) }

// Folder returns what can be told of one folder without its callers. It reads each folder only once.
func (f *Finder) Folder(dir string) *Folder {
	return f.folders.Get(dir, func() *Folder {
		folder := f.surveyor.survey(dir, f.ws.Has(dir, filename.Lock))
		if u := f.Unit(dir); u != nil {
			folder.addUnit(u)
		} else if !folder.Backend { // with one, it is still a workspace, which is on its way to being a Stack
			folder.addComponents(f.loader)
		}
		folder.addProjects(f.generators.projectsAround(dir))
		if folder.HoldsCode() {
			folder.statedRole = f.settings.Role(dir)
			folder.place = placeOf(f.ws.Top(dir), folder)
		}
		return folder
	})
}

// Unit returns the Terragrunt unit in a folder, or nil.
func (f *Finder) Unit(dir string) *terragrunt.Unit { return f.units.at(dir) }

// Holds reports whether a folder has what [Finder.Graph] needs for a root of some kind.
func (f *Finder) Holds(dir string, kind facts.Kind) bool {
	switch kind {
	case facts.TerragruntUnit:
		return f.Unit(dir) != nil
	case facts.Stack:
		return f.Folder(dir).components != nil
	default:
		return true
	}
}

// Graph follows the calls of the root in dir, as the program that runs that kind of root would.
// The graph quotes no private text.
func (f *Finder) Graph(dir string, kind facts.Kind, opts modules.Options) (g *modules.Graph) {
	opts.Private = f.IsPrivate
	switch kind {
	case facts.TerragruntUnit:
		g = f.loader.UnitGraph(f.Unit(dir), opts)
	case facts.Stack:
		g = f.loader.StackGraph(f.Folder(dir).components, opts)
	case facts.Template:
		g = f.generators.unreadGraph(f.Folder(dir))
	default:
		g = f.loader.Graph(dir, opts)
	}
	g.Withhold(f.LeadsToPrivate)
	return g
}
