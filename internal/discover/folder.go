package discover

import (
	"os"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Folder is what can be told of one folder without looking at any other.
type Folder struct {
	tfdir.Survey
	Dir string

	tree *workspace.Tree // that it was read from

	hasConfig  bool // it has files that an engine reads
	hasLock    bool // it has a lock file
	place      place
	statedRole pipeline.Role    // from the config file, or ""
	unit       *terragrunt.Unit // nil unless it has a Terragrunt configuration
	components *modules.Stack   // nil unless it is a Terraform Stack

	testsOnly    bool // its configuration is tests and no other code
	standInsOnly bool // all its code is kept to be copied into other folders

	claimedBy *generatorProject // the generator that its code is for, or nil
	project   *generatorProject // nil unless it is the top of a project that builds roots
}

// addUnit notes the folder's Terragrunt unit, and counts the folders that it is copied from among those that it calls.
func (f *Folder) addUnit(u *terragrunt.Unit) {
	f.unit = u
	f.Computed = f.Computed || u.CallsModules
	f.Calls = append(f.Calls, u.Folder())
	if u.Source != nil {
		f.Calls = append(f.Calls, u.Source.Folders...)
	}
}

// addComponents notes the folder's Terraform Stack, if it has one, and counts the components among what it calls.
func (f *Folder) addComponents(loader *modules.Loader) {
	f.components = loader.Stack(f.Dir)
	if f.components != nil {
		f.hasConfig = true
		f.testsOnly = false
		f.Providers = true
		f.Calls = append(f.Calls, f.components.Folders()...)
	}
}

// addProjects notes which of the generators around the folder its code is for. For a folder with no code, it notes
// whether that is the top of a generator which builds roots.
func (f *Folder) addProjects(around []*generatorProject) {
	for _, p := range around {
		switch {
		case f.HoldsCode() && p.claims(f.Dir, f.hasLock):
			f.claimedBy = p
			f.Computed = false // no graph is built of a template
			return
		case !f.HoldsCode() && p.dir == f.Dir && p.output != "":
			f.project = p
			return
		}
	}
}

// HoldsCode reports whether the folder has a configuration for an engine, or for a tool that makes roots.
func (f *Folder) HoldsCode() bool { return f.hasConfig || f.unit != nil || f.project != nil }

// Examples returns the folder of examples or tests that holds this one, or "".
func (f *Folder) Examples() string { return f.place.examples }

// IsExcludedUnit reports whether the folder is a unit that Terragrunt passes over when it runs all.
func (f *Folder) IsExcludedUnit() bool { return f.unit != nil && f.unit.Excluded }

// TestsOnly reports whether the folder's configuration is tests and no other code.
func (f *Folder) TestsOnly() bool { return f.testsOnly }

// CertainRoot returns the folder as a root, and reports whether it is one whatever calls it. That takes a backend and a
// lock file, outside the examples and scaffolds, and no Terragrunt.
func (f *Folder) CertainRoot() (Entry, bool) {
	isCertain := f.Backend && f.hasLock && f.unit == nil && f.claimedBy == nil && f.statedRole != pipeline.Library &&
		f.place.examples == "" && f.place.scaffold == ""
	return f.entryAs(root), isCertain
}

// MayBeRoot reports false for a folder that is no root whatever calls it. For any other folder, only the whole
// repository can tell.
func (f *Folder) MayBeRoot() bool {
	return f.HoldsCode() && (f.Backend || f.hasLock || f.Providers || f.unit != nil || f.statedRole != "" ||
		len(f.Calls) > 0 && f.place.isPlain())
}

// AddsNoSignOfARoot reports whether the folder has no unit, and no backend, provider block or lock file that an
// earlier version of it lacked.
func (f *Folder) AddsNoSignOfARoot(was *Folder) bool {
	return f.unit == nil && (was.Backend || !f.Backend) && (was.Providers || !f.Providers) &&
		(was.hasLock || !f.hasLock)
}

// ReadsChange reports whether a change touches a file that Terragrunt reads for the folder's unit, also for its inputs,
// or a folder that an unknown source may stand for. Those may lie anywhere in the repository.
func (f *Folder) ReadsChange(c terragrunt.Change) bool {
	u := f.unit
	if u == nil {
		return false
	}
	return u.Source != nil && slices.ContainsFunc(u.Source.Guesses, c.Touches) || u.ReadsChange(c)
}

// UnitFaults returns the errors at which Terragrunt stops in the folder's unit. They can change although no file that
// the unit reads does, as when a dependency is deleted.
func (f *Folder) UnitFaults() []diag.Diagnostic {
	if f.unit == nil {
		return nil
	}
	return f.unit.Errors()
}

// Entry is a folder where an audit starts. It is a root of some kind, or else a library:
// a module that nothing calls, and in which init is not run.
type Entry struct {
	*Folder
	Library bool
	Kind    facts.Kind
	DataDir string          // where init keeps its files
	Engine  lockfile.Engine // the one that the root's own settings name, or ""
}

// entryAs returns the entry for the folder in a role.
func (f *Folder) entryAs(r role) Entry {
	e := Entry{Folder: f, Library: r == library || r == template, DataDir: dataDir(f.tree, f.Dir)}
	switch {
	case r == unit:
		e.Kind = facts.TerragruntUnit
		e.DataDir = dataDir(f.tree, f.unit.WorkDir())
		e.Engine = f.NamedEngine()
	case r == template || r == unbuilt || f.project != nil:
		e.Kind = facts.Template
	case f.components != nil:
		e.Kind = facts.Stack
	}
	return e
}

// asRoot returns the folder as a root of whichever kind its files make it.
func (f *Folder) asRoot() Entry {
	if f.unit != nil {
		return f.entryAs(unit)
	}
	return f.entryAs(root)
}

// dataDir returns where init keeps its files when it is run in dir.
func dataDir(t *workspace.Tree, dir string) string {
	if chosen := os.Getenv("TF_DATA_DIR"); chosen != "" {
		return t.AsListed(workspace.Join(dir, chosen))
	}
	return path.Join(dir, filename.DataDir)
}
