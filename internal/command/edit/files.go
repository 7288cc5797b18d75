// Package edit changes single strings in the user's files, and leaves every other byte as it is.
//
// The changes stay in memory. They can be audited as a patch over the tree, and are written by whoever finds them
// sound.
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
	files     map[string]*file

	Changes []Change // those that have been applied, in order
}

// Change is one string that was replaced, as a reader would quote it.
type Change struct {
	File     string
	Line     int
	Old, New string
}

type file struct {
	old, current []byte // old is nil for a new file
	pending      []splice
}

// splice replaces some bytes. One with no text in its change is only a part of a larger change.
type splice struct {
	start, end  int
	text        string
	change      Change
	mayMisalign bool // and so may upset the alignment of its neighbours
}

// New returns a workspace's files with no change yet. Only those that the given repositories would commit can be
// changed.
func New(ws *workspace.Workspace, tops Tops, isIgnored func(name string) bool) *Files {
	return &Files{ws: ws, tops: tops, isIgnored: isIgnored, files: map[string]*file{}}
}

// open returns a file that may be changed, and its name with any link followed.
func (f *Files) open(name string) (*file, string, error) {
	name, err := f.ws.Real(name)
	if err != nil {
		return nil, "", ErrComputed // the file exists only where a tool has put the root together
	}
	if known := f.files[name]; known != nil {
		return known, name, nil
	}
	top := f.ws.Top(path.Dir(name))
	// The second is a git submodule.
	if f.tops.Admit(f.ws, name) != nil || f.ws.Has(top, ".git") && !slices.Contains(f.tops, top) {
		return nil, "", ErrOutside
	}
	content, err := f.ws.Read(name)
	if err != nil {
		return nil, "", ErrComputed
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

// queue drops a splice that touches an earlier one of the same round. Many roots ask for the same, and any other can be
// asked for again.
func (f *file) queue(s splice) {
	if !slices.ContainsFunc(f.pending, func(other splice) bool {
		return s.start == other.start || s.start < other.end && other.start < s.end
	}) {
		f.pending = append(f.pending, s)
	}
}

// Apply ends a round, and reports whether it has changed anything.
func (f *Files) Apply() (changed bool) {
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		file := f.files[name]
		slices.SortFunc(file.pending, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
		var content []byte
		done, realign := 0, false
		for _, s := range file.pending {
			content, done = append(append(content, file.current[done:s.start]...), s.text...), s.end
			realign = realign || s.mayMisalign
			if s.change.New != "" {
				f.Changes = append(f.Changes, s.change)
			}
		}
		content = append(content, file.current[done:]...)
		if realign && bytes.Equal(hclwrite.Format(file.current), file.current) {
			content = hclwrite.Format(content) // a file that has passed terraform fmt still does
		}
		changed = changed || !bytes.Equal(content, file.current)
		file.current, file.pending = content, nil
	}
	return changed
}

// AddEdits adds whole files that another command has worked out, such as lock files.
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
