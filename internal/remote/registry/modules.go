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
	"github.com/lockaudit/lockaudit/lockfile"
)

// ModuleVersions returns the versions of HOST/NAMESPACE/NAME/SYSTEM as the registry writes them.
// For a module that the registry does not know, it returns no versions and no error.
func (c *Client) ModuleVersions(ctx context.Context, address string) ([]string, error) {
	host, name, _ := strings.Cut(address, "/")
	r, err := c.request(ctx, host, moduleService, "the versions of "+name, name, "versions")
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

// Location is where one version of a module is. At most one of its fields is set.
type Location struct {
	Source  string       // a remote source
	Package *web.Request // an archive that the registry serves itself, in any format
	Refusal string       // why the asker cannot use the registry's answer
}

// ModuleLocation asks where one version of a module is.
func (c *Client) ModuleLocation(ctx context.Context, address, version string) (Location, error) {
	host, name, _ := strings.Cut(address, "/")
	r, err := c.request(ctx, host, moduleService, name+" "+version, name, version, "download")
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
	isJSON, header := json.Unmarshal(reply.Body, &body) == nil, reply.Header.Get("X-Terraform-Get")
	switch {
	case header == "" && body.Location == "":
		return Location{}, diag.Unanswered.Errorf(web.TellOwner, "%s did not say where %s is", host, r.What)
	case c.Terragrunt:
		return Location{Source: reply.Resolve(cmp.Or(header, body.Location))}, nil
	case c.Engine == lockfile.Terraform && header == "":
		return Location{Refusal: "its registry says where it is in a form that only OpenTofu reads"}, nil
	case c.Engine == lockfile.Terraform:
		return Location{Source: reply.Resolve(header)}, nil
	case reply.Status == http.StatusOK && !isJSON:
		return Location{Refusal: "its registry says where it is in a form that only Terraform reads"}, nil
	case body.WithCredentials != nil && c.Has(feature.RegistryPackages):
		return ownPackage(r, body.Location, *body.WithCredentials), nil
	}
	return Location{Source: reply.Resolve(cmp.Or(body.Location, header))}, nil
}

// ownPackage reads OpenTofu 1.12's bare location: a plain URL, relative to the request that it answers.
func ownPackage(asked web.Request, location string, withCredentials bool) Location {
	u, ok := link(asked.URL, location)
	if !ok || u.Fragment != "" {
		return Location{Refusal: "its registry gives a location that is no http or https URL"}
	}
	r := web.Request{URL: u, What: asked.What}
	if withCredentials {
		r.Authorization, r.Login = asked.Authorization, asked.Login
	}
	return Location{Package: &r}
}
