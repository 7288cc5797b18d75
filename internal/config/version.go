package config

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// VersionKey is one engine_version key.
type VersionKey struct {
	Version constraint.Version
	// Engine is named beside the key or in a weaker block. If it is "", the roots that the key covers decide.
	Engine  lockfile.Engine
	Block   int       // 0 for the top level, and N for the Nth root block
	Pos     diag.Span // of the value
	Written string
}

// Versions returns the engine_version keys that cover the root in dir, the strongest first.
func (c *Config) Versions(dir string) (keys []VersionKey) {
	var engine lockfile.Engine
	add := func(s Settings, block int) {
		engine = cmp.Or(s.Engine, engine)
		if s.EngineVersion != (constraint.Version{}) {
			keys = append(keys, VersionKey{s.EngineVersion, engine, block, s.versionAt, s.versionText})
		}
	}
	add(c.defaults, 0)
	for _, i := range c.blocksFor(dir) {
		add(c.roots[i].settings, i+1)
	}
	slices.Reverse(keys)
	return keys
}
