package registry

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// spoken lists the major versions of the plugin protocol that both Terraform and OpenTofu speak.
var spoken = []string{"5", "6"}

// checkProtocols refuses a version whose protocols the engine does not speak. As in init, a version that names none
// passes.
func (c *Client) checkProtocols(v Version, protocols []string) error {
	speaks := func(protocol string) bool {
		major, _, _ := strings.Cut(protocol, ".")
		return slices.Contains(spoken, major)
	}
	if len(protocols) == 0 || slices.ContainsFunc(protocols, speaks) {
		return nil
	}
	return diag.Uninstallable.Errorf("constrain it to a version with protocol "+strings.Join(spoken, " or "),
		"%s needs plugin protocol %s, which %s does not speak", v, text.Join(protocols), c.Engine.Title())
}
