package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/address"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Source is the module that a unit is a copy of.
type Source struct {
	Pos     syntax.Span
	Written string // the source as a module block would spell it; "" if it is not known
	Version string // of a registry module
	Label   string // replaces Written in reports, if Written holds a path of this machine

	Dir string // of a module on this machine
	Top string // the folder before the //, all of which is copied with Dir

	Folders []string // Dir, or the folder that each branch of an unknown condition names
	Guesses []string // other folders of this repository that the source may stand for

	key cacheKey
}

// Parse reads a source that is known.
func (s *Source) Parse(engine lockfile.Engine) source.Source {
	parsed, _ := source.Parse(s.Written, engine) // Written was checked when the unit was read
	return parsed.Labelled(s.Label)
}

// locator finds the folders that a unit's source leads to.
type locator struct {
	tree  *workspace.Tree
	place *repo.Place
	top   string // of the repository
}

// read returns the source that terraform.source sets, or nil if it sets none.
func (l locator) read(chosen tgconfig.Setting) (s *Source, o Outcome) {
	written, known := chosen.Text()
	if !chosen.IsSet() || known && written == "" {
		return nil, o
	}
	s = &Source{}
	if d := chosen.Doubt(); d != nil {
		o.hide(Partial, gapIn("terraform.source", d))
		s.Folders, s.Guesses = l.guess(trace.On(chosen.Value).Possibilities())
	} else if a, err := address.Parse(written, l.context()); errors.Is(err, address.ErrUnknownForm) {
		o.hide(Partial, Gap{chosen.Pos, fmt.Sprintf("terraform.source (%s) is of a form that lockaudit does not know", source.Redact(written))})
	} else if err != nil {
		o.refuse(refusal.InvalidSource(chosen.Pos, written, err))
	} else {
		s = l.locate(a)
	}
	s.Pos = chosen.Pos
	return s, o
}

func (l locator) context() address.Context {
	return address.Context{Dir: l.place.Dir, Top: l.top, RegistryHost: os.Getenv("TG_TF_DEFAULT_REGISTRY_HOST"), IsDir: l.tree.IsDir}
}

func (l locator) locate(a address.Address) *Source {
	s := &Source{Written: a.Written, Version: a.Version, Label: a.Label, key: cacheKey{a.URL, a.Query, a.Subdir}}
	switch a.Kind {
	case address.Registry:
	case address.Remote:
		s.Guesses = l.matching(path.Join(l.top, a.Subdir)) // many remote sources name the unit's own repository, at a tag
	case address.Local:
		s.Top, s.Dir = l.place.Actual(a.Top), l.place.Actual(path.Join(a.Top, a.Subdir))
		if resolved, err := l.tree.Real(s.Dir); err == nil {
			s.Dir, s.Folders = resolved, []string{resolved}
		}
		if resolved, err := l.tree.Real(s.Top); err == nil {
			s.Top = resolved
		}
	}
	return s
}

// guess returns [Source.Folders] and [Source.Guesses] for a source that fits one of some patterns, in which each * is unknown.
func (l locator) guess(patterns []string) (folders, guesses []string) {
	for _, pattern := range patterns {
		if a, glob := address.Guess(pattern, l.context()); glob != "" {
			guesses = append(guesses, l.matching(glob)...)
		} else {
			s := l.locate(a)
			folders, guesses = append(folders, s.Folders...), append(guesses, s.Guesses...)
		}
	}
	return folders, guesses
}

// matching returns the folders of the repository that fit a glob. It leaves out a folder with a lock file, which is a root of its own.
func (l locator) matching(glob string) (dirs []string) {
	if glob == l.top || !workspace.Within(l.top, glob) {
		return nil
	}
	matches, _ := fs.Glob(l.tree, glob) // a malformed glob matches nothing
	for _, match := range matches {
		if dir, err := l.tree.Real(match); err == nil && !l.tree.Has(dir, filename.Lock) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
