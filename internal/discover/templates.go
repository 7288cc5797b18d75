package discover

import (
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// projectsAround returns the generators' projects that hold a folder, the nearest first.
func (f *Finder) projectsAround(dir string) []*generatorProject {
	return f.projects.Get(dir, func() (projects []*generatorProject) {
		if p := generatorAt(f.ws.Tree, dir); p != nil {
			projects = append(projects, p)
		}
		if dir != "." && !f.ws.Has(dir, filename.GitDir) {
			projects = append(projects, f.projectsAround(path.Dir(dir))...)
		}
		return projects
	})
}

// addProjects notes which generator a folder's code is for, or else whether the folder is the top of one that builds
// roots.
func (f *Finder) addProjects(folder *Folder) {
	for _, p := range f.projectsAround(folder.Dir) {
		switch {
		case folder.HoldsCode() && p.Claims(folder.Dir, folder.locked):
			folder.claimedBy, folder.Computed = p, false
			return
		case !folder.HoldsCode() && p.Dir == folder.Dir && p.Output != "":
			folder.project = p
			return
		}
	}
}

// InTemplate reports whether a folder holds a generator's input, so that a lock file there is the generator's to copy.
func (f *Finder) InTemplate(dir string) bool {
	return slices.ContainsFunc(f.projectsAround(dir), func(p *generatorProject) bool { return p.Claims(dir, true) })
}

// isBuilt reports whether a project's output is at hand with its lock files, so that the real roots are audited in its
// place.
func (l *layout) isBuilt(p *generatorProject) bool {
	return slices.ContainsFunc(l.dirs, func(dir string) bool {
		return workspace.Within(p.Output, dir) && l.finder.Folder(dir).locked
	})
}

// unlessTemplate takes back the guess that a folder is a root if the engine would stumble over a placeholder there.
func (l *layout) unlessTemplate(f *Folder, guess role) role {
	if guess == root {
		if _, found := l.finder.placeholderIn(f); found {
			return unbuilt
		}
	}
	return guess
}

// placeholderIn returns the first line of a folder that the engine would refuse for a placeholder.
// A folder with a lock has been through init, so a placeholder there is a real fault.
func (f *Finder) placeholderIn(folder *Folder) (diag.Span, bool) {
	if folder.locked {
		return diag.Span{}, false
	}
	for _, ref := range f.loader.Files().List(folder.Dir, filename.Config) {
		faults := f.loader.Files().Read(ref).Faults
		if len(faults) > 0 && hasPlaceholder(f.ws.Tree, faults[0].Pos) {
			return faults[0].Pos, true
		}
	}
	return diag.Span{}, false
}

// templateGraph returns a graph with nothing in it but the reason why the folder is not read.
func (f *Finder) templateGraph(dir string) *modules.Graph {
	gap := diag.Gap{Kind: diag.NotRead}
	switch folder := f.Folder(dir); {
	case folder.project != nil:
		p := folder.project
		gap.Pos, gap.Reason = diag.Start(p.Mark), fmt.Sprintf("the roots that %s generates", p.Tool)
		gap.Hint = fmt.Sprintf("run %s, and then: lockaudit %s", p.Build, render.ShellWord(f.ws.Show(p.Output)))
	case folder.claimedBy != nil:
		gap.Pos, gap.Reason = diag.Start(folder.claimedBy.Mark), "a template for "+folder.claimedBy.Tool
		gap.Hint = "audit what it generates"
	default:
		gap.Pos, _ = f.placeholderIn(folder)
		gap.Reason = "a template, which has placeholders and no lock file"
		gap.Hint = fmt.Sprintf("audit it once it is filled in, or exclude it in %s", filename.Settings)
		gap.NeedsSetting = true
	}
	g := &modules.Graph{Modules: []*modules.Module{{Dir: dir}}}
	g.AddGap(g.Modules[0], gap)
	return g
}
