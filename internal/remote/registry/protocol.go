package registry

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// supportedProtocols lists the major versions of the plugin protocol that both Terraform and OpenTofu speak.
var supportedProtocols = []string{"5", "6"}

// checkProtocols refuses a version whose protocols the engine does not speak. As in init, one that names none passes.
func (c *Client) checkProtocols(v Version, protocols []string) error {
	speaks := func(protocol string) bool {
		major, _, _ := strings.Cut(protocol, ".")
		return slices.Contains(supportedProtocols, major)
	}
	isInvalid := func(protocol string) bool {
		_, err := constraint.ParseListed(protocol)
		return err != nil
	}
	if slices.ContainsFunc(protocols, isInvalid) {
		return untrustedError("%s names a plugin protocol of %s that is no version", v.Provider.Host, v)
	}
	if len(protocols) == 0 || slices.ContainsFunc(protocols, speaks) {
		return nil
	}
	hint := "constrain it to a version with protocol " + strings.Join(supportedProtocols, " or ")
	return diag.Uninstallable.Errorf(hint,
		"%s needs plugin protocol %s, which %s does not speak", v, text.Join(protocols), c.Engine.Title())
}
