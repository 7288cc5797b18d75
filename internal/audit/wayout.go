package audit

import (
	"context"
	"slices"
	"sort"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// findWaysOut looks, for each conflict that a registry module has a part in, for the nearest version of it that ends the conflict.
func (a *auditor) findWaysOut(ctx context.Context, r *facts.Root) {
	r.WaysOut = map[string]facts.Way{}
	for subject, members := range r.Conflicts() {
		for _, d := range members {
			call := facts.OwnCall(d.Module)
			if _, found := r.WaysOut[subject]; found || call == nil || call.Source.Kind != modules.Registry {
				continue
			}
			if version := (wayFinder{a, r, call, subject}).search(ctx); version != "" {
				r.WaysOut[subject] = facts.Way{Call: call, Version: version}
			}
		}
	}
}

type wayFinder struct {
	*auditor
	root    *facts.Root
	call    *modules.Call
	subject string
}

// fit is where a module's constraints lie beside all the others.
type fit int

const (
	fits fit = iota
	tooLow
	tooHigh
	unfit // for another reason
)

// search prefers the newer of two versions that are as near.
func (f wayFinder) search(ctx context.Context) string {
	s, _ := source.Parse(f.call.Source.String(), f.root.Engine.Name)
	versions, _ := f.fetcher.Versions(ctx, f.root.Engine.Name, s) // they were fetched for the graph
	versions = slices.DeleteFunc(versions, func(v *goversion.Version) bool {
		return v.Prerelease() != "" && v.String() != f.call.Target.Package.Version
	})
	now := slices.IndexFunc(versions, func(v *goversion.Version) bool { return v.String() == f.call.Target.Package.Version })
	if now < 0 {
		return ""
	}
	at := func(step int) fit { return f.try(ctx, versions[now+step].String()) }
	best, reach := "", now
	if steps, ok := firstChange(len(versions)-1-now, at); ok {
		best, reach = versions[now+steps].String(), min(now, steps-1)
	}
	if steps, ok := firstChange(reach, func(step int) fit { return at(-step) }); ok {
		best = versions[now-steps].String()
	}
	return best
}

// firstChange finds the first step at which the conflict is not as it is now, and reports whether it is gone there.
// Each try is a download and a module may have hundreds of versions, so it takes constraints to move one way, and gallops.
func firstChange(most int, at func(step int) fit) (int, bool) {
	now := at(0)
	changed := func(step int) bool { return !slices.Contains([]fit{now, unfit}, at(step)) }
	for passed := 0; passed < most; {
		next := min(most, max(passed+1, passed*3/2))
		if changed(next) {
			step := passed + 1 + sort.Search(next-passed-1, func(i int) bool { return changed(passed + 1 + i) })
			return step, at(step) == fits
		}
		passed = next
	}
	return 0, false
}

// try builds the root's graph again with another version in the call.
func (f wayFinder) try(ctx context.Context, version string) fit {
	opts := f.remoteOptions(ctx, f.root)
	fetch := opts.Fetch
	opts.Fetch = func(written, allowed string) modules.Download {
		if written == f.call.Source.String() && allowed == f.call.Version.Text {
			allowed = version
		}
		return fetch(written, allowed)
	}
	trial := &facts.Root{Engine: f.root.Engine, Graph: f.graph(f.root.Dir, f.root.Unit, opts)}
	trial.Derive()
	before, after := f.root.Conflicts(), trial.Conflicts()
	if members := after[f.subject]; members != nil {
		return f.side(members)
	}
	for subject := range after {
		if before[subject] == nil {
			return unfit
		}
	}
	if len(trial.Graph.Faults)+len(trial.Graph.Gaps) > len(f.root.Graph.Faults)+len(f.root.Graph.Gaps) {
		return unfit
	}
	return fits
}

func (f wayFinder) side(members facts.Demands) fit {
	inCall := func(d facts.Demand) bool { own := facts.OwnCall(d.Module); return own != nil && own.Pos == f.call.Pos }
	ceiling := members.Where(inCall).Set().Range().Ceiling()
	floor := members.Where(func(d facts.Demand) bool { return !inCall(d) }).Set().Range().Floor()
	if ceiling != nil && floor != nil && !floor.At.LessThan(ceiling.At) {
		return tooLow
	}
	return tooHigh
}
