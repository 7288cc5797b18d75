package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// ModuleVersions returns the versions of HOST/NAMESPACE/NAME/SYSTEM as the registry writes them.
// For a module that the registry does not know, it returns no versions and no error.
func (c *Client) ModuleVersions(ctx context.Context, address string) ([]string, error) {
	host, name, _ := strings.Cut(address, "/")
	r, err := c.serviceRequest(ctx, host, moduleService, "the versions of "+name, name, "versions")
	if err != nil {
		return nil, err
	}
	var answer struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	switch _, err := web.GetJSON(ctx, c.Web, r, &answer); {
	case web.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case len(answer.Modules) == 0:
		return nil, r.Malformed()
	}
	var versions []string
	for _, v := range answer.Modules[0].Versions {
		versions = append(versions, v.Version)
	}
	return versions, nil
}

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

// ModuleLocation asks where one version of a module is. Terraform reads the answer from a header, and OpenTofu prefers
// the body. An answer that the engine cannot use gives an error of the kind [diag.Unavailable].
func (c *Client) ModuleLocation(ctx context.Context, address, version string) (Location, error) {
	host, name, _ := strings.Cut(address, "/")
	r, err := c.serviceRequest(ctx, host, moduleService, name+" "+version, name, version, "download")
	if err != nil {
		return Location{}, err
	}
	reply, err := c.Web.Get(ctx, r)
	if err != nil {
		return Location{}, err
	}
	var body struct {
		Location        string
		WithCredentials *bool `json:"use_registry_credentials"`
	}
	isJSON := json.Unmarshal(reply.Body, &body) == nil
	header := reply.Header.Get("X-Terraform-Get")
	switch {
	case header == "" && body.Location == "":
		return Location{}, diag.Unanswered.Errorf(web.HintTellOwner, "%s did not say where %s is", host, r.What)
	case c.Terragrunt:
		return Location{Source: reply.Resolve(cmp.Or(header, body.Location))}, nil
	case !c.Has(feature.LocationInBody) && header == "":
		return Location{}, unusableLocation("its registry says where it is in a form that only OpenTofu reads")
	case !c.Has(feature.LocationInBody):
		return Location{Source: reply.Resolve(header)}, nil
	case reply.Status == http.StatusOK && !isJSON:
		return Location{}, unusableLocation("its registry says where it is in a form that only Terraform reads")
	case body.WithCredentials != nil && c.Has(feature.RegistryPackages):
		return hostedPackage(r, body.Location, *body.WithCredentials)
	}
	return Location{Source: reply.Resolve(cmp.Or(body.Location, header))}, nil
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
