package change

import (
	"context"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/command/validate"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// Validate runs the real init and validate, with real providers, on a scratch copy of each root that a proven draft
// affects. A new error stops the draft, and so does an engine that gives no answer,
// or a run that could validate no root at all. The summaries then say how many
// roots were validated, and a warning names each of the others.
//
// It does nothing if the draft is stopped or empty, and fails only if it cannot run.
func (d *Draft) Validate(ctx context.Context) error {
	if d.Log.Stopped() || len(d.Files.Names()) == 0 {
		return nil
	}
	changes, err := d.changes(ctx)
	if err != nil {
		return err
	}
	earlier := len(d.Log.warnings)
	validated, err := validate.Run(ctx, d.Gatherer.Run, changes, d.Log)
	d.Log.validated, d.Log.unvalidated = true, d.Log.warnings[earlier:]
	if validated == 0 && !d.Log.Stopped() {
		cause := diag.Unanswered.Errorf("run it without --validate", "no root could be validated")
		for _, c := range changes {
			d.Log.AddError(c.Before.Root, cause)
		}
	}
	tally := " Validated " + text.Count(validated, "root") + "."
	if validated < len(changes) {
		tally = fmt.Sprintf(" Validated %d of %s.", validated, text.Count(len(changes), "root"))
	}
	d.Log.Summaries.Changed += tally
	d.Log.Summaries.DryRun += tally
	d.Log.Summaries.Unchanged += tally // which a draft has that only brings a lock file up to date
	return err
}

// changes returns each root that reads an edited file or gets another engine, as it is before the draft and after it.
func (d *Draft) changes(ctx context.Context) ([]validate.Change, error) {
	var newEngine []*facts.Root // only a pipeline may have been edited for these
	for i, planned := range d.Plan.WithEngines(d.Dependents.Chosen) {
		if r := d.Dependents.Chosen[i]; r.Engine.Version != planned.Engine.Version {
			newEngine = append(newEngine, r)
		}
	}
	before, err := d.affectedRoots(ctx, ProveOptions{Users: newEngine})
	if err != nil {
		return nil, err
	}
	patched, after, err := d.Reread(ctx, before)
	if err == nil {
		before, err = d.Gatherer.Vet(ctx, before)
	}
	if err == nil {
		after, err = patched.Vet(ctx, after)
	}
	if err != nil {
		return nil, err
	}
	changes := make([]validate.Change, len(before))
	for i := range changes {
		changes[i].Before = validate.Side{Root: before[i], Gatherer: d.Gatherer}
		changes[i].After = validate.Side{Root: after[i], Gatherer: patched}
	}
	return changes, nil
}
