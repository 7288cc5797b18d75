package change

import (
	"context"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/command/lockmodules"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// ProveOptions says which lock files and module records have to follow a draft's edits.
type ProveOptions struct {
	// Users are the chosen roots that the command is about, even if nothing in them is edited.
	Users []*facts.Root
	// Mend has the folders of the roots whose lock files are to be mended.
	Mend map[string]bool
	// Exactly is passed on in [fix.Options]. It may be nil.
	Exactly func(r *facts.Root, provider lockfile.Address) (constraint.Version, bool)
	// FailsAnyway has the folders of the roots with an old error that is left: see [fix.Options].
	FailsAnyway map[string]bool
	// Describe adds to the move of a provider what package proof does not know: why it moves, and what init took where
	// it had no entry. It may be nil.
	Describe func(proof.Move) (from, reason string)
	// Renewed reports whether to record a call again in the module lock, though it was not edited. It may be nil.
	Renewed func(r *facts.Root, call *modules.Call) bool
}

// Prove adds the lock files and the module lock to a draft, and checks it with package proof. It logs the moves and
// the diagnostics of that check, and returns the diagnostics. It does nothing if the draft is stopped already, and
// fails only if it cannot run.
func (d *Draft) Prove(ctx context.Context, opts ProveOptions) ([]proof.Diagnostic, error) {
	if d.Log.Stopped() {
		return nil, nil
	}
	before, err := d.affectedRoots(ctx, opts)
	if err == nil {
		err = d.addLocks(ctx, before, opts)
	}
	if err != nil || d.Log.Stopped() {
		return nil, err
	}
	outcome, err := proof.Check(ctx, d.Gatherer, proof.Claim{Edits: d.edits(), Plan: d.Plan, Roots: before})
	if err != nil {
		return nil, err
	}
	d.Log.addProofDiagnostics(outcome.Diagnostics)
	for _, m := range outcome.Moves {
		d.logMove(m, opts)
	}
	return outcome.Diagnostics, nil
}

// logMove logs a move that package proof has found. It skips the chosen roots' own calls, which
// the command logs itself.
func (d *Draft) logMove(m proof.Move, opts ProveOptions) {
	switch {
	case m.Nested:
		d.Log.Moved(m.Use, m.From, m.To, "inside a module that moves")
	case m.Kind == dependency.Provider && opts.Describe != nil:
		from, reason := opts.Describe(m)
		d.Log.Moved(m.Use, from, m.To, reason)
	case m.Kind == dependency.Provider:
		d.Log.Moved(m.Use, m.From, m.To, "")
	case !d.Dependents.IsChosen(m.Root) && !m.Root.Library:
		d.Log.Moved(m.Use, m.From, m.To, "the call is shared")
	}
}

// affectedRoots returns the roots whose lock files or module records may have to change, each read in full as
// it was before the edits.
func (d *Draft) affectedRoots(ctx context.Context, opts ProveOptions) ([]*facts.Root, error) {
	roots := slices.Clone(opts.Users)
	locks := map[string]bool{}
	for _, r := range d.Dependents.Chosen {
		if !opts.Mend[r.Dir] {
			continue
		}
		roots = append(roots, r)
		if !locks[r.Lock.Name] {
			locks[r.Lock.Name] = true
			roots = append(roots, d.Dependents.Readers(r.Lock.Name, LockSubject)...)
		}
	}
	for _, name := range d.Files.Names() {
		roots = append(roots, d.Dependents.Readers(name, "")...)
	}
	var chosen, others []*facts.Root
	for _, r := range distinctRoots(roots) {
		switch {
		case d.Dependents.IsChosen(r):
			chosen = append(chosen, r)
		case r.Library || !d.Dependents.unselectable[r.Dir] || d.Gatherer.Config.Excludes(r.Dir):
			others = append(others, r)
		}
	}
	others, err := d.Gatherer.Reread(ctx, others) // with downloads this time
	return append(chosen, others...), err
}

// addLocks adds to the draft the lock files, as fix mends them after the edits, and the module lock. It starts no lock
// file where git would ignore it.
func (d *Draft) addLocks(ctx context.Context, before []*facts.Root, opts ProveOptions) error {
	g, after, err := d.Reread(ctx, before)
	if err != nil {
		return err
	}
	was := map[string]*facts.Root{}
	toMend := map[string]bool{} // by lock file
	for _, r := range before {
		was[r.Dir] = r
		if opts.Mend[r.Dir] && !r.Lock.WouldBeIgnored() {
			toMend[r.Lock.Name] = true
		}
	}
	roots := slices.DeleteFunc(slices.Clone(after), func(r *facts.Root) bool {
		return r.Library || !toMend[r.Lock.Name] || d.Dependents.unselectable[r.Dir] && !d.Dependents.IsChosen(r)
	})
	run, err := g.Facts(roots, time.Now())
	if err != nil {
		return err
	}
	// Only an entry that these edits leave unused goes, and not even that while a state may hold its resources.
	keeps := func(r *facts.Root, provider lockfile.Address) bool {
		p := was[r.Dir].Provider(provider)
		return p == nil || len(p.Requirements) == 0 || rules.AwaitsApply(was[r.Dir], r, provider)
	}
	plan, err := fix.PlanFor(ctx, g, run, fix.Options{
		Exactly: opts.Exactly, Keeps: keeps, KeepsDenied: true,
		FailsAnyway: func(r *facts.Root) bool { return opts.FailsAnyway[r.Dir] },
	})
	if err != nil {
		return err
	}
	plan.AddTo(d.Plan)
	d.Log.addFixResult(plan.Outcome())
	records, err := lockmodules.Follow(g, after, opts.Renewed)
	d.Files.AddEdits(append(plan.Edits(), records...))
	return err
}
