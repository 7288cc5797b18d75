// Package pipeline describes what CI gives a root that the root's own files do not show: the version of the engine that
// it installs, the arguments of init, the environment, and the files that it writes first.
package pipeline

import (
	"cmp"
	"maps"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Role is what the user takes a folder for. The zero Role leaves that to discovery.
type Role string

// The roles, as the config file spells them.
const (
	Root    Role = "root"
	Library Role = "library"
)

// ModuleMode says which modules a root gets in the pipeline. The zero ModuleMode counts as [NewestModules].
type ModuleMode string

// The modes, as the config file spells them.
const (
	NewestModules ModuleMode = "newest" // whatever init takes for a range or a branch at the time
	LockedModules ModuleMode = "locked" // those in the module lock, since install-modules runs before init
)

// Inputs is what the pipeline gives one root. A zero field is not set.
// The maps are shared between roots, so nothing may change them.
type Inputs struct {
	Env      Env
	StandIns StandIns
	VarFiles []string // relative to the root, the weakest first
	Lockfile lockfile.Mode
	Modules  ModuleMode
}

// Or fills in what is not set from weaker. The maps are merged by name, but an empty one takes nothing from weaker.
func (in Inputs) Or(weaker Inputs) Inputs {
	in.Env, in.StandIns = mergeMaps(in.Env, weaker.Env), mergeMaps(in.StandIns, weaker.StandIns)
	if in.VarFiles == nil {
		in.VarFiles = weaker.VarFiles
	}
	in.Lockfile = cmp.Or(in.Lockfile, weaker.Lockfile)
	in.Modules = cmp.Or(in.Modules, weaker.Modules)
	return in
}

// mergeMaps returns the entries of both maps, with those of stronger winning. An empty map
// that is not nil clears weaker.
func mergeMaps[M ~map[string]V, V any](stronger, weaker M) M {
	switch {
	case stronger == nil:
		return weaker
	case len(stronger) == 0 || len(weaker) == 0:
		return stronger
	}
	merged := maps.Clone(weaker)
	maps.Copy(merged, stronger)
	return merged
}

// StandIns maps the name of a file that appears in a root before init, such as providers.tf, to the file of the
// repository that is read in its place. The latter is a name in the workspace, with every link followed.
type StandIns map[string]string
