package terragrunt

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Unit is a folder where Terragrunt is run. It is never changed once it is read.
type Unit struct {
	Dir string

	// Home holds the unit's files. It is Dir, or the template that a stack copies, or "" if that is not at hand.
	Home string

	Source        *Source         // nil if the unit has no source
	Engine        lockfile.Engine // set if terraform_binary names an engine
	EnginePos     diag.Span       // of terraform_binary
	Constraint    string          // terraform_version_constraint
	ConstraintPos diag.Span

	Deploys      bool // the unit has a source or an include of its own, and so is not just a parent
	Template     bool // the unit works only once it has been copied elsewhere
	Excluded     bool // run --all passes over it
	InitUpgrades bool // its extra_arguments give init -upgrade
	CallsModules bool // a generated file has a module block

	Parents   []string // the folders whose terragrunt.hcl the unit includes
	Reads     []string // the files that its expressions read, sorted
	Absent    []string // the files that its expressions looked for and did not find
	Variables []string // the environment variables that its source and its files depend on, sorted
	Missing   []MissingFile

	file          unitFile
	stack         *stackPlan // nil unless a stack generates the unit
	outcome       Outcome    // as far as it does not depend on the source's files
	generated     generatedFiles
	copyFilter    copyFilter
	preconditions preconditions
	dependencies  []dependency
	hooksMayAdd   bool   // a hook may add files before init
	cacheDir      string // download_dir, or .terragrunt-cache
	committedLock string // the lock file that is committed in the folder which a stack fills, or ""
}

// Folder returns where the unit's files are, or would be.
func (u *Unit) Folder() string { return cmp.Or(u.Home, u.Dir) }

// MayBeReplaced reports whether nothing can be concluded about the unit's files, whatever its source holds.
func (u *Unit) MayBeReplaced() bool { return u.outcome.Uncertainty == MayReplace }

// Errors returns the errors on which Terragrunt stops, whatever the unit's source holds.
func (u *Unit) Errors() []diag.Diagnostic {
	return slices.Concat(u.outcome.Errors, u.dependencyCycles())
}

// StackDir returns the folder in which terragrunt stack generate makes the unit, or "" if no stack does.
func (u *Unit) StackDir() (dir string) {
	for place := u.file.place.Stack; place != nil; place = place.Stack {
		dir = place.Dir
	}
	return dir
}

// AllReads returns [Unit.Reads] together with the files that a string only names, such as a hook's script, and the
// folders that fileset lists or that its stack copies. That takes an evaluation of its own. A file whose name is
// unknown is left out.
func (u *Unit) AllReads() []string {
	reads := text.Union(u.Reads, u.file.allReads())
	if u.stack != nil {
		return text.Union(reads, u.stack.folders)
	}
	return reads
}

// Change is a fixed set of names that differ between two versions of the files. It must be comparable.
type Change interface{ Touches(name string) bool }

// ReadsChange reports whether a change touches one of [Unit.AllReads]. It evaluates the unit only as a last resort.
func (u *Unit) ReadsChange(c Change) bool {
	return slices.ContainsFunc(u.Reads, c.Touches) || u.stack != nil && u.stack.hasFolderIn(c) ||
		slices.ContainsFunc(u.file.allReads(), c.Touches)
}
