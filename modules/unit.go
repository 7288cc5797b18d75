package modules

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// sourceCall is the name of the call that stands for a unit's source in a graph.
const sourceCall = "terraform.source"

// unitBuilder builds the graph of one Terragrunt unit. It is also that root's layout: it tells the walk which
// files Terragrunt would put where.
type unitBuilder struct {
	*builder
	unit *terragrunt.Unit

	own  *Module // has what the unit's own and generated files ask for
	call *Call   // nil if the unit has no source

	source  terragrunt.Module // where the source leads
	pkg     *Package          // nil unless the source is remote
	layout  *terragrunt.Layout
	rootDir string // the source's folder, or the unit's own if there is none
}

// Unit is [Loader.Graph] for a folder with a terragrunt.hcl, and returns nil for any other. It runs nothing,
// and lets no expression read a file outside top.
//
// The root of a unit is a copy of a module, with the unit's own files laid over that, and generated files over both.
// The first module is the unit's own and generated files, with each position at the place where that text was written.
// If the unit has a source, that module's first call, named terraform.source, leads to the rest of the root.
func (l *Loader) Unit(dir, top string, opts Options) *Graph {
	reader := l.units.Get(top, func() *terragrunt.Reader {
		return terragrunt.NewReader(l.files.Tree(), func(string) string { return top })
	})
	if u := reader.Unit(dir); u != nil {
		return l.UnitGraph(u, opts)
	}
	return nil
}

// UnitGraph is [Loader.Unit] for a unit that the caller has read.
func (l *Loader) UnitGraph(u *terragrunt.Unit, opts Options) *Graph {
	b := &unitBuilder{builder: l.newBuilder(u.WorkDir(), opts), unit: u, own: &Module{Dir: u.Folder()}}
	b.graph.Modules = []*Module{b.own}
	if u.Source != nil {
		b.findSource()
	}
	b.layOut()
	b.findSourceLock()
	if b.layout.Uncertainty < terragrunt.MayReplace {
		b.followRoot()
	}
	b.constrainEngine()
	b.relocateGenerated()
	return b.graph
}

// findSource adds the call that stands for the unit's source, and finds the source's folder. If that folder cannot be
// seen, it stays "", and the reason is in the graph or in the unit.
func (b *unitBuilder) findSource() {
	s := b.unit.Source
	b.call = &Call{
		WrittenCall:     &tfdir.WrittenCall{Name: sourceCall, Pos: s.Pos},
		Caller:          b.own,
		AsRoot:          true,
		VersionInSource: true,
	}
	b.own.Calls = []*Call{b.call}
	if s.Written == "" {
		return
	}
	b.call.Source = source.Intern(s.Parse(b.release.Engine))
	if s.Version != "" {
		b.call.VersionInSource = s.VersionPos == diag.Span{}
		version := tffile.Constraint{Text: s.Version, Pos: cmp.Or(s.VersionPos, s.Pos)}
		dialect := feature.ModuleDialect(b.release.Engine)
		switch _, err := constraint.Parse(dialect, s.Version); {
		case err != nil && b.call.VersionInSource && !b.call.Source.Actual().IsPublic():
			// Terragrunt asks for any text, and a registry of one's own may serve it.
			reason := b.call.Label() + " has a version that is no number, which lockaudit does not look up"
			b.graph.addCallGap(b.call, diag.NotAssembled, reason, "name a version such as 1.2.3")
			return
		case err != nil:
			b.graph.addFault(b.own, tffile.ConstraintFault(version, dialect, err))
			return
		}
		b.call.Version = version
	}
	switch {
	case b.unit.MayBeReplaced(): // nothing could be concluded from the source, so it is not worth a download
	case s.Dir != "":
		b.source.Dir, _ = b.reach(b.call, s.Dir)
	default:
		b.downloadSource()
	}
}

// downloadSource finds a remote source in a download, in the module lock or in Terragrunt's cache. It prefers the
// module lock to the cache, where the unit's files are mixed in with the module's.
func (b *unitBuilder) downloadSource() {
	var cached place
	top, dir := b.unit.Cache()
	if dir != "" && b.unit.IsCacheCurrent(dir) && b.opts.Lock.Find(b.release.Engine, b.call) == nil {
		cached = place{Dir: dir, Package: &Package{Dir: top}}
		if pin, version := b.call.Pin(); pin == source.Exact && b.call.Source.Kind.HasVersions() {
			cached.Package.Version = version
		}
	}
	if at, found := b.obtain(b.call, cached); found {
		b.pkg, b.source.Cached = at.Package, at.Package.From == Installed
		b.source.Dir, _ = b.reach(b.call, at.Dir)
		return
	}
	// The usual hint is to run Terragrunt, which would not close the gap while the outdated cache is there.
	if gaps := b.graph.Gaps; top != "" && len(gaps) == 1 && gaps[0].Kind == diag.NotInstalled {
		gaps[0].Hint, gaps[0].NotRecorded = staleCacheHint, false
	}
}

