package tgeval

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
)

// BeyondLimits is the reason for a value that is unknown because it would take too much work.
const BeyondLimits = "an expression that goes beyond the limits on size and depth"

// maxDepth limits the nesting of expressions, counted through the locals and files that they lead to.
const maxDepth = 2_000

// Meter limits the work on one unit or stack, across all the files that it reads.
type Meter struct {
	budget       eval.Budget
	depth        int
	firstOverrun *Reason // where a limit was first met
	overruns     int     // how many expressions have met a limit
	decoder      *Decoder
}

// NewMeter returns a meter with a full budget.
// Meters that share a decoder share the work of decoding, but each pays for it.
func NewMeter(decoder *Decoder) *Meter { return &Meter{budget: eval.FullBudget, decoder: decoder} }

// Spend takes cost from the budget, and reports whether the budget covered it.
func (m *Meter) Spend(cost int) bool { return m.budget.Spend(cost) }

// SpendSizeOf spends the size of a value, and reports whether the value is within the limits.
func (m *Meter) SpendSizeOf(v cty.Value) bool { return m.budget.Charge(v) }

// CostOf runs work, and returns what it spent and whether an expression in it met a limit.
func (m *Meter) CostOf(work func()) (cost int, limited bool) {
	budget, overruns := m.budget, m.overruns
	work()
	return int(budget - m.budget), m.overruns > overruns
}

// enter charges for one node, and reports whether that node may be evaluated. In either case, leave must follow.
func (m *Meter) enter() bool {
	m.depth++
	if m.depth > maxDepth {
		m.budget = -1
	}
	return m.budget.Spend(1)
}

func (m *Meter) leave() { m.depth-- }

// overLimit returns the unknown value of an expression that meets a limit. The reason always points at the first
// expression that did, because the later ones only found the budget spent.
func (m *Meter) overLimit(pos diag.Span) cty.Value {
	if m.firstOverrun == nil {
		m.firstOverrun = &Reason{What: BeyondLimits, Pos: pos}
	}
	m.overruns++
	return Unknown(m.firstOverrun)
}
