package facts

import (
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Path returns the root's folder as it is shown.
func (s *Setup) Path() string { return workspace.Rel(s.WorkDir, s.Dir) }

// ShowPath returns a path that the engine resolves from the root, as it is written from the working directory.
func (s *Setup) ShowPath(written string) string {
	if filepath.IsAbs(written) {
		return written
	}
	return workspace.Rel(s.WorkDir, workspace.Join(s.Dir, written))
}

// Locate converts a position in the user's own files to the form in which it is shown.
func (s *Setup) Locate(pos diag.Span) report.Location { return locate(s.WorkDir, pos) }

func locate(workDir string, pos diag.Span) report.Location {
	end := pos.End()
	return report.Location{
		File:      workspace.Rel(workDir, pos.Filename),
		Line:      pos.Line,
		Column:    pos.Column,
		EndLine:   end.Line,
		EndColumn: end.Column,
	}
}

// Place returns a provider's entry in the lock, or else the first line that needs it.
func (r *Root) Place(p *Provider) report.Location {
	if p.Entry != nil {
		return r.Locate(VersionOf(p.Entry))
	}
	return r.Site(p.Requirements[0].Module, p.Requirements[0].Pos).Own
}

// Site is a position in a module, as it is shown.
type Site struct {
	At  report.Location
	Own report.Location // At, or for a line in a downloaded module, the user's call that brings it in
	Via string          // the chain of calls from the root, such as module.a.module.b
}

// Downloaded reports whether the line is not the user's to edit.
func (s Site) Downloaded() bool { return s.At != s.Own }

// Site converts a position in a module to the form in which it is shown. A file of a downloaded module
// is named by its package.
func (r *Root) Site(m *modules.Module, pos diag.Span) Site {
	site := Site{At: r.Locate(pos), Own: r.Locate(pos), Via: m.Path()}
	// The root's own files may override a line of its source.
	if m.Package == nil || r.Kind.Assembled() && !workspace.Within(m.Package.Dir, pos.Filename) {
		return site
	}
	site.At.File = m.Package.Name + "/" + workspace.Rel(m.Package.Dir, pos.Filename)
	site.Own = r.Locate(m.OwnCall().Pos)
	return site
}
