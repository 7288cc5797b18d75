package report

import (
	"fmt"
	"math"
	"slices"
)

// room is how much of each part is shown before the rest is folded away.
type room struct {
	screen int // the most lines that the table may take with this room, before a tighter one is tried

	unfolded       int // with no more causes than this, every error is shown
	unfoldedAdvice int // and with no more than this, all advice
	errors, advice int // causes of each rule
	lines          int // of evidence, in each finding
	roots          int
	quietRoots     int // those with nothing but gaps, which say much the same in each
	reasons        int // for each kind of gap, and for refusals
}

// rooms go from the widest to the tightest. What gives way first is the list of roots, then advice, and errors last.
var rooms = []room{
	{
		screen:         40,
		unfolded:       10,
		unfoldedAdvice: 10,
		errors:         4,
		advice:         2,
		lines:          4,
		roots:          15,
		quietRoots:     5,
		reasons:        4,
	},
	{screen: 40, unfolded: 10, errors: 4, advice: 2, lines: 4, roots: 5, quietRoots: 3, reasons: 4},
	{screen: 60, unfolded: 10, errors: 4, advice: 1, lines: 3, roots: 5, quietRoots: 3, reasons: 2},
	{screen: math.MaxInt, errors: 2, advice: 1, lines: 2, roots: 3, quietRoots: 1, reasons: 2},
}

// These do not depend on the room.
const (
	stepsPerFinding = 3
	rootsPerFinding = 5
	changesInTable  = 10
	linesPerRefusal = 12
)

// limit returns how many of count things to show. To fold away one would save nothing.
func (o TableOptions) limit(count, usual int) int {
	if o.inFull() || count <= usual+1 {
		return count
	}
	return usual
}

// fold is the findings of one rule and severity.
type fold struct {
	open   []Finding // each stands for a cause
	folded []Finding
}

func (t *table) folds() []fold {
	var byRule [][]cause
	total := 0
	for _, findings := range splitByRule(t.shown()) {
		causes := causesOf(findings)
		if t.inFull() {
			causes = slices.Collect(slices.Chunk(cause(findings), 1))
		}
		byRule, total = append(byRule, causes), total+len(causes)
	}
	folds := make([]fold, len(byRule))
	for i, causes := range byRule {
		limit := len(causes)
		switch errors := causes[0][0].Severity == Error; {
		case errors && total > t.room.unfolded:
			limit = t.limit(limit, t.room.errors)
		case !errors && total > t.room.unfoldedAdvice:
			limit = t.limit(limit, t.room.advice)
		}
		for _, c := range causes[:limit] {
			folds[i].open = append(folds[i].open, c.joined())
		}
		folds[i].folded = slices.Concat(causes[limit:]...)
	}
	return folds
}

func (f fold) rest() string {
	return fmt.Sprintf("%d more like this (--show %s)", len(f.folded), f.folded[0].Rule)
}

// splitByRule splits findings into runs of one rule and severity.
func splitByRule(findings []Finding) [][]Finding {
	var groups [][]Finding
	start := 0
	for i, f := range findings {
		if i+1 == len(findings) || findings[i+1].Rule != f.Rule || findings[i+1].Severity != f.Severity {
			groups, start = append(groups, findings[start:i+1]), i+1
		}
	}
	return groups
}
