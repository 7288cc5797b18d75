package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
)

// draft resolves each provider's entry, and returns the new lock file. It also returns the providers that no module
// needs, and that are kept since a state may need them.
func (j *job) draft(ctx context.Context) (_ *lockfile.File, unused []lockfile.Address, _ error) {
	plans := j.entryPlans()
	errs := make([]error, len(plans))
	parallel.Each(parallel.Remote, len(plans), func(i int) {
		errs[i] = plans[i].resolve(ctx)
		if errs[i] == nil && plans[i].entry != nil {
			errs[i] = plans[i].checkToolPins()
		}
	})
	file := &lockfile.File{Writer: j.engine()}
	for _, ep := range plans {
		if ep.entry != nil {
			file.Entries = append(file.Entries, *ep.entry)
		}
		if ep.unused {
			unused = append(unused, ep.address)
		}
		j.changes.add(ep.changes...)
		j.warnings.add(ep.warnings...)
	}
	for _, e := range newestEntries(j.entries).Entries {
		switch {
		case slices.ContainsFunc(plans, func(ep *entryPlan) bool { return ep.hadEntryFor(e.Provider) }):
		case j.onlyStacks(): // the entry does no harm there, and a deployment's state may need it
			file.Entries = append(file.Entries, e)
		case j.keepsUnused(e.Provider):
			file.Entries = append(file.Entries, e)
			unused = append(unused, e.Provider)
		default:
			j.changes.addf("removed %s, which nothing needs", e.Provider.Short(file.Writer))
		}
	}
	for _, provider := range unused {
		j.warnings.addf("kept %s, which only the state may need, so a read-only init without the backend fails: "+
			"once it is gone from the state, run lockaudit fix %s", provider.Short(file.Writer), rules.RemoveUnused)
	}
	if j.roots[0].Engine.Assumed && j.engine() == lockfile.OpenTofu && len(file.Entries) > 0 {
		j.warnings.add("the lock file is for OpenTofu, which Terragrunt runs wherever tofu is installed: if CI runs " +
			"Terraform, run fix again with --engine terraform")
	}
	return file, unused, cmp.Or(errs...)
}

// keepsUnused reports whether an unused entry has to stay. [Options.Keeps] decides if it is set. Otherwise the entry
// stays if a root's state cannot be read, unless [Options.RemoveUnused] is set.
func (j *job) keepsUnused(provider lockfile.Address) bool {
	return slices.ContainsFunc(j.roots, func(r *facts.Root) bool {
		if j.Keeps != nil {
			return j.Keeps(r, provider)
		}
		return !j.RemoveUnused && j.stateUnseen.Get(r, func() bool { return j.gatherer.Graphs.StateUnseen(r.Setup) })
	})
}

// entryPlans returns a plan for each provider that the lock file must have, with the entries that
// the file has for it so far.
func (j *job) entryPlans() []*entryPlan {
	var plans []*entryPlan
	named := map[lockfile.Address]*entryPlan{}
	planFor := func(address lockfile.Address) *entryPlan {
		if named[address] == nil {
			named[address] = &entryPlan{job: j, address: address}
			plans = append(plans, named[address])
		}
		return named[address]
	}
	movedTo := map[lockfile.Address]lockfile.Address{}
	for _, r := range j.roots {
		seen := withEntries(r, j.entries)
		foreign := seen.LockedForOtherEngine()
		for _, p := range seen.Providers {
			address := p.Address
			if len(p.Requirements) == 0 && slices.Contains(foreign, p) {
				address = r.AtOwnRegistry(address)
				movedTo[p.Address] = address
			}
			switch {
			case len(p.Requirements) > 0 || !r.Whole() || r.Graph.Empty: // the part that was not seen may need it
				planFor(address).addRoot(r, p)
			case address != p.Address && seen.Provider(address) == nil && j.keepsUnused(p.Address):
				// An unused entry that is kept has to follow the others to this engine's registry.
				planFor(address).addRoot(r, p)
				named[address].unused = true
			}
		}
	}
	for _, e := range j.entries {
		if ep := named[cmp.Or(movedTo[e.Provider], e.Provider)]; ep != nil {
			ep.old = append(ep.old, e)
		}
	}
	return plans
}
