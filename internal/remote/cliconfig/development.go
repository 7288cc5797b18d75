package cliconfig

import (
	"encoding/json"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Reattach is the environment variable that names the providers which a developer has started by hand.
const Reattach = "TF_REATTACH_PROVIDERS"

// DevOverrides is the block of the CLI config file that names a developer's own builds of providers.
const DevOverrides = "dev_overrides"

// OwnBuildOf names the setting that has the engine run a developer's own build of a provider, or returns "".
func (c *Config) OwnBuildOf(provider lockfile.Address) string {
	switch {
	case slices.Contains(c.Reattached, provider):
		return Reattach
	case slices.Contains(c.Overridden, provider):
		return DevOverrides
	}
	return ""
}

// readOverrides records the providers of a dev_overrides block. An invalid block is passed over: it is one developer's
// setting, and the engine reports it to that developer.
func (c *Config) readOverrides(block *ast.ObjectItem) {
	var folders map[string]string
	if hcl.DecodeObject(&folders, block.Val) == nil {
		c.Overridden = append(c.Overridden, c.parseAddresses(maps.Keys(folders))...)
	}
}

// readReattached records the providers of [Reattach]. An invalid value is passed over, as an invalid dev_overrides is.
func (c *Config) readReattached() {
	var running map[string]struct{}
	if json.Unmarshal([]byte(os.Getenv(Reattach)), &running) == nil {
		c.Reattached = c.parseAddresses(maps.Keys(running))
	}
}

// parseAddresses parses provider sources, and drops the invalid ones.
func (c *Config) parseAddresses(sources iter.Seq[string]) (parseAddresses []lockfile.Address) {
	for written := range sources {
		if address, err := lockfile.ParseAddress(written, c.engine); err == nil {
			parseAddresses = append(parseAddresses, address)
		}
	}
	return parseAddresses
}
