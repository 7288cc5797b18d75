package proof

import (
	"context"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Move is a selection that a patch changes. A version is "" where the root has none.
type Move struct {
	dependency.Use
	From, To string
	Nested   bool // it is a call inside a downloaded module
}

// comparison compares what one folder selects before a patch with what it selects after, and collects the outcome.
type comparison struct {
	Outcome
	gatherer      *gather.Gatherer
	catalog       *dependency.Catalog
	plan          *Plan
	before, after *facts.Root

	modulesMove bool // a call moves as planned, so the calls and the providers below it may move too
}

// compare returns the selections that differ between two readings of a folder, with a diagnostic for each that is not
// as planned. In a library, only the module calls count.
func (c comparison) compare(ctx context.Context, was, now *facts.Root) Outcome {
	c.before, c.after = was, now
	c.compareOwnCalls()
	c.compareNestedCalls()
	if !was.Library {
		c.compareLocked(ctx)
		c.compareUnlocked(ctx)
		c.compareEngine(ctx)
	}
	return c.Outcome
}

// refusef adds a diagnostic about the folder, of the kind [diag.Refused].
func (c *comparison) refusef(remedy, format string, args ...any) {
	c.Diagnostics = append(c.Diagnostics, refusal(c.before, remedy, format, args...))
}

// addError adds the error of a look-up as a diagnostic about the folder.
func (c *comparison) addError(err error) {
	cause := diag.Of(err)
	d := refusal(c.before, cause.Hint, "%s", cause.Message)
	if !cause.Definite() {
		d.Kind = diag.Unanswered
	}
	c.Diagnostics = append(c.Diagnostics, d)
}
