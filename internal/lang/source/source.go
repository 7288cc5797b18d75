// Package source reads the source of a module as the engines do.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Source is where a module is. Its fields may hold credentials: String and Identity are fit to show.
type Source struct {
	Kind    Kind
	Address string // in the engine's normal form, without subfolder or query
	Subdir  string
	Query   string

	written, label string
	private        bool
}

// String returns the source as written, with any credentials hidden.
func (s Source) String() string { return Redact(cmp.Or(s.label, s.written)) }

// WithLabel gives the source another name to be shown by. It is for an address that differs from machine to machine.
func (s Source) WithLabel(label string) Source {
	s.label = label
	return s
}

// Written returns the source as written, credentials and all.
func (s Source) Written() string { return s.written }

// Origin returns the module that a remote source names, in one spelling, without its version or any credentials.
func (s Source) Origin() string {
	if s.label != "" {
		origin, _, _ := strings.Cut(s.label, "?")
		return origin
	}
	s = s.withoutAmbiguousLogin()
	s.Query = ""
	if s.Kind == GCS {
		s.Address, _, _ = strings.Cut(s.Address, "#") // what follows is the object's generation, which is a version
	}
	return Redact(s.Spelling())
}

// Spelling returns a remote source in its normal form, credentials and all, as a module block would take it.
func (s Source) Spelling() string {
	full := s.Address
	if s.Kind != Registry && s.Kind != HTTP && !strings.HasPrefix(full, string(s.Kind)+":") {
		full = string(s.Kind) + "::" + full
	}
	if s.Subdir != "" {
		full += "//" + s.Subdir
	}
	if s.Query != "" {
		full += "?" + s.Query
	}
	return full
}

// HasDigest reports whether the source itself fixes the content of an archive or an image, by a hash of it.
func (s Source) HasDigest() bool {
	_, inFile := s.ChecksumFile()
	return s.Parameter("checksum") != "" && !inFile || s.Kind == OCI && s.Parameter("digest") != ""
}

// ChecksumFile returns the address of the file with an archive's checksum, and reports whether there is one.
func (s Source) ChecksumFile() (string, bool) {
	return strings.CutPrefix(s.Parameter("checksum"), "file:")
}

// IsRelativeURL reports whether the engines take a source that a server has named for a relative URL.
func IsRelativeURL(location string) bool {
	return strings.HasPrefix(location, "/") || strings.HasPrefix(location, "./") || strings.HasPrefix(location, "../")
}

// Repository returns HOST/PATH, which is the same however a git source is spelt, and holds no credentials.
func (s Source) Repository() string {
	origin, _ := CutSubdir(strings.TrimPrefix(s.Origin(), "git::"))
	if scheme, rest, isURL := strings.Cut(origin, "://"); isURL {
		origin = scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
	}
	if u, err := url.Parse(origin); err == nil {
		origin = strings.ToLower(u.Hostname()) + u.Path
	}
	return strings.TrimSuffix(strings.TrimRight(origin, "/"), ".git")
}

// TrimPublicHost cuts the host of Terraform's or OpenTofu's registry from the front of an address, as people do.
func TrimPublicHost(address string) string {
	address = strings.TrimPrefix(address, lockfile.Terraform.Host()+"/")
	return strings.TrimPrefix(address, lockfile.OpenTofu.Host()+"/")
}

// IsPublic reports whether the source is in Terraform's or OpenTofu's registry.
func (s Source) IsPublic() bool { return TrimPublicHost(s.Address) != s.Address }

// Normal drops the spelling, so that two sources are equal if init would take them for one source.
func (s Source) Normal() Source {
	s.written, s.label, s.private = "", "", false
	return s
}

// Parameter returns one value of the query, or "".
func (s Source) Parameter(name string) string {
	query, _ := url.ParseQuery(s.Query) // the parameters that do parse are returned
	return query.Get(name)
}

// WithRef returns a git source as it would be written for another ref.
func (s Source) WithRef(ref string) string {
	address, _, _ := strings.Cut(s.written, "?")
	query, _ := url.ParseQuery(s.Query) // the parameters that do parse are kept
	query.Set("ref", ref)
	return address + "?" + query.Encode()
}

// Archive returns the format of an archive, such as tar.gz, or "" if the source is none.
func (s Source) Archive() string {
	named := s.Parameter("archive")
	if on, err := strconv.ParseBool(named); err == nil && !on {
		return ""
	}
	if match := archiveSuffix.FindStringSubmatch(s.Address); match != nil && named == "" {
		return match[1]
	}
	return named
}

// AbsoluteDir returns the folder that an absolute path names. It reports false for an archive, and for any other kind.
func (s Source) AbsoluteDir() (string, bool) {
	if s.Kind != File || s.Archive() != "" {
		return "", false
	}
	return strings.TrimPrefix(s.Address, "file://"), true
}

var archiveSuffix = lazyregexp.New(`\.(zip|tar|tgz|tbz2|txz|tzst|(?:tar\.)?(?:gz|bz2|xz|zst))$`)

