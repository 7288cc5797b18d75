package baseline

import (
	"cmp"
	"context"
	"fmt"
	"path"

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
// A unit's terraform_binary, the pipeline, a version file and the config file can each name the engine, and in CI they
// take precedence in that order. Where they have disagreed all along, the user has chosen the config file. Where the
// change makes them disagree, CI is followed.
type ciEngines struct {
	*sides
	installsThen, installsNow pipeline.Installs // what the pipelines install

	suitableInstalls once.Map[diag.Span, bool]                  // by the line of an install
	releasesInUse    once.Map[engineRelease, bool]              // after the change
	lockWriters      once.Map[string, map[lockfile.Engine]bool] // by folder
}

// engineRelease is one version of one engine.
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

// addsVersionFile reports whether the change that moves a root to the other engine also brings the first version file
// for that engine.
func (ci *ciEngines) addsVersionFile(was discover.Entry, r *facts.Root) bool {
	was.Engine = r.Engine.Name
	return r.Engine.Name != r.Before.Engine.Name && r.VersionFile != nil && ci.then.Setups.Of(was).VersionFile == nil
}

// withEngineInCI returns a root read again for the engine or the version that CI will run, if the change makes that
// differ from the root's settings. Otherwise it returns r itself.
func (ci *ciEngines) withEngineInCI(ctx context.Context, r *facts.Root) *facts.Root {
	was := ci.setupThen(r)
	if name, at := ci.engineInCI(r, was); name != "" && ci.now.Flags.Engine == "" {
		inCI := ci.now.Graphs.Read(ctx, ci.now.Engines.WithEngine(ctx, r.Setup, name))
		inCI.Before, inCI.Engine.PosInCI = r.Before, at
		if ci.gate.Head.For(r.Dir).Engine != "" {
			inCI.Review.ConfiguredEngine = "the config file names " + r.Engine.Name.Title()
		}
		return inCI
	}
	if r.Engine.Source == facts.FromFlag || was.Engine.Name != r.Engine.Name {
		return r
	}
	return ci.withVersionInCI(ctx, r, was)
}

// withVersionInCI returns a root read again for the version that CI will run, or r itself if its own version is right.
// If only the pipeline gave the commit a version, the root from the commit is read again for that one too.
func (ci *ciEngines) withVersionInCI(ctx context.Context, r *facts.Root, was facts.Setup) *facts.Root {
	version, source, at := ci.versionInCI(r, was)
	if source == facts.NotKnown {
		return r
	}
	inCI := ci.now.Graphs.Read(ctx, atVersion(r.Setup, version, source))
	inCI.Before, inCI.Engine.PosInCI = r.Before, at
	if by := statedBy[r.Engine.Source]; by != "" {
		inCI.Review.ConfiguredEngine = fmt.Sprintf("%s names %s", by, r.Engine.Version)
	}
	then := ci.installsThen.For(was.Dir).Of(was.Engine.Name).CertainVersions()
	if r.Before != nil && !statesVersion(was) && source == facts.FromPipeline && len(then) == 1 {
		inCI.Before = ci.then.Graphs.Read(ctx, atVersion(was, then[0].Version, source))
	}
	return inCI
}

// setupThen returns a root's setup in the commit. For a new root, that is what the commit's settings give its folder.
func (ci *ciEngines) setupThen(r *facts.Root) facts.Setup {
	if r.Before != nil {
		return r.Before.Setup
	}
	folder := ci.now.Finder.Folder(r.Dir)
	return ci.then.Setups.Of(discover.Entry{Folder: folder, Kind: r.Kind, DataDir: r.DataDir, Engine: r.Engine.Name})
}

// atVersion returns a setup with another version of its engine.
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
	named := ci.now.Finder.Folder(r.Dir).NamedEngine()
	if r.Kind == facts.TerragruntUnit && named != "" {
		at := ci.now.Finder.Unit(r.Dir).EnginePos
		before := ci.then.Finder.Folder(was.Dir).NamedEngine()
		agreed := before == was.Engine.Name || before == "" && at.IsValid() && ci.rewind.Touches(at.Filename)
		if named != other || !agreed {
			return "", diag.Span{}
		}
		return other, cmp.Or(at, diag.Start(path.Join(r.Dir, filename.Unit)))
	}
	onlyLockSwitched := was.Engine.Name != r.Engine.Name && !r.Engine.Explicit // the rule engine-switched reports that
	if r.Before == nil || r.Kind.Engine != "" || onlyLockSwitched {
		return "", diag.Span{}
	}
	then, now := ci.installsThen.For(was.Dir), ci.installsNow.For(r.Dir)
	switch {
	case now.OnlyEngine() == other && then.OnlyEngine() == was.Engine.Name:
		return other, now[0].Pos
	case r.Engine.Pinned == other && was.Engine.Pinned == r.Engine.Name && r.VersionFile == nil:
		file := ci.now.Engines.VersionFile(r.Setup, other)
		return other, diag.Between(file.Pos, file.End)
	}
	return "", diag.Span{}
}

// versionInCI returns the version that CI runs, where it comes from and the line that says so, if the change makes that
// differ from the root's version. Otherwise the source is NotKnown.
func (ci *ciEngines) versionInCI(r *facts.Root, was facts.Setup) (constraint.Version, facts.VersionSource, diag.Span) {
	if in, found := ci.installFor(r, was); found {
		if in.Version == r.Engine.Version && r.Engine.Source != facts.NotKnown && r.Engine.Source != facts.FromBinary {
			return in.Version, facts.NotKnown, in.Pos
		}
		return in.Version, facts.FromPipeline, in.Pos
	}
	version, overruled := overruledFileVersion(r.Setup, r.RequiredVersion.Set())
	if !overruled {
		return constraint.Version{}, facts.NotKnown, diag.Span{}
	}
	var requiredBefore constraint.Set
	if r.Before != nil {
		requiredBefore = r.Before.RequiredVersion.Set()
	}
	if _, overruledBefore := overruledFileVersion(was, requiredBefore); overruledBefore {
		return constraint.Version{}, facts.NotKnown, diag.Span{}
	}
	return version, facts.FromVersionFile, diag.Between(r.VersionFile.Pos, r.VersionFile.End)
}

// overruledFileVersion returns the version that a root's version file gives, if the config file overrules that with
// another. For a range that is the oldest version, and only if the range has none that meets required.
func overruledFileVersion(s facts.Setup, required constraint.Set) (_ constraint.Version, overruled bool) {
	file := s.VersionFile
	if s.Engine.Source != facts.FromConfig || file == nil || file.Allows == "" {
		return constraint.Version{}, false
	}
	if file.Request == facts.ExactVersion {
		return file.Version(), file.Version() != s.Engine.Version
	}
	asked := constraint.Of(constraint.Engine, file.Allows)
	floor := asked.Range().Floor()
	if floor == nil || asked.Admits(s.Engine.Version) {
		return constraint.Version{}, false
	}
	return floor.At, append(required, asked).Conflict() != nil
}
