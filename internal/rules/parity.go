package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

func parityMismatch(r *facts.Root) []hit {
	o := r.Observed
	if o == nil || !o.Surprising() {
		return nil
	}
	h := hit{subject: lockfile.Name, at: r.Locate(syntax.Start(r.Lock.Name))}
	h.message = fmt.Sprintf("%s was predicted, and %s %s gave %s", o.Predicted, r.Engine.Name.Title(), r.Engine.Version, o.Verdict)
	if h.cause = h.message; o.Verdict == report.Pass {
		h.advice = "believe the engine, and ignore the error with that as the reason"
	}
	return []hit{h}
}
