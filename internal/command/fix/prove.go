package fix

import (
	"context"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// AddTo tells a proof's plan which versions the new lock files are to have.
func (p *Plan) AddTo(plan *proof.Plan) {
	for _, j := range p.jobs {
		if j.drafted == nil {
			continue
		}
		for _, e := range j.entries {
			plan.ExpectLocked(j.lockName(), e.Provider, "")
		}
		for _, e := range j.drafted.Entries {
			plan.ExpectLocked(j.lockName(), e.Provider, e.Version.String())
		}
	}
}

// prove checks the drafts with package proof, and drops each one that would harm some folder. No lock file bears on
// another, so the rest stay sound.
func (p *Plan) prove(ctx context.Context, g *gather.Gatherer) error {
	claim := proof.Claim{Edits: p.Edits(), Plan: proof.NewPlan()}
	byLock := map[string]*job{}
	p.AddTo(claim.Plan)
	for _, j := range p.jobs {
		if j.drafted != nil {
			claim.Roots = append(claim.Roots, j.roots...)
			byLock[j.lockName()] = j
		}
	}
	outcome, err := proof.Check(ctx, g, claim)
	if err != nil {
		return err
	}
	for _, d := range outcome.Diagnostics {
		j := byLock[d.Root.Lock.Name]
		if j == nil || j.err != nil {
			continue
		}
		cause := d.Err()
		if len(j.roots) > 1 || j.roots[0].Dir != d.Root.Dir {
			cause.Message = "the lock is shared with " + d.Root.Path() + ", and there, " + cause.Message
			if d.Mendable && g.PersonalInputs(d.Root) == "" {
				cause.Hint = unshareRemedy
			}
		}
		j.err = cause
		j.drafted, j.edit.New = nil, nil
	}
	return nil
}

// workingTreeRoots reads again, with the files that git ignores, those roots that have any. It returns them by folder.
func workingTreeRoots(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) (map[string]*facts.Root, error) {
	roots, err := g.Working().Reread(ctx, where(roots, func(r *facts.Root) bool { return g.PersonalInputs(r) != "" }))
	working := map[string]*facts.Root{}
	for _, r := range roots {
		working[r.Dir] = r
	}
	return working, err
}

// checkWorkingTree reports a lock file that suits a clean checkout, but not the working tree with the files that git
// ignores. That is a warning if the file changes, and otherwise the job's error. working comes from [workingTreeRoots].
func (j *job) checkWorkingTree(working map[string]*facts.Root) {
	for _, clean := range j.roots {
		r := working[clean.Dir]
		if r == nil || j.err != nil {
			continue
		}
		if j.drafted != nil {
			r = r.WithLock(j.drafted)
		}
		mendable, _ := judge.Refusals(r)
		if mendable == "" {
			continue
		}
		message := "the lock suits a clean checkout, and with " + j.gatherer.PersonalInputs(clean) + ", " + mendable
		if j.drafted != nil {
			j.warnings.add(message)
		} else {
			j.err = diag.Refused.Errorf(proof.PersonalRemedy, "%s", message)
		}
	}
}
