package policy

import (
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/idna"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Address is a provider or a remote module, in the one form that all its spellings share.
// That form has no scheme, user, port, subfolder, version or .git, and is in lower case.
type Address struct {
	Host string
	Path string // with no slash at either end

	folder string // set only by [Address.In]
	kind   kind
	// ambiguous is set if programs may differ on where the source leads. Such a source is never allowed.
	ambiguous bool
	label     string // shown in place of a private source
}

type kind int

const (
	provider kind = iota
	registryModule
	otherModule
)

// OfProvider returns the address of a provider.
func OfProvider(p lockfile.Address) Address {
	return Address{Host: normalHost(p.Host), Path: strings.ToLower(p.Namespace + "/" + p.Type)}
}

// OfCall is [OfModule] for a source that may be private. The policy is checked against the real address, and messages
// show a label in its place.
func OfCall(s source.Handle) (Address, bool) {
	a, remote := OfModule(s.Actual())
	if s.IsPrivate() {
		a.label = s.String()
	}
	return a, remote
}

// In returns the address of one folder of a module's package, or of one series of its tags.
func (a Address) In(folder string) Address {
	a.folder = strings.ToLower(folder)
	return a
}

// IsPrivate reports whether no output may quote the address.
func (a Address) IsPrivate() bool { return a.label != "" }

// OfModule returns the address of a module. It reports false for a module on this machine, which no policy covers.
func OfModule(s source.Source) (Address, bool) {
	if !s.Kind.IsRemote() {
		return Address{}, false
	}
	if s.Kind == source.Registry {
		host, name, _ := strings.Cut(s.Address, "/")
		return Address{Host: normalHost(host), Path: strings.ToLower(name), kind: registryModule}, true
	}
	u, err := url.Parse(s.Address)
	if err == nil && u.Scheme == "file" {
		return Address{}, false
	}
	if err != nil || s.HasMalformedLogin() || normalHost(u.Host) == "" {
		// Its parts may hold a password, and its origin does not.
		return Address{Path: s.Origin(), kind: otherModule, ambiguous: true}, true
	}
	a := Address{kind: otherModule, ambiguous: mayLeadElsewhere(s, u)}
	a.Host, a.Path = normalLocation(normalHost(u.Host), u.Path)
	if parts := strings.SplitN(a.Path, "/", 3); len(parts) == 3 && hasFlatRepositories(a.Host) {
		a.Path = parts[0] + "/" + parts[1] // what follows is an archive of that repository
	}
	return a, true
}

var dotDot = lazyregexp.New(`[/\\]\.\.(?:[/\\;]|$)`)

// mayLeadElsewhere reports whether a download may come from another place than the URL's normal form names.
func mayLeadElsewhere(s source.Source, u *url.URL) bool {
	if s.Kind != source.Git {
		return dotDot.MatchString(u.Path) // it is sent as it is, and to a bucket, .. is a name like any other
	}
	// Git resolves a plain .. itself, knows of no fragment, and decodes an ssh URL before it looks for the host.
	login, _ := url.PathUnescape(u.User.String()) // the parser has escaped it
	return dotDot.MatchString(u.Path) && strings.ContainsAny(u.EscapedPath(), "%;") ||
		strings.Contains(s.Address, "#") ||
		!strings.HasPrefix(u.Scheme, "http") && strings.ContainsAny(login, "/[]")
}

// normalHost returns a host in lower case and in Unicode, without its port or a final dot.
func normalHost(withPort string) string {
	host := strings.ToLower((&url.URL{Host: withPort}).Hostname())
	if shown, err := idna.Display.ToUnicode(host); err == nil {
		host = shown
	}
	return strings.TrimSuffix(host, ".")
}

// hostAliases maps the other hosts by which the public forges serve their repositories to the usual one.
var hostAliases = map[string]string{
	"www.github.com": "github.com", "ssh.github.com": "github.com", "codeload.github.com": "github.com",
	"www.gitlab.com": "gitlab.com", "altssh.gitlab.com": "gitlab.com",
	"www.bitbucket.org": "bitbucket.org", "altssh.bitbucket.org": "bitbucket.org",
}

// normalLocation returns the host and path that all the spellings of one repository share.
func normalLocation(host, name string) (string, string) {
	name = path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".git"), "/")
	switch {
	case hostAliases[host] != "":
		host = hostAliases[host]
	case host == "ssh.dev.azure.com":
		host, name = "dev.azure.com", strings.TrimPrefix(name, "/v3")
	case host == "dev.azure.com":
		name = strings.Replace(name, "/_git/", "/", 1)
	}
	return host, strings.TrimPrefix(name, "/")
}

// hasFlatRepositories reports whether every repository of a host is OWNER/NAME.
func hasFlatRepositories(host string) bool { return host == "github.com" || host == "bitbucket.org" }

// IsProvider reports whether the address is that of a provider, and not of a module.
func (a Address) IsProvider() bool { return a.kind == provider }

// InRegistry reports whether a registry serves the source.
func (a Address) InRegistry() bool { return a.kind != otherModule }

// PublicRegistry returns the engine whose public registry serves the source, or "".
func (a Address) PublicRegistry() lockfile.Engine {
	for _, engine := range [...]lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu} {
		if a.InRegistry() && a.Host == engine.Host() {
			return engine
		}
	}
	return ""
}

// String leaves out the host of a public registry, as people do.
func (a Address) String() string {
	if a.IsPrivate() {
		return a.label
	}
	if a.PublicRegistry() != "" {
		a.Host = ""
	}
	return strings.Trim(a.Host+"/"+a.Path+"//"+a.folder, "/")
}

// asPattern returns a pattern that matches the address.
func (a Address) asPattern() string {
	if a.IsPrivate() {
		return "ADDRESS"
	}
	if !looksLikeHost(a.Host) {
		return "ssh://" + a.String()
	}
	return a.String()
}

// HostPattern returns a pattern that matches everything on the address's host.
func (a Address) HostPattern() string {
	return Address{Host: a.Host, Path: anyParts, kind: otherModule, label: a.label}.asPattern()
}

// allowKey returns the key of the policy block that would allow the address.
func (a Address) allowKey() string {
	if a.IsProvider() {
		return "allow_providers"
	}
	return "allow_modules"
}
