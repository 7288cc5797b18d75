// Package edit changes single strings in the user's files, and leaves every other byte as it is. The changes stay in
// memory, where they can be audited as a patch over the tree before anything is written.
//
// It also has what all the commands that change files share: where they may write, and how they report on it.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// The reasons why a string is not changed. Each completes a sentence that starts with the string.
var (
	ErrComputed  = errors.New("is computed, or is not written there as one plain string")
	ErrAmbiguous = errors.New("is written more than once in one expression")
	ErrOutside   = errors.New("lies outside the repository")
	ErrGenerated = errors.New("is in a generated file")
	ErrIgnored   = errors.New("is in a file that git ignores")
)

// Files is a tree with some changes. Changes are made in rounds: all those of one round take their positions from the
// files as the last round has left them, and [Files.Apply] ends a round.
type Files struct {
	ws        *workspace.Workspace
	tops      Tops
	isIgnored func(name string) bool
	ownerOf   OwnerFunc
	files     map[string]*file

	Changes   []Change // those that have been applied, in order
	CallFiles []string // the file of each call that was edited, in order

	StaleComments []StaleComment // those that the edits of calls have left as they were
}

// Change is one string that was replaced, as a reader would quote it.
type Change struct {
	File     string
	Line     int
	Old, New string
}

// file is the content of a file that is being edited.
type file struct {
	old, current []byte // old is nil for a new file
	pending      []splice
	index        *positions // of current, or nil until it is needed
}

// splice replaces the bytes from start to end by a text. Its change is zero if it only accompanies another
// splice, as a comment does.
type splice struct {
	start, end  int
	text        string
	change      Change
	mayMisalign bool // it adds an argument or a comment, which terraform fmt aligns with its neighbours
}

// New returns a workspace's files with no change yet. Only the files that git would commit in the given
// repositories can be changed.
func New(ws *workspace.Workspace, tops Tops, isIgnored func(name string) bool, ownerOf OwnerFunc) *Files {
	return &Files{ws: ws, tops: tops, isIgnored: isIgnored, ownerOf: ownerOf, files: map[string]*file{}}
}

// open returns a file for editing, and its name with any link followed. It fails for a file that must not be edited:
// one outside the repositories, a generated or vendored one, or one that git ignores. written is the string that is
// to change, or "".
func (f *Files) open(name, written string) (*file, string, error) {
	name, err := f.ws.Real(name)
	if err != nil {
		return nil, "", ErrComputed // the file exists only where a tool has put the root together
	}
	if known := f.files[name]; known != nil {
		return known, name, nil
	}
	top := f.ws.Top(path.Dir(name))
	inSubmodule := f.ws.Has(top, ".git") && !slices.Contains(f.tops, top)
	if inSubmodule || f.tops.CheckWritable(f.ws, name) != nil {
		return nil, "", ErrOutside
	}
	content, err := f.ws.Read(name)
	if err != nil {
		return nil, "", ErrComputed
	}
	if owner := f.ownerOf(name, written); owner != nil {
		return nil, "", newOwnedError(f.ws, owner)
	}
	if isGenerated(content) {
		return nil, "", ErrGenerated
	}
	if f.isIgnored(name) {
		return nil, "", ErrIgnored
	}
	f.files[name] = &file{old: content, current: content}
	return f.files[name], name, nil
}

// queue adds a splice to the current round, unless it overlaps one that is queued already. Roots that share a line
// usually ask for the same edit, and a different one can be asked for again in the next round.
func (f *file) queue(s splice) {
	overlaps := func(other splice) bool { return s.start == other.start || s.start < other.end && other.start < s.end }
	if !slices.ContainsFunc(f.pending, overlaps) {
		f.pending = append(f.pending, s)
	}
}

// Apply ends a round by making the queued edits in memory. It reports whether any file has changed.
func (f *Files) Apply() (changed bool) {
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		file := f.files[name]
		slices.SortFunc(file.pending, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
		for _, s := range file.pending {
			if s.change.New != "" {
				f.Changes = append(f.Changes, s.change)
			}
		}
		content := spliced(file.current, file.pending)
		changed = changed || !bytes.Equal(content, file.current)
		file.current, file.pending, file.index = content, nil, nil
	}
	return changed
}

// spliced returns src with some splices made, which must be in order. If terraform fmt would have left src as it is, it
// leaves the result as it is too.
func spliced(src []byte, splices []splice) (content []byte) {
	done, realign := 0, false
	for _, s := range splices {
		content = append(content, src[done:s.start]...)
		content = append(content, s.text...)
		done = s.end
		realign = realign || s.mayMisalign
	}
	content = append(content, src[done:]...)
	if realign && bytes.Equal(hclwrite.Format(src), src) {
		return hclwrite.Format(content)
	}
	return content
}

// AddEdits adds the new content of whole files that another command has worked out, such as lock files.
func (f *Files) AddEdits(edits []safewrite.Edit) {
	for _, e := range edits {
		f.files[workspace.Name(e.Path)] = &file{old: e.Old, current: e.New}
	}
}

// Names returns the files that have changed, in order.
func (f *Files) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.files)), func(name string) bool {
		return bytes.Equal(f.files[name].old, f.files[name].current)
	})
}

// Edit returns what has to be written for one of [Files.Names].
func (f *Files) Edit(name string) safewrite.Edit {
	return safewrite.Edit{Path: f.ws.Disk.Path(name), Old: f.files[name].old, New: f.files[name].current}
}

// Patch returns the changes so far, to be laid over the tree.
func (f *Files) Patch() *workspace.Patch {
	patch := workspace.NewPatch()
	for _, name := range f.Names() {
		patch.PutContent(name, f.files[name].current)
	}
	return patch
}
