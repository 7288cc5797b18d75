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
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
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
	return parsed.WithLabel(s.Label)
}

// sourceResolver finds the folders that a unit's source leads to.
type sourceResolver struct {
	view *tgconfig.View
	env  pipeline.Env
	base string // the folder that a relative source starts from
}

// updateSourceWithCAS is the argument with which, since Terragrunt 1.1, a source stays relative to its template
// when a stack copies that template.
const updateSourceWithCAS = "update_source_with_cas"

// sourceBase returns the folder that a relative source at a place starts from. withCAS is the
// [updateSourceWithCAS] beside that source.
func sourceBase(place *tgconfig.Place, withCAS tgconfig.Setting) string {
	if withCAS.Is("true") {
		return place.Home
	}
	return place.Dir
}

// resolve returns the source that terraform.source and terraform.version set, or nil if they set none.
func (r sourceResolver) resolve(setting, version tgconfig.Setting) (s *Source, o Outcome) {
	written, known := setting.Text()
	if !known {
		written, known = withoutCredentials(tgeval.MarkedText(setting.Value))
	}
	mapped, unknown := applySourceMap(written, r.env)
	switch {
	case unknown != nil:
		setting.Pos = cmp.Or(setting.Pos, diag.Start(path.Join(r.view.Place.Home, filename.Unit)))
		unknown.Pos = setting.Pos
		o.addUnknown(MayAdd, "terraform.source", unknown)
		s = &Source{replaced: true}
	case !setting.IsSet() || known && written == "":
		return nil, o
	case !known && setting.Reason() != nil:
		s, o = r.resolveUnknown(setting)
	default:
		s, o = r.resolveKnown(setting.Pos, mapped)
		s.replaced = mapped != written
	}
	s.Pos, s.Given = setting.Pos, written
	if version.IsSet() && o.isEmpty() && !s.replaced {
		o = s.setVersion(version)
	}
	return s, o
}

// resolveKnown returns the source for a text that is known. It is empty if the text cannot be followed.
func (r sourceResolver) resolveKnown(pos diag.Span, written string) (s *Source, o Outcome) {
	switch a, err := parseAddress(written, r.addressContext()); {
	case err == nil:
		return r.sourceAt(a), o
	case errors.Is(err, errUnknownForm):
		reason := fmt.Sprintf("terraform.source (%s) is of a form that lockaudit does not know", source.Redact(written))
		o.addGap(MayAdd, diag.Gap{Pos: pos, Reason: reason})
	default:
		message := fmt.Sprintf("terraform.source, %q, is invalid: %v", source.Redact(written), err)
		o.reject(diag.Diagnostic{Pos: pos, Message: message})
	}
	return new(Source), o
}

// resolveUnknown returns a source whose text is unknown, with the folders that it may stand for. One that is made
// from a private value is followed if it leads to a folder of the repository. To follow any other would bring the
// value into a report or a request.
func (r sourceResolver) resolveUnknown(setting tgconfig.Setting) (s *Source, o Outcome) {
	s = new(Source)
	s.Folders, s.Guesses = r.guess(tgeval.MarkedText(setting.Value).Patterns())
	written, private := setting.PrivateText()
	if a, err := parseAddress(written, r.addressContext()); private && err == nil && a.kind == localAddress {
		_, topErr := r.view.Probe(a.top)
		switch _, err := r.view.Probe(path.Join(a.top, a.key.subdir)); {
		case err == nil && topErr == nil:
			return r.sourceAt(a.cleaned(r.base)), o
		case errors.Is(err, fs.ErrNotExist):
			o.reject(*tgconfig.PrivatePathError(setting.Pos, "terraform.source"))
			return s, o
		}
	}
	o.addUnknown(MayAdd, "terraform.source", setting.Reason())
	return s, o
}

// setVersion takes the version of a registry module from terraform.version, which Terragrunt has had since 1.1.1.
func (s *Source) setVersion(version tgconfig.Setting) (o Outcome) {
	fits := strings.HasPrefix(s.key.url, "tfr://") && s.Version == ""
	switch {
	case !fits && version.Pos.Filename == s.Pos.Filename:
		o.reject(diag.Diagnostic{
			Pos:     version.Pos,
			Message: "terraform.version needs a tfr:// source without ?version=",
			Hint:    "give the version in one place",
		})
	case !fits: // a parent may hold a version for other units
	case version.Reason() != nil:
		o.addUnknown(MayAdd, "terraform.version", version.Reason())
		*s = Source{Pos: s.Pos}
	default:
		s.Version, _ = version.Text()
		// The cache is named for the release that was chosen, which is not known here.
		s.VersionPos, s.key = version.Pos, cacheKey{}
	}
	return o
}

func (r sourceResolver) addressContext() addressContext {
	return addressContext{
		dir:          r.base,
		top:          r.view.Top,
		registryHost: os.Getenv("TG_TF_DEFAULT_REGISTRY_HOST"),
		isDir:        r.view.IsDir,
	}
}

// sourceAt returns the source for an address, with the folders of the repository that it leads to.
func (r sourceResolver) sourceAt(a address) *Source {
	s := &Source{Written: a.written, Version: a.version, Label: a.label, key: a.key}
	switch a.kind {
	case registryAddress:
	case remoteAddress:
		// Many remote sources name the unit's own repository, at a tag.
		s.Guesses = r.foldersMatching(path.Join(r.view.Top, a.key.subdir))
	case localAddress:
		s.Top = r.view.Place.OnDisk(a.top)
		s.Dir = r.view.Place.OnDisk(path.Join(a.top, a.key.subdir))
		if resolved := r.view.Real(s.Dir); resolved != "" {
			s.Dir, s.Folders = resolved, []string{resolved}
		}
		s.Top = cmp.Or(r.view.Real(s.Top), s.Top)
	}
	return s
}

// guess returns [Source.Folders] and [Source.Guesses] for a source that fits one of some patterns, in
// which each * is an unknown part.
func (r sourceResolver) guess(patterns []string) (folders, guesses []string) {
	for _, pattern := range patterns {
		if a, glob := guessAddress(pattern, r.addressContext()); glob != "" {
			guesses = append(guesses, r.foldersMatching(glob)...)
		} else {
			s := r.sourceAt(a)
			folders = append(folders, s.Folders...)
			guesses = append(guesses, s.Guesses...)
		}
	}
	return folders, guesses
}

// foldersMatching returns the folders of the repository that fit a glob. It leaves out a folder with a lock
// file, which is a root of its own.
func (r sourceResolver) foldersMatching(glob string) (dirs []string) {
	if glob == r.view.Top || !workspace.Within(r.view.Top, glob) {
		return nil
	}
	for _, match := range r.view.Matching(glob) {
		if dir := r.view.Real(match); dir != "" && !r.view.Has(dir, filename.Lock) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
