package tffile

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Ref is a file as one folder has it.
type Ref struct {
	filename.Name        // of the folder's entry, which decides the syntax even if the entry is a link
	Dir, Base     string // the folder and the entry
	Target        string // where the content is, with every link followed
}

// Lister returns the files of one kind in a folder, in name order.
// [Reader.List] is the usual one. A root that is put together from several folders has its own.
type Lister func(dir string, kind filename.Kind) []Ref

// RefTo returns the entry of a folder as a file of some kind. It reports false if an engine would not read it as that.
func RefTo(dir, base, target string, kind filename.Kind) (Ref, bool) {
	name := filename.Of(base)
	skipped := name.Hidden() && (kind == filename.Config || kind == filename.Mock)
	return Ref{name, dir, base, target}, name.Kind == kind && !skipped
}

// Tests returns the test files of the root in dir: those beside it, and those in its tests folder.
func (list Lister) Tests(dir string) []Ref {
	return append(list(dir, filename.Test), list(path.Join(dir, filename.TestDir), filename.Test)...)
}

// Values returns the variable files in dir that the engine loads unasked, the weakest first.
func (list Lister) Values(dir string) []Ref {
	var usual, auto []Ref
	for _, ref := range list(dir, filename.Values) {
		if ref.DefaultValues() {
			usual = append(usual, ref)
		} else if ref.AutoValues() {
			auto = append(auto, ref)
		}
	}
	return append(usual, auto...)
}

// ReadBy keeps the files that a release reads: OpenTofu takes x.tofu in place of x.tf.
func ReadBy(r feature.Release, files []Ref) []Ref {
	type slot struct {
		dir, stem string
		isJSON    bool
	}
	shadowed := map[slot]bool{}
	for _, f := range files {
		if f.Tofu {
			shadowed[slot{f.Dir, f.Stem, f.JSON}] = true
		}
	}
	return slices.DeleteFunc(files, func(f Ref) bool {
		if f.Tofu {
			return !r.Has(feature.TofuFiles)
		}
		return r.Has(feature.TofuFiles) && shadowed[slot{f.Dir, f.Stem, f.JSON}]
	})
}
