package fix

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
)

// readEntries returns the entries that the lock file has, even if the engines would refuse the file, and keeps its
// content as the old side of the edit. It fails if writing a new file could destroy something.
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
		return nil, diag.Refused.Errorf(syntax.Unreadable(j.lockName(), err).Hint,
			"%s cannot be read: %v", j.lockLabel(err), err)
	}
	entries, fault := lockfile.Salvage(j.lockName(), j.edit.Old, j.engine())
	switch {
	case fault != nil:
		const hint = "correct it, restore it from version control, or delete it and run lockaudit fix"
		return nil, diag.Refused.Errorf(hint,
			"%s:%d cannot be made out: %s", j.shownPath(), fault.Pos.Line, fault.Message)
	case len(first.Lock.Faults) > 0 && len(entries) == 0 && path.Base(j.lockName()) != lockfile.Name:
		return nil, diag.Refused.Errorf("point the link at a lock file",
			"the lock is a link to a file that holds something else, and that would be overwritten")
	case syntax.MergeConflict("", j.edit.Old) != nil:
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

// withEntries returns a copy of a root whose lock file has the newest of the given entries for each provider.
func withEntries(r *facts.Root, entries []lockfile.Entry) *facts.Root {
	file := newestEntries(entries)
	if r.Lock.File != nil {
		file.Writer = r.Lock.File.Writer
	}
	return r.WithLock(file)
}
