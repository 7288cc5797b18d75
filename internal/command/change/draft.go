// Package change is what upgrade and pin have in common: it collects edits, checks them, and writes all or none.
//
// A [Draft] lies over the tree as a patch. [Draft.Prove] mends the lock files there, and has package proof check that
// the patch does just what its plan says. [Draft.Write] then writes it, unless the draft's [Log] has a diagnostic.
package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Draft is a change that has not been written.
type Draft struct {
	Files      *edit.Files
	Log        *Log
	Dependents *Dependents
	Plan       *proof.Plan
	Gatherer   *gather.Gatherer // of a clean checkout, before the edits
}

// Begin reads the roots that a gatherer was opened for, as a clean checkout has them, and starts an empty draft.
// The gatherer must be online. isAbout may be nil, for a change that is about every root.
func Begin(ctx context.Context, g *gather.Gatherer, isAbout About) (*Draft, error) {
	g = g.Clean()
	dependents, err := loadDependents(ctx, g, isAbout)
	if err != nil {
		return nil, err
	}
	return (&Draft{Dependents: dependents, Gatherer: g}).Empty(), nil
}

// Empty returns an empty draft for the same roots.
func (d *Draft) Empty() *Draft {
	files := dependency.NewFiles(d.Gatherer)
	return &Draft{Files: files, Log: new(Log), Dependents: d.Dependents, Plan: proof.NewPlan(), Gatherer: d.Gatherer}
}

// Without returns an empty draft in which the roots with some paths are held where they are.
func (d *Draft) Without(paths map[string]bool) *Draft {
	draft := d.Empty()
	draft.Dependents = d.Dependents.holding(paths)
	return draft
}

// Reread returns some roots as the edits so far leave them, and the gatherer that has read them.
func (d *Draft) Reread(ctx context.Context, roots []*facts.Root) (*gather.Gatherer, []*facts.Root, error) {
	g := d.Gatherer.Patched(d.Files.Patch())
	roots, err := g.Reread(ctx, d.Plan.WithEngines(roots))
	return g, roots, err
}

// Preview returns the result that [Draft.Write] would have, with the patch.
func (d *Draft) Preview() *Result {
	ws := d.Gatherer.Workspace
	result := d.result()
	result.DryRun = true
	if result.Status != Changed {
		return result
	}
	base := ws.Dir
	result.Summary = d.Log.Summaries.DryRun
	if slices.ContainsFunc(d.Files.Names(), func(name string) bool { return !workspace.Within(base, name) }) {
		base = ws.Top(d.Files.Names()[0]) // git apply refuses a path that starts with ..
		result.Warnings = append(result.Warnings,
			Note{Text: "apply the patch in " + ws.Show(base) + ", where its paths start"})
	}
	var diff strings.Builder
	for _, name := range d.Files.Names() {
		diff.WriteString(edit.Diff(workspace.Rel(base, name), d.Files.Edit(name)))
	}
	result.Diff = diff.String()
	return result
}

// Write writes every file of a draft that nothing has stopped, or else none. If ctx ends first, it writes none.
func (d *Draft) Write(ctx context.Context, tree *safewrite.Tree) (*Result, error) {
	result := d.result()
	if result.Status != Changed {
		return result, nil
	}
	edits := d.edits()
	for _, e := range edits {
		tree.RemoveLeftovers(e.Path)
	}
	err := tree.Apply(ctx, edits...)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		cause, remedy := edit.ExplainWriteError(err)
		err = fmt.Errorf("cannot write %s, so nothing was changed: %s: %s",
			d.Gatherer.Workspace.Show(workspace.Name(failed.Path)), cause, remedy)
	}
	return result, err
}

// edits returns the files to write, in the order of [Draft.writeOrder].
func (d *Draft) edits() (edits []safewrite.Edit) {
	for _, name := range d.writeOrder() {
		edits = append(edits, d.Files.Edit(name))
	}
	return edits
}

// writeOrder returns the files that change, in an order that lets the next run finish one that is
// killed between two of them.
//
// What follows from an edit is written before that edit, which the next run then makes again: first the lock
// files, then the pipelines and the constraints, and then the module calls. The old calls need their records, so
// the module lock comes last.
func (d *Draft) writeOrder() []string {
	places := map[string]int{} // from 1, for the latest edit
	for i, name := range d.Files.CallFiles {
		places[name] = len(d.Files.CallFiles) - i
	}
	rank := func(name string) int {
		switch {
		case path.Base(name) == filename.Lock:
			return -2
		case path.Ext(name) == ".yml" || path.Ext(name) == ".yaml":
			return -1
		case path.Base(name) == filename.ModuleLock:
			return len(d.Files.CallFiles) + 1
		}
		return places[name]
	}
	names := d.Files.Names()
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return names
}
