package registry

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// service is a registry protocol.
type service struct {
	id      string    // in a host's discovery document
	refusal diag.Kind // of the error for an answer that init refuses
}

var (
	providerService = service{"providers.v1", diag.Uninstallable}
	moduleService   = service{"modules.v1", diag.Unavailable}
)

// maxDiscoverySize is as much of a discovery document as the engines read.
const maxDiscoverySize = 1 << 20

// serviceRequest makes the request for a path below one of a host's services.
func (c *Client) serviceRequest(
	ctx context.Context, host string, s service, what string, path ...string,
) (web.Request, error) {
	host, base, err := c.discover(ctx, host, s)
	if err != nil {
		return web.Request{}, err
	}
	if s == moduleService { // the engines add a missing slash for this service alone
		base = base.JoinPath("/")
	}
	return c.authorizedRequest(ctx, host, below(base, path...), what)
}

// discover returns the host that an address's host stands for, and the base URL of one of its services: from a host
// block in the CLI config, or else by service discovery. Terragrunt obeys no host block.
func (c *Client) discover(ctx context.Context, host string, s service) (_ string, base *url.URL, err error) {
	host, err = c.realHost(host)
	if err != nil {
		return "", nil, err
	}
	at := &url.URL{Scheme: "https", Host: host, Path: "/.well-known/terraform.json"}
	services, hasBlock := c.config.Services(host)
	location := services[s.id]
	if !hasBlock || c.Terragrunt {
		location, at, err = c.askForService(ctx, at, s)
	}
	base, ok := resolveHTTPURL(at, location)
	switch {
	case err == nil && !ok:
		const hint = "check the host's name in the source, and any host block for it in the CLI config file"
		err = diag.Unanswered.Errorf(hint, "%s offers no %s service", host, s.id)
	case err == nil && base.User != nil && !c.Terragrunt:
		err = s.refusal.ServerErrorf("give the token in a credentials block, or tell whoever runs that registry",
			"the %s address of %s holds a login, which init refuses", s.id, host)
	}
	if err != nil && hasBlock && c.Terragrunt {
		err = withFurtherHint(err, "Terragrunt obeys no host block, so that host has to answer itself")
	}
	return host, base, err
}

// askForService returns the address of a service in a host's discovery document, or "", and the URL that it is relative
// to.
func (c *Client) askForService(ctx context.Context, at *url.URL, s service) (string, *url.URL, error) {
	r, err := c.authorizedRequest(ctx, at.Host, at, "its list of services")
	if err != nil {
		return "", at, err
	}
	var services map[string]optional[string]
	reply, err := web.GetJSON(ctx, c.Web, r, &services)
	switch {
	case web.IsNotFound(err): // it has no services
		return "", at, nil
	case err != nil:
		return "", at, err
	case !json.Valid(reply.Body), len(reply.Body) > maxDiscoverySize && !c.Terragrunt:
		return "", at, r.Malformed()
	case c.Terragrunt:
		return services[s.id].value, &url.URL{Scheme: at.Scheme, Host: at.Host, Path: "/"}, nil
	}
	maxRedirects := maxDiscoveryRedirects
	if c.Has(feature.LongDiscoveryRedirects) {
		maxRedirects = reply.Redirects
	}
	if fault, hint := whyRefused(reply, maxRedirects); fault != "" {
		return "", at, s.refusal.ServerErrorf(hint, "%s sends its list of services %s", at.Host, fault)
	}
	return services[s.id].value, reply.URL, nil
}
