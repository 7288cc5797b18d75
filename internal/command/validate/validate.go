// Package validate asks the real Terraform or OpenTofu whether a change breaks a root, by running init and validate on
// a scratch copy. It is the only package that makes a provider run.
package validate

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// maxJobs limits how many roots are validated at a time, since one large provider takes about a gigabyte of memory.
const maxJobs = 4

// Side is a root on one side of a change, with the gatherer that has read and vetted it.
type Side struct {
	*facts.Root
	Gatherer *gather.Gatherer
}

// Change is one root before a change and after it.
type Change struct{ Before, After Side }

// Log takes what there is to say of each root.
type Log interface {
	Refuse(r *facts.Root, at diag.Span, reason, remedy string) // the root gains an error
	AddError(r *facts.Root, err error)                         // the engine gave no answer
	Warn(r *facts.Root, text string)                           // the root was not validated, or not in full
}

// outcome is what the engine has found in one root.
type outcome struct {
	gained    []complaint // the errors that the change brings
	warnings  []string
	validated bool // validate has run on the changed root, and its errors could be told from old ones
	err       error
}

// Run validates some changed roots, logs what it finds, and returns how many of them it could validate. It fails only
// if there is no scratch space, or if ctx ends.
func Run(ctx context.Context, run *gather.Run, changes []Change, log Log) (validated int, _ error) {
	space, err := scratch.New(run.Progress)
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, scratch.Remedy)
	}
	defer scratch.Remove(space.Dir)
	packages, err := space.Packages()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, scratch.Remedy)
	}
	defer packages.Close()
	outcomes := make([]outcome, len(changes))
	err = space.Each(ctx, "validate", min(maxJobs, runtime.GOMAXPROCS(0)), len(changes), func(dir string, i int) {
		outcomes[i] = changes[i].check(ctx, worker{dir, space, packages}.run)
	})
	if err != nil {
		return 0, err
	}
	var gained []complaint
	for i, o := range outcomes {
		gained = append(gained, o.gained...)
		if o.validated {
			validated++
		}
		if o.err != nil {
			log.AddError(changes[i].After.Root, o.err)
		}
		for _, warning := range o.warnings {
			log.Warn(changes[i].After.Root, warning)
		}
	}
	refuse(log, gained)
	return validated, nil
}

// runner runs the engine on one side of a change. With exact, it fails unless the binary has that side's version.
type runner func(ctx context.Context, s Side, exact bool) (answer, error)

// check runs the engine on the changed root, and on the old one only if there are errors to compare.
func (c Change) check(ctx context.Context, run runner) outcome {
	if why := c.After.whyNotRun(); why != "" {
		return outcome{warnings: []string{"not validated, since " + why}}
	}
	// One binary on both sides would say nothing of a move of the engine, and would take each new error for an old one.
	engineMoves := c.Before.Engine.Version != c.After.Engine.Version
	after, err := run(ctx, c.After, engineMoves)
	if err != nil || len(after.errors) == 0 {
		return outcome{warnings: after.warnings, validated: err == nil, err: err}
	}
	before := answer{stage: notRun}
	if c.Before.whyNotRun() == "" && (engineMoves || c.Before.RequiredVersion.Admits(after.version)) {
		before, err = run(ctx, c.Before, engineMoves)
	}
	if err != nil {
		cause := diag.Of(err)
		const format = "%s fails afterwards, and whether it did before is not known: %s"
		return outcome{err: diag.Unanswered.Errorf(cause.Hint, format, after.stage, cause.Message)}
	}
	return c.compare(before, after)
}

// compare returns the outcome of a root that has errors after the change.
//
// A root that did not get as far as validate before has shown few of its old errors. There, only an error in a release
// that the change brings in is sure to be new.
func (c Change) compare(before, after answer) outcome {
	o := outcome{warnings: after.warnings, validated: before.stage == validating && after.stage == validating}
	for _, e := range without(after.errors, before.errors) {
		found := c.complaintOf(e, after.stage)
		if before.stage == validating || found.moduleMoves {
			o.gained = append(o.gained, found)
		}
	}
	// The engine's words are left out, so that roots share a warning. They are not about this change either.
	switch {
	case before.stage == validating && len(before.errors) == 0: // so all the errors are new, and they say enough
	case o.validated:
		o.warnings = append(o.warnings, "validate fails before this change too, and its old errors may hide new ones")
	case after.stage == initializing:
		o.warnings = append(o.warnings, "not validated, since init fails before this change and after it")
	default:
		o.warnings = append(o.warnings,
			"validate fails afterwards, and its errors may be old ones, since init did not pass before this change")
	}
	return o
}

// whyNotRun returns the reason why the engine is not to be run in a root, or "".
func (s Side) whyNotRun() string {
	switch {
	case s.Kind.Assembled():
		return fmt.Sprintf("only %s can assemble %s", s.Kind.Tool, text.Plural(2, s.Kind.Noun))
	case s.Library:
		return "no root calls this module"
	case s.Unread != nil:
		return "it is " + s.Unread.Reason
	case slices.ContainsFunc(s.Violations, facts.Violation.ForbidsFetch):
		return "init would fetch a source that the policy does not allow"
	}
	return ""
}

// readsPrivate reports whether the engine's words about a root must not be shown.
func (s Side) readsPrivate() bool { return s.Gatherer.Graphs.ReadsPrivate(s.Root) }
