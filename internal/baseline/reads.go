package baseline

import (
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// readersOfChange returns a test for whether one of some roots reads a changed file from outside its own folders.
// The commit's code need not be looked at, since a folder whose code differs is affected anyway.
func readersOfChange(s *sides, c *change, roots []facts.Setup) func(dir string) bool {
	repo := s.repoNow()
	code := repo.ReachedFrom(dirsOf(roots))
	paths := make([][]outsidePath, len(code))
	parallel.Each(parallel.Local(), len(code), func(i int) { paths[i] = outsidePathsIn(s.now.Finder, code[i]) })

	var readers []string              // the folders that read a changed file by a path from their own
	fromRoot := map[string][]string{} // the folders that read each path that starts at the root
	baseNames := c.baseNames()
	for i, dir := range code {
		for _, p := range paths[i] {
			first, _, _ := strings.Cut(strings.TrimLeft(p.name, "./"), "/")
			switch {
			case p.fromModule && c.Touches(path.Join(dir, p.name)):
				readers = append(readers, dir)
			case !p.fromModule && (first == "" || baseNames[first]): // no other path is worth trying from each root
				fromRoot[p.name] = append(fromRoot[p.name], dir)
			}
		}
	}
	reads := repo.CallersOf(readers)
	starts := map[string][]string{}
	for _, r := range roots {
		starts[r.Dir] = rootModules(s, r)
	}
	for name, dirs := range fromRoot {
		touched := func(dir string) bool { return c.Touches(path.Join(dir, name)) }
		for caller := range repo.CallersOf(dirs) {
			reads[caller] = reads[caller] || slices.ContainsFunc(starts[caller], touched)
		}
	}
	return func(dir string) bool { return reads[dir] }
}

// rootModules returns the folders that path.root may stand for. A tool may run the engine in a module that it is given.
func rootModules(s *sides, r facts.Setup) []string {
	if r.Kind.Assembled() {
		return append([]string{r.Dir}, s.now.Finder.Folder(r.Dir).Calls...)
	}
	return []string{r.Dir}
}

// outsidePathsIn returns the paths in a folder's code and variables files that lead out of it,
// and the sources of its mock providers.
func outsidePathsIn(finder *discover.Finder, dir string) (paths []outsidePath) {
	files, pipeline := finder.Files(), finder.Pipelines.For(dir)
	list := pipeline.Lister(files.List, dir)
	code := slices.DeleteFunc(list(dir, filename.Config), func(ref tffile.Ref) bool {
		file := files.ReadForSurvey(ref)
		return !file.HasDots && !file.Broken
	})
	for _, ref := range slices.Concat(code, list(dir, filename.Values)) {
		src, _ := files.Tree().Read(ref.Target) // the audit reports a file that cannot be read
		paths = append(paths, outsidePaths(src, ref.JSON)...)
	}
	for _, ref := range pipeline.Tests(list, dir) {
		for _, p := range files.ReadForSurvey(ref).Providers {
			if source := p.MockSource(); source != "" {
				paths = append(paths, outsidePath{workspace.Rel(dir, workspace.Join(dir, source)), true})
			}
		}
	}
	return paths
}
