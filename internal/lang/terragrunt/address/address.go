// Package address understands the string in terraform.source, whose forms differ from those of a module block.
package address

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Kind says where a source's module comes from.
type Kind int

// The kinds of source.
const (
	Local    Kind = iota // a folder on this machine
	Registry             // a tfr:// address
	Remote               // anything else that Terragrunt downloads
)

// Address is a parsed terraform.source.
type Address struct {
	Kind    Kind
	Written string // the source as a module block would spell it
	Version string // of a registry module
	Label   string // replaces Written in reports, if Written holds a path of this machine
	Top     string // of a local source: the folder before the //

	// URL, Query and Subdir are spelled as Terragrunt spells them when it names the folders of its cache.
	URL, Query, Subdir string
}

// Context is all that the meaning of a source depends on, apart from its text.
type Context struct {
	Dir          string // of the unit
	Top          string // of the repository
	RegistryHost string // for a tfr:// address that names no host; may be ""
	IsDir        func(name string) bool
}

// ErrUnknownForm is the error for a source that Terragrunt may accept, but that lockaudit cannot follow.
var ErrUnknownForm = errors.New("unknown form")

var (
	localRepository = regexp.MustCompile(`^git::[./]`)
	looksRemote     = regexp.MustCompile(`^[^./][^/]*[.:]|\*`)
)

// Parse reads a source. Any error but [ErrUnknownForm] means that Terragrunt refuses the source.
func Parse(written string, from Context) (Address, error) {
	base, query, _ := strings.Cut(written, "?")
	values, _ := url.ParseQuery(query) // despite an error, it returns the parameters that do parse
	a := Address{Query: values.Encode()}
	base, a.Subdir = source.CutSubdir(base)
	if strings.HasPrefix(base, "tfr://") {
		return a.inRegistry(base, values.Get("version"), from.RegistryHost)
	}
	if localRepository.MatchString(base) {
		repository := workspace.Join(from.Dir, strings.TrimPrefix(base, "git::"))
		rest := strings.TrimPrefix(written, base)
		written, a.Label = "git::"+FileURL(repository)+rest, "git::"+workspace.Rel(from.Top, repository)+rest
	} else if strings.HasPrefix(base, "gitlab.com/") {
		written = "git::https://" + written
	}
	parsed, err := source.ParseRemote(written)
	switch {
	case err == nil && (parsed.Kind != source.File || parsed.Archive() != ""):
		return a.remote(written, parsed), nil
	case err != nil && looksRemote.MatchString(base) && !from.IsDir(workspace.Join(from.Dir, base)),
		strings.Contains(a.Subdir, "*"):
		return Address{}, ErrUnknownForm
	}
	return a.local(from.Dir, workspace.Join(from.Dir, strings.TrimPrefix(base, "file://"))), nil
}

// FileURL returns the URL of a folder on this machine.
func FileURL(dir string) string { return "file://" + repo.Absolute(dir) }

func (a Address) inRegistry(base, version, defaultHost string) (Address, error) {
	host, module, _ := strings.Cut(strings.TrimPrefix(base, "tfr://"), "/")
	a.Kind, a.URL, a.Version = Registry, base, version
	a.Written = path.Join(cmp.Or(host, defaultHost), module)
	if subdir := path.Clean(a.Subdir); subdir != "." {
		a.Written += "//" + subdir
	}
	if parsed, err := source.Parse(a.Written, lockfile.Terraform); err == nil && parsed.Kind == source.Registry {
		return a, nil
	}
	if strings.Count(strings.Trim(module, "/"), "/") == 2 {
		return Address{}, ErrUnknownForm // Terragrunt accepts some hosts and names that the engines refuse
	}
	return Address{}, errors.New("write tfr://HOST/NAMESPACE/NAME/SYSTEM, or leave HOST out and keep the three slashes")
}

func (a Address) remote(written string, parsed source.Source) Address {
	a.Kind, a.Written, a.URL, a.Subdir = Remote, written, parsed.Address, parsed.Subdir
	if parsed.Kind != source.HTTP && parsed.Kind != source.File {
		a.URL = string(parsed.Kind) + "::" + a.URL
	}
	return a
}

func (a Address) local(unit, top string) Address {
	a.Kind, a.Top, a.URL, a.Written = Local, top, FileURL(top), dotted(workspace.Rel(unit, top))
	if a.Subdir != "" {
		a.Written += "//" + a.Subdir
	}
	return a
}

// Tidied returns a local address of the unit in dir with nothing in it but the names of the folders that it leads to.
func (a Address) Tidied(dir string) Address {
	var tidy Address
	if subdir := workspace.Rel(a.Top, path.Join(a.Top, a.Subdir)); subdir != "." {
		tidy.Subdir = subdir
	}
	return tidy.local(dir, a.Top)
}

// dotted spells a relative path so that the engines, too, take it for a local source.
func dotted(name string) string {
	switch {
	case name == "." || name == "..":
		return name + "/."
	case strings.HasPrefix(name, "../"):
		return name
	}
	return "./" + name
}
