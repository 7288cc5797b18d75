package gather

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// cleanCheckout is how the files of a clean checkout differ from the working tree.
type cleanCheckout struct {
	working  *Gatherer
	personal map[string][]string // the files that only the working tree has, by folder
}

// Clean returns a gatherer that sees the working tree as CI does: without the files that git ignores, and without the
// shell's TF_VAR_ values. Commands that write use it, so that what they write is right for everyone.
func (g *Gatherer) Clean() *Gatherer {
	clean := &cleanCheckout{working: g, personal: map[string][]string{}}
	patch := workspace.NewPatch()
	for _, top := range g.Request.Tops(g.Workspace) {
		for _, file := range g.Finder.Repository(top).PersonalFiles() {
			patch.Remove(file)
			clean.personal[path.Dir(file)] = append(clean.personal[path.Dir(file)], file)
		}
	}
	v := g.view
	if len(clean.personal) > 0 {
		v = g.patchedView("", patch)
	}
	v.clean = clean
	return newGatherer(g.Run, v)
}

// Working returns the gatherer that a clean one was made from. For any other, it returns g itself.
func (g *Gatherer) Working() *Gatherer {
	if g.view.clean == nil {
		return g
	}
	return g.view.clean.working
}

// PersonalInputs says in words what a root may read in the working tree and not in a clean checkout, such as
// "override.tf, which git ignores". It returns "" if there is nothing, or if g is not for a clean checkout.
func (g *Gatherer) PersonalInputs(r *facts.Root) string {
	if g.view.clean == nil {
		return ""
	}
	if files := g.view.clean.filesOf(r, g.Finder); len(files) > 0 {
		for i, file := range files {
			files[i] = path.Base(file) // so that roots with like files get one line
		}
		return text.Some(text.Distinct(files), 2) + ", which git ignores"
	}
	if computesSources(r.Graph) && slices.ContainsFunc(os.Environ(), isVariable) {
		return "this shell's TF_VAR_ values"
	}
	return ""
}

// filesOf returns the files that only the working tree has, and that a root would read. finder is for the clean files.
func (c *cleanCheckout) filesOf(r *facts.Root, finder *discover.Finder) (files []string) {
	dirs := []string{r.Dir, path.Join(r.Dir, filename.TestDir)}
	for _, m := range r.Graph.Modules {
		dirs = append(dirs, m.Dir)
	}
	for _, dir := range dirs {
		for _, file := range c.personal[dir] {
			if filename.ReadByEngine(file) {
				files = append(files, file)
			}
		}
	}
	if r.Kind != facts.TerragruntUnit || finder.Unit(r.Dir) == nil {
		return files
	}
	for _, name := range finder.Unit(r.Dir).Absent {
		if c.working.Workspace.Has(path.Dir(name), path.Base(name)) {
			files = append(files, name)
		}
	}
	return files
}

// computesSources reports whether the source of any call in a graph depends on variables.
func computesSources(graph *modules.Graph) bool {
	isComputed := func(call *modules.Call) bool { return call.Source.Computed() || !call.Source.IsKnown() }
	return slices.ContainsFunc(graph.Modules, func(m *modules.Module) bool {
		return slices.ContainsFunc(m.Calls, isComputed)
	})
}

// isVariable reports whether a name or an entry of the environment sets an input variable.
func isVariable(name string) bool { return strings.HasPrefix(name, "TF_VAR_") }

// lookUpWithoutVariables is [os.LookupEnv] in an environment that has no TF_VAR_ values.
func lookUpWithoutVariables(name string) (string, bool) {
	if isVariable(name) {
		return "", false
	}
	return os.LookupEnv(name)
}
