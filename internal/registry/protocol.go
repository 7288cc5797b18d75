package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/internal/web"
)

// Incompatible is the error for a version that the engines refuse to install, since they could not talk to it.
type Incompatible struct{ *web.Failure }

func (e Incompatible) Unwrap() error { return e.Failure }

// spoken has the major versions of the plugin protocol that both engines speak.
var spoken = []string{"5", "6"}

// checkProtocols passes a version that names none, as the engines do.
func (c *Client) checkProtocols(v Version, protocols []string) error {
	speaks := func(protocol string) bool {
		major, _, _ := strings.Cut(protocol, ".")
		return slices.Contains(spoken, major)
	}
	if len(protocols) == 0 || slices.ContainsFunc(protocols, speaks) {
		return nil
	}
	return Incompatible{&web.Failure{
		Reason:   fmt.Sprintf("%s needs plugin protocol %s, which %s does not speak", v, text.Join(protocols), c.engine.Title()),
		Remedy:   "constrain it to a version with protocol " + strings.Join(spoken, " or "),
		Definite: true,
	}}
}
