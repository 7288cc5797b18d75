package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// limits say how much of each part is shown before the rest is folded away.
type limits struct {
	screen int // the most lines that the table may take under these limits, before tighter ones are tried

	unfolded       int // with no more causes than this, every error is shown
	unfoldedAdvice int // and with no more than this, every warning and note
	errors, advice int // causes of each rule
	lines          int // of evidence, in each finding
	roots          int
	quietRoots     int // those with nothing but gaps, which say much the same in each
	reasons        int // for each kind of gap, and for refusals
}

// allLimits go from the widest to the tightest. The list of roots shrinks first, then warnings and
// notes, and errors last.
var allLimits = []limits{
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

// These limits are the same however long the table is.
const (
	stepsPerFinding = 3
	rootsPerFinding = 5
	changesInTable  = 10
	linesPerRefusal = 12
)

// limit returns how many of count things to show, where usual is the limit. It never folds away a single one, which
// would save no line.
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

// folds groups the findings by rule and severity, and folds away the causes that are over the limits.
func (v view) folds() []fold {
	var byRule [][]cause
	total := 0
	for _, findings := range splitByRule(v.findings()) {
		causes := causesOf(findings)
		if v.opts.inFull() {
			causes = slices.Collect(slices.Chunk(cause(findings), 1))
		}
		byRule = append(byRule, causes)
		total += len(causes)
	}
	folds := make([]fold, len(byRule))
	for i, causes := range byRule {
		limit := len(causes)
		switch errors := causes[0][0].Severity == Error; {
		case errors && total > v.limits.unfolded:
			limit = v.opts.limit(limit, v.limits.errors)
		case !errors && total > v.limits.unfoldedAdvice:
			limit = v.opts.limit(limit, v.limits.advice)
		}
		for _, c := range causes[:limit] {
			folds[i].open = append(folds[i].open, c.joined())
		}
		folds[i].folded = slices.Concat(causes[limit:]...)
	}
	return folds
}

// rest returns the line that counts the folded findings.
func (f fold) rest() string {
	return fmt.Sprintf("%d more like this (--show %s)", len(f.folded), f.folded[0].Rule)
}

// splitByRule splits findings into runs of one rule and severity.
func splitByRule(findings []Finding) [][]Finding {
	var groups [][]Finding
	start := 0
	for i, f := range findings {
		if i+1 == len(findings) || findings[i+1].Rule != f.Rule || findings[i+1].Severity != f.Severity {
			groups = append(groups, findings[start:i+1])
			start = i + 1
		}
	}
	return groups
}

// listFolders lists as many of the folders as fit a line, and counts the rest.
func (o TableOptions) listFolders(paths []string) string {
	const width = 100
	limit := o.limit(len(paths), rootsPerFinding)
	for !o.inFull() && limit > 1 && len(text.Join(paths[:limit])) > width {
		limit--
	}
	return text.Some(paths, limit)
}
