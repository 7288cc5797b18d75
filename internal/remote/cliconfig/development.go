package cliconfig

import (
	"encoding/json"
	"iter"
	"maps"
	"os"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Reattach is the environment variable that names the providers which a developer has started by hand.
const Reattach = "TF_REATTACH_PROVIDERS"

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
