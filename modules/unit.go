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

// unitBuilder is one unit while its graph is built. It is that root's [Layout].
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
	a := &unitBuilder{builder: l.newBuilder(u.WorkDir(), opts), unit: u, own: &Module{Dir: u.Folder()}}
	a.graph.Modules = []*Module{a.own}
	if u.Source != nil {
		a.findSource()
	}
	a.layOut()
	if a.layout.Visibility < terragrunt.Blind {
		a.followRoot()
	}
	a.constrainEngine()
	a.relocate()
	return a.graph
}

// findSource leaves the source's folder empty where it cannot be seen. The reason is then in the graph or in the unit.
func (a *unitBuilder) findSource() {
	s := a.unit.Source
	a.call = &Call{
		Written: &tfdir.Written{Name: sourceCall, Pos: s.Pos}, Caller: a.own, AsRoot: true, VersionInSource: true,
	}
	a.own.Calls = []*Call{a.call}
	if s.Written == "" {
		return
	}
	a.call.Source = source.RefTo(s.Parse(a.release.Engine))
	if s.Version != "" {
		a.call.VersionInSource = s.VersionPos == diag.Span{}
		version := tffile.Constraint{Text: s.Version, Pos: cmp.Or(s.VersionPos, s.Pos)}
		dialect := feature.ModuleDialect(a.release.Engine)
		if _, err := constraint.Parse(dialect, s.Version); err != nil {
			a.graph.addFault(a.own, tffile.ConstraintFault(version, dialect, err))
			return
		}
		a.call.Version = version
	}
	switch {
	case a.unit.IsBlind(): // nothing could be concluded from the source, so it is not worth a download
	case s.Dir != "":
		a.source.Dir, _ = a.reach(a.call, s.Dir)
	default:
		a.downloadSource()
	}
}

// downloadSource prefers the module lock to Terragrunt's cache, where the unit's files are mixed in with the module's.
func (a *unitBuilder) downloadSource() {
	var cached place
	top, dir := a.unit.Cache()
	if dir != "" && a.unit.IsCurrent(dir) && a.opts.Lock.Find(a.release.Engine, a.call) == nil {
		cached = place{Dir: dir, Package: &Package{Dir: top}}
		if pin, version := a.call.Pin(); pin == source.Exact && a.call.Source.Kind.HasVersions() {
			cached.Package.Version = version
		}
	}
	if at, found := a.obtain(a.call, cached); found {
		a.pkg, a.source.Cached = at.Package, at.Package.From == Installed
		a.source.Dir, _ = a.reach(a.call, at.Dir)
		return
	}
	// The usual hint is to run Terragrunt, which would not close the gap while the outdated cache is there.
	if gaps := a.graph.Gaps; top != "" && len(gaps) == 1 && gaps[0].Kind == diag.NotInstalled {
		gaps[0].Hint = "pass --online, or delete the unit's .terragrunt-cache, which holds files that the unit no " +
			"longer has"
		gaps[0].NotRecorded = false
	}
}

// layOut works out the files of the working directory, and which lock file is among them.
func (a *unitBuilder) layOut() {
	a.layout, a.rootDir = a.unit.Lay(a.source), cmp.Or(a.source.Dir, a.unit.Folder())
	for _, problem := range a.layout.Faults {
		a.graph.addFault(a.own, problem)
	}
	for _, gap := range a.layout.Gaps {
		a.graph.AddGap(a.own, diag.Gap{
			Kind: diag.NotAssembled, Pos: gap.Pos, Reason: gap.Reason, Hint: gap.Remedy, NeedsSetting: gap.NeedsSetting,
		})
	}
	lock, sure := a.unit.Lock(a.source)
	if a.sourceIs(Recorded) && lock != "" && !a.layout.Owns(lock) ||
		a.source.Cached && !sure && a.layout.Visibility == terragrunt.Whole {
		a.graph.addCallGap(a.call, diag.NotInstalled, "the unit has no lock file, and may take one from its source",
			"pass --online, or commit a lock file beside the unit")
	}
	if a.layout.Visibility == terragrunt.Blind { // then anything in the source may be replaced, its lock file too
		lock, sure = a.unit.Lock(terragrunt.Module{})
	}
	a.graph.SourceLock.Unsure = !sure
	if a.pkg != nil && !a.source.Cached && workspace.Within(a.pkg.Dir, lock) {
		a.graph.SourceLock.Name, a.graph.SourceLock.Pos = lock, a.unit.Source.Pos
	}
}

func (a *unitBuilder) sourceIs(from PackageSource) bool {
	return a.pkg != nil && a.pkg.From == from
}

func (a *unitBuilder) followRoot() {
	root := rootModule{place: place{Dir: a.rootDir, Package: a.pkg}, Folder: a.merge(), Layout: a, Copied: true}
	if a.sourceIs(Downloaded) {
		root.Outline = outliner(a.loader, root.place, root.Folder)
	}
	modules := a.explore(root)
	a.takeOwnLines(modules)
	a.graph.order(a.own)
	switch state := a.stateFile(a); {
	case a.graph.Empty:
	case a.isOwn(state):
		a.readState(a.own, state)
	default:
		a.readState(modules[0], state)
	}
}

// merge returns the root folder as Terragrunt would leave it, as far as that could be seen.
func (a *unitBuilder) merge() *tfdir.Folder {
	files, sight := a.List(a.rootDir, filename.Config), a.layout.Visibility
	// A module has one required_providers block. Once that block is seen, no unseen file can give a name another
	// meaning.
	declares := slices.ContainsFunc(files, func(ref tffile.Ref) bool {
		return !ref.Override() && len(a.loader.read(ref).Requirements) > 0
	})
	f := &tfdir.Folder{
		Release:     a.release,
		LacksBlocks: sight > terragrunt.Whole || a.sourceIs(Recorded),
		LacksNames:  sight == terragrunt.Unnamed || sight == terragrunt.Partial && !declares,
	}
	f.Merge(files, a.loader.read)
	f.Empty = f.Empty && sight == terragrunt.Whole
	return f
}

// constrainEngine adds terraform_version_constraint.
// Terragrunt takes a pre-release there and the engines would not, so such a constraint is passed over.
func (a *unitBuilder) constrainEngine() {
	c := tffile.Constraint{Text: a.unit.Constraint, Pos: a.unit.Constrained}
	if c.Text == "" {
		return
	}
	if err := constraint.Readable(c.Text); err != nil {
		a.graph.addFault(a.own, tffile.ConstraintFault(c, constraint.Engine, err))
	} else if _, err := constraint.Parse(constraint.Engine, c.Text); err == nil {
		a.own.RequiredVersion = append(a.own.RequiredVersion, c)
	}
}
