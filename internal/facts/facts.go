// Package facts is what is known about a root once everything has been read.
// The audit fills it in; rules and views only look at it.
package facts

import (
	"fmt"
	"go/token"

	"github.com/lockaudit/lockaudit/internal/constraint"
	"github.com/lockaudit/lockaudit/internal/gitignore"
	"github.com/lockaudit/lockaudit/internal/platform"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/internal/tree"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
	"github.com/lockaudit/lockaudit/selections"
)

// Root is a root module, or a library that is audited in its place.
type Root struct {
	Dir     string
	WorkDir string // what paths are shown relative to
	Library bool
	Unit    bool // of Terragrunt

	Engine      Engine
	Platforms   []platform.Platform
	Lock        Lock
	VersionFile *selections.VersionFile
	Reported    *selections.Reported // nil unless the engine was asked in this root
	Installed   map[lockfile.Address][]constraint.Version

	// Graph has no modules where the configuration is not read at all; Unread then says why.
	Graph  *modules.Graph
	Unread *report.Gap

	// These are derived from the rest by [Root.Derive].
	Providers       []*Provider // needed or locked, by address
	RequiredVersion Demands
	Calls           []Call // those to remote modules
}

// Engine is the program that a root is judged for.
type Engine struct {
	Name    lockfile.Engine
	Version constraint.Version
	Source  VersionSource
	Silence string // why the binary gave no version, where that was the last resort
}

// VersionSource says where an engine's version came from.
type VersionSource int

// The sources, from the strongest to the weakest after the first.
const (
	NotKnown VersionSource = iota
	FromFlag
	FromConfig
	FromVersionFile
	FromBinary
)

// Lock is a root's lock file.
type Lock struct {
	Name    string
	File    *lockfile.File // nil if there is none
	Faults  []lockfile.Fault
	Ignored *gitignore.Pattern // nil if git would keep it
}

// Valid reports whether there is a lock that the engine would read.
func (l Lock) Valid() bool { return l.File != nil && len(l.Faults) == 0 }

// Whole reports whether every requirement was seen.
func (r *Root) Whole() bool { return r.Unread == nil && r.Graph.Whole() }

// Empty reports whether the engine finds no file to read, as Terraform does among .tofu files. init then does nothing.
func (r *Root) Empty() bool {
	return r.Unread == nil && r.Whole() && len(r.Graph.Modules[0].Files) == 0
}

// Path returns the root's folder as it is shown.
func (r *Root) Path() string { return tree.Rel(r.WorkDir, r.Dir) }

// Locate shows a position in the user's own files.
func (r *Root) Locate(pos token.Position) report.Location {
	return report.Location{File: tree.Rel(r.WorkDir, pos.Filename), Line: pos.Line, Column: pos.Column}
}

// Command returns a command line that runs the engine in this root.
func (r *Root) Command(args string) string {
	if r.Unit {
		// Left alone, Terragrunt would take tofu wherever that is installed, and would first reach for the backend.
		return fmt.Sprintf("terragrunt run --tf-path=%s --no-auto-init --working-dir=%s -- %s", r.Engine.Name, text.Shell(r.Path()), args)
	}
	if r.Dir == r.WorkDir {
		return string(r.Engine.Name) + " " + args
	}
	return string(r.Engine.Name) + " -chdir=" + text.Shell(r.Path()) + " " + args
}

// Site is a position as it is shown.
type Site struct {
	At  report.Location
	Own report.Location // At, or for a line in a downloaded module, the user's call that brings it in
	Via string
}

// Downloaded reports whether the line is not the user's to edit.
func (s Site) Downloaded() bool { return s.At != s.Own }

// Site shows a position in a module.
func (r *Root) Site(m *modules.Module, pos token.Position) Site {
	site := Site{At: r.Locate(pos), Own: r.Locate(pos), Via: m.Path()}
	if m.Package == nil {
		return site
	}
	site.At.File = m.Package.Name + "/" + tree.Rel(m.Package.Dir, pos.Filename)
	for ; m.Via != nil; m = m.Via.Caller {
		if m.Package != nil {
			site.Own = r.Locate(m.Via.Pos)
		}
	}
	return site
}
