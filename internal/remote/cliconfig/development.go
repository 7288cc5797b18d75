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

// Settings that cannot be read name no provider here. They are one developer's, and the engine tells that developer of
// them.

func (c *Config) readOverrides(block *ast.ObjectItem) {
	var folders map[string]string
	if hcl.DecodeObject(&folders, block.Val) == nil {
		c.Overridden = append(c.Overridden, c.addresses(maps.Keys(folders))...)
	}
}

func (c *Config) readReattached() {
	var running map[string]struct{}
	if json.Unmarshal([]byte(os.Getenv(Reattach)), &running) == nil {
		c.Reattached = c.addresses(maps.Keys(running))
	}
}

func (c *Config) addresses(sources iter.Seq[string]) (addresses []lockfile.Address) {
	for written := range sources {
		if address, err := lockfile.ParseAddress(written, c.engine); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
