package discover

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Request is what the user has asked for.
// Its paths are the operating system's, absolute or relative to the working directory.
type Request struct {
	Paths []string // folders to search, and files to trace to their roots; none means the working directory
	Roots []string // folders to take as roots, in place of a search
}

// Given returns the paths that say what to audit. There is at least one.
func (r Request) Given() []string {
	switch {
	case len(r.Roots) > 0:
		return r.Roots
	case len(r.Paths) > 0:
		return r.Paths
	}
	return []string{"."}
}

// Tops returns the top folders of the repositories that the request is about.
func (r Request) Tops(ws *workspace.Workspace) []string {
	var tops []string
	for _, given := range r.Given() {
		tops = append(tops, ws.Top(ws.Nearest(given)))
	}
	return text.Distinct(tops)
}

// Pick is what one of the given paths stands for.
type Pick struct {
	Entries    []Entry
	Name       string // of the path in the workspace
	MayBeEmpty bool   // it is no mistake if the path stands for nothing
}

// Picker says what a path stands for. [Finder.Pick] is the usual one.
type Picker func(req Request, given string) (Pick, error)

// ErrNoFiles is the error for a folder that holds nothing to audit.
var ErrNoFiles = errors.New("no Terraform, OpenTofu or Terragrunt files")

var errNotFolder = errors.New("--root takes a folder")

// Choose returns the roots and then the libraries that a request asks for, each in path order.
func (f *Finder) Choose(req Request, pick Picker) ([]Entry, error) {
	var chosen []Entry
	mayBeEmpty := false
	why := "no part of any root or library"
	for _, given := range req.Given() {
		p, err := pick(req, given)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, p.Entries...)
		mayBeEmpty = mayBeEmpty || p.MayBeEmpty
		if f.excludes(p.Name) || f.ws.IsDir(p.Name) {
			why = "excluded in the config file"
		}
	}
	if len(chosen) == 0 && !mayBeEmpty {
		return nil, fmt.Errorf("%s: nothing to audit: %s", strings.Join(req.Given(), ", "), why)
	}
	return inOrder(f.ws, chosen), nil
}

// inOrder sorts entries as reports list them, the roots before the libraries, and removes duplicates.
func inOrder(ws *workspace.Workspace, entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int {
		switch {
		case a.Library == b.Library:
			return cmp.Compare(ws.Show(a.Dir), ws.Show(b.Dir))
		case a.Library:
			return 1
		}
		return -1
	})
	return slices.Compact(entries)
}

// Pick returns the entries that one path of a request stands for. With --root that is the folder itself, and otherwise
// what [Finder.Search] finds. The path may also be that of units which a Terragrunt stack has yet to generate.
func (f *Finder) Pick(req Request, given string) (Pick, error) {
	if given != "" {
		p := Pick{Name: f.ws.Given(given)}
		for _, u := range f.units.generatedBelow(p.Name) {
			p.Entries = append(p.Entries, f.Folder(u.Dir).entryAs(unit))
		}
		if p.Entries != nil {
			return p, nil
		}
	}
	name, err := f.ws.Resolve(given)
	if err != nil {
		return Pick{Name: "."}, err
	}
	var entries []Entry
	if len(req.Roots) == 0 {
		entries, err = f.Search(name)
	} else {
		entries = make([]Entry, 1)
		entries[0], err = f.AsRoot(name)
	}
	if err != nil {
		return Pick{Name: name}, fmt.Errorf("%s: %w", given, err)
	}
	return Pick{Entries: entries, Name: name}, nil
}

// AsRoot returns a folder as a root, whatever calls it. It fails unless the folder itself has code.
func (f *Finder) AsRoot(dir string) (Entry, error) {
	if !f.ws.IsDir(dir) {
		return Entry{}, errNotFolder
	}
	if _, err := f.ws.List(dir); err != nil {
		return Entry{}, err
	}
	if folder := f.Folder(dir); folder.HoldsCode() {
		return folder.asRoot(), nil
	}
	return Entry{}, fmt.Errorf("%w in this folder itself", ErrNoFiles)
}

// Search returns the roots and libraries below a folder. For a module or a file, it returns those that it is a part of.
func (f *Finder) Search(name string) ([]Entry, error) {
	repo := f.Repository(name)
	if !f.ws.IsDir(name) {
		wide := repo.layout()
		return wide.entriesReaching(wide.ownersOf(name)), nil
	}
	below := repo.scanBelow(name)
	if i := slices.IndexFunc(below.unreadable, func(dir string) bool { return !f.excludes(dir) }); i >= 0 {
		return nil, fmt.Errorf("%s cannot be read, and may hold roots: allow it, or exclude it in the config file",
			f.ws.Show(below.unreadable[i]))
	}
	near := layoutOf(repo, below.dirs) // it knows only the calls from below name, and wide knows them all
	if len(near.dirs) == 0 {
		return nil, ErrNoFiles
	}
	// The callers of a module count, even if the module keeps a root of its own below it as an example.
	isModule := func(entries []Entry) bool {
		return f.Folder(name).hasConfig && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Dir == name })
	}
	if name == repo.Top || areCertainRoots(near.entries) && !isModule(near.entries) {
		return near.entries, nil
	}
	wide := repo.layout()
	if _, covered := slices.BinarySearch(repo.Dirs(), name); !covered {
		wide = layoutOf(repo, text.Distinct(slices.Concat(below.dirs, repo.Dirs())))
	}
	inside := wide.entriesIn(near.dirs)
	switch {
	case !slices.ContainsFunc(inside, func(e Entry) bool { return !e.Library }):
		return wide.entriesReaching(slices.DeleteFunc(slices.Clone(near.dirs), f.excludes)), nil
	case isModule(inside):
		return append(inside, wide.entriesReaching([]string{name})...), nil
	}
	return inside, nil
}

// areCertainRoots reports whether all the entries are roots whatever calls them, so that the rest of the repository
// need not be read.
func areCertainRoots(entries []Entry) bool {
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(e Entry) bool {
		if e.Kind == facts.TerragruntUnit {
			return !isSelfContained(e.unit)
		}
		return !e.Backend || !e.hasLock
	})
}
