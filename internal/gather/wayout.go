package gather

import (
	"context"
	"slices"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/gallop"
	"github.com/lockaudit/lockaudit/modules"
)

// resolvingVersions returns, for each conflict that a registry module has a part in, the nearest version of that module
// which resolves the conflict. The keys are those of [facts.Root.Conflicts].
func (g *Graphs) resolvingVersions(ctx context.Context, r *facts.Root) map[string]facts.ConflictFix {
	ways := map[string]facts.ConflictFix{}
	for subject, members := range r.Conflicts() {
		for _, requirement := range members {
			call := requirement.Module.OwnCall()
			if _, found := ways[subject]; found || call == nil || !call.Source.Kind.HasVersions() {
				continue
			}
			if version := (versionSearch{g, r, call, subject}).nearestResolving(ctx); version != "" {
				ways[subject] = facts.ConflictFix{Call: call, Version: version}
			}
		}
	}
	return ways
}

// versionSearch searches the published versions of one module call for one that resolves a conflict.
type versionSearch struct {
	*Graphs
	root    *facts.Root
	call    *modules.Call
	subject string // the provider or the engine whose constraints conflict
}

// trialResult says what becomes of the conflict with some version of the module.
type trialResult int

const (
	resolved   trialResult = iota // the conflict is gone
	tooLow                        // the module admits only versions below those that the rest of the root admits
	tooHigh                       // the conflict remains in any other way
	breaksMore                    // the conflict is gone, but there is a new conflict, fault or gap
)

// nearestResolving returns the version nearest to the call's present one that resolves the conflict, or "". Of two that
// are equally near, it prefers the newer. It passes over pre-releases, and the versions that the policy forbids.
func (f versionSearch) nearestResolving(ctx context.Context) string {
	isPresent := func(v *goversion.Version) bool { return v.String() == f.call.Target.Package.Version }
	versions, _ := f.downloads.Versions(ctx, f.root, f.call) // the graph has fetched the list, so this cannot fail
	versions = slices.DeleteFunc(versions, func(v *goversion.Version) bool {
		// A date that cannot be had is no reason to keep a hint back.
		violation, _ := f.vetter.Module(ctx, f.root, f.call, v.String())
		isForbidden := violation != nil && !violation.Kind.IsGap()
		return (v.Prerelease() != "" || isForbidden) && !isPresent(v)
	})
	now := slices.IndexFunc(versions, isPresent)
	if now < 0 {
		return ""
	}
	at := func(step int) trialResult { return f.tryVersion(ctx, versions[now+step].String()) }
	best, reach := "", now
	if steps, ok := firstChange(len(versions)-1-now, at); ok {
		best, reach = versions[now+steps].String(), min(now, steps-1)
	}
	if steps, ok := firstChange(reach, func(step int) trialResult { return at(-step) }); ok {
		best = versions[now-steps].String()
	}
	return best
}

// firstChange returns how many versions away, up to most, the result first differs from that of the present version,
// and reports whether the conflict is resolved there. at tries the version that is some steps away.
// Each try is a download, and a module may have hundreds of versions.
// So it assumes that constraints move in one direction from version to version.
func firstChange(most int, at func(step int) trialResult) (int, bool) {
	now := at(0)
	changed := func(step int) bool { return !slices.Contains([]trialResult{now, breaksMore}, at(step)) }
	step := 1 + gallop.First(most, func(i int) bool { return changed(i + 1) })
	return step, step <= most && at(step) == resolved
}

// tryVersion builds the root's graph with another version in the call, and returns what becomes of the conflict.
func (f versionSearch) tryVersion(ctx context.Context, version string) trialResult {
	trial := f.WithCallAt(ctx, f.root, f.call, version)
	before, after := f.root.Conflicts(), trial.Conflicts()
	if members := after[f.subject]; members != nil {
		return f.direction(members)
	}
	for subject := range after {
		if before[subject] == nil {
			return breaksMore
		}
	}
	if len(trial.Graph.Faults)+len(trial.Graph.Gaps) > len(f.root.Graph.Faults)+len(f.root.Graph.Gaps) {
		return breaksMore
	}
	return resolved
}

// direction tells whether the called module asks for lower or for higher versions than the other members of a conflict.
func (f versionSearch) direction(members modules.VersionRequirements) trialResult {
	inCall := func(d modules.VersionRequirement) bool {
		own := d.Module.OwnCall()
		return own != nil && own.Pos == f.call.Pos
	}
	ceiling := members.Where(inCall).Intersection().Ceiling()
	floor := members.Where(func(d modules.VersionRequirement) bool { return !inCall(d) }).Intersection().Floor()
	if ceiling != nil && floor != nil && !floor.At.LessThan(ceiling.At) {
		return tooLow
	}
	return tooHigh
}
