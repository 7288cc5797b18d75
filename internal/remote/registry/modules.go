package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/lockaudit/lockaudit/internal/remote/web"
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

// ModuleLocation returns the remote source that holds one version of a module.
func (c *Client) ModuleLocation(ctx context.Context, address, version string) (string, error) {
	host, name, _ := strings.Cut(address, "/")
	r, err := c.request(ctx, host, moduleService, name+" "+version, name, version, "download")
	if err != nil {
		return "", err
	}
	reply, err := c.Web.Get(ctx, r)
	if err != nil {
		return "", err
	}
	var answer struct{ Location string } // OpenTofu's registry answers in the body, and not in a header
	_ = json.Unmarshal(reply.Body, &answer)
	location := cmp.Or(answer.Location, reply.Header.Get("X-Terraform-Get"))
	if location == "" {
		return "", web.Failf(web.TellOwner, "%s did not say where %s is", host, r.What)
	}
	return reply.Resolve(location), nil
}
