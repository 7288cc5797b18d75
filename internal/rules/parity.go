package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

func parityMismatch(r *facts.Root) []Hit {
	o := r.Observed
	if o == nil || !o.DiffersFromPrediction() {
		return nil
	}
	h := Hit{Subject: lockfile.Name, At: r.Locate(diag.Start(r.Lock.Name))}
	h.Message = fmt.Sprintf("%s was predicted, and %s %s gave %s",
		o.Predicted, r.Engine.Name.Title(), r.Engine.Version, o.Verdict)
	h.Cause = h.Message
	if o.Verdict == report.Pass {
		h.Advice = "believe the engine, and ignore the error with that as the reason"
	}
	return []Hit{h}
}
