package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/source"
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
	Pos     diag.Span
	Given   string // the value of terraform.source, credentials and all; "" if it is not known
	Written string // the source as a module block would spell it; "" if it is not known
	Version string // of a registry module
	Label   string // replaces Written in reports, if Written holds a path of this machine

	Dir string // of a module on this machine
	Top string // the folder before the //, all of which is copied with Dir

	Folders []string // Dir, or the folder that each branch of an unknown condition names
	Guesses []string // other folders of this repository that the source may stand for

	VersionPos diag.Span // of terraform.version; zero if Version is a part of the source

	key      cacheKey
	replaced bool // the environment has put another source in the place of the written one
}

// Parse reads a source that is known.
func (s *Source) Parse(engine lockfile.Engine) source.Source {
	parsed, _ := source.Parse(s.Written, engine) // Written was checked when the unit was read
	return parsed.Labelled(s.Label)
}

// locator finds the folders that a unit's source leads to.
type locator struct {
	tree *workspace.Tree
	view *repo.View
	env  pipeline.Env
	base string // the folder that a relative source starts from
}

// fromCatalog is the argument with which, since Terragrunt 1.1, a source stays relative to its template when a stack
// copies that.
const fromCatalog = "update_source_with_cas"

// sourceBase returns the folder that a relative source at a place starts from, given the setting [fromCatalog] beside
// it.
func sourceBase(place *repo.Place, staysInCatalog tgconfig.Setting) string {
	if staysInCatalog.Is("true") {
		return place.Home
	}
	return place.Dir
}

// read returns the source that terraform.source and terraform.version set, or nil if they set none.
func (l locator) read(chosen, version tgconfig.Setting) (s *Source, o Outcome) {
	written, known := chosen.Text()
	if !known {
		written, known = address.WithoutCredentials(trace.On(chosen.Value))
	}
	mapped, obstacle := address.Replace(written, l.env)
	switch {
	case obstacle != "":
		chosen.Pos = cmp.Or(chosen.Pos, diag.Start(path.Join(l.view.Place.Home, filename.Unit)))
		o.hide(Partial,
			Gap{Pos: chosen.Pos, Reason: "terraform.source depends on " + obstacle, Remedy: address.ReplaceRemedy})
		s = &Source{replaced: true}
	case !chosen.IsSet() || known && written == "":
		return nil, o
	case !known && chosen.Doubt() != nil:
		s, o = l.readUnknown(chosen)
	default:
		s, o = l.readKnown(chosen.Pos, mapped)
		s.replaced = mapped != written
	}
	s.Pos, s.Given = chosen.Pos, written
	if version.IsSet() && o.isClear() && !s.replaced {
		o = s.constrain(version)
	}
	return s, o
}

func (l locator) readKnown(pos diag.Span, written string) (s *Source, o Outcome) {
	switch a, err := address.Parse(written, l.context()); {
	case errors.Is(err, address.ErrUnknownForm):
		o.hide(Partial, Gap{
			Pos: pos,
			Reason: fmt.Sprintf("terraform.source (%s) is of a form that lockaudit does not know",
				source.Redact(written)),
		})
	case err != nil:
		o.refuse(refusal.InvalidSource(pos, written, err))
	default:
		return l.locate(a), o
	}
	return new(Source), o
}

// readUnknown follows a source that is made from a private value, if that leads to a folder of the repository.
// Any other source would bring the value into a report or a request.
func (l locator) readUnknown(chosen tgconfig.Setting) (s *Source, o Outcome) {
	s = new(Source)
	s.Folders, s.Guesses = l.guess(trace.On(chosen.Value).Possibilities())
	written, private := chosen.PrivateText()
	if a, err := address.Parse(written, l.context()); private && err == nil && a.Kind == address.Local {
		_, topErr := l.view.Probe(a.Top)
		switch _, err := l.view.Probe(path.Join(a.Top, a.Subdir)); {
		case err == nil && topErr == nil:
			return l.locate(a.Tidied(l.base)), o
		case errors.Is(err, fs.ErrNotExist):
			o.refuse(refusal.LeadsNowhere(chosen.Pos, "terraform.source"))
			return s, o
		}
	}
	o.hide(Partial, gapIn("terraform.source", chosen.Doubt()))
	return s, o
}

// constrain takes the version of a registry module from terraform.version, which Terragrunt has had since 1.1.1.
func (s *Source) constrain(version tgconfig.Setting) (o Outcome) {
	fits := strings.HasPrefix(s.key.url, "tfr://") && s.Version == ""
	switch {
	case !fits && version.Pos.Filename == s.Pos.Filename:
		o.refuse(refusal.MisplacedVersion(version.Pos))
	case !fits: // a parent may hold a version for other units
	case version.Doubt() != nil:
		o.hide(Partial, gapIn("terraform.version", version.Doubt()))
		*s = Source{Pos: s.Pos}
	default:
		s.Version, _ = version.Text()
		// The cache is named for the release that was chosen, which is not known here.
		s.VersionPos, s.key = version.Pos, cacheKey{}
	}
	return o
}

func (l locator) context() address.Context {
	return address.Context{
		Dir: l.base, Top: l.view.Top, RegistryHost: os.Getenv("TG_TF_DEFAULT_REGISTRY_HOST"), IsDir: l.tree.IsDir,
	}
}

func (l locator) locate(a address.Address) *Source {
	s := &Source{Written: a.Written, Version: a.Version, Label: a.Label, key: cacheKey{a.URL, a.Query, a.Subdir}}
	switch a.Kind {
	case address.Registry:
	case address.Remote:
		// Many remote sources name the unit's own repository, at a tag.
		s.Guesses = l.matching(path.Join(l.view.Top, a.Subdir))
	case address.Local:
		s.Top, s.Dir = l.view.Place.Actual(a.Top), l.view.Place.Actual(path.Join(a.Top, a.Subdir))
		if resolved, err := l.tree.Real(s.Dir); err == nil {
			s.Dir, s.Folders = resolved, []string{resolved}
		}
		if resolved, err := l.tree.Real(s.Top); err == nil {
			s.Top = resolved
		}
	}
	return s
}

// guess returns [Source.Folders] and [Source.Guesses] for a source that fits one of some patterns, in which each * is
// unknown.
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

// matching returns the folders of the repository that fit a glob. It leaves out a folder with a lock file, which is a
// root of its own.
func (l locator) matching(glob string) (dirs []string) {
	if glob == l.view.Top || !workspace.Within(l.view.Top, glob) {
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
