package gather

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// Clean returns a gatherer for a clean checkout of the working tree, which is what CI has and a command that writes
// goes by. It has none of the files that git ignores, and takes no TF_VAR_ value from the shell. Only g has to be
// closed.
func (g *Gatherer) Clean() *Gatherer {
	clean, patch := *g, workspace.NewPatch()
	clean.working, clean.personal = g, map[string][]string{}
	for _, top := range g.Request.Tops(g.Workspace) {
		for _, file := range g.Finder.Repository(top).PersonalFiles() {
			patch.Remove(file)
			clean.personal[path.Dir(file)] = append(clean.personal[path.Dir(file)], file)
		}
	}
	if len(clean.personal) > 0 {
		return clean.Patched(patch)
	}
	clean.addReaders("", g.Graphs.fetcher, nil)
	return &clean
}

// Working returns the gatherer that a clean one was made from. For any other, it returns g itself.
func (g *Gatherer) Working() *Gatherer { return cmp.Or(g.working, g) }

// Personal names what the working tree has, a clean checkout lacks, and a root may read. It returns "" if there is
// nothing.
func (g *Gatherer) Personal(r *facts.Root) string {
	if g.working == nil {
		return ""
	}
	dirs := []string{r.Dir, path.Join(r.Dir, filename.TestDir)}
	computes := false
	for _, m := range r.Graph.Modules {
		dirs = append(dirs, m.Dir)
		computes = computes || slices.ContainsFunc(m.Calls, func(call *modules.Call) bool {
			return call.Source.Computed() || call.Source.Kind == ""
		})
	}
	var files []string
	for _, dir := range dirs {
		files = append(files, slices.DeleteFunc(slices.Clone(g.personal[dir]), func(file string) bool {
			return !filename.ReadByEngine(file)
		})...)
	}
	if r.Kind == facts.TerragruntUnit {
		isMissingHereToo := func(name string) bool { return !g.working.Workspace.Has(path.Dir(name), path.Base(name)) }
		if u := g.Finder.Unit(r.Dir); u != nil {
			files = append(files, slices.DeleteFunc(slices.Clone(u.Absent), isMissingHereToo)...)
		}
	}
	switch {
	case len(files) > 0:
		for i, file := range files {
			files[i] = path.Base(file) // so that roots with like files get one line
		}
		return text.Some(text.Distinct(files), 2) + ", which git ignores"
	case computes && slices.ContainsFunc(os.Environ(), isVariable):
		return "this shell's TF_VAR_ values"
	}
	return ""
}

func isVariable(name string) bool { return strings.HasPrefix(name, "TF_VAR_") }

// lookUpClean is [os.LookupEnv] without the values of variables.
func lookUpClean(name string) (string, bool) {
	if isVariable(name) {
		return "", false
	}
	return os.LookupEnv(name)
}

func (g *Gatherer) getenv() func(name string) (string, bool) {
	if g.working != nil {
		return lookUpClean
	}
	return os.LookupEnv
}
