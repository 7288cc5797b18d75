package tffile

import (
	"errors"
	"io/fs"
	"path"
	"sync/atomic"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/reference"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Reader parses each file once, however many roots reach it. It is safe for concurrent use.
type Reader struct {
	tree  *workspace.Tree
	base  *Reader // for the tree that this one was patched from, or nil
	files once.Map[parseKey, *File]

	surveyed   once.Map[parseKey, bool] // whether each file may have what a survey reads
	references once.Map[parseKey, reference.Arguments]
	large      atomic.Bool // it has held more than manyFiles
}

// parseKey identifies one parse. Links with different endings can have one file read in different ways.
type parseKey struct {
	target   string
	kind     filename.Kind
	isJSON   bool
	override bool
}

// NewReader reads from a tree.
func NewReader(t *workspace.Tree) *Reader { return &Reader{tree: t} }

// Beside returns a reader for a patched version of the same tree. The two share the files that are unchanged.
func (r *Reader) Beside(t *workspace.Tree) *Reader { return &Reader{tree: t, base: r} }

// Tree returns the tree that the files are read from.
func (r *Reader) Tree() *workspace.Tree { return r.tree }

// List is the [Lister] of ordinary folders.
func (r *Reader) List(dir string, kind filename.Kind) []Ref {
	listing, _ := r.tree.List(dir) // a folder that cannot be listed is reported where a call enters it
	var files []Ref
	for i, entry := range listing {
		if ref, ok := RefTo(dir, entry.Name, entry.Path, kind); ok && !entry.Type.IsDir() {
			ref.Target = r.tree.RealEntry(entry)
			if files == nil {
				files = make([]Ref, 0, len(listing)-i)
			}
			files = append(files, ref)
		}
	}
	return files
}

// Read returns what a file says. If the file cannot be read or parsed, the result holds a fault or a gap.
// Callers may share the result, so none may change it.
func (r *Reader) Read(ref Ref) *File {
	if r.base != nil && r.tree.Unchanged(path.Dir(ref.Target)) {
		return r.base.Read(ref)
	}
	key := parseKeyOf(ref)
	return r.files.Get(key, func() *File {
		p := parsers.Get().(*parser)
		defer parsers.Put(p)
		src, err := r.tree.ReadInto(p.buffer[:], key.target)
		if err != nil {
			return r.unreadable(key.target, err)
		}
		return p.parse(key, src)
	})
}

// References returns where a file reads the outputs of modules. That takes a parse of its own, of all of the file.
func (r *Reader) References(ref Ref) reference.Arguments {
	if r.base != nil && r.tree.Unchanged(path.Dir(ref.Target)) {
		return r.base.References(ref)
	}
	return r.references.Get(parseKeyOf(ref), func() reference.Arguments {
		src, _ := r.tree.Read(ref.Target) // Read reports a file that cannot be read
		return reference.In(ref.Target, src, ref.JSON, ref.Override())
	})
}

// manyFiles is how many files a reader may hold before it gives up those that were merged.
const manyFiles = 20_000

// IsLarge reports whether the reader has ever held so many files that memory matters more than a second parse.
func (r *Reader) IsLarge() bool {
	if !r.large.Load() && r.files.Len() > manyFiles {
		r.large.Store(true)
	}
	return r.large.Load()
}

// ForgetMerged drops the files of a folder that has been merged, if the reader [Reader.IsLarge].
// They are unlikely to be read again, and are parsed anew if they are.
func (r *Reader) ForgetMerged(refs []Ref) {
	if r.IsLarge() {
		for _, ref := range refs {
			if path.Dir(ref.Target) == ref.Dir { // the target of a link may serve many folders
				r.files.Forget(parseKeyOf(ref))
			}
		}
	}
}

func parseKeyOf(ref Ref) parseKey { return parseKey{ref.Target, ref.Kind, ref.JSON, ref.Override()} }

// unreadable returns the File for an error in reading: a gap if it is too large, and otherwise a fault.
func (r *Reader) unreadable(name string, err error) *File {
	if errors.Is(err, workspace.ErrTooLarge) {
		return tooLarge(name, err)
	}
	fault := r.tree.WithSpelling(syntax.Unreadable(name, err), name, "")
	return &File{Broken: true, Absent: errors.Is(err, fs.ErrNotExist), Faults: []diag.Diagnostic{fault}}
}

// tooLarge returns a File with a gap and no fault, since the engine may well read what lockaudit does not.
func tooLarge(name string, why error) *File {
	gap := diag.Gap{
		Kind:        diag.NotRead,
		Pos:         diag.Start(name),
		Reason:      "the file is " + why.Error(),
		Hint:        "split the file",
		BeyondLimit: true,
	}
	return &File{Broken: true, Gap: &gap}
}
