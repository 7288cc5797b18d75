package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// choose returns the roots and then the libraries that the options ask for, each in path order.
// Under review, a deleted path stands for what it was a part of. That, or a file that is no part of anything, may leave the answer empty.
func (a *auditor) choose(b *base) ([]entry, error) {
	var chosen []entry
	why, mayBeEmpty := "no part of any root or library", false
	for _, arg := range a.given() {
		found, name, err := a.pick(arg)
		switch {
		case b == nil:
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNoFiles):
			if followed, known := b.follow(arg); known {
				found, err, mayBeEmpty = followed, nil, true
			}
		case err == nil && len(a.Roots) == 0:
			found, mayBeEmpty = slices.Concat(found, b.stranded(name)), mayBeEmpty || !a.tree.IsDir(name)
		}
		if err != nil {
			return nil, err
		}
		if chosen = append(chosen, found...); a.config.Excludes(name) || a.tree.IsDir(name) {
			why = "excluded in the config file"
		}
	}
	if len(chosen) == 0 && !mayBeEmpty {
		return nil, fmt.Errorf("%s: nothing to audit: %s", strings.Join(a.given(), ", "), why)
	}
	if a.Sharers {
		chosen = append(chosen, a.sharers(chosen)...)
	}
	slices.SortFunc(chosen, func(x, y entry) int {
		return cmp.Or(cmp.Compare(min(y.role, root), min(x.role, root)), cmp.Compare(workspace.Rel(a.workDir, x.dir), workspace.Rel(a.workDir, y.dir)))
	})
	return slices.Compact(chosen), nil
}

func (a *auditor) pick(arg string) (found []entry, name string, err error) {
	if name = workspace.Join(a.workDir, arg); arg != "" {
		if found = a.generatedBelow(name); found != nil {
			return found, name, nil
		}
	}
	if name, err = a.resolve(arg); err != nil {
		return nil, ".", err
	}
	if len(a.Roots) > 0 {
		found, err = a.takeAsRoot(name)
	} else {
		found, err = a.search(name)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", arg, err)
	}
	return found, name, err
}

// sharers returns the other roots that use one of the same lock files. Most repositories have none, and are only listed.
func (a *auditor) sharers(chosen []entry) []entry {
	locks, dirs := map[string]bool{}, folderSet{}
	for _, e := range chosen {
		locks[a.lockName(e.dir)], dirs[e.dir] = true, true
	}
	shares := func(dir string) bool { return !dirs[dir] && locks[a.lockName(dir)] }
	repo := a.repositoryOf(chosen[0].dir)
	if !slices.ContainsFunc(repo.scan().dirs, shares) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(repo.layout().entries), func(e entry) bool { return e.role < root || !shares(e.dir) })
}

var (
	errNotFolder = errors.New("--root takes a folder")
	errNoFiles   = errors.New("no Terraform, OpenTofu or Terragrunt files")
)

func (a *auditor) takeAsRoot(dir string) ([]entry, error) {
	if !a.tree.IsDir(dir) {
		return nil, errNotFolder
	}
	if _, err := a.tree.List(dir); err != nil {
		return nil, err
	}
	switch f := a.folder(dir); {
	case f.terragrunt != nil:
		return []entry{{f, unit}}, nil
	case f.configured:
		return []entry{{f, root}}, nil
	}
	return nil, fmt.Errorf("%w in this folder itself", errNoFiles)
}

// search returns what lies below a folder, or else what the folder or the file is a part of.
func (a *auditor) search(name string) ([]entry, error) {
	repo := a.repositoryOf(name)
	if !a.tree.IsDir(name) {
		wide := repo.layout()
		return wide.reaching(wide.holders(name)), nil
	}
	below := a.scanBelow(repo, name)
	if i := slices.IndexFunc(below.unreadable, func(dir string) bool { return !a.config.Excludes(dir) }); i >= 0 {
		return nil, fmt.Errorf("%s cannot be read, and may hold roots: allow it, or exclude it in the config file", workspace.Rel(a.workDir, below.unreadable[i]))
	}
	near := a.layoutOf(repo, below.dirs)
	if len(near.dirs) == 0 {
		return nil, errNoFiles
	}
	// The callers of a module count, even if it keeps a root of its own below it as an example.
	isModule := func(entries []entry) bool {
		return a.folder(name).configured && !slices.ContainsFunc(entries, func(e entry) bool { return e.dir == name })
	}
	if name == repo.top || selfEvident(near.entries) && !isModule(near.entries) {
		return near.entries, nil
	}
	wide := repo.layout()
	if _, covered := slices.BinarySearch(repo.scan().dirs, name); !covered {
		wide = a.layoutOf(repo, text.Distinct(slices.Concat(below.dirs, repo.scan().dirs)))
	}
	inside := slices.DeleteFunc(slices.Clone(wide.entries), func(e entry) bool { return !slices.Contains(near.dirs, e.dir) })
	switch {
	case !slices.ContainsFunc(inside, func(e entry) bool { return e.role >= root }):
		return wide.reaching(slices.DeleteFunc(slices.Clone(near.dirs), a.config.Excludes)), nil
	case isModule(inside):
		return append(inside, wide.reaching([]string{name})...), nil
	}
	return inside, nil
}

// selfEvident reports whether the entries are roots beyond doubt, so that callers need not be sought in the whole repository.
func selfEvident(entries []entry) bool {
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(e entry) bool {
		if e.role == unit {
			return !standsAlone(e.terragrunt)
		}
		return !e.Backend || !e.locked
	})
}

// reaching returns the entries that are, or that call, one of the folders.
func (l *layout) reaching(dirs []string) []entry {
	callers := l.callers.spread(folderSet{}, dirs...)
	return slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return !callers[e.dir] })
}

// holders returns the folders whose audit a file is part of.
func (l *layout) holders(file string) []string {
	dir, name := path.Dir(file), path.Base(file)
	return slices.DeleteFunc(slices.Clone(l.dirs), func(candidate string) bool {
		listing, _ := l.tree.List(candidate)
		linked := slices.ContainsFunc(listing, func(e workspace.Entry) bool {
			return e.Type&fs.ModeSymlink != 0 && l.tree.RealEntry(e) == file
		})
		tested := path.Base(dir) == "tests" && path.Dir(dir) == candidate && strings.Contains(name, "test.")
		inherited := appliesBelow.MatchString(name) && workspace.Within(outsideMise(dir), candidate)
		u := l.folder(candidate).terragrunt
		read := u != nil && slices.Contains(u.Reads, file)
		return candidate != dir && !linked && !tested && !inherited && !read
	})
}

// appliesBelow matches the files that hold settings for all the folders under them.
var appliesBelow = regexp.MustCompile(`^(\.lockaudit\.hcl|\.gitignore|\.\w+-versions?|(\.?mise.*|config)\.toml)$`)

func outsideMise(dir string) string {
	for slices.Contains([]string{"mise", ".mise", ".config"}, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return dir
}
