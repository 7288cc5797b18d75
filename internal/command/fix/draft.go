package fix

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// salvage returns the entries that the lock file has now, even if Terraform and OpenTofu would refuse the file.
func (j *job) salvage(ctx context.Context) (_ []lockfile.Entry, err error) {
	first := j.roots[0]
	if path.Ext(j.name()) != ".hcl" {
		return nil, refusal("point the link at a lock file", "the lock is a link to a file that is not named as one, and that would be overwritten")
	}
	if j.gatherer.Finder.IsPrivate(j.name()) && len(first.Lock.Faults) > 0 {
		return nil, refusal("point the link at a lock file of the repository", "the lock is a link to a private file that is no valid lock")
	}
	j.edit.Old, err = j.gatherer.Workspace.Read(j.name())
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && j.unreadAround(ctx, first).absent[j.name()]:
		return nil, refusal(checkOut, "the lock is in git and is not checked out, so a new one would replace it")
	case missing && first.Lock.Valid():
		return slices.Clone(first.Lock.File.Entries), nil // the lock file comes with a Terragrunt unit's downloaded source
	case missing:
		return nil, nil
	case err != nil:
		return nil, refusal("put a readable file in its place, or remove it", "the lock cannot be read: %v", err)
	}
	entries, fault := lockfile.Salvage(j.name(), j.edit.Old, j.engine())
	switch {
	case fault != nil:
		return nil, refusal("correct it, restore it from version control, or delete it and run lockaudit fix", "%s:%d cannot be made out: %s", j.shown(), fault.Pos.Line, fault.Message)
	case len(first.Lock.Faults) > 0 && len(entries) == 0 && path.Base(j.name()) != lockfile.Name:
		return nil, refusal("point the link at a lock file", "the lock is a link to a file that holds something else, and that would be overwritten")
	case syntax.Conflict("", j.edit.Old) != nil:
		j.changes.add("resolved a merge conflict")
	case len(first.Lock.Faults) > 0:
		j.changes.add("put the file in the form that the engines read")
	}
	return entries, nil
}

// newest returns a lock file that keeps only the newest entry of each provider.
func newest(entries []lockfile.Entry) *lockfile.File {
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

// seenWith returns a root's facts with the entries that were salvaged as its lock file.
func seenWith(r *facts.Root, entries []lockfile.Entry) *facts.Root {
	file := newest(entries)
	if r.Lock.File != nil {
		file.Writer = r.Lock.File.Writer
	}
	return r.WithLock(file)
}

func (j *job) draft(ctx context.Context) (*lockfile.File, error) {
	wants := j.wants()
	errs := make([]error, len(wants))
	parallel.Each(parallel.Remote, len(wants), func(i int) { errs[i] = wants[i].settle(ctx) })
	file := &lockfile.File{Writer: j.engine()}
	for _, w := range wants {
		if w.entry != nil {
			file.Entries = append(file.Entries, *w.entry)
		}
		j.changes.add(w.changes...)
		j.warnings.add(w.warnings...)
	}
	for _, e := range newest(j.entries).Entries {
		switch {
		case slices.ContainsFunc(wants, func(w *want) bool { return w.had(e.Provider) }):
		case j.onlyStacks(): // the entry does no harm there, and a deployment's state may need it
			file.Entries = append(file.Entries, e)
		default:
			j.noteRemoval(e.Provider.Short(file.Writer))
		}
	}
	if j.roots[0].Engine.Assumed && j.engine() == lockfile.OpenTofu && len(file.Entries) > 0 {
		j.warnings.add("the lock file is for OpenTofu, which Terragrunt runs wherever tofu is installed: if CI runs Terraform, run fix again with --engine terraform")
	}
	return file, cmp.Or(errs...)
}

func (j *job) noteRemoval(name string) {
	j.changes.addf("removed %s, which nothing needs", name)
	g := j.gatherer
	unreadState := func(r *facts.Root) bool {
		return r.Kind.Assembled() || g.Finder.Folder(r.Dir).Backend || g.Workspace.Has(r.Dir, filename.Workspaces)
	}
	if slices.ContainsFunc(j.roots, unreadState) {
		j.warnings.addf("remote state was not read, and may still need %s: if it holds such resources, keep the old entry until their removal is applied", name)
	}
}

// wants returns the providers that the lock file must hold, each with the entries that the file has for it now.
func (j *job) wants() []*want {
	var wants []*want
	named := map[lockfile.Address]*want{}
	wantOf := func(address lockfile.Address) *want {
		if named[address] == nil {
			named[address] = &want{job: j, address: address}
			wants = append(wants, named[address])
		}
		return named[address]
	}
	movedTo := map[lockfile.Address]lockfile.Address{}
	for _, r := range j.roots {
		seen := seenWith(r, j.entries)
		foreign := seen.Foreign()
		for _, p := range seen.Providers {
			address := p.Address
			if len(p.Needs) == 0 && slices.Contains(foreign, p) {
				address = r.Twin(address)
				movedTo[p.Address] = address
			}
			if len(p.Needs) > 0 || len(j.doubts) > 0 {
				wantOf(address).addRoot(r, p)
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
