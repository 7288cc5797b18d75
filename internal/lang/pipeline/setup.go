// Package setup has the types for what a user says of a root that its files do not show:
// whether it is one, and what the pipeline gives it before init.
package pipeline

import "maps"

// Role is what the user takes a folder for. The zero Role leaves that to discovery.
type Role string

// The roles, as the config file spells them.
const (
	Root    Role = "root"
	Library Role = "library"
)

// Inputs is what the pipeline gives one root. A nil field is not set. The maps are shared between roots, so nothing may
// change them.
type Inputs struct {
	Env      Env
	StandIns StandIns
	VarFiles []string // relative to the root, the weakest first
}

// Or fills in what is not set from weaker. The maps are merged by name, but an empty one takes nothing from weaker.
func (in Inputs) Or(weaker Inputs) Inputs {
	in.Env, in.StandIns = mergeMaps(in.Env, weaker.Env), mergeMaps(in.StandIns, weaker.StandIns)
	if in.VarFiles == nil {
		in.VarFiles = weaker.VarFiles
	}
	return in
}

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

// StandIns leads from the name of a file that appears in a root before init, such as providers.tf,
// to the file of the repository that is read in its place. That file's name is the workspace's, with every link
// followed.
type StandIns map[string]string
