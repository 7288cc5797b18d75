package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Source is the module that a unit is a copy of.
type Source struct {
	Pos     syntax.Span
	Written string // as a module block would have it; "" if it is not known
	Version string // of a registry module
	Label   string // stands for Written where that holds a path of this machine

	Dir string // of a module on this machine
	Top string // what is copied with it: all before the //

	Folders []string // Dir, or what each branch of an unknown condition names
	Guesses []string // other folders of this repository that it may stand for

	url, query, subdir string // as Terragrunt spells them in the names of its cache
}

// Parse reads a source that is known.
func (s *Source) Parse(engine lockfile.Engine) source.Source {
	parsed, _ := source.Parse(s.Written, engine) // it has been checked
	return parsed.Labelled(s.Label)
}

func (u *Unit) readSource(s *scope) {
	chosen := s.strongest("terraform", "source")
	written, known := chosen.text()
	if !chosen.isSet() || known && written == "" {
		return
	}
	u.Source = &Source{Pos: chosen.pos}
	if d := chosen.doubt(); d != nil {
		u.own.hide(Partial, d.hides("terraform.source"))
		for _, possible := range markOf(chosen.value).possibilities() {
			u.guess(possible)
		}
		return
	}
	switch parsed, err := u.parseSource(written); {
	case errors.Is(err, errUnknownForm):
		u.own.hide(Partial, Gap{chosen.pos, fmt.Sprintf("terraform.source (%s) is of a form that lockaudit does not know", source.Redact(written))})
	case err != nil:
		u.own.refuse(syntax.Problem{Pos: chosen.pos, Message: fmt.Sprintf("terraform.source, %q, is invalid: %v", source.Redact(written), err)})
	default:
		parsed.Pos, u.Source = chosen.pos, parsed
	}
}

var (
	errUnknownForm = errors.New("unknown form")

	localRepository = regexp.MustCompile(`^git::[./]`)
	looksRemote     = regexp.MustCompile(`^[^./][^/]*[.:]|\*`)
)

func (u *Unit) parseSource(written string) (*Source, error) {
	address, query, _ := strings.Cut(written, "?")
	values, _ := url.ParseQuery(query) // the parameters that do parse are returned
	s := &Source{query: values.Encode()}
	address, s.subdir = source.CutSubdir(address)
	if strings.HasPrefix(address, "tfr://") {
		return s, s.inRegistry(address, values.Get("version"))
	}
	if localRepository.MatchString(address) {
		repository := workspace.Join(u.Dir, strings.TrimPrefix(address, "git::"))
		rest := strings.TrimPrefix(written, address)
		written, s.Label = "git::file://"+absolute(repository)+rest, "git::"+workspace.Rel(u.top, repository)+rest
	} else if strings.HasPrefix(address, "gitlab.com/") {
		written = "git::https://" + written
	}
	parsed, err := source.ParseRemote(written)
	switch {
	case err == nil && (parsed.Kind != source.File || parsed.Archive() != ""):
		s.Written, s.url, s.subdir = written, parsed.Address, parsed.Subdir
		if parsed.Kind != source.HTTP && parsed.Kind != source.File {
			s.url = string(parsed.Kind) + "::" + s.url
		}
		s.Guesses = u.matching(path.Join(u.top, s.subdir)) // many name this very repository, at a tag
		return s, nil
	case err != nil && looksRemote.MatchString(address) && !u.reader.tree.IsDir(workspace.Join(u.Dir, address)), strings.Contains(s.subdir, "*"):
		return nil, errUnknownForm
	}
	u.onThisMachine(s, workspace.Join(u.Dir, strings.TrimPrefix(address, "file://")))
	return s, nil
}

func (s *Source) inRegistry(address, version string) error {
	host, module, _ := strings.Cut(strings.TrimPrefix(address, "tfr://"), "/")
	s.url, s.Version = address, version
	s.Written = path.Join(cmp.Or(host, os.Getenv("TG_TF_DEFAULT_REGISTRY_HOST")), module)
	if subdir := path.Clean(s.subdir); subdir != "." {
		s.Written += "//" + subdir
	}
	if parsed, err := source.Parse(s.Written, lockfile.Terraform); err != nil || parsed.Kind != source.Registry {
		if strings.Count(strings.Trim(module, "/"), "/") == 2 {
			return errUnknownForm // Terragrunt takes hosts and names that the engines do not
		}
		return errors.New("write tfr://HOST/NAMESPACE/NAME/SYSTEM, or leave HOST out and keep the three slashes")
	}
	return nil
}

func (u *Unit) onThisMachine(s *Source, top string) {
	s.url = "file://" + absolute(top)
	s.Written = dotted(workspace.Rel(u.Dir, top))
	if s.subdir != "" {
		s.Written += "//" + s.subdir
	}
	s.Top, s.Dir = u.place.actual(top), u.place.actual(path.Join(top, s.subdir))
	if resolved, err := u.reader.tree.Real(s.Dir); err == nil {
		s.Dir, s.Folders = resolved, []string{resolved}
	}
	if resolved, err := u.reader.tree.Real(s.Top); err == nil {
		s.Top = resolved
	}
}

// dotted makes a relative path one that is local to the engines too.
func dotted(name string) string {
	switch {
	case name == "." || name == "..":
		return name + "/."
	case strings.HasPrefix(name, "../"):
		return name
	}
	return "./" + name
}

// guess notes where a source that is not known may lead. Each * in the pattern is an unknown part.
func (u *Unit) guess(pattern string) {
	address, _, _ := strings.Cut(pattern, "?")
	if s, err := u.parseSource(pattern); err == nil && !strings.Contains(address, "*") {
		u.Source.Folders, u.Source.Guesses = append(u.Source.Folders, s.Folders...), append(u.Source.Guesses, s.Guesses...)
		return
	}
	_, subdir := source.CutSubdir(address)
	switch below, startsUnknown := strings.CutPrefix(address, "*/"); {
	case startsUnknown:
		u.Source.Guesses = append(u.Source.Guesses, u.matching(path.Join(u.top, below))...)
	case strings.HasPrefix(address, ".") || strings.HasPrefix(address, "/"):
		u.Source.Guesses = append(u.Source.Guesses, u.matching(workspace.Join(u.Dir, address))...)
	default:
		u.Source.Guesses = append(u.Source.Guesses, u.matching(path.Join(u.top, subdir))...)
	}
}

// matching returns the folders of the repository that fit a pattern. One with a lock file is a root of its own.
func (u *Unit) matching(pattern string) (dirs []string) {
	if pattern == u.top || !workspace.Within(u.top, pattern) {
		return nil
	}
	matches, _ := fs.Glob(u.reader.tree, pattern) // a bad pattern matches nothing
	for _, match := range matches {
		if dir, err := u.reader.tree.Real(match); err == nil && !u.reader.tree.Has(dir, lockfile.Name) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
