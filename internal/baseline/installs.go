package baseline

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

// installsDiffer reports whether the change has the pipelines install other engines for the root in a folder.
func (ci *ciEngines) installsDiffer(dir string) bool {
	lacksAny := func(installs, of pipeline.Installs) bool {
		return slices.ContainsFunc(of, func(line pipeline.Install) bool {
			_, found := installs.Of(line.Engine).Find(line.Version)
			return !found
		})
	}
	then, now := ci.installsThen.For(dir), ci.installsNow.For(dir)
	return lacksAny(then, now) || lacksAny(now, then)
}

// installFor returns the line of a pipeline that installs the engine for a root, if the commit shows which line that
// is, and the change bears on it.
func (ci *ciEngines) installFor(r *facts.Root, was facts.Setup) (_ pipeline.Install, found bool) {
	then := ci.installsThen.For(was.Dir).Of(r.Engine.Name).CertainVersions()
	now := ci.installsNow.For(r.Dir).Of(r.Engine.Name).CertainVersions()
	if len(now) == 1 && now[0].Projects != nil && (len(then) == 0 || then[0].Projects == nil) {
		return now[0], true // a new pin for this very root needs no base to show whom it serves
	}
	if !statesVersion(was) {
		if len(then) != 1 || len(now) != 1 {
			return pipeline.Install{}, false
		}
		matters := now[0].Version != then[0].Version || statesVersion(r.Setup) ||
			!r.RequiredVersion.Admits(now[0].Version)
		return now[0], matters && ci.suitsAllRoots(then[0])
	}
	if in, found := ci.outdatedInstall(r, was); found {
		return in, true
	}
	if _, agreed := then.Find(was.Engine.Version); !agreed {
		return pipeline.Install{}, false
	}
	for _, version := range []constraint.Version{r.Engine.Version, was.Engine.Version} {
		if in, found := now.Find(version); found {
			return in, true
		}
	}
	added := slices.DeleteFunc(now, func(in pipeline.Install) bool {
		_, old := then.Find(in.Version)
		return old
	})
	if len(added) != 1 {
		return pipeline.Install{}, false
	}
	return added[0], true
}

// outdatedInstall returns a line that still installs the version which a root has left, if no other root has stayed on
// that version.
func (ci *ciEngines) outdatedInstall(r *facts.Root, was facts.Setup) (_ pipeline.Install, found bool) {
	old := was.Engine.Version
	now := ci.installsNow.For(r.Dir).Of(r.Engine.Name)
	isOutdated := func(in pipeline.Install) bool { return in.Matches(old) && !in.Matches(r.Engine.Version) }
	i := slices.IndexFunc(now, isOutdated)
	if i < 0 || !statesVersion(r.Setup) || ci.isInUse(engineRelease{now[i].Engine, old}) {
		return pipeline.Install{}, false
	}
	now[i].Version = old // the line may name only the series
	return now[i], true
}

// suitsAllRoots reports whether every root of the commit that names no version of its own admits the one that a
// pipeline installs. If some root does not, that pipeline is for only a part of the repository.
func (ci *ciEngines) suitsAllRoots(in pipeline.Install) bool {
	refuses := func(e discover.Entry) bool {
		if e.Library || !in.MayApplyTo(e.Dir) {
			return false
		}
		engine := ci.then.Setups.Of(e).Engine
		return engine.Name == in.Engine && engine.Source == facts.NotKnown &&
			!ci.then.Finder.RequiredVersion(e).Admits(in.Version)
	}
	suitsAll := func() bool { return !slices.ContainsFunc(ci.repoThen().Entries(), refuses) }
	return ci.suitableInstalls.Get(in.Pos, suitsAll)
}

// isInUse reports whether some root names a release after the change, or names none and so may be run with it.
func (ci *ciEngines) isInUse(release engineRelease) bool {
	uses := func(e discover.Entry) bool {
		engine := ci.now.Setups.Of(e).Engine
		return !e.Library && engine.Name == release.name &&
			(engine.Source == facts.NotKnown || engine.Version == release.version)
	}
	return ci.releasesInUse.Get(release, func() bool { return slices.ContainsFunc(ci.repoNow().Entries(), uses) })
}
