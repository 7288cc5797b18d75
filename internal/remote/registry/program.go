package registry

import (
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Program is the engine release, or Terragrunt, whose behaviour a look-up follows.
type Program struct {
	Engine     lockfile.Engine
	Version    constraint.Version // of the engine; zero for the newest
	Backend    string             // the host that [GenericHost] stands for, or "" if that is not known
	Terragrunt bool               // it downloads a unit's source itself, and not through the engine
}

// Has reports whether the engine's release has a feature.
func (a Program) Has(f feature.Since) bool { return feature.ReleaseOf(a.Engine, a.Version).Has(f) }

// GenericHost is no server. In an address, it stands for the host of the root's cloud block or remote backend.
const GenericHost = "localterraform.com"

// realHost replaces [GenericHost] with the backend's host, and returns any other host as it is.
func (c *Client) realHost(host string) (string, error) {
	_, configured := c.config.Services(host)
	switch {
	case host == GenericHost && c.Backend != "":
		return c.Backend, nil
	case host == GenericHost && !configured:
		const hint = "give the cloud block or remote backend its hostname, " +
			"or put a host block for " + GenericHost + " in the CLI config file"
		return "", diag.Unanswered.Errorf(hint,
			"%s stands for the host of a root's cloud block or remote backend, and the root names none", GenericHost)
	}
	return host, nil
}

// DevOverride names the setting that makes this machine's init use a developer's own build of a provider,
// and install none. It returns "" if there is no such setting.
func (c *Client) DevOverride(provider lockfile.Address) string {
	setting := c.config.OwnBuildOf(provider)
	if setting == cliconfig.DevOverrides && !c.Has(feature.OverridesSkipInstall) {
		return "" // such a release installs the provider all the same
	}
	return setting
}
