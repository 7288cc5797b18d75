// Package registry looks up providers and modules in registries and mirrors, as Terraform or OpenTofu would with the
// user's CLI config. It also finds the dates of their releases, and lists the releases of the engines.
package registry

import (
	"cmp"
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
	"github.com/lockaudit/lockaudit/internal/remote/oci"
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
	zips      once.Map[string, *release.Package]   // what [zipsBucket] had for a key when the run first asked
	releases  cachedReleases
}

// Client looks things up as one program would.
type Client struct {
	*Session
	Program
	config         *cliconfig.Config
	impliedMirrors []string

	versionLists once.ErrMap[versionListKey, versionList]
	joinedLists  once.Map[joinedListKey, *joinedList]
	metas        once.ErrMap[packageKey, *packageMeta]
	repositories once.Map[cliconfig.Repository, *oci.Repository]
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
	var token string
	var err error
	if c.Terragrunt { // it runs no helper, and goes by the name of the host that it asks, without the port
		saved, _ := c.config.SavedToken(u.Hostname())
		token = cmp.Or(saved, os.Getenv("TG_TF_REGISTRY_TOKEN"))
		r.LoginHint = "set TG_TF_REGISTRY_TOKEN to a valid token, or " + c.config.LoginHint(u.Hostname())
	} else {
		token, err = c.config.Token(ctx, host)
	}
	if err != nil {
		return r, diag.Unanswered.Errorf("run the helper by hand to see why, or "+r.LoginHint, "%v", err)
	}
	if token != "" {
		r.Authorization = "Bearer " + strings.TrimSpace(token)
	}
	return r, nil
}

// withFurtherHint returns a copy of an error's diagnostic, with one more hint after its own.
func withFurtherHint(err error, hint string) error {
	d := *diag.Of(err)
	d.Hint += "; " + hint
	return &d
}
