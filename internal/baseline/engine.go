package baseline

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ciEngines finds out which engine CI runs in a root after the change.
//
// A unit's terraform_binary, the pipeline, a version file and the config file can each name the engine, and CI obeys
// them in that order. Where they have disagreed all along, the user has chosen the config file. Where the change makes
// them disagree, CI is followed.
type ciEngines struct {
	*sides
	installsThen, installsNow pipeline.Installs // what the pipelines install

	servesAllRoots once.Map[diag.Span, bool]                  // by the line of an install
	releasesInUse  once.Map[engineRelease, bool]              // after the change
	lockWriters    once.Map[string, map[lockfile.Engine]bool] // by folder
}

type engineRelease struct {
	name    lockfile.Engine
	version constraint.Version
}

func newCIEngines(s *sides) *ciEngines {
	return &ciEngines{
		sides:        s,
		installsThen: pipeline.ReadInstalls(s.then.Workspace.Tree, s.top),
		installsNow:  pipeline.ReadInstalls(s.now.Workspace.Tree, s.top),
	}
}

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

// isAnnounced reports whether the change that moves a root to the other engine also brings the first version file for
// that engine.
func (ci *ciEngines) isAnnounced(was discover.Entry, r *facts.Root) bool {
	was.Engine = r.Engine.Name
	return r.Engine.Name != r.Before.Engine.Name && r.VersionFile != nil && ci.then.Setups.Of(was).VersionFile == nil
}

// obey returns a root as it is for the engine that CI will run, where the change makes that differ from the engine in
// its settings. Otherwise it returns r itself.
func (ci *ciEngines) obey(ctx context.Context, r *facts.Root) *facts.Root {
	was := ci.setupThen(r)
	if name, at := ci.engineInCI(r, was); name != "" && ci.now.Flags.Engine == "" {
		obeying := ci.now.Graphs.Read(ctx, ci.now.Engines.Switch(ctx, r.Setup, name))
		obeying.Before, obeying.Review.Obeyed = r.Before, at
		if ci.gate.Now.For(r.Dir).Engine != "" {
			obeying.Review.Overruled = "the config file names " + r.Engine.Name.Title()
		}
		return obeying
	}
	if r.Engine.Source == facts.FromFlag || was.Engine.Name != r.Engine.Name {
		return r
	}
	version, source, at := ci.versionInCI(r, was)
	if source == facts.NotKnown {
		return r
	}
	obeying := ci.now.Graphs.Read(ctx, atVersion(r.Setup, version, source))
	obeying.Before, obeying.Review.Obeyed = r.Before, at
	if by := statedBy[r.Engine.Source]; by != "" {
		obeying.Review.Overruled = fmt.Sprintf("%s names %s", by, r.Engine.Version)
	}
	then := ci.installsThen.For(was.Dir).Of(was.Engine.Name).Binding()
	if r.Before != nil && !statesVersion(was) && source == facts.FromPipeline && len(then) == 1 {
		obeying.Before = ci.then.Graphs.Read(ctx, atVersion(was, then[0].Version, source))
	}
	return obeying
}

// setupThen returns a root's setup in the commit. For a new root, that is what the commit's settings give its folder.
func (ci *ciEngines) setupThen(r *facts.Root) facts.Setup {
	if r.Before != nil {
		return r.Before.Setup
	}
	folder := ci.now.Finder.Folder(r.Dir)
	return ci.then.Setups.Of(discover.Entry{Folder: folder, Kind: r.Kind, DataDir: r.DataDir, Engine: r.Engine.Name})
}

func atVersion(s facts.Setup, version constraint.Version, source facts.VersionSource) facts.Setup {
	s.Engine.Version, s.Engine.Source = version, source
	return s
}

// statedBy names the sources of a version that lie in the repository, and that an audit reads.
var statedBy = map[facts.VersionSource]string{
	facts.FromConfig:      "the config file",
	facts.FromVersionFile: "the version file",
}

// statesVersion reports whether the config file or a version file gives a root its engine's version.
func statesVersion(s facts.Setup) bool { return statedBy[s.Engine.Source] != "" }

// engineInCI returns the engine that CI runs and the line that says so, if the change makes that differ from the
// root's engine. Otherwise it returns "".
func (ci *ciEngines) engineInCI(r *facts.Root, was facts.Setup) (lockfile.Engine, diag.Span) {
	other := r.OtherEngine()
	if named := ci.now.Finder.Folder(r.Dir).NamedEngine(); r.Kind == facts.TerragruntUnit && named != "" {
		at, before := ci.now.Finder.Unit(r.Dir).EnginePos, ci.then.Finder.Folder(was.Dir).NamedEngine()
		agreed := before == was.Engine.Name || before == "" && at.IsValid() && ci.rewind.Touches(at.Filename)
		if named != other || !agreed {
			return "", diag.Span{}
		}
		return other, cmp.Or(at, diag.Start(path.Join(r.Dir, filename.Unit)))
	}
	switch then, now := ci.installsThen.For(was.Dir), ci.installsNow.For(r.Dir); {
	case r.Before == nil || r.Kind.Engine != "":
	case was.Engine.Name != r.Engine.Name && !r.Engine.Told: // only the lock file has changed, which is engine-switched
	case now.OnlyEngine() == other && then.OnlyEngine() == was.Engine.Name:
		return other, now[0].Pos
	case r.Engine.Pinned == other && was.Engine.Pinned == r.Engine.Name && r.VersionFile == nil:
		file := ci.now.Engines.VersionFile(r.Setup, other)
		return other, diag.Between(file.Pos, file.End)
	}
	return "", diag.Span{}
}