// Parse reads a source. It tries the forms in the engines' order: local, registry, remote.
func Parse(written string, engine lockfile.Engine) (Source, error) {
	if source, ok := ParseLocal(written); ok {
		return source, nil
	}
	if source, ok := parseRegistry(written, engine); ok {
		return source, nil
	}
	source, err := ParseRemote(written)
	newest := feature.Release{Engine: engine, Minor: feature.Newest}
	switch {
	case err != nil || source.Kind != OCI:
		return source, err
	case !newest.Has(feature.OCIRegistries):
		return source, errors.New("only OpenTofu installs modules from OCI registries")
	}
	return source, checkOCI(source)
}

// ParseLocal reads a relative path. It reports false for any other source.
func ParseLocal(written string) (Source, bool) {
	slashed := strings.ReplaceAll(written, `\`, "/")
	if !strings.HasPrefix(slashed, "./") && !strings.HasPrefix(slashed, "../") {
		return Source{}, false
	}
	return Source{Kind: Local, written: written, Address: path.Clean(slashed)}, true
}

// parseRegistry reads [HOST/]NAMESPACE/NAME/SYSTEM. An address with no host gets the engine's own registry.
func parseRegistry(written string, engine lockfile.Engine) (Source, bool) {
	parsed, err := tfaddr.ParseModuleSource(written)
	if err != nil {
		return Source{}, false
	}
	host, ok := syntax.DisplayHost(parsed.Package.Host)
	if !ok {
		return Source{}, false
	}
	if name, _, _ := strings.Cut(written, "//"); strings.Count(name, "/") == 2 {
		host = engine.Host()
	}
	return Source{
		Kind:    Registry,
		written: written,
		Address: host + "/" + parsed.Package.ForRegistryProtocol(),
		Subdir:  parsed.Subdir,
	}, true
}

var (
	forcedGetter = lazyregexp.New(`(?s)^([A-Za-z0-9]+)::(.+)$`)
	errNoForm    = errors.New("it is not a local path, a registry address or a URL")
)

// ParseRemote reads a URL, or a shorthand for one.
func ParseRemote(written string) (Source, error) {
	forced, rest := "", written
	if match := forcedGetter.FindStringSubmatch(written); match != nil {
		forced, rest = match[1], match[2]
	}
	rest, query, _ := strings.Cut(rest, "?")
	rest, subdir := CutSubdir(rest)
	getter, address, implied, ok := expandShorthand(rest)
	if !ok {
		return Source{}, errNoForm
	}
	if forced != "" {
		getter = forced
	}
	subdir = path.Join(implied, subdir)
	source := Source{Kind: getters[getter], Address: address, Subdir: subdir, Query: query, written: written}
	if values, err := url.ParseQuery(query); err == nil {
		source.Query = values.Encode()
	}
	switch {
	case source.Kind == "" && forced == "" && !strings.HasPrefix(strings.ToLower(written), getter+"://"):
		return Source{}, errNoForm // what stands before the colon may be a token
	case source.Kind == "":
		return Source{}, fmt.Errorf("no engine downloads over %q", getter)
	case source.Subdir == ".." || strings.HasPrefix(source.Subdir, "../"):
		return Source{}, errors.New("its subfolder leads out of the package")
	case source.Subdir == ".":
		source.Subdir = ""
	}
	return source, nil
}

// CutSubdir splits a source at the "//" that starts its subfolder, passing over the one in the scheme.
func CutSubdir(source string) (address, subdir string) {
	start := 0
	if i := strings.Index(source, "://"); i >= 0 {
		start = i + len("://")
	}
	before, subdir, _ := strings.Cut(source[start:], "//")
	return source[:start] + before, subdir
}

var (
	hosted   = lazyregexp.New(`^(github\.com|bitbucket\.org)/([^/]+/[^/]+?)(?:\.git)?(?:/(.*))?$`)
	scpLike  = lazyregexp.New(`^git@([^:]+):/?(.+)$`)
	s3Bucket = lazyregexp.New(`^([^./]+)\.((?:[^./]+|s3\.[^./]+)\.amazonaws\.com)/(.*)$`)
)

// expandShorthand turns a shorthand into a getter and a URL. Some shorthands hold a subfolder as well.
func expandShorthand(short string) (getter, address, subdir string, ok bool) {
	if filepath.IsAbs(short) || strings.HasPrefix(short, "/") {
		return "file", "file://" + filepath.ToSlash(short), "", true
	}
	if u, err := url.Parse(short); err == nil && u.Scheme != "" {
		return u.Scheme, short, "", true
	}
	if m := hosted.FindStringSubmatch(short); m != nil {
		return "git", "https://" + m[1] + "/" + m[2] + ".git", m[3], true
	}
	if m := scpLike.FindStringSubmatch(short); m != nil {
		return "git", "ssh://git@" + m[1] + "/" + m[2], "", true
	}
	switch m := s3Bucket.FindStringSubmatch(short); {
	case m != nil:
		return "s3", "https://" + m[2] + "/" + m[1] + "/" + m[3], "", true
	case strings.Contains(short, ".amazonaws.com/"):
		return "s3", "https://" + short, "", true
	case strings.Contains(short, "googleapis.com/"):
		return "gcs", "https://" + short, "", true
	}
	return "", "", "", false
}
