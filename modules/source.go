package modules

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/lockaudit/lockaudit/lockfile"
)

// SourceKind is the way that a module is fetched.
type SourceKind string

// The kinds of source.
const (
	Local     SourceKind = "local"
	Registry  SourceKind = "registry"
	Git       SourceKind = "git"
	Mercurial SourceKind = "hg"
	HTTP      SourceKind = "http"
	S3        SourceKind = "s3"
	GCS       SourceKind = "gcs"
	OCI       SourceKind = "oci"
	File      SourceKind = "file" // an absolute path
)

// getters maps a URL's scheme, or the word before "::", to its kind.
var getters = map[string]SourceKind{
	"git": Git, "hg": Mercurial, "http": HTTP, "https": HTTP, "s3": S3, "gcs": GCS, "oci": OCI, "file": File,
}

// Source is where a call finds its module.
type Source struct {
	Kind SourceKind

	written string
	address string // in the engine's normal form, without subfolder or query
	subdir  string
	query   string

	computed bool // it, or the call's version, is worked out from variables
}

// String returns the source as written, with any credentials hidden.
func (s Source) String() string { return redact(s.written) }

// same reports whether init would take the two for one source.
func (s Source) same(other Source) bool {
	s.written, s.computed = other.written, other.computed
	return s == other
}

func (s Source) parameter(name string) string {
	query, _ := url.ParseQuery(s.query) // the parameters that do parse are returned
	return query.Get(name)
}

// parseSource tries the forms in the engines' order: local, registry, remote.
func parseSource(written string, engine lockfile.Engine) (Source, error) {
	if source, ok := localSource(written); ok {
		return source, nil
	}
	if source, ok := registrySource(written, engine); ok {
		return source, nil
	}
	source, err := remoteSource(written)
	if err == nil && source.Kind == OCI && engine != lockfile.OpenTofu {
		return source, errors.New("only OpenTofu installs modules from OCI registries")
	}
	return source, err
}

func localSource(written string) (Source, bool) {
	slashed := strings.ReplaceAll(written, `\`, "/")
	if !strings.HasPrefix(slashed, "./") && !strings.HasPrefix(slashed, "../") {
		return Source{}, false
	}
	return Source{Kind: Local, written: written, address: path.Clean(slashed)}, true
}

func registrySource(written string, engine lockfile.Engine) (Source, bool) {
	parsed, err := tfaddr.ParseModuleSource(written)
	if err != nil {
		return Source{}, false
	}
	host := parsed.Package.Host.ForDisplay()
	if name, _, _ := strings.Cut(written, "//"); strings.Count(name, "/") == 2 {
		host = engine.Host()
	}
	return Source{Kind: Registry, written: written, address: host + "/" + parsed.Package.ForRegistryProtocol(), subdir: parsed.Subdir}, true
}

var (
	forcedGetter = regexp.MustCompile(`(?s)^([A-Za-z0-9]+)::(.+)$`)
	errNoForm    = errors.New("it is not a local path, a registry address or a URL")
)

func remoteSource(written string) (Source, error) {
	forced, rest := "", written
	if match := forcedGetter.FindStringSubmatch(written); match != nil {
		forced, rest = match[1], match[2]
	}
	rest, query, _ := strings.Cut(rest, "?")
	rest, subdir := cutSubdir(rest)
	getter, address, implied, ok := expand(rest)
	if !ok {
		return Source{}, errNoForm
	}
	if forced != "" {
		getter = forced
	}
	source := Source{Kind: getters[getter], written: written, address: address, subdir: path.Join(implied, subdir), query: query}
	if values, err := url.ParseQuery(query); err == nil {
		source.query = values.Encode()
	}
	switch {
	case source.Kind == "":
		return Source{}, fmt.Errorf("no engine downloads over %q", getter)
	case source.subdir == ".." || strings.HasPrefix(source.subdir, "../"):
		return Source{}, errors.New("its subfolder leads out of the package")
	case source.subdir == ".":
		source.subdir = ""
	}
	return source, nil
}

// cutSubdir splits at the "//" that is not the scheme's.
func cutSubdir(source string) (address, subdir string) {
	start := 0
	if i := strings.Index(source, "://"); i >= 0 {
		start = i + len("://")
	}
	before, subdir, _ := strings.Cut(source[start:], "//")
	return source[:start] + before, subdir
}

var (
	hosted   = regexp.MustCompile(`^(github\.com|bitbucket\.org)/([^/]+/[^/]+?)(?:\.git)?(?:/(.*))?$`)
	scpLike  = regexp.MustCompile(`^git@([^:]+):/?(.+)$`)
	s3Bucket = regexp.MustCompile(`^([^./]+)\.((?:[^./]+|s3\.[^./]+)\.amazonaws\.com)/(.*)$`)
)

// expand turns a shorthand into a getter and a URL. Some shorthands hold a subfolder as well.
func expand(short string) (getter, address, subdir string, ok bool) {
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

var (
	userInfo       = regexp.MustCompile(`(://|^)([^/?@]*:[^/?]*|[^/?:]+|[^/?@:]+:\d*[^\d/?][^?]*)@`) // the last for a password with a slash
	parameters     = regexp.MustCompile(`([?&])([^=&]+)=([^&]*)`)
	openParameters = regexp.MustCompile(`^(ref|rev|depth|tag|digest|archive|checksum|version|region)$`)
)

// redact works on the text, so that it also serves a source that does not parse.
// It hides all but what is known to be harmless: a token can stand as a user's name, or under any parameter.
func redact(source string) string {
	if _, local := localSource(source); local {
		return source
	}
	getter := ""
	if match := forcedGetter.FindStringSubmatch(source); match != nil {
		getter, source = match[1]+"::", match[2]
	}
	source = userInfo.ReplaceAllStringFunc(source, func(found string) string {
		if parts := userInfo.FindStringSubmatch(found); parts[2] != "git" {
			return parts[1] + "***@"
		}
		return found
	})
	return getter + parameters.ReplaceAllStringFunc(source, func(found string) string {
		if parts := parameters.FindStringSubmatch(found); !openParameters.MatchString(parts[2]) {
			return parts[1] + parts[2] + "=***"
		}
		return found
	})
}
