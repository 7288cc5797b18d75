package fix

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/lockfile"
)

// salvage returns the entries that the lock file has now, even if Terraform and OpenTofu would refuse the file.
func (j *job) salvage() ([]lockfile.Entry, error) {
	first := j.roots[0]
	if path.Ext(j.name()) != ".hcl" {
		return nil, refusal("point the link at a lock file", "the lock is a link to a file that is not named as one, and that would be overwritten")
	}
	var err error
	if j.old, err = j.gatherer.Workspace.Read(j.name()); errors.Is(err, fs.ErrNotExist) {
		if first.Lock.Valid() {
			return slices.Clone(first.Lock.File.Entries), nil // the lock file comes with a Terragrunt unit's downloaded source
		}
		return nil, nil
	} else if err != nil {
		return nil, refusal("put a readable file in its place, or remove it", "the lock cannot be read: %v", err)
	}
	entries, fault := lockfile.Salvage(j.name(), j.old, j.engine())
	switch {
	case fault != nil:
		return nil, refusal("correct it, restore it from version control, or delete it and run lockaudit fix", "%s:%d cannot be made out: %s", j.shown(), fault.Pos.Line, fault.Message)
	case len(first.Lock.Faults) > 0 && len(entries) == 0 && path.Base(j.name()) != lockfile.Name:
		return nil, refusal("point the link at a lock file", "the lock is a link to a file that holds something else, and that would be overwritten")
	case syntax.Conflict("", j.old) != nil:
		j.note("resolved a merge conflict")
	case len(first.Lock.Faults) > 0:
		j.note("put the file in the form that the engines read")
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

func (j *job) draft(ctx context.Context, entries []lockfile.Entry) (*lockfile.File, error) {
	wants := j.wants(entries)
	errs := make([]error, len(wants))
	parallel.Each(parallel.Remote, len(wants), func(i int) { errs[i] = wants[i].settle(ctx) })
	file := &lockfile.File{Writer: j.engine()}
	for _, w := range wants {
		if w.entry != nil {
			file.Entries = append(file.Entries, *w.entry)
		}
		for _, change := range w.changes {
			j.note(change)
		}
	}
	for _, e := range entries {
		if !slices.ContainsFunc(wants, func(w *want) bool {
			return slices.ContainsFunc(w.old, func(old lockfile.Entry) bool { return old.Provider == e.Provider })
		}) {
			j.note("removed " + e.Provider.Short(file.Writer) + ", which nothing needs")
		}
	}
	return file, cmp.Or(errs...)
}

// wants returns the providers that the lock file must hold, each with the entries that the file has for it now.
func (j *job) wants(entries []lockfile.Entry) []*want {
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
		file := newest(entries)
		if r.Lock.File != nil {
			file.Writer = r.Lock.File.Writer
		}
		seen := r.WithLock(file)
		foreign := seen.Foreign()
		for _, p := range seen.Providers {
			address := p.Address
			if len(p.Needs) == 0 && slices.Contains(foreign, p) {
				address = r.Twin(address)
				movedTo[p.Address] = address
			}
			if len(p.Needs) > 0 || !r.Whole() || r.Graph.Empty {
				wantOf(address).addRoot(r, p)
			}
		}
	}
	for _, e := range entries {
		if w := named[cmp.Or(movedTo[e.Provider], e.Provider)]; w != nil {
			w.old = append(w.old, e)
		}
	}
	return wants
}
