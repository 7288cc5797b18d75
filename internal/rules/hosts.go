package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/lockfile"
)

func lockHostMismatch(r *facts.Root) []hit {
	foreign := foreignEntries(r)
	if len(foreign) == 0 {
		return nil
	}
	engine, other := r.Engine.Name, otherEngine(r)
	return []hit{{
		subject: other.Host(), at: r.Locate(foreign[0].Entry.Pos), command: reselect(r),
		message: fmt.Sprintf("the lock is for %s's registry, and this root is run with %s", other.Title(), engine.Title()),
		advice:  fmt.Sprintf("if %s is the right engine, lock again and review the versions, which may move", engine),
	}}
}

func otherEngine(r *facts.Root) lockfile.Engine {
	if r.Engine.Name == lockfile.OpenTofu {
		return lockfile.Terraform
	}
	return lockfile.OpenTofu
}

// foreignEntries returns the entries that stop the engine because they are for the other engine's registry.
func foreignEntries(r *facts.Root) []*facts.Provider {
	other := otherEngine(r)
	if !r.Lock.Valid() || r.Graph.Empty {
		return nil
	}
	allForeign := !slices.ContainsFunc(r.Lock.File.Entries, func(e lockfile.Entry) bool { return e.Provider.Host == r.Engine.Name.Host() })
	var foreign []*facts.Provider
	for _, p := range r.Providers {
		if p.Entry == nil || p.Address.Host != other.Host() {
			continue
		}
		twin := r.Provider(lockfile.Address{Host: r.Engine.Name.Host(), Namespace: p.Address.Namespace, Type: p.Address.Type})
		switch {
		case rewritesHashiCorp(r) && p.Address.Namespace == "hashicorp" && (twin == nil || twin.Entry == nil):
		case len(p.Needs) > 0:
			continue // a source names that host
		case twin != nil && twin.Entry == nil:
		case allForeign && (r.Whole() || r.Lock.File.Writer == other):
		default:
			continue
		}
		foreign = append(foreign, p)
	}
	return foreign
}

// rewritesHashiCorp reports whether the engine moves such entries to its own registry, even where a source names Terraform's.
func rewritesHashiCorp(r *facts.Root) bool {
	v := r.Engine.Version
	return r.Engine.Name == lockfile.OpenTofu && (r.Engine.Source == facts.NotKnown || v.Major > 1 || v.Minor >= 10)
}
