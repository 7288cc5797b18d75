package setup

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// engineKeys is the keys engine and engine_version of the config file. A zero field is not written.
type engineKeys struct {
	engine  lockfile.Engine
	version constraint.Version
}

func (k engineKeys) hasVersion() bool { return k.version != constraint.Version{} }

// engineSettings is how the config file gives each root its engine: top-level keys for most roots, and root blocks for
// the others.
type engineSettings struct {
	topLevel engineChoice
	blocks   []rootBlock
}

// rootBlock is a root block of the config file.
type rootBlock struct {
	rootPattern
	keys   engineKeys
	origin string // where the version comes from
}

// arrangeEngines turns the choice for each root into top-level keys and as few root blocks as it can.
func arrangeEngines(top string, choices []engineChoice) engineSettings {
	topLevel := chooseTopLevel(choices)
	return engineSettings{topLevel, rootBlocks(top, topLevel.keys(), choices)}
}

// chooseTopLevel returns the most common engine, with the version that is most common among the roots that use it.
func chooseTopLevel(choices []engineChoice) engineChoice {
	chosen, _ := mostCommon(choices, func(c engineChoice) lockfile.Engine { return c.engine })
	engine := chosen.engine
	versioned := slices.DeleteFunc(slices.Clone(choices), func(c engineChoice) bool {
		return c.engine != engine || !c.hasVersion()
	})
	if len(versioned) > 0 {
		chosen, _ = mostCommon(versioned, engineChoice.keys)
	}
	// A root with no version of its own gets the top-level one, so there is none if such a root fails with it.
	if slices.ContainsFunc(choices, func(c engineChoice) bool { return c.versionDropped && c.engine == engine }) {
		chosen = engineChoice{engine: engine}
	}
	if i := slices.IndexFunc(choices, func(c engineChoice) bool { return c.conflict != "" }); i >= 0 {
		chosen.conflict = choices[i].conflict
	}
	return chosen
}

// rootBlocks returns the blocks for the roots that the top-level keys do not suit.
func rootBlocks(top string, topLevel engineKeys, choices []engineChoice) (blocks []rootBlock) {
	dirs, keys := make([]string, len(choices)), make([]engineKeys, len(choices))
	for i, c := range choices {
		dirs[i], keys[i] = c.dir, c.overrides(topLevel)
	}
	for _, p := range patternsFor(top, dirs, keys) {
		blocks = append(blocks, rootBlock{p, keys[p.first], choices[p.first].origin})
	}
	return blocks
}

// keys returns the keys that state a choice. They leave out a version that a version file has, since a copy would go
// stale.
func (c engineChoice) keys() engineKeys {
	if c.fromVersionFile {
		return engineKeys{engine: c.engine}
	}
	return engineKeys{c.engine, c.version}
}

// overrides returns the keys that a root block must set for this root. They are zero if the top-level keys suit it.
func (c engineChoice) overrides(topLevel engineKeys) engineKeys {
	switch {
	case c.engine != topLevel.engine:
		return c.keys()
	case !topLevel.hasVersion():
		return engineKeys{version: c.keys().version}
	case c.version != topLevel.version:
		return engineKeys{version: c.version} // even from a version file, which the top-level key would override
	}
	return engineKeys{}
}
