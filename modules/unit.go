package modules

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
)

// unit is a root that Terragrunt puts together: a copy of a module, the unit's own files over that, and generated ones over both.
type unit struct {
	*terragrunt.Unit
	*terragrunt.Layout
	module *Module // has what the unit's own and generated files ask for

	call   *Call             // nil without a source
	source terragrunt.Module // where that leads
	pkg    *Package
	merged *folder
}

// Unit is [Loader.Graph] for a folder with a terragrunt.hcl, and returns nil for any other. It runs nothing,
// and lets no expression read a file outside top.
//
// The first module is the unit's own and generated files, whose positions are those where their text was written.
// If the unit has a source, that module's first call, named terraform.source, leads to the rest of the root.
func (l *Loader) Unit(dir, top string, opts Options) *Graph {
	read := terragrunt.ReaderOf(l.tree).Unit(dir, func() string { return top })
	if read == nil {
		return nil
	}
	w := newWalk(l, read.Folder(), opts.withDefaults(read.WorkDir()))
	w.workDir = read.WorkDir()
	w.unit = &unit{Unit: read, module: &Module{Dir: w.root, folder: &folder{release: w.release}}}
	w.findSource()
	w.lay()
	if w.unit.Sight < terragrunt.Blind {
		w.exploreUnit()
	}
	w.constrainEngine()
	if w.graph.Modules == nil {
		w.graph.Modules = []*Module{w.unit.module}
	}
	w.unit.relocate(&w.graph)
	return new(w.graph)
}

// findSource leaves the source's folder empty where it cannot be seen, with the reason in the graph or in the unit.
func (w *walk) findSource() {
	u, s := w.unit, w.unit.Source
	if s == nil {
		return
	}
	u.call = &Call{Name: terragrunt.SourceCall, Caller: u.module, Pos: s.Pos}
	u.module.Calls = []*Call{u.call}
	if s.Written == "" {
		return
	}
	u.call.Source = sourceOf(s.Parse(w.release.engine))
	u.call.Source.ofUnit = true
	e := edge{target: &target{source: u.call.Source}, from: &visit{module: u.module}, call: u.call}
	if s.Version != "" {
		version := Constraint{s.Version, s.Pos}
		if _, err := constraint.Parse(w.release.moduleDialect(), s.Version); err != nil {
			w.fault(u.module, constraintFault(version, w.release.moduleDialect(), err))
			return
		}
		e.version, u.call.Version = version, version
	}
	switch {
	case u.IsBlind(): // a download would tell nothing
	case s.Dir != "":
		u.source.Dir, _ = w.reach(e, s.Dir)
	default:
		w.downloadSource(e)
	}
}

// downloadSource prefers the module lock to Terragrunt's cache, where the unit's files are mixed in with the module's.
func (w *walk) downloadSource(e edge) {
	u := w.unit
	var cached *Package
	top, dir := u.Cache()
	if dir != "" && u.IsCurrent(dir) && w.opts.Lock.find(w.release.engine, e.target) == nil {
		cached = &Package{Dir: top}
		if pin, version := e.call.Pin(); pin == Exact && e.source.Kind == Registry {
			cached.Version = version
		}
	}
	if u.pkg, dir = w.obtain(e, cached, dir); u.pkg != nil {
		u.source.Dir, _ = w.reach(e, dir)
		u.source.Cached = u.pkg == cached
		return
	}
	// Here, running Terragrunt again would not close the gap.
	if gaps := w.graph.Gaps; top != "" && len(gaps) == 1 && gaps[0].Kind == NotInstalled {
		gaps[0].Hint = "pass --online, or delete the unit's .terragrunt-cache, which holds files that the unit no longer has"
	}
}

func (w *walk) lay() {
	u := w.unit
	u.Layout = u.Lay(u.source)
	for _, fault := range u.Faults {
		w.fault(u.module, faultOf(fault))
	}
	for _, gap := range u.Gaps {
		w.gap(u.module, Gap{Kind: NotAssembled, Pos: gap.Pos, Reason: gap.Reason})
	}
	lock, sure := u.Lock(u.source)
	if u.isRecorded() && lock != "" && !u.Owns(lock) || u.source.Cached && !sure && u.Sight == terragrunt.Whole {
		w.gap(u.module, Gap{
			Kind: NotInstalled, Pos: u.call.Pos,
			Reason: "the unit has no lock file, and may take one from its source", Hint: "pass --online, or commit a lock file beside the unit",
		})
	}
}

