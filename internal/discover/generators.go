package discover

import (
	"bytes"
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// generators finds the projects of tools that write Terraform code, and the folders that are templates.
type generators struct {
	ws       *workspace.Workspace
	files    *tffile.Reader
	projects once.Map[string, []*generatorProject] // by a folder that they hold
	tools    toolCache
}

// projectsAround returns the generators' projects that hold a folder, the nearest first.
func (g *generators) projectsAround(dir string) []*generatorProject {
	return g.projects.Get(dir, func() (projects []*generatorProject) {
		if p := generatorAt(g.ws.Tree, dir); p != nil {
			projects = append(projects, p)
		}
		if dir != "." && !g.ws.Has(dir, filename.GitDir) {
			projects = append(projects, g.projectsAround(path.Dir(dir))...)
		}
		return projects
	})
}

// The placeholders of Jinja and Go templates, of ERB, and of the tasks that replace tokens in a pipeline.
var placeholder = lazyregexp.New(`\{\{.*\}\}|\{%.*%\}|<%.*%>|#\{[\w.-]+\}#|__[A-Z][A-Z0-9_]*__`)

// placeholderIn returns the first line of a folder that the engine would refuse for a placeholder.
// A folder with a lock has been through init, so a placeholder there is a real fault.
func (g *generators) placeholderIn(folder *Folder) (diag.Span, bool) {
	if folder.hasLock {
		return diag.Span{}, false
	}
	for _, ref := range g.files.List(folder.Dir, filename.Config) {
		faults := g.files.Read(ref).Faults
		if len(faults) > 0 && hasPlaceholder(g.ws.Tree, faults[0].Pos) {
			return faults[0].Pos, true
		}
	}
	return diag.Span{}, false
}

// hasPlaceholder reports whether a line of a file holds something for a template engine to fill in.
func hasPlaceholder(t *workspace.Tree, at diag.Span) bool {
	src, _ := t.Read(at.Filename) // a file that cannot be read has no lines
	lines := bytes.Split(src, []byte("\n"))
	return at.Line > 0 && at.Line <= len(lines) && placeholder.Match(lines[at.Line-1])
}

// unreadGraph returns the graph of a template. It holds nothing but a gap that says why the folder is not read.
func (g *generators) unreadGraph(folder *Folder) *modules.Graph {
	gap := diag.Gap{Kind: diag.NotRead}
	switch p := folder.project; {
	case p != nil:
		gap.Pos = diag.Start(p.marker)
		gap.Reason = fmt.Sprintf("the roots that %s generates", p.tool)
		gap.Hint = fmt.Sprintf("run %s, and then: lockaudit %s", p.build, render.ShellWord(g.ws.Show(p.output)))
	case folder.claimedBy != nil:
		gap.Pos = diag.Start(folder.claimedBy.marker)
		gap.Reason = "a template for " + folder.claimedBy.tool
		gap.Hint = "audit what it generates"
	default:
		gap.Pos, _ = g.placeholderIn(folder)
		gap.Reason = "a template, which has placeholders and no lock file"
		gap.Hint = "audit it once it is filled in, or exclude it in " + filename.Settings
		gap.NeedsSetting = true
	}
	graph := &modules.Graph{Modules: []*modules.Module{{Dir: folder.Dir}}}
	graph.AddGap(graph.Modules[0], gap)
	return graph
}
