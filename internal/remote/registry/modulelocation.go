package registry

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// Location is where one version of a module is. One of its fields is set.
type Location struct {
	Source  string       // a remote source
	Package *web.Request // an archive that the registry serves itself, in any format
}

// unusableLocation is the error for a registry's answer that the engine cannot use.
func unusableLocation(message string) error {
	const hint = "tell whoever runs that registry, or name the engine that CI uses with --engine"
	return diag.Unavailable.Errorf(hint, "%s", message)
}

// LocationRequest makes the request that asks where one version of a module is.
func (c *Client) LocationRequest(ctx context.Context, address, version string) (web.Request, error) {
	host, name, _ := strings.Cut(address, "/")
	return c.serviceRequest(ctx, host, moduleService, name+" "+version, name, version, "download")
}

// ReadLocation reads the reply to a [Client.LocationRequest]. Terraform takes the answer from a header, and OpenTofu
// prefers the body. An answer that the engine cannot use gives an error of the kind [diag.Unavailable].
func (c *Client) ReadLocation(r web.Request, reply *web.Reply) (Location, error) {
	var body struct {
		Location        string
		WithCredentials *bool `json:"use_registry_credentials"`
	}
	isJSON := web.DecodeJSON(reply, &body)
	header := reply.Header.Get("X-Terraform-Get")
	switch {
	case header == "" && body.Location == "":
		return Location{}, diag.Unanswered.Errorf(web.HintTellOwner, "%s did not say where %s is", r.Host, r.What)
	case c.Terragrunt && header == "" && !web.DecodeJSON(reply, new(map[string]string)):
		return Location{}, unusableLocation("its registry says where it is in a form that Terragrunt does not read")
	case c.Terragrunt:
		return sourceAt(r.URL, cmp.Or(header, body.Location)), nil
	case reply.Status != http.StatusOK && reply.Status != http.StatusNoContent:
		return Location{}, unusableLocation("its registry says where it is with a status other than 200 or 204")
	case !c.Has(feature.LocationInBody) && header == "":
		return Location{}, unusableLocation("its registry says where it is in a form that only OpenTofu reads")
	case !c.Has(feature.LocationInBody):
		return sourceAt(r.URL, header), nil
	case reply.Status == http.StatusOK && !isJSON:
		return Location{}, unusableLocation("its registry says where it is in a form that only Terraform reads")
	case body.WithCredentials != nil && c.Has(feature.RegistryPackages):
		return hostedPackage(r, body.Location, *body.WithCredentials)
	}
	return sourceAt(r.URL, cmp.Or(body.Location, header)), nil
}

// sourceAt returns the location for a source that a registry has named. A relative one starts from the URL that was
// asked for, wherever that has led.
func sourceAt(asked *url.URL, named string) Location {
	if u, err := asked.Parse(named); err == nil && source.IsRelativeURL(named) {
		named = u.String()
	}
	return Location{Source: named}
}

// hostedPackage returns the location of a package that the registry serves itself, as OpenTofu 1.12 allows. That is a
// plain URL, relative to the request that it answers.
func hostedPackage(asked web.Request, location string, withCredentials bool) (Location, error) {
	u, ok := resolveHTTPURL(asked.URL, location)
	if !ok || u.Fragment != "" {
		return Location{}, unusableLocation("its registry gives a location that is no http or https URL")
	}
	r := web.Request{URL: u, What: asked.What}
	if withCredentials {
		r.Authorization = asked.Authorization
		r.LoginHint = asked.LoginHint
	}
	return Location{Package: &r}, nil
}
