package terragrunt

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// addressKind says where the module of a terraform.source comes from.
type addressKind int

const (
	localAddress    addressKind = iota // a folder on this machine
	registryAddress                    // a tfr:// address
	remoteAddress                      // anything else that Terragrunt downloads
)

// address is a parsed terraform.source, whose forms differ from those of a module block.
type address struct {
	kind    addressKind
	written string // the source as a module block would spell it
	version string // of a registry module
	label   string // replaces written in reports, if written holds a path of this machine
	top     string // of a local source: the folder before the //
	key     cacheKey
}

// addressContext is all that the meaning of a source depends on, apart from its text.
type addressContext struct {
	dir          string // of the unit
	top          string // of the repository
	registryHost string // for a tfr:// address that names no host; may be ""
	isDir        func(name string) bool
}

// errUnknownForm is the error for a source that Terragrunt may accept, but that lockaudit cannot follow.
var errUnknownForm = errors.New("unknown form")

var (
	localRepository = lazyregexp.New(`^git::[./]`)
	looksRemote     = lazyregexp.New(`^[^./][^/]*[.:]|\*`)
)

// parseAddress reads a terraform.source. Any error but [errUnknownForm] means that Terragrunt rejects the source.
func parseAddress(written string, from addressContext) (address, error) {
	base, query, _ := strings.Cut(written, "?")
	values, _ := url.ParseQuery(query) // despite an error, it returns the parameters that do parse
	a := address{key: cacheKey{query: values.Encode()}}
	base, a.key.subdir = source.CutSubdir(base)
	if strings.HasPrefix(base, "tfr://") {
		if err := checkVersions(values["version"]); err != nil {
			return address{}, err
		}
		return a.inRegistry(base, values.Get("version"), from.registryHost)
	}
	if localRepository.MatchString(base) {
		repository := workspace.Join(from.dir, strings.TrimPrefix(base, "git::"))
		rest := strings.TrimPrefix(written, base)
		written = "git::" + fileURL(repository) + rest
		a.label = "git::" + workspace.Rel(from.top, repository) + rest
	} else if strings.HasPrefix(base, "gitlab.com/") {
		written = "git::https://" + written
	}
	parsed, err := source.ParseRemote(written)
	switch {
	case err == nil && (parsed.Kind.IsRemote() || parsed.Archive() != ""):
		return a.remote(written, parsed), nil
	case err != nil && looksRemote.MatchString(base) && !from.isDir(workspace.Join(from.dir, base)),
		strings.Contains(a.key.subdir, "*"):
		return address{}, errUnknownForm
	}
	return a.local(from.dir, workspace.Join(from.dir, strings.TrimPrefix(base, "file://"))), nil
}

// fileURL returns the URL of a folder on this machine.
func fileURL(dir string) string { return "file://" + tgconfig.Absolute(dir) }

// checkVersions returns an error for the version parameters of a tfr:// source, if no registry could serve them.
// Terragrunt puts the value into a URL as it is written.
func checkVersions(versions []string) error {
	switch {
	case len(versions) > 1:
		return errors.New("it has more than one version")
	case len(versions) == 1 && strings.ContainsAny(versions[0], "<>=~!,"):
		return errors.New("?version= takes one exact version, and no range")
	}
	return nil
}

// inRegistry completes the address of a source that starts with tfr://.
func (a address) inRegistry(base, version, defaultHost string) (address, error) {
	host, module, _ := strings.Cut(strings.TrimPrefix(base, "tfr://"), "/")
	a.kind, a.key.url, a.version = registryAddress, base, version
	a.written = path.Join(cmp.Or(host, defaultHost), module)
	if subdir := path.Clean(a.key.subdir); subdir != "." {
		a.written += "//" + subdir
	}
	if parsed, err := source.Parse(a.written, lockfile.Terraform); err == nil && parsed.Kind.HasVersions() {
		return a, nil
	}
	if strings.Count(strings.Trim(module, "/"), "/") == 2 {
		return address{}, errUnknownForm // Terragrunt accepts some hosts and names that the engines refuse
	}
	return address{}, errors.New("write tfr://HOST/NAMESPACE/NAME/SYSTEM, or leave HOST out and keep the three slashes")
}

// remote completes the address of a source that Terragrunt downloads.
func (a address) remote(written string, parsed source.Source) address {
	a.kind, a.written = remoteAddress, written
	a.key.url, a.key.subdir = parsed.Address, parsed.Subdir
	if parsed.Kind != source.HTTP && parsed.Kind != source.File {
		a.key.url = string(parsed.Kind) + "::" + a.key.url
	}
	return a
}

// local completes the address of a source on this machine, whose folder before the // is top.
func (a address) local(unit, top string) address {
	a.kind, a.top, a.key.url = localAddress, top, fileURL(top)
	a.written = withDotPrefix(workspace.Rel(unit, top))
	if a.key.subdir != "" {
		a.written += "//" + a.key.subdir
	}
	return a
}

// cleaned returns a local address of the unit in dir with nothing in it but the names of the folders that it leads to.
// What else was written may hold a private value.
func (a address) cleaned(dir string) address {
	var tidy address
	if subdir := workspace.Rel(a.top, path.Join(a.top, a.key.subdir)); subdir != "." {
		tidy.key.subdir = subdir
	}
	return tidy.local(dir, a.top)
}

// withDotPrefix spells a relative path so that the engines, too, take it for a local source.
func withDotPrefix(name string) string {
	switch {
	case name == "." || name == "..":
		return name + "/."
	case strings.HasPrefix(name, "../"):
		return name
	}
	return "./" + name
}

// guessAddress interprets a source in which each * is an unknown part. If the unknown parts are all in the
// query and the rest parses, it returns the address. Otherwise it returns a glob for the folders of the
// repository that the source may stand for.
func guessAddress(pattern string, from addressContext) (a address, glob string) {
	base, _, _ := strings.Cut(pattern, "?")
	if parsed, err := parseAddress(pattern, from); err == nil && !strings.Contains(base, "*") {
		return parsed, ""
	}
	if below, startsUnknown := strings.CutPrefix(base, "*/"); startsUnknown {
		return a, path.Join(from.top, below)
	}
	if strings.HasPrefix(base, ".") || strings.HasPrefix(base, "/") {
		return a, workspace.Join(from.dir, base)
	}
	_, subdir := source.CutSubdir(base)
	return a, path.Join(from.top, subdir)
}

// unknownUser matches the user and password of a URL, if a NUL stands for an unknown part of them.
var unknownUser = lazyregexp.New(`^((?:\w+::)?https?://)[^/?@]*\x00[^/?@]*@`)

// withoutCredentials returns a source without the user and password of its URL, if nothing else in it is unknown.
// They do not change which module is meant, and a download takes its credentials from git's settings.
func withoutCredentials(t tgeval.Text) (written string, known bool) {
	written = unknownUser.ReplaceAllString(t.Fill("\x00"), "$1")
	if t == nil || strings.Contains(written, "\x00") {
		return "", false
	}
	return written, true
}