const staleCacheHint = "pass --online, or delete the unit's .terragrunt-cache, " +
	"which holds files that the unit no longer has"

// layOut works out the files of the working directory, and adds their errors and gaps to the graph.
func (b *unitBuilder) layOut() {
	b.layout = b.unit.LayOut(b.source)
	b.rootDir = cmp.Or(b.source.Dir, b.unit.Folder())
	for _, invalid := range b.layout.Errors {
		b.graph.addFault(b.own, invalid)
	}
	for _, gap := range b.layout.Gaps {
		b.graph.AddGap(b.own, gap)
	}
}

// findSourceLock records the lock file that the unit takes from its source, or that it may take one which is not seen.
func (b *unitBuilder) findSourceLock() {
	lock, sure := b.layout.Lock()
	isOnlyRecorded := b.sourceIs(Recorded) && lock != "" && !b.layout.Owns(lock)
	mayBeInCache := b.source.Cached && !sure && b.layout.Uncertainty == terragrunt.Certain
	if isOnlyRecorded || mayBeInCache {
		b.graph.addCallGap(b.call, diag.NotInstalled, "the unit has no lock file, and may take one from its source",
			"pass --online, or commit a lock file beside the unit")
	}
	if b.layout.Uncertainty == terragrunt.MayReplace { // the source's lock file may be replaced too
		lock, sure = b.unit.Lock(terragrunt.Module{})
	}
	b.graph.SourceLock.Unsure = !sure
	if b.pkg != nil && !b.source.Cached && workspace.Within(b.pkg.Dir, lock) {
		b.graph.SourceLock.Name, b.graph.SourceLock.Pos = lock, b.unit.Source.Pos
	}
}

// sourceIs reports whether the source is remote, and was obtained in this way.
func (b *unitBuilder) sourceIs(from PackageSource) bool {
	return b.pkg != nil && b.pkg.From == from
}

// followRoot walks the calls of the working directory, and reads its state.
func (b *unitBuilder) followRoot() {
	at := place{Dir: b.rootDir, Package: b.pkg}
	root := rootModule{place: at, Folder: b.mergeRootFolder(), Layout: b, Copied: true}
	if b.sourceIs(Downloaded) {
		root.Outline = outliner(b.loader, root.place, root.Folder)
	}
	modules := b.explore(root)
	b.moveToOwnModule(modules)
	b.graph.order(b.own)
	switch state := b.stateFile(b); {
	case b.graph.Empty:
	case b.isOwn(state):
		b.readState(b.own, state)
	default:
		b.readState(modules[0], state)
	}
}

// mergeRootFolder returns the root folder as Terragrunt would leave it, as far as that could be seen.
func (b *unitBuilder) mergeRootFolder() *tfdir.Folder {
	files, uncertainty := b.List(b.rootDir, filename.Config), b.layout.Uncertainty
	// A module has one required_providers block.
	// Once that block is seen, no unseen file can give a provider's name another meaning.
	hasRequiredProviders := slices.ContainsFunc(files, func(ref tffile.Ref) bool {
		return !ref.Override() && len(b.loader.read(ref).Requirements) > 0
	})
	lacksNames := uncertainty == terragrunt.MayAddRequirements ||
		uncertainty == terragrunt.MayAdd && !hasRequiredProviders
	f := &tfdir.Folder{
		Release:     b.release,
		LacksBlocks: uncertainty > terragrunt.Certain || b.sourceIs(Recorded),
		LacksNames:  lacksNames,
	}
	f.Merge(files, b.loader.read)
	f.Empty = f.Empty && uncertainty == terragrunt.Certain
	return f
}

// constrainEngine adds terraform_version_constraint to the unit's required versions. Terragrunt takes a pre-release
// there and the engines would not, so such a constraint is passed over.
func (b *unitBuilder) constrainEngine() {
	c := tffile.Constraint{Text: b.unit.Constraint, Pos: b.unit.ConstraintPos}
	if c.Text == "" {
		return
	}
	if err := constraint.CheckSyntax(c.Text); err != nil {
		b.graph.addFault(b.own, tffile.ConstraintFault(c, constraint.Engine, err))
	} else if _, err := constraint.Parse(constraint.Engine, c.Text); err == nil {
		b.own.RequiredVersion = append(b.own.RequiredVersion, c)
	}
}
