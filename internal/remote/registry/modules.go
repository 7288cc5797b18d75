package registry

import (
	"context"
	"strings"

	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// ModuleVersion is one entry in a module's list of versions.
type ModuleVersion struct {
	Name        string // as the registry writes it
	Deprecation string // the registry's own words if the release is deprecated, and otherwise ""
}

// deprecation is a registry's notice about a module's release. Neither engine reads it.
type deprecation struct{ Reason, Link optional[string] }

// String is empty for a notice that says nothing, which may be how a registry writes that there is none.
func (d deprecation) String() string {
	return strings.TrimSpace(notice(d.Reason.value) + " " + notice(d.Link.value))
}

// ModuleVersions returns the versions of HOST/NAMESPACE/NAME/SYSTEM in the registry's order.
// For a module that the registry does not know, it returns no versions and no error.
func (c *Client) ModuleVersions(ctx context.Context, address string) ([]ModuleVersion, error) {
	host, name, _ := strings.Cut(address, "/")
	r, err := c.serviceRequest(ctx, host, moduleService, "the versions of "+name, name, "versions")
	if err != nil {
		return nil, err
	}
	var answer struct {
		Modules []struct {
			Versions []struct {
				Version     string
				Deprecation optional[deprecation]
			}
		}
	}
	switch _, err := web.GetJSON(ctx, c.Web, r, &answer); {
	case web.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case len(answer.Modules) == 0:
		return nil, r.Malformed()
	}
	var versions []ModuleVersion
	for _, v := range answer.Modules[0].Versions {
		versions = append(versions, ModuleVersion{v.Version, v.Deprecation.value.String()})
	}
	return versions, nil
}
