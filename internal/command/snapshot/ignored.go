package snapshot

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// ignoredFiles returns the files of the repository that a root reads and that git ignores, in the order of their paths.
//
// Unlike a clean checkout, it counts the files that a pipeline writes, since a machine that lacks one does differ.
func (rec *recorder) ignoredFiles(r *facts.Root) []IgnoredFile {
	files := []IgnoredFile{}
	for _, name := range text.Distinct(slices.Concat(rec.ignoredInFolders(r), rec.ignoredAndNamed(r))) {
		src, _ := rec.ws.Read(name) // a file that cannot be read has an empty outline
		// Terragrunt writes its files again at each run, so they show only whether it has been run.
		if r.Kind != facts.TerragruntUnit || !terragrunt.IsSigned(src) {
			files = append(files, IgnoredFile{workspace.Rel(rec.top, name), outlineHash(r, name, src)})
		}
	}
	return files
}

// ignoredInFolders returns the ignored files that the engine finds by itself, in a root and its local modules.
// A folder that git ignores as a whole, such as vendor, does not make its files count.
func (rec *recorder) ignoredInFolders(r *facts.Root) (names []string) {
	list := tffile.Lister(tffile.NewReader(rec.ws.Tree).List)
	var refs []tffile.Ref
	for _, m := range r.Graph.Modules {
		if m.Package != nil || !workspace.Within(rec.top, m.Dir) {
			continue
		}
		refs = append(refs, list(m.Dir, filename.Config)...)
		if m.Via == nil || m.Via.AsRoot { // the engine reads no values and no tests in a called module
			refs = slices.Concat(refs, list.Values(m.Dir), list.Tests(m.Dir))
		}
	}
	for _, ref := range tffile.ReadBy(r.Engine.Release(), refs) {
		if name := path.Join(ref.Dir, ref.Base); rec.finder.Repository(ref.Dir).IgnoresByName(name) {
			names = append(names, name)
		}
	}
	return names
}

// ignoredAndNamed returns the ignored files that init's arguments, the config file or a unit's expressions name.
func (rec *recorder) ignoredAndNamed(r *facts.Root) []string {
	names := rec.finder.Pipelines.Files(r.Dir)
	if r.Kind == facts.TerragruntUnit && rec.finder.Unit(r.Dir) != nil {
		names = append(names, rec.finder.Unit(r.Dir).AllReads()...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		isOwnFile := workspace.Within(rec.top, name) && !filename.InSkipped(workspace.Rel(rec.top, name)) &&
			rec.ws.Has(path.Dir(name), path.Base(name)) && !rec.ws.IsDir(name)
		return !isOwnFile || !rec.finder.Repository(path.Dir(name)).Ignores(name)
	})
}
