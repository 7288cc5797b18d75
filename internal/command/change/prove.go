package change

import (
	"context"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/command/lockmodules"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// ProveOptions is what follows from a draft's edits.
type ProveOptions struct {
	// The chosen roots that the command is about, even if nothing in them is edited.
	Users []*facts.Root
	// The roots whose lock files are to be mended, by folder.
	Mend    map[string]bool
	Exactly func(r *facts.Root, provider lockfile.Address) (constraint.Version, bool) // see [fix.Options]; may be nil
	// The calls to record again in the module lock, though they were not edited; may be nil.
	Renewed func(r *facts.Root, call *modules.Call) bool
}

// Prove adds the lock files and the module lock to a draft, and stops it for each objection of the proof, which it
// returns. It fails only if it cannot run.
func (d *Draft) Prove(ctx context.Context, s ProveOptions) ([]proof.Objection, error) {
	if d.Log.stopped() {
		return nil, nil
	}
	before, err := d.affectedRoots(ctx, s)
	if err == nil {
		err = d.addLocks(ctx, before, s)
	}
	if err != nil || d.Log.stopped() {
		return nil, err
	}
	outcome, err := proof.Check(ctx, d.Gatherer, proof.Claim{Edits: d.edits(), Plan: d.Plan, Roots: before})
	if err != nil {
		return nil, err
	}
	d.Log.addProofDiagnostics(outcome.Objections)
	for _, m := range outcome.Moves {
		d.logMove(m)
	}
	return outcome.Objections, nil
}

// logMove puts into the account what the proof has seen to move. A command names the chosen roots' own calls itself.
func (d *Draft) logMove(m proof.Move) {
	switch {
	case m.Nested:
		d.Log.Moved(m.Use, m.From, m.To, "inside a module that moves")
	case m.Kind == dependency.Provider:
		d.Log.Moved(m.Use, m.From, m.To, d.Log.Reasons[m.Dependency])
	case !d.Dependents.IsChosen(m.Root) && !m.Root.Library:
		d.Log.Moved(m.Use, m.From, m.To, "the call is shared")
	}
}

// affectedRoots returns the roots whose lock files or records may have to change, each read in full as it was before the
// edits.
func (d *Draft) affectedRoots(ctx context.Context, s ProveOptions) ([]*facts.Root, error) {
	roots := slices.Clone(s.Users)
	for _, r := range d.Dependents.Chosen {
		if s.Mend[r.Dir] {
			roots = append(append(roots, r), d.Dependents.Readers(r.Lock.Name, LockSubject)...)
		}
	}
	for _, name := range d.Files.Names() {
		roots = append(roots, d.Dependents.Readers(name, "")...)
	}
	roots = slices.DeleteFunc(distinctRoots(roots), func(r *facts.Root) bool {
		return !d.Dependents.IsChosen(r) && !r.Library && d.Dependents.unselectable[r.Dir] &&
			!d.Gatherer.Config.Excludes(r.Dir)
	})
	others, err := d.Gatherer.Reread(ctx, slices.DeleteFunc(slices.Clone(roots), d.Dependents.IsChosen))
	return append(slices.DeleteFunc(roots, func(r *facts.Root) bool { return !d.Dependents.IsChosen(r) }), others...), err
}

// addLocks has fix work out the lock files, and the module lock follow. It starts no lock file where git would ignore
// it.
func (d *Draft) addLocks(ctx context.Context, before []*facts.Root, s ProveOptions) error {
	g, after, err := d.Reread(ctx, before)
	if err != nil {
		return err
	}
	locks, was := map[string]bool{}, map[string]*facts.Root{}
	for _, r := range before {
		locks[r.Lock.Name] = locks[r.Lock.Name] || s.Mend[r.Dir] && (r.Lock.File != nil || r.Lock.Ignored == nil)
		was[r.Dir] = r
	}
	run, err := g.Facts(slices.DeleteFunc(slices.Clone(after), func(r *facts.Root) bool {
		return r.Library || !locks[r.Lock.Name] || d.Dependents.unselectable[r.Dir] && !d.Dependents.IsChosen(r)
	}), time.Now())
	if err != nil {
		return err
	}
	// Only an entry that these edits leave unused goes, and not even that while a state may hold its resources.
	keeps := func(r *facts.Root, provider lockfile.Address) bool {
		p := was[r.Dir].Provider(provider)
		return p == nil || len(p.Requirements) == 0 || rules.AwaitsApply(was[r.Dir], r, provider)
	}
	plan, err := fix.PlanFor(ctx, g, run, fix.Options{Exactly: s.Exactly, Keeps: keeps})
	if err != nil {
		return err
	}
	plan.AddTo(d.Plan)
	d.Log.addFixResult(plan.Outcome())
	records, err := lockmodules.Follow(g, after, s.Renewed)
	d.Files.AddEdits(append(plan.Edits(), records...))
	return err
}

func (a *Log) addFixResult(result *fix.Result) {
	for _, f := range result.Findings {
		for _, root := range f.Roots {
			a.addDiagnostic(root, edit.Refused, "afterwards, "+f.Message+proof.DescribeConflict(f.Conflict), &f.Location, f.Remedy)
		}
	}
	for _, l := range result.Locks {
		for _, root := range l.Roots {
			for _, warning := range l.Warnings {
				a.warnings = append(a.warnings, Note{warning, []string{root}})
			}
			switch {
			case l.Status == edit.Ignored:
				a.addDiagnostic(root, edit.Refused, "the lock file has an error that is ignored ("+l.Reason+
					"), so it is left as it is", nil, "remove that ignore, or leave the root out")
			case l.Remedy != "":
				a.addDiagnostic(root, l.Status, l.Reason, nil, l.Remedy)
			}
		}
	}
}
