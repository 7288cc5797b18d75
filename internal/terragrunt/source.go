package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/source"
	"github.com/lockaudit/lockaudit/internal/syntax"
	"github.com/lockaudit/lockaudit/internal/tree"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Source is the module that a unit is a copy of.
type Source struct {
	Pos     token.Position
	Written string // as a module block would have it; "" if it is not known
	Version string // of a registry module
	Label   string // stands for Written where that holds a path of this machine

	Dir string // of a module on this machine
	Top string // what is copied with it: all before the //

	// Folders are those of this repository that it may lead to, in one version or another.
	Folders []string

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
			if other, err := u.parseSource(possible); err == nil {
				u.Source.Folders = append(u.Source.Folders, other.Folders...)
			}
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
		repository := tree.Join(u.Dir, strings.TrimPrefix(address, "git::"))
		rest := strings.TrimPrefix(written, address)
		written, s.Label = "git::file://"+absolute(repository)+rest, "git::"+tree.Rel(u.top, repository)+rest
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
		s.Folders = u.likeRemote(s.subdir)
		return s, nil
	case err != nil && looksRemote.MatchString(address) && !u.reader.tree.IsDir(tree.Join(u.Dir, address)), strings.Contains(s.subdir, "*"):
		return nil, errUnknownForm
	}
	u.onThisMachine(s, tree.Join(u.Dir, strings.TrimPrefix(address, "file://")))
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
	s.Written = dotted(tree.Rel(u.Dir, top))
	if s.subdir != "" {
		s.Written += "//" + s.subdir
	}
	s.Top, s.Dir = u.place.actual(top), u.place.actual(path.Join(top, s.subdir))
	if real, err := u.reader.tree.Real(s.Dir); err == nil {
		s.Dir, s.Folders = real, []string{real}
	}
	if real, err := u.reader.tree.Real(s.Top); err == nil {
		s.Top = real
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

// likeRemote finds the folder that a remote source names, if it names this very repository at a tag, as many do.
// A lock file there shows that the folder is a root of its own.
func (u *Unit) likeRemote(subdir string) []string {
	if real, err := u.reader.tree.Real(path.Join(u.top, subdir)); err == nil && real != u.top && !u.reader.tree.Has(real, lockfile.Name) {
		return []string{real}
	}
	return nil
}
