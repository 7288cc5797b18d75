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

// prove gives up each lock file that would harm some folder. No lock file bears on another, so the rest stay sound.
func (p *Plan) prove(ctx context.Context, g *gather.Gatherer) error {
	claim, byLock := proof.Claim{Edits: p.Edits(), Plan: proof.NewPlan()}, map[string]*job{}
	p.AddTo(claim.Plan)
	for _, j := range p.jobs {
		if j.drafted != nil {
			claim.Roots, byLock[j.lockName()] = append(claim.Roots, j.roots...), j
		}
	}
	outcome, err := proof.Check(ctx, g, claim)
	if err != nil {
		return err
	}
	for _, o := range outcome.Objections {
		j := byLock[o.Root.Lock.Name]
		if j == nil || j.err != nil {
			continue
		}
		failure := &diag.Diagnostic{Kind: diag.Refused, Message: o.Reason, Hint: o.Remedy}
		if o.Unanswered {
			failure.Kind = diag.Unanswered
		}
		if len(j.roots) > 1 || j.roots[0].Dir != o.Root.Dir {
			failure.Message = "the lock is shared with " + o.Root.Path() + ", and there, " + o.Reason
			if o.Mendable && g.PersonalInputs(o.Root) == "" {
				failure.Hint = unshareRemedy
			}
		}
		j.err, j.drafted, j.edit.New = failure, nil, nil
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

// checkWorkingTree says where a lock file suits a clean checkout, and the audit of the working tree will still find
// fault with it.
func (j *job) checkWorkingTree(working map[string]*facts.Root) {
	for _, clean := range j.roots {
		r := working[clean.Dir]
		if r == nil || j.err != nil {
			continue
		} else if j.drafted != nil {
			r = r.WithLock(j.drafted)
		}
		mendable, _ := judge.Refusals(r)
		switch said := "the lock suits a clean checkout, and with " + j.gatherer.PersonalInputs(clean) + ", " + mendable; {
		case mendable == "":
		case j.drafted != nil:
			j.warnings.add(said)
		default:
			j.err = diag.Refused.Errorf(proof.PersonalRemedy, "%s", said)
		}
	}
}
