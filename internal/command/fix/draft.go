package fix

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
)

// readEntries returns the entries that the lock file has now, even if Terraform and OpenTofu would refuse the file.
func (j *job) readEntries() (_ []lockfile.Entry, err error) {
	first := j.roots[0]
	if path.Ext(j.lockName()) != ".hcl" {
		return nil, diag.Refused.Errorf("point the link at a lock file",
			"the lock is a link to a file that is not named as one, and that would be overwritten")
	}
	if j.gatherer.Finder.IsPrivate(j.lockName()) && len(first.Lock.Faults) > 0 {
		return nil, diag.Refused.Errorf("point the link at a lock file of the repository",
			"the lock is a link to a private file that is no valid lock")
	}
	j.edit.Old, err = j.gatherer.Workspace.Read(j.lockName())
	isAbsent := func(file discover.AbsentFile) bool { return file.Name == j.lockName() }
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && slices.ContainsFunc(j.gatherer.Finder.Repository(first.Dir).AbsentFiles(), isAbsent):
		return nil, diag.Refused.Errorf(proof.CheckOutRemedy,
			"the lock is in git and is not checked out, so a new one would replace it")
	case missing && first.Lock.Valid():
		// The lock file comes with a Terragrunt unit's downloaded source.
		return slices.Clone(first.Lock.File.Entries), nil
	case missing:
		return nil, nil
	case err != nil:
		return nil, diag.Refused.Errorf("put a readable file in its place, or remove it", "the lock cannot be read: %v",
			err)
	}
	entries, fault := lockfile.Salvage(j.lockName(), j.edit.Old, j.engine())
	switch {
	case fault != nil:
		return nil,
			diag.Refused.Errorf("correct it, restore it from version control, or delete it and run lockaudit fix",
				"%s:%d cannot be made out: %s", j.shownPath(), fault.Pos.Line, fault.Message)
	case len(first.Lock.Faults) > 0 && len(entries) == 0 && path.Base(j.lockName()) != lockfile.Name:
		return nil, diag.Refused.Errorf("point the link at a lock file",
			"the lock is a link to a file that holds something else, and that would be overwritten")
	case syntax.Conflict("", j.edit.Old) != nil:
		j.changes.add("resolved a merge conflict")
	case len(first.Lock.Faults) > 0:
		j.changes.add("put the file in the form that the engines read")
	}
	return entries, nil
}

// newestEntries returns a lock file that keeps only the newest entry of each provider.
func newestEntries(entries []lockfile.Entry) *lockfile.File {
	file := new(lockfile.File)
	for _, e := range entries {
		if first := file.Entry(e.Provider); first == nil {
			file.Entries = append(file.Entries, e)
		} else if first.Version.LessThan(e.Version) {
			*first = e
		}
	}
	return file
}

// withEntries returns a root's facts with the entries that were salvaged as its lock file.
func withEntries(r *facts.Root, entries []lockfile.Entry) *facts.Root {
	file := newestEntries(entries)
	if r.Lock.File != nil {
		file.Writer = r.Lock.File.Writer
	}
	return r.WithLock(file)
}

// draft returns the new lock file, and a test for the entries that it has only because they may not be removed.
func (j *job) draft(ctx context.Context) (_ *lockfile.File, kept func(lockfile.Entry) bool, _ error) {
	wants := j.entryPlans()
	errs := make([]error, len(wants))
	parallel.Each(parallel.Remote, len(wants), func(i int) { errs[i] = wants[i].resolve(ctx) })
	file := &lockfile.File{Writer: j.engine()}
	var unused []lockfile.Address
	for _, w := range wants {
		if w.entry != nil {
			file.Entries = append(file.Entries, *w.entry)
		}
		if w.unused {
			unused = append(unused, w.address)
		}
		j.changes.add(w.changes...)
		j.warnings.add(w.warnings...)
	}
	for _, e := range newestEntries(j.entries).Entries {
		switch {
		case slices.ContainsFunc(wants, func(w *entryPlan) bool { return w.hadEntryFor(e.Provider) }):
		case j.onlyStacks(): // the entry does no harm there, and a deployment's state may need it
			file.Entries = append(file.Entries, e)
		case j.keepsUnused(e.Provider):
			file.Entries, unused = append(file.Entries, e), append(unused, e.Provider)
		default:
			j.changes.addf("removed %s, which nothing needs", e.Provider.Short(file.Writer))
		}
	}
	for _, provider := range unused {
		j.warnings.addf("kept %s, which only the state may need, so a read-only init without the backend fails: once "+
			"it is gone from the state, run lockaudit fix %s",
			provider.Short(file.Writer), rules.RemoveUnused)
	}
	if j.roots[0].Engine.Assumed && j.engine() == lockfile.OpenTofu && len(file.Entries) > 0 {
		j.warnings.add("the lock file is for OpenTofu, which Terragrunt runs wherever tofu is installed: if CI runs " +
			"Terraform, run fix again with --engine terraform")
	}
	return file, func(e lockfile.Entry) bool { return slices.Contains(unused, e.Provider) }, cmp.Or(errs...)
}

// keepsUnused reports whether the entry of a provider that nothing needs has to stay.
func (j *job) keepsUnused(provider lockfile.Address) bool {
	return slices.ContainsFunc(j.roots, func(r *facts.Root) bool {
		if j.Keeps != nil {
			return j.Keeps(r, provider)
		}
		return !j.RemoveUnused && j.gatherer.Graphs.StateUnseen(r.Setup)
	})
}

// entryPlans returns the providers that the lock file must hold, each with the entries that the file has for it now.
func (j *job) entryPlans() []*entryPlan {
	var wants []*entryPlan
	named := map[lockfile.Address]*entryPlan{}
	wantOf := func(address lockfile.Address) *entryPlan {
		if named[address] == nil {
			named[address] = &entryPlan{job: j, address: address}
			wants = append(wants, named[address])
		}
		return named[address]
	}
	movedTo := map[lockfile.Address]lockfile.Address{}
	for _, r := range j.roots {
		seen := withEntries(r, j.entries)
		foreign := seen.Foreign()
		for _, p := range seen.Providers {
			address := p.Address
			if len(p.Requirements) == 0 && slices.Contains(foreign, p) {
				address = r.Twin(address)
				movedTo[p.Address] = address
			}
			switch {
			case len(p.Requirements) > 0 || !r.Whole() || r.Graph.Empty: // the part that was not seen may need it
				wantOf(address).addRoot(r, p)
				// It has to follow the others to this engine's registry.
			case address != p.Address && seen.Provider(address) == nil && j.keepsUnused(p.Address):
				wantOf(address).addRoot(r, p)
				named[address].unused = true
			}
		}
	}
	for _, e := range j.entries {
		if w := named[cmp.Or(movedTo[e.Provider], e.Provider)]; w != nil {
			w.old = append(w.old, e)
		}
	}
	return wants
}