// versionInCI is [ciEngines.engineInCI] for the version. The source is NotKnown if the root's own version is right.
func (ci *ciEngines) versionInCI(r *facts.Root, was facts.Setup) (constraint.Version, facts.VersionSource, diag.Span) {
	if in, found := ci.installFor(r, was); found {
		if in.Version == r.Engine.Version && r.Engine.Source != facts.NotKnown && r.Engine.Source != facts.FromBinary {
			return in.Version, facts.NotKnown, in.Pos
		}
		return in.Version, facts.FromPipeline, in.Pos
	}
	var requiredBefore constraint.Set
	if r.Before != nil {
		requiredBefore = r.Before.RequiredVersion.Set()
	}
	if version, overruled := overruledFileVersion(r.Setup, r.RequiredVersion.Set()); overruled {
		if _, overruledBefore := overruledFileVersion(was, requiredBefore); !overruledBefore {
			return version, facts.FromVersionFile, diag.Between(r.VersionFile.Pos, r.VersionFile.End)
		}
	}
	return constraint.Version{}, facts.NotKnown, diag.Span{}
}

// installFor returns the line of a pipeline that installs the engine for a root, if the commit shows which line that
// is, and the change bears on it.
func (ci *ciEngines) installFor(r *facts.Root, was facts.Setup) (_ pipeline.Install, found bool) {
	then := ci.installsThen.For(was.Dir).Of(r.Engine.Name).Binding()
	now := ci.installsNow.For(r.Dir).Of(r.Engine.Name).Binding()
	if len(now) == 1 && now[0].Projects != nil && (len(then) == 0 || then[0].Projects == nil) {
		return now[0], true // a new pin for this very root needs no base to show whom it serves
	}
	if !statesVersion(was) {
		if len(then) != 1 || len(now) != 1 {
			return pipeline.Install{}, false
		}
		matters := now[0].Version != then[0].Version || statesVersion(r.Setup) ||
			!r.RequiredVersion.Set().Admits(now[0].Version)
		return now[0], matters && ci.servesAll(then[0])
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
	old, now := was.Engine.Version, ci.installsNow.For(r.Dir).Of(r.Engine.Name)
	i := slices.IndexFunc(now, func(in pipeline.Install) bool { return in.Gives(old) && !in.Gives(r.Engine.Version) })
	if i < 0 || !statesVersion(r.Setup) || ci.isInUse(engineRelease{now[i].Engine, old}) {
		return pipeline.Install{}, false
	}
	now[i].Version = old // the line may name only the series
	return now[i], true
}

// servesAll reports whether every root of the commit that names no version of its own admits the one that a pipeline
// installs. If some root does not, that pipeline is for only a part of the repository.
func (ci *ciEngines) servesAll(in pipeline.Install) bool {
	refuses := func(e discover.Entry) bool {
		if e.Library || !in.MayServe(e.Dir) {
			return false
		}
		engine := ci.then.Setups.Of(e).Engine
		return engine.Name == in.Engine && engine.Source == facts.NotKnown &&
			!ci.then.Finder.RequiredVersion(e).Admits(in.Version)
	}
	return ci.servesAllRoots.Get(in.Pos, func() bool { return !slices.ContainsFunc(ci.repoThen().Entries(), refuses) })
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

// overruledFileVersion returns the version that a root's version file gives, if the config file overrules that with
// another. For a range that is the oldest version, and only if the range has none that meets required.
func overruledFileVersion(s facts.Setup, required constraint.Set) (_ constraint.Version, overruled bool) {
	file := s.VersionFile
	if s.Engine.Source != facts.FromConfig || file == nil || file.Allows == "" {
		return constraint.Version{}, false
	}
	if file.Request == facts.ExactVersion {
		version, _ := constraint.ParseVersion(file.Allows)
		return version, version != s.Engine.Version
	}
	asked := constraint.Of(constraint.Engine, file.Allows)
	floor := asked.Range().Floor()
	if floor == nil || asked.Admits(s.Engine.Version) {
		return constraint.Version{}, false
	}
	return floor.At, append(required, asked).Conflict() != nil
}
