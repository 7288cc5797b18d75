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
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// A unit's terraform_binary, the pipeline, a version file and the config file can each name the engine, and CI obeys
// them in that order. Where they have disagreed all along, the user has chosen the config file. Where a change parts
// them, CI is followed.

// installs is what the pipelines install, before the change and after it.
type installs struct {
	then, now pipeline.Installs

	// servesAll reports whether every root of the base that names no version of its own admits one that a pipeline
	// installs. If some root does not, that pipeline is for only a part of the repository.
	servesAll func(pipeline.Install) bool
	// stillUsed reports whether some root names a version after the change, or names none and so may be run with it.
	stillUsed func(lockfile.Engine, constraint.Version) bool
}

func (b *Base) readInstalls() installs {
	known := new(once.Map[diag.Span, bool])
	excludes := func(e discover.Entry, in pipeline.Install) bool {
		engine := b.then.Root(e).Engine
		return engine.Name == in.Engine && engine.Source == facts.NotKnown &&
			!b.then.Finder.RequiredVersion(e).Admits(in.Version)
	}
	servesAll := func(in pipeline.Install) bool {
		return known.Get(in.Pos, func() bool {
			return !slices.ContainsFunc(b.then.Finder.Repository(b.top).Entries(), func(e discover.Entry) bool {
				return !e.Library && in.MayServe(e.Dir) && excludes(e, in)
			})
		})
	}
	type release struct {
		name    lockfile.Engine
		version constraint.Version
	}
	used := new(once.Map[release, bool])
	stillUsed := func(name lockfile.Engine, version constraint.Version) bool {
		return used.Get(release{name, version}, func() bool {
			return slices.ContainsFunc(b.now.Finder.Repository(b.top).Entries(), func(e discover.Entry) bool {
				engine := b.now.Root(e).Engine
				return !e.Library && engine.Name == name &&
					(engine.Source == facts.NotKnown || engine.Version == version)
			})
		})
	}
	return installs{
		pipeline.ReadInstalls(b.then.Workspace.Tree, b.top), pipeline.ReadInstalls(b.now.Workspace.Tree, b.top),
		servesAll, stillUsed,
	}
}

// differ reports whether the change has the pipelines install other engines for the root in a folder.
func (in installs) differ(dir string) bool {
	lacks := func(in, from pipeline.Installs) bool {
		return slices.ContainsFunc(from, func(line pipeline.Install) bool {
			_, found := in.Of(line.Engine).Find(line.Version)
			return !found
		})
	}
	then, now := in.then.For(dir), in.now.For(dir)
	return lacks(then, now) || lacks(now, then)
}

// obeyCI has a root judged for the engine that CI will run, where the change makes that differ from the one in its
// settings.
func (b *Base) obeyCI(ctx context.Context, r *facts.Root) {
	was := r.Before
	if was == nil { // the settings of the base, for the place where the root now is
		was = b.then.Root(discover.Entry{
			Folder: b.now.Finder.Folder(r.Dir), Kind: r.Kind, DataDir: r.DataDir, Engine: r.Engine.Name,
		})
	}
	if name, at := b.engineInCI(r, was); name != "" && b.now.Flags().Engine == "" {
		r.Review.Obeyed = at
		if b.gate.Now.For(r.Dir).Engine != "" {
			r.Review.Overruled = "the config file names " + r.Engine.Name.Title()
		}
		b.now.SwitchEngine(ctx, r, name)
		return
	}
	if r.Engine.Source == facts.FromFlag || was.Engine.Name != r.Engine.Name {
		return
	}
	version, source, at := b.versionInCI(r, was)
	if source == facts.NotKnown {
		return
	}
	r.Review.Obeyed = at
	if by := statedBy[r.Engine.Source]; by != "" {
		r.Review.Overruled = fmt.Sprintf("%s names %s", by, r.Engine.Version)
	}
	r.Engine.Version, r.Engine.Source = version, source
	b.now.Graphs.Read(ctx, r)
	then := b.installs.then.For(was.Dir).Of(was.Engine.Name).Binding()
	if r.Before != nil && statedBy[was.Engine.Source] == "" && source == facts.FromPipeline && len(then) == 1 {
		was.Engine.Version, was.Engine.Source = then[0].Version, source
		b.then.Graphs.Read(ctx, was)
	}
}

// statedBy names the sources of a version that lie in the repository, and that an audit reads.
var statedBy = map[facts.VersionSource]string{
	facts.FromConfig: "the config file", facts.FromVersionFile: "the version file",
}

// engineInCI returns the engine that CI runs and the line that says so, if the change parts that from the root's
// engine.
func (b *Base) engineInCI(r, was *facts.Root) (lockfile.Engine, diag.Span) {
	other := r.OtherEngine()
	if r.Kind == facts.TerragruntUnit && b.now.Finder.Folder(r.Dir).NamedEngine() != "" {
		at, before := b.now.Finder.Unit(r.Dir).EnginePos, b.then.Finder.Folder(was.Dir).NamedEngine()
		agreed := before == was.Engine.Name || before == "" && at.IsValid() && b.rewind.Touches(at.Filename)
		if b.now.Finder.Folder(r.Dir).NamedEngine() != other || !agreed {
			return "", diag.Span{}
		}
		return other, cmp.Or(at, diag.Start(path.Join(r.Dir, filename.Unit)))
	}
	switch then, now := b.installs.then.For(was.Dir), b.installs.now.For(r.Dir); {
	case r.Before == nil || r.Kind.Engine != "":
	case was.Engine.Name != r.Engine.Name && !r.Engine.Told: // only the lock file has changed, which is engine-switched
	case now.OnlyEngine() == other && then.OnlyEngine() == was.Engine.Name:
		return other, now[0].Pos
	case r.Engine.Pinned == other && was.Engine.Pinned == r.Engine.Name && r.VersionFile == nil:
		file := b.now.VersionFile(r, other)
		return other, diag.Between(file.Pos, file.End)
	}
	return "", diag.Span{}
}

