package modules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// outliner returns the function that records a unit's source for the module lock, file by file. That function returns
// nil for a folder that a record could not stand for, because it has a state or an invalid file. merged is the root
// folder that was made of the source.
func outliner(loader *Loader, source place, merged *tfdir.Folder) func() *modlock.Folder {
	return func() *modlock.Folder {
		t, dir := loader.files.Tree(), source.Dir
		if t.Has(dir, filename.State) {
			return nil
		}
		outline := &modlock.Folder{Path: workspace.Rel(source.Package.Dir, dir)}
		configs, tests := loader.files.List(dir, filename.Config), tffile.Lister(loader.files.List).Tests(dir)
		for _, ref := range slices.Concat(configs, tests) {
			f := loader.read(ref)
			if f.Broken || len(f.Faults) > 0 {
				return nil
			}
			file := modlock.OutlineFile(f, ref, dir, merged)
			src, _ := t.Read(ref.Target) // it has just been parsed, so it can be read
			file.Generated = terragrunt.IsSigned(src)
			outline.Files = append(outline.Files, file)
		}
		if t.Has(dir, filename.Lock) {
			outline.Files = append(outline.Files, modlock.File{Name: filename.Lock})
		}
		return outline
	}
}
