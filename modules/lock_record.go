package modules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Record adds each remote call of a graph that was built with [Options.Fetch].
// It leaves out a module that has a fault, or a file that was not read, since a record could only hide that.
func (l *Lock) Record(g *Graph) {
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			if pin, _ := call.Pin(); pin == "" || call.Target == nil {
				continue
			}
			if kept := call.Target.Package.record; kept != nil {
				l.merge(kept)
			} else if r := g.record(call); r != nil {
				l.merge(r)
			}
		}
	}
}

// merge keeps the folders of both, since roots may reach different ones in the same package.
func (l *Lock) merge(r *lockRecord) {
	if old := l.records[r.key()]; old != nil && old != r && old.Hash == r.Hash {
		both := *old
		both.Folders, r = slices.Concat(old.Folders, r.Folders), &both
	} else if old != nil {
		return
	}
	r = new(*r)
	r.Folders = slices.SortedStableFunc(slices.Values(r.Folders), func(a, b *lockFolder) int { return cmp.Compare(a.Path, b.Path) })
	r.Folders = slices.CompactFunc(r.Folders, func(a, b *lockFolder) bool { return a.Path == b.Path })
	l.put(r)
}

func (g *Graph) record(call *Call) *lockRecord {
	pkg, key := call.Target.Package, keyOf(call.Caller.folder.release.engine, call.Source, call.Version)
	r := &lockRecord{Source: key.source, Constraint: key.constraint, Engine: key.engine, OfUnit: key.ofUnit, Version: pkg.Version, Commit: pkg.Commit, Hash: pkg.Hash}
	if r.Files = pkg.inventory.files; pkg.inventory.configuration != pkg.Hash {
		r.ConfigHash = pkg.inventory.configuration
	}
	if call.Target.Dir != pkg.Dir {
		r.Dir = workspace.Rel(pkg.Dir, call.Target.Dir)
	}
	for _, m := range g.Modules {
		// Another call may lead to the very package that a unit has laid its files over.
		laid := m.folder.outline != nil
		if m.Package == nil || m.Package.Dir != pkg.Dir || laid && !key.ofUnit || key.ofUnit && !laid && m.Dir == call.Target.Dir {
			continue
		}
		if m.folder.broken || !workspace.Within(pkg.Dir, m.Dir) || slices.ContainsFunc(g.Faults, func(f Fault) bool { return f.Module == m }) {
			return nil
		}
		r.Folders = append(r.Folders, outline(m))
	}
	if slices.Contains(r.Folders, nil) || r.folder(path.Join(".", r.Dir)) == nil {
		return nil
	}
	return r
}

func outline(m *Module) *lockFolder {
	f := m.folder
	if f.outline != nil {
		return f.outline()
	}
	l := &lockFolder{Path: workspace.Rel(m.Package.Dir, m.Dir), Since: f.since}
	for _, c := range f.requiredVersion {
		l.Engines = append(l.Engines, lockEngine{c.Text, placeOf(m.Dir, c.Pos)})
	}
	for _, need := range f.needs {
		l.Providers = append(l.Providers, lockProvider{need.Provider.Short(f.release.engine), need.Version.Text, need.Origin == Implied, placeOf(m.Dir, need.Version.Pos)})
	}
	l.outlineWiring(f)
	for _, call := range m.Calls {
		c := lockCall{Name: strings.TrimPrefix(call.Name, "module."), At: placeOf(m.Dir, call.Pos)}
		if call.Version.Text != "" {
			c.At = placeOf(m.Dir, call.Version.Pos) // where findings about it point
		}
		if _, settled := f.targets[call.Name]; settled {
			c.Source, c.Version = storedSource(m, call), call.Version.Text
		}
		l.Calls = append(l.Calls, c)
	}
	return l
}

// outlineWiring keeps what a caller's own block is checked against.
func (l *lockFolder) outlineWiring(f *folder) {
	l.Configures = f.configures()
	types := map[string]int{}
	for _, entry := range f.entries.items {
		types[f.providerOf(entry.address).Type]++
	}
	for _, entry := range f.entries.items {
		if provider := f.providerOf(entry.address); provider.Type != entry.address || types[provider.Type] > 1 {
			if l.Names == nil {
				l.Names = map[string]string{}
			}
			l.Names[entry.address] = provider.Short(f.release.engine)
		}
		for _, alias := range entry.aliases {
			if _, own := f.providers.get("provider." + alias); !own {
				l.Aliases = append(l.Aliases, alias)
			}
		}
	}
}

func storedSource(m *Module, call *Call) string {
	switch s := call.Source.parsed(); {
	case call.Source.Kind == Local && call.Target != nil && call.Target.Dir != path.Join(m.Dir, s.Address):
		return "./" + workspace.Rel(m.Dir, call.Target.Dir) // through a link, which the record does not have
	case s.Written() != s.String():
		return s.Identity()
	default:
		return s.Written()
	}
}