// versionInCI is [Base.engineInCI] for the version. The source is NotKnown if the root's own is right.
func (b *Base) versionInCI(r, was *facts.Root) (constraint.Version, facts.VersionSource, diag.Span) {
	if in, serves := b.pipelineOf(r, was); serves {
		if in.Version == r.Engine.Version && r.Engine.Source != facts.NotKnown && r.Engine.Source != facts.FromBinary {
			return in.Version, facts.NotKnown, in.Pos
		}
		return in.Version, facts.FromPipeline, in.Pos
	}
	if version, parted := partedFromFile(r); parted {
		if _, partedBefore := partedFromFile(was); !partedBefore {
			return version, facts.FromVersionFile, diag.Between(r.VersionFile.Pos, r.VersionFile.End)
		}
	}
	return constraint.Version{}, facts.NotKnown, diag.Span{}
}

// pipelineOf returns the line that installs the engine for a root, if the base shows which that is, and the change
// bears on it.
func (b *Base) pipelineOf(r, was *facts.Root) (_ pipeline.Install, serves bool) {
	then := b.installs.then.For(was.Dir).Of(r.Engine.Name).Binding()
	now := b.installs.now.For(r.Dir).Of(r.Engine.Name).Binding()
	if len(now) == 1 && now[0].Projects != nil && (len(then) == 0 || then[0].Projects == nil) {
		return now[0], true // a new pin for this very root needs no base to show whom it serves
	}
	if statedBy[was.Engine.Source] == "" {
		if len(then) != 1 || len(now) != 1 {
			return pipeline.Install{}, false
		}
		matters := now[0].Version != then[0].Version || statedBy[r.Engine.Source] != "" ||
			!r.RequiredVersion.Set().Admits(now[0].Version)
		return now[0], matters && b.installs.servesAll(then[0])
	}
	if in, lags := b.laggard(r, was); lags {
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

// laggard returns a line that still installs the version which a root has left, if no other root has stayed on that
// version.
func (b *Base) laggard(r, was *facts.Root) (_ pipeline.Install, lags bool) {
	old, now := was.Engine.Version, b.installs.now.For(r.Dir).Of(r.Engine.Name)
	i := slices.IndexFunc(now, func(in pipeline.Install) bool { return in.Gives(old) && !in.Gives(r.Engine.Version) })
	if i < 0 || statedBy[r.Engine.Source] == "" || b.installs.stillUsed(now[i].Engine, old) {
		return pipeline.Install{}, false
	}
	now[i].Version = old // the line may name only the series
	return now[i], true
}

// partedFromFile returns the version that a root's version file gives, if the config file overrules that with another.
// For a range that is the oldest version, and only if the range leaves none that the root admits.
func partedFromFile(r *facts.Root) (_ constraint.Version, parted bool) {
	file := r.VersionFile
	if r.Engine.Source != facts.FromConfig || file == nil || file.Allows == "" {
		return constraint.Version{}, false
	}
	asked := constraint.Of(constraint.Engine, file.Allows)
	if file.Request == facts.ExactVersion {
		version, _ := constraint.ParseVersion(file.Allows)
		return version, version != r.Engine.Version
	}
	floor := asked.Range().Floor()
	if floor == nil || asked.Admits(r.Engine.Version) {
		return constraint.Version{}, false
	}
	return floor.At, append(r.RequiredVersion.Set(), asked).Conflict() != nil
}

// hasStrayLock reports whether a new root's lock file is all that speaks for its engine, and the base speaks for the
// other.
func (b *Base) hasStrayLock(r *facts.Root) bool {
	engine, other := r.Engine.Name, r.OtherEngine()
	switch {
	case r.Before != nil && !r.Before.Library, r.Engine.Told, !r.Lock.Valid(), len(r.Lock.File.Entries) == 0,
		r.Lock.Ignored != nil:
		return false
	case len(b.installs.now.Of(engine)) > 0,
		engine == lockfile.OpenTofu && b.now.Finder.LeansToTofu(b.now.Finder.Folder(r.Dir)):
		return false
	}
	// Where a version file is for the other engine, the nearest roots decide whether that file still counts. Otherwise
	// all do.
	for dir := range workspace.Upward(r.Dir, b.top) {
		writers := b.writersBelow(dir)
		if writers[engine] || writers[other] && r.Engine.Disputed {
			return !writers[engine]
		}
	}
	return r.Engine.Disputed || b.writersBelow(b.top)[other] || b.installs.now.OnlyEngine() == other
}

// writersBelow returns the engines that have written the committed lock files below a folder, at the base.
func (b *Base) writersBelow(top string) map[lockfile.Engine]bool {
	return b.writers.Get(top, func() map[lockfile.Engine]bool {
		writers, repo := map[lockfile.Engine]bool{}, b.then.Finder.Repository(b.top)
		for _, dir := range repo.Dirs() {
			if !workspace.Within(top, dir) || !b.then.Workspace.Has(dir, filename.Lock) {
				continue
			}
			if lock := b.then.LockIn(dir); lock.File != nil &&
				repo.Ignoring(path.Join(dir, filename.Lock), true) == nil {
				writers[lock.File.Writer] = true
			}
		}
		return writers
	})
}
