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

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Result is what became of each module lock. A repository has a single module lock, unless some folders keep their own.
type Result struct {
	Locks   []Lock    `json:"locks"`
	Skipped []Skipped `json:"skipped"`
}

// Lock is what became of one module lock file.
type Lock struct {
	Path    string   `json:"path"`
	Written bool     `json:"written"`
	Calls   int      `json:"calls"`
	Changes []string `json:"changes"`
}

// Skipped is a reason why some calls have no record.
type Skipped struct {
	Status   edit.Status     `json:"status"`
	Reason   string          `json:"reason"`
	Remedy   string          `json:"remedy"`
	Location report.Location `json:"location"`
}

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
	p := new(Plan)
	for _, r := range roots {
		p.result.skip(r)
	}
	locks, users := byModuleLock(g, roots)
	for _, old := range locks {
		lock := new(modules.Lock)
		for _, r := range users[old] {
			lock.Record(r.Graph)
		}
		lock.Fill(stillInUse(g, old, roots, users[old]))
		if err := p.add(g, old, lock); err != nil {
			return nil, err
		}
	}
	return p, p.prove(ctx, g, roots)
}

// prove gives up the edits if the new records would not stand for what was read.
func (p *Plan) prove(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) error {
	if len(p.edits) == 0 {
		return g.Scope.GitFailure()
	}
	outcome, err := proof.Check(ctx, g, proof.Claim{Edits: p.edits, Plan: proof.NewPlan(), Roots: roots})
	if err != nil {
		return err
	}
	// A record holds less than the download did, and an offline audit had neither.
	objections := slices.DeleteFunc(outcome.Objections, func(o proof.Objection) bool { return o.Unseen })
	if len(objections) == 0 {
		return nil
	}
	for _, o := range objections {
		at := cmp.Or(o.At, new(o.Root.Locate(diag.Start(o.Root.Lock.Name))))
		p.result.Skipped = append(p.result.Skipped, Skipped{edit.Refused, o.Reason, o.Remedy, *at})
	}
	p.edits = nil
	for i := range p.result.Locks {
		p.result.Locks[i].Written, p.result.Locks[i].Changes = false, nil
	}
	return nil
}

// byModuleLock returns the module locks of some roots, each once, and the roots that use each.
func byModuleLock(
	g *gather.Gatherer, roots []*facts.Root,
) (locks []*gather.ModuleLock, users map[*gather.ModuleLock][]*facts.Root) {
	users, byTarget := map[*gather.ModuleLock][]*facts.Root{}, map[string]*gather.ModuleLock{}
	for _, r := range roots {
		lock, _ := g.Graphs.ModuleLock(r.Dir) // a damaged module lock has already made Roots fail
		if byTarget[lock.Target] == nil {
			locks, byTarget[lock.Target] = append(locks, lock), lock
		}
		lock = byTarget[lock.Target]
		users[lock] = append(users[lock], r)
	}
	return locks, users
}

func (p *Plan) add(g *gather.Gatherer, old *gather.ModuleLock, lock *modules.Lock) error {
	ws, content := g.Workspace, lock.Bytes()
	l := Lock{Path: ws.Show(old.Name), Calls: len(maps.Collect(lock.All())), Changes: changesBetween(old.Content, lock)}
	l.Written = old.Content == nil && l.Calls > 0 || old.Content != nil && !bytes.Equal(content, old.Content.Bytes())
	p.result.Locks, p.files = append(p.result.Locks, l), append(p.files, ws.Disk.Path(old.Target))
	if !l.Written {
		return nil
	}
	p.edits = append(p.edits,
		safewrite.Edit{Path: ws.Disk.Path(old.Target), Old: old.Source, New: syntax.InLineEndsOf(old.Source, content)})
	isOld := func(file discover.AbsentFile) bool { return file.Name == old.Name }
	if old.Content == nil && slices.ContainsFunc(g.Finder.Repository(old.Name).AbsentFiles(), isOld) {
		return fmt.Errorf("%s is in git and is not checked out, so a new one would replace it: check it out, with "+
			"git sparse-checkout add", l.Path)
	}
	return unwritten(l.Path, edit.Repositories(ws, g.Request).Admit(ws, old.Target))
}

// Write writes all the module locks, or none.
func (p *Plan) Write(ctx context.Context, tree *safewrite.Tree) (*Result, error) {
	for _, file := range p.files {
		tree.Sweep(file)
	}
	err := tree.Apply(ctx, p.edits...)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = unwritten(p.result.Locks[slices.Index(p.files, failed.Path)].Path, err)
	}
	return &p.result, err
}

func unwritten(shown string, err error) error {
	if err == nil {
		return nil
	}
	cause, remedy := edit.Explain(err)
	return fmt.Errorf("cannot write %s: %s: %s", shown, cause, remedy)
}

// skip notes why any of a root's calls could not be recorded.
// For a library it notes only failed look-ups, as an audit does, since Terraform or OpenTofu never has to accept a
// library by itself.
func (result *Result) skip(r *facts.Root) {
	add := func(s Skipped) {
		if !slices.Contains(result.Skipped, s) {
			result.Skipped = append(result.Skipped, s)
		}
	}
	for _, f := range r.Graph.Faults {
		if !r.Library {
			add(Skipped{edit.Refused, f.Message, cmp.Or(f.Hint, edit.SeeCheck), r.Site(f.Module, f.Pos).Own})
		}
	}
	for _, call := range r.Calls {
		if call.Source.IsPrivate() && !r.Library {
			reason := call.Label() + " is private, and the module lock is committed"
			add(Skipped{edit.Unanswered, reason, "audit with --online", r.Site(call.Caller, call.Pos).Own})
		}
	}
	for _, g := range r.Gaps() {
		if g.Kind == report.Policy {
			add(Skipped{edit.Refused, g.Reason, g.Remedy, g.Location})
		} else if g.Kind == report.LookupFailed || g.Kind != report.EngineVersion && !r.Library {
			add(Skipped{edit.Unanswered, g.Reason, g.Remedy, g.Location})
		}
	}
}

func changesBetween(old, lock *modules.Lock) []string {
	resolved := func(p *modules.Package) string {
		return cmp.Or(p.Version, fmt.Sprintf("%.12s", cmp.Or(p.Commit, p.Hash)))
	}
	var changes []string
	gone := maps.Collect(old.All())
	for call, now := range lock.All() {
		switch was := gone[call]; {
		case was == nil:
			changes = append(changes, fmt.Sprintf("recorded %s as %s", call, resolved(now)))
		case resolved(was) != resolved(now):
			changes = append(changes, fmt.Sprintf("moved %s from %s to %s", call, resolved(was), resolved(now)))
		case was.Hash != now.Hash:
			changes = append(changes, fmt.Sprintf("recorded other content for %s, still at %s", call, resolved(now)))
		}
		delete(gone, call)
	}
	for _, call := range slices.Sorted(maps.Keys(gone)) {
		changes = append(changes, "dropped "+call+", which nothing calls")
	}
	return changes
}

// Has reports whether any call was skipped with the given status.
func (result *Result) Has(status edit.Status) bool {
	return slices.ContainsFunc(result.Skipped, func(s Skipped) bool { return s.Status == status })
}
