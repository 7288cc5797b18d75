package gather

import (
	"context"
	"slices"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/gallop"
	"github.com/lockaudit/lockaudit/modules"
)

// waysOut finds, for each conflict that a registry module has a part in, the nearest version of that module which ends
// the conflict.
func (g *Graphs) waysOut(ctx context.Context, r *facts.Root) map[string]facts.Way {
	ways := map[string]facts.Way{}
	for subject, members := range r.Conflicts() {
		for _, d := range members {
			call := d.Module.OwnCall()
			if _, found := ways[subject]; found || call == nil || !call.Source.Kind.HasVersions() {
				continue
			}
			if version := (wayFinder{g, r, call, subject}).search(ctx); version != "" {
				ways[subject] = facts.Way{Call: call, Version: version}
			}
		}
	}
	return ways
}

// wayFinder tries other versions of one call against one conflict.
type wayFinder struct {
	*Graphs
	root    *facts.Root
	call    *modules.Call
	subject string
}

// fit says how the constraints of a module's version lie beside the other constraints of the root.
type fit int

const (
	fits fit = iota
	tooLow
	tooHigh
	unfit // the version ends the conflict, and brings another fault or gap
)

// search returns the nearest version that fits, or "". Of two that are equally near, it prefers the newer.
func (f wayFinder) search(ctx context.Context) string {
	versions, _ := f.downloads.Versions(ctx, f.root, f.call) // the graph has fetched the list, so this cannot fail
	versions = slices.DeleteFunc(versions, func(v *goversion.Version) bool {
		// A date that cannot be had is no reason to keep a hint back.
		objection, _ := f.vetter.Module(ctx, f.root, f.call, v.String())
		return (v.Prerelease() != "" || objection != nil && !objection.Kind.IsGap()) &&
			v.String() != f.call.Target.Package.Version
	})
	now := slices.IndexFunc(versions, func(v *goversion.Version) bool {
		return v.String() == f.call.Target.Package.Version
	})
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
// Each try is a download, and a module may have hundreds of versions.
// So it assumes that constraints move in one direction from version to version.
func firstChange(most int, at func(step int) fit) (int, bool) {
	now := at(0)
	changed := func(step int) bool { return !slices.Contains([]fit{now, unfit}, at(step)) }
	step := 1 + gallop.First(most, func(i int) bool { return changed(i + 1) })
	return step, step <= most && at(step) == fits
}

// try builds the root's graph again with another version in the call.
func (f wayFinder) try(ctx context.Context, version string) fit {
	trial := f.WithCallAt(ctx, f.root, f.call, version)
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

func (f wayFinder) side(members modules.VersionRequirements) fit {
	inCall := func(d modules.VersionRequirement) bool {
		own := d.Module.OwnCall()
		return own != nil && own.Pos == f.call.Pos
	}
	ceiling := members.Where(inCall).Set().Range().Ceiling()
	floor := members.Where(func(d modules.VersionRequirement) bool { return !inCall(d) }).Set().Range().Floor()
	if ceiling != nil && floor != nil && !floor.At.LessThan(ceiling.At) {
		return tooLow
	}
	return tooHigh
}
