package mirror

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// root is a root with the gatherer that has read it.
type root struct {
	*facts.Root
	g *gather.Gatherer
}

// lockedBy is one lock entry of one root.
type lockedBy struct {
	root
	*lockfile.Entry
	forbidden bool // by the policy, which has been logged
}

func (l lockedBy) location() report.Location { return l.Locate(facts.VersionOf(l.Entry)) }

// locks is the lock files of the roots that are asked for.
type locks struct {
	gatherers gather.Gatherers
	setups    map[*gather.Gatherer][]facts.Setup // with the libraries
	roots     []root
	entries   []lockedBy
	unread    []string // the roots whose lock file may have more entries
	log       install.Log
}

func readLocks(ctx context.Context, gs gather.Gatherers) (*locks, error) {
	l := &locks{gatherers: gs, setups: map[*gather.Gatherer][]facts.Setup{}}
	for _, g := range gs {
		all, err := g.Prepare(g.Scope.Choose)
		if err != nil {
			return nil, err
		}
		l.setups[g] = all
		l.log.AddUnsearched(g, all)
		setups := slices.DeleteFunc(slices.Clone(all), func(s facts.Setup) bool { return s.Library })
		roots, err := gather.Map(ctx, g.Run, "locks", setups, func(s facts.Setup) root {
			return root{readRoot(ctx, g, s), g}
		})
		if err != nil {
			return nil, err
		}
		l.roots = append(l.roots, roots...)
	}
	// Where nothing at all is locked, a run that passes would have put nothing there.
	unlocked := install.Refused
	if slices.ContainsFunc(l.roots, func(r root) bool { return r.Lock.Valid() && len(r.Lock.File.Entries) > 0 }) {
		unlocked = install.Warning
	}
	for _, r := range l.roots {
		l.add(r, unlocked)
	}
	return l, nil
}

// readRoot returns a root with its lock file. It follows the root's calls only where the lock file is not enough: for
// the comments that ignore a rule of the policy, and to learn what a root with none needs or gets from its source.
func readRoot(ctx context.Context, g *gather.Gatherer, s facts.Setup) *facts.Root {
	if s.Lock.File != nil && g.Vetter.HasNoPolicy() {
		return facts.NewRoot(s, new(modules.Graph))
	}
	offline := s
	offline.Online = false
	if r := g.Graphs.Read(ctx, offline); !r.Lock.Unseen || !s.Online {
		return r
	}
	return g.Graphs.Read(ctx, s)
}

// add takes the entries of a root's lock file. unlocked is the status of a root that needs one, and has none.
func (l *locks) add(r root, unlocked install.Status) {
	switch {
	case len(r.Lock.Faults) > 0:
		fault := r.Lock.Faults[0]
		at := r.Locate(diag.Start(fault.Pos.Filename))
		at.Line, at.Column = fault.Pos.Line, fault.Pos.Column
		l.log.Add(install.Refused, r.Root, at, "the lock file cannot be read: "+fault.Message,
			cmp.Or(fault.Hint, edit.SeeCheckRemedy))
		l.unread = append(l.unread, r.Path())
		return
	case r.Lock.Unseen:
		l.log.Add(unlocked, r.Root, report.Location{}, "no lock file is beside the unit, and its source may have one",
			runFix)
		l.unread = append(l.unread, r.Path())
		return
	case r.Lock.File == nil && (len(r.Providers) > 0 || !r.Whole()):
		remedy := runFix
		if r.Lock.WouldBeIgnored() { // fix may start no such file
			remedy = "stop git from ignoring it, " + runFix
		}
		l.log.Add(unlocked, r.Root, report.Location{}, "there is no lock file, so no provider is mirrored for the root",
			remedy)
	}
	for _, p := range r.Providers {
		if p.Entry == nil {
			continue
		}
		if r.Rewrites(p.Address) {
			reason := fmt.Sprintf("the lock file is %s's, and %s will not take its packages",
				r.OtherEngine().Title(), r.Engine.Name.Title())
			l.log.Add(install.Warning, r.Root, report.Location{}, reason, runFix)
		}
		entry, vetter := lockedBy{root: r, Entry: p.Entry}, r.g.Vetter
		violation := cmp.Or(vetter.Source(r.Root, p.Address), vetter.Denial(r.Root, p.Address, p.Entry.Version))
		entry.forbidden = l.log.AddViolation(r.g, r.Root, entry.location(), violation)
		l.entries = append(l.entries, entry)
	}
}

// jobs returns a job for each package that some root needs, in order.
func (l *locks) jobs() []*job {
	byPackage := map[registry.Package]*job{}
	for _, entry := range l.entries {
		for _, on := range entry.Platforms {
			p := registry.PackageOf(*entry.Entry, on)
			j := cmp.Or(byPackage[p], &job{Package: p})
			j.roots = append(j.roots, entry.Path())
			if !entry.forbidden {
				j.locks = append(j.locks, entry)
			}
			byPackage[p] = j
		}
	}
	return slices.SortedFunc(maps.Values(byPackage), func(a, b *job) int {
		return cmp.Or(
			cmp.Compare(a.Provider.String(), b.Provider.String()),
			constraint.Compare(a.Number, b.Number),
			cmp.Compare(a.Platform, b.Platform),
		)
	})
}
