// Package lockmodules writes the module lock, which records what each call to a remote module resolves to.
package lockmodules

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/modules"
)

// Plan is what is to become of the module locks. Nothing is written before [Plan.Write].
type Plan struct {
	result Result
	files  []string // the path of each module lock, changed or not
	edits  []safewrite.Edit
}

// NewPlan records the remote calls of the roots that are asked for, as a clean checkout has them.
// g must have been opened online.
func NewPlan(ctx context.Context, g *gather.Gatherer) (*Plan, error) {
	g = g.Clean()
	roots, err := g.Roots(ctx)
	if err != nil {
		return nil, err
	}
	p := &Plan{result: Result{Skipped: skippedCalls(roots)}}
	locks, users := byModuleLock(g, roots)
	for _, old := range locks {
		var tags facts.CommitTags
		lock := new(modules.Lock)
		for _, r := range users[old] {
			lock.Record(r.Graph)
			tags = append(tags, facts.TagsOf(r.Calls)...)
		}
		lock.Fill(recordsToKeep(g, old, roots, users[old]))
		if flagged := g.Flags.Engine; flagged != "" { // the settings may still give these roots the other engine
			lock.Fill(old.Content.Of(flagged.Other()))
		}
		if err := p.add(g, old, lock, tags); err != nil {
			return nil, err
		}
	}
	return p, p.prove(ctx, g, roots)
}

// prove audits the roots with the new module locks in place. If that shows a root to be worse off, it drops all the
// edits, and adds the reasons to the result.
func (p *Plan) prove(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) error {
	if len(p.edits) == 0 {
		return g.Scope.GitFailure()
	}
	outcome, err := proof.Check(ctx, g, proof.Claim{Edits: p.edits, Plan: proof.NewPlan(), Roots: roots})
	if err != nil {
		return err
	}
	// A part that the records do not show is no loss, since an offline audit could not see it before either.
	refusals := slices.DeleteFunc(outcome.Diagnostics, func(o proof.Diagnostic) bool { return o.IsGap })
	if len(refusals) == 0 {
		return nil
	}
	for _, o := range refusals {
		at := cmp.Or(o.At, new(o.Root.Locate(diag.Start(o.Root.Lock.Name))))
		p.result.Skipped = append(p.result.Skipped, Skipped{edit.Refused, o.Message, o.Hint, *at})
	}
	p.edits = nil
	for i, l := range p.result.Locks {
		p.result.Locks[i] = Lock{Path: l.Path, Calls: l.Calls}
	}
	return nil
}

// byModuleLock returns the module locks of some roots, each once, and the roots that use each.
func byModuleLock(
	g *gather.Gatherer, roots []*facts.Root,
) (locks []*gather.ModuleLock, users map[*gather.ModuleLock][]*facts.Root) {
	users = map[*gather.ModuleLock][]*facts.Root{}
	byTarget := map[string]*gather.ModuleLock{} // several folders may link to one file
	for _, r := range roots {
		lock, _ := g.Graphs.ModuleLock(r.Dir) // a damaged module lock has already made Roots fail
		if byTarget[lock.Target] == nil {
			locks = append(locks, lock)
			byTarget[lock.Target] = lock
		}
		lock = byTarget[lock.Target]
		users[lock] = append(users[lock], r)
	}
	return locks, users
}

// add notes in the result what is to become of one module lock, and plans an edit if its records change. It starts no
// file that would have no record. It fails if the file is one that may not be written.
func (p *Plan) add(g *gather.Gatherer, old *gather.ModuleLock, lock *modules.Lock, tags facts.CommitTags) error {
	l := Lock{
		Path:    g.Workspace.Show(old.Name),
		Calls:   len(maps.Collect(lock.All())),
		Changes: changesBetween(old.Content, lock, resolvedTo),
		shown:   changesBetween(old.Content, lock, taggedBy(tags)),
	}
	if old.Content == nil {
		l.Written = l.Calls > 0
	} else {
		l.Written = !bytes.Equal(lock.Bytes(), old.Content.Bytes())
	}
	p.result.Locks = append(p.result.Locks, l)
	p.files = append(p.files, g.Workspace.Disk.Path(old.Target))
	if !l.Written {
		return nil
	}
	isOld := func(file discover.AbsentFile) bool { return file.Name == old.Name }
	if old.Content == nil && slices.ContainsFunc(g.Finder.Repository(old.Name).AbsentFiles(), isOld) {
		const message = "%s is in git and is not checked out, so a new one would replace it: " +
			"check it out, with git sparse-checkout add"
		return fmt.Errorf(message, l.Path)
	}
	e, err := planEdit(g, old, lock)
	if err != nil {
		return err
	}
	p.edits = append(p.edits, e)
	return nil
}

// planEdit returns the edit that gives a module lock new records, and keeps its line ends. It fails if the file is one
// that may not be written, such as one outside the repository.
func planEdit(g *gather.Gatherer, old *gather.ModuleLock, lock *modules.Lock) (safewrite.Edit, error) {
	ws := g.Workspace
	if err := edit.Repositories(ws, g.Request).CheckWritable(ws, old.Target); err != nil {
		return safewrite.Edit{}, writeError(ws.Show(old.Name), err)
	}
	content := syntax.InLineEndsOf(old.Source, lock.Bytes())
	return safewrite.Edit{Path: ws.Disk.Path(old.Target), Old: old.Source, New: content}, nil
}

// Write writes all the module locks, or none.
func (p *Plan) Write(ctx context.Context, tree *safewrite.Tree) (*Result, error) {
	for _, file := range p.files {
		tree.RemoveLeftovers(file)
	}
	err := tree.Apply(ctx, p.edits...)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = writeError(p.result.Locks[slices.Index(p.files, failed.Path)].Path, err)
	}
	return &p.result, err
}

// writeError says why a file cannot be written, with the remedy. shown is its path as the user would write it.
func writeError(shown string, err error) error {
	cause, remedy := edit.ExplainWriteError(err)
	return fmt.Errorf("cannot write %s: %s: %s", shown, cause, remedy)
}
