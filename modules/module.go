package modules

import (
	"archive/zip"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Module is a folder of configuration as one root uses it.
// A folder appears more than once in a graph only where its callers make it call different things.
type Module struct {
	Dir             string
	Via             *Call         // the last call on a shortest path from the root; nil for the root
	Package         *Package      // nil unless the module is remote, or lies in a remote one
	Providers       []Requirement // the module's own; [Graph.Providers] collects those of all modules
	RequiredVersion []Constraint  // on the engine
	Calls           []*Call

	// folder is kept for the module lock. It is nil for the user's own modules, where it would only take memory.
	folder *tfdir.Folder
}

// Path returns a shortest chain of calls from the root, such as module.platform.module.eks. It is "" for the root.
func (m *Module) Path() string {
	var names []string
	for ; m.Via != nil; m = m.Via.Caller {
		names = append(names, m.Via.Name)
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// Below returns the module and all that it calls, however indirectly.
func (m *Module) Below() []*Module {
	modules, seen := []*Module{m}, map[*Module]bool{m: true}
	for i := 0; i < len(modules); i++ {
		for _, call := range modules[i].Calls {
			if target := call.Target; target != nil && !seen[target] {
				seen[target] = true
				modules = append(modules, target)
			}
		}
	}
	return modules
}

// Variables returns the variables that a remote module declares. It returns nil for one of the user's own modules.
func (m *Module) Variables() []tffile.Variable {
	if m.folder == nil {
		return nil
	}
	return m.folder.Variables.Items
}

// OwnCall returns the call in the user's own code that brings in this remote module, however indirectly.
// It returns nil for one of the user's own modules.
func (m *Module) OwnCall() (call *Call) {
	for ; m.Via != nil; m = m.Via.Caller {
		if m.Package != nil {
			call = m.Via
		}
	}
	return call
}

// onDisk reports whether the module's folder is one that the engine could open too.
func (m *Module) onDisk() bool {
	return m.Package == nil || m.Package.From == Installed || !workspace.Within(m.Package.Dir, m.Dir)
}

// Call is a module block, a test's run block, or the source of a Terragrunt unit.
type Call struct {
	// Written gives the call these fields, which are shared between graphs and must not be changed:
	//
	//	Name    string     // such as module.NAME or run.NAME
	//	Source  Source
	//	Version Constraint
	//	Pos     Position   // of the source
	*tfdir.WrittenCall

	Caller   *Module
	Target   *Module  // nil if the module could not be seen
	Outdated string   // what is installed for this call, if init would replace it
	Locked   *Package // what the module lock has for this call, without a Dir; or nil

	OutdatedVersion string // the installed version, if that is all that init would change

	Fallback *Diagnostic // why a record or an installed copy stands in for the download that was wanted, or nil

	Unrecorded      bool // it is remote, and there is a module lock with no record of it
	AsRoot          bool // it is a Terragrunt unit's source: the root is a copy of this module
	VersionInSource bool // the version is a parameter of the source, as in tfr://, and not an argument

	ref    *gitRef   // nil unless git was asked
	site   *callSite // nil unless Mismatches can tell
	loader *Loader   // nil unless the call is remote
}

// Label names the call with its source, for a message.
func (c *Call) Label() string { return fmt.Sprintf("%s (%s)", c.Name, c.Source) }

// Package is a remote module as it was downloaded, with all the folders in it.
type Package struct {
	Name    string // SOURCE@VERSION
	Version string // in a registry; otherwise empty
	Commit  string // in git; empty for an installed package
	Hash    string // of its content; for an installed package, only if there is a record to compare it with or to make
	Dir     string // its top; a package that is not on the disk has a name that only the loader can open
	From    PackageSource
	Grown   bool // the installed package has more files than its record, and the same configuration

	record  *modlock.Record // nil unless From is Recorded
	cache   *packageCache   // set wherever Hash was computed, for [Package.inventory]
	archive *zip.Reader     // see [Download.Archive]
}

// PackageSource says where a package was read from.
type PackageSource int

// The places that a package is read from.
const (
	Installed  PackageSource = iota // from the disk, where init or Terragrunt has put it
	Downloaded                      // during this run
	Recorded                        // from the module lock, which has only an outline of it
)

// place is the folder of a module, with the package that holds it if it is remote.
type place struct {
	Dir     string
	Package *Package
}
