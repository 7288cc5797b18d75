// Package registry looks up providers and modules in registries and mirrors, as Terraform or OpenTofu would with the
// user's CLI config. It also finds the dates of their releases, and lists the releases of the engines.
package registry

import (
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Session holds what all look-ups of one run share. It is safe for concurrent use.
// It remembers answers and failures without limit, so each run needs a Session of its own.
type Session struct {
	Web   *web.Client
	Cache cache.Dir

	configs   once.ErrMap[lockfile.Engine, *cliconfig.Config]
	clients   once.ErrMap[Program, *Client]
	engines   once.ErrMap[lockfile.Engine, []constraint.Version]
	installed once.Map[Package, lockfile.Hash]     // the h1 of an installed copy
	hashed    once.ErrMap[string, release.Package] // by zh, URL or path
	flat      once.Map[string, bool]               // see [Session.isFlat]
}

// Client looks things up as one program would.
type Client struct {
	*Session
	Program
	config         *cliconfig.Config
	impliedMirrors []string

	versionLists once.ErrMap[versionListKey, versionList]
	metas        once.ErrMap[packageKey, *packageMeta]
}

// For is [Session.ClientFor] for the newest release of an engine.
func (s *Session) For(engine lockfile.Engine) (*Client, error) {
	return s.ClientFor(Program{Engine: engine})
}

// ClientFor returns the client that behaves as a program does. It fails if the engine's CLI config cannot be read.
func (s *Session) ClientFor(a Program) (*Client, error) {
	return s.clients.Get(a, func() (*Client, error) {
		config, err := s.configs.Get(a.Engine, func() (*cliconfig.Config, error) { return cliconfig.Load(a.Engine) })
		if err != nil {
			return nil, err
		}
		implied := slices.DeleteFunc(config.ImpliedMirrors(), func(dir string) bool { return !isDir(dir) })
		return &Client{Session: s, Program: a, config: config, impliedMirrors: implied}, nil
	})
}

// authorizedRequest makes a request that carries the user's token for a host.
// Only requests for discovery and metadata may carry it, and not those for the files that the metadata points to.
func (c *Client) authorizedRequest(ctx context.Context, host string, u *url.URL, what string) (web.Request, error) {
	r := web.Request{URL: u, What: what, Host: host, LoginHint: c.config.LoginHint(host)}
	token, err := c.config.Token(ctx, host)
	if err != nil {
		return r, diag.Unanswered.Errorf("run the helper by hand to see why, or "+r.LoginHint, "%v", err)
	}
	if token == "" && c.Terragrunt {
		token = os.Getenv("TG_TF_REGISTRY_TOKEN")
	}
	if token != "" {
		r.Authorization = "Bearer " + strings.TrimSpace(token)
	}
	return r, nil
}

// service is a registry protocol, named as in a host's discovery document.
type service string

const (
	providerService service = "providers.v1"
	moduleService   service = "modules.v1"
)

// serviceRequest makes the request for a path below one of a host's services.
func (c *Client) serviceRequest(
	ctx context.Context, host string, s service, what string, path ...string,
) (web.Request, error) {
	host, err := c.realHost(host)
	if err != nil {
		return web.Request{}, err
	}
	base, err := c.discover(ctx, host, s)
	if err != nil {
		return web.Request{}, err
	}
	return c.authorizedRequest(ctx, host, base.JoinPath(path...), what)
}

// discover returns the base URL of a host's service, from a host block in the CLI config or else by service discovery.
func (c *Client) discover(ctx context.Context, host string, s service) (*url.URL, error) {
	at := &url.URL{Scheme: "https", Host: host, Path: "/.well-known/terraform.json"}
	services, overridden := c.config.Services(host)
	location := services[string(s)]
	if !overridden {
		r, err := c.authorizedRequest(ctx, host, at, "its list of services")
		if err != nil {
			return nil, err
		}
		var listed struct {
			Providers string `json:"providers.v1"`
			Modules   string `json:"modules.v1"`
		}
		at, err = web.GetJSON(ctx, c.Web, r, &listed)
		if err != nil && !web.IsNotFound(err) { // a 404 means no services
			return nil, err
		}
		location = map[service]string{providerService: listed.Providers, moduleService: listed.Modules}[s]
	}
	if base, ok := resolveHTTPURL(at, location); ok {
		base.User = nil
		return base, nil
	}
	const hint = "check the host's name in the source, and any host block for it in the CLI config file"
	return nil, diag.Unanswered.Errorf(hint, "%s offers no %s service", host, s)
}

// resolveHTTPURL resolves a link in a document, and reports whether the result is an http or https URL.
func resolveHTTPURL(document *url.URL, written string) (*url.URL, bool) {
	if written == "" {
		return nil, false
	}
	u, err := document.Parse(written)
	return u, err == nil && (u.Scheme == "https" || u.Scheme == "http")
}

// withFurtherHint returns a copy of an error's diagnostic, with one more hint after its own.
func withFurtherHint(err error, hint string) error {
	d := *diag.Of(err)
	d.Hint += "; " + hint
	return &d
}