// isRecorded reports whether the source is read from the module lock.
func (u *unit) isRecorded() bool { return u.pkg != nil && u.pkg.record != nil }

func (w *walk) exploreUnit() {
	u := w.unit
	w.root = cmp.Or(u.source.Dir, w.root)
	files := w.list(w.root, isConfig)
	// A module has one required_providers block. Once that is seen, no file that is not can give a name another meaning.
	declares := slices.ContainsFunc(files, func(ref listedFile) bool { return !ref.override() && len(w.file(ref).requirements) > 0 })
	u.merged = w.merge(&folder{
		release:     w.release,
		lacksBlocks: u.Sight > terragrunt.Whole || u.isRecorded(),
		lacksNames:  u.Sight == terragrunt.Unnamed || u.Sight == terragrunt.Partial && !declares,
	}, files)
	u.merged.empty = u.merged.empty && u.Sight == terragrunt.Whole

	root := w.start()
	root.module.Package = u.pkg
	if u.pkg != nil && !u.isRecorded() && !u.source.Cached {
		l, pkg, dir, merged := w.Loader, u.pkg, w.root, u.merged // and not the whole walk
		merged.outline = func() *lockFolder { return l.outlineSource(pkg, dir, merged) }
	}
	w.explore(root)
	u.part(&w.graph, root.module, w.visits[w.root])
	w.graph.Modules = byDistance(u.module)
	switch {
	case w.graph.Empty:
	case u.source.Dir == "" || u.Owns(w.stateFile()):
		w.readState(u.module)
	default:
		w.readState(root.module)
	}
}

// list is [Loader.list] with a unit's files in place of those of its root folder.
func (w *walk) list(dir string, wanted func(fileName) bool) (files []listedFile) {
	if w.unit == nil {
		return w.Loader.list(dir, wanted)
	}
	for _, laid := range slices.Sorted(maps.Keys(w.unit.Files)) {
		if name, ok := classify(path.Base(laid)); ok && path.Join(w.root, path.Dir(laid)) == dir && wanted(name) {
			files = append(files, listedFile{fileRef{w.unit.Files[laid], name.kind, name.isJSON}, name, dir, path.Base(laid)})
		}
	}
	return files
}

// folderAt is [Loader.folder] likewise. A test or an example may call the root folder again.
func (w *walk) folderAt(dir string) *folder {
	if w.unit != nil && dir == w.root {
		return w.unit.merged
	}
	return w.folder(dir, w.release)
}

// constrainEngine adds terraform_version_constraint. Terragrunt takes a pre-release there, which the engines would not.
func (w *walk) constrainEngine() {
	m, c := w.unit.module, Constraint{w.unit.Constraint, w.unit.Constrained}
	if c.Text == "" {
		return
	}
	if err := constraint.Readable(c.Text); err != nil {
		w.fault(m, constraintFault(c, constraint.Engine, err))
	} else if _, err := constraint.Parse(constraint.Engine, c.Text); err == nil {
		m.RequiredVersion = append(m.RequiredVersion, c)
	}
}

// fromEnvironment returns TF_VAR_name, which Terragrunt sets from a unit's inputs unless it is set already.
func (w *walk) fromEnvironment(name string) (text string, given bool, unsure *outcome) {
	if text, given = w.opts.Getenv("TF_VAR_" + name); w.unit == nil {
		return text, given, nil
	}
	var doubt *terragrunt.Doubt
	if !given {
		text, given, doubt = w.unit.Input(name)
	}
	if doubt = cmp.Or(w.unit.Values, doubt); doubt != nil {
		unsure = new(doubtful(fmt.Sprintf("var.%s, and so on %s", name, doubt.What), "give that variable a constant value"))
	}
	return text, given, unsure
}
