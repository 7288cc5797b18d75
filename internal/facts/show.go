package facts

import (
	"fmt"
	"go/token"

	"github.com/lockaudit/lockaudit/internal/render/inert"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Path returns the root's folder as it is shown.
func (r *Root) Path() string { return workspace.Rel(r.WorkDir, r.Dir) }

// Locate shows a position in the user's own files.
func (r *Root) Locate(pos token.Position) report.Location {
	return report.Location{File: workspace.Rel(r.WorkDir, pos.Filename), Line: pos.Line, Column: pos.Column}
}

// Place returns a provider's entry in the lock, or else the first line that needs it.
func (r *Root) Place(p *Provider) report.Location {
	if p.Entry != nil {
		return r.Locate(p.Entry.VersionPos)
	}
	return r.Site(p.Needs[0].Module, p.Needs[0].Pos).Own
}

// Command returns a command line that runs the engine in this root.
func (r *Root) Command(args string) string {
	if r.Unit {
		// Left alone, Terragrunt would take tofu wherever that is installed, and would first reach for the backend.
		return fmt.Sprintf("terragrunt run --tf-path=%s --no-auto-init --working-dir=%s -- %s", r.Engine.Name, inert.Shell(r.Path()), args)
	}
	if r.Dir == r.WorkDir {
		return string(r.Engine.Name) + " " + args
	}
	return string(r.Engine.Name) + " -chdir=" + inert.Shell(r.Path()) + " " + args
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
	if m.Package == nil || r.Unit && !workspace.Within(m.Package.Dir, pos.Filename) { // a unit may override a line of its source
		return site
	}
	site.At.File = m.Package.Name + "/" + workspace.Rel(m.Package.Dir, pos.Filename)
	site.Own = r.Locate(OwnCall(m).Pos)
	return site
}

// OwnCall returns the user's call that brings in a downloaded module, or nil for one of the user's own.
func OwnCall(m *modules.Module) (call *modules.Call) {
	for ; m.Via != nil; m = m.Via.Caller {
		if m.Package != nil {
			call = m.Via
		}
	}
	return call
}
