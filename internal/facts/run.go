package facts

import (
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/report"
)

// Run is all that one report is made from.
type Run struct {
	Roots        []*Root
	WorkDir, Top string
	Severities   map[string]report.Severity // by rule, where the config file sets one
	Ignores      []Ignore
	OrphanLocks  []OrphanLock
	Unsearched   []report.Gap // the places where further roots may be
	Base         *Base        // nil unless a change is reviewed
}

// OrphanLock is a lock file that belongs to no root.
type OrphanLock struct {
	Name     string
	InModule bool // there is code beside it
	Old      bool // it belonged to no root at the base of the change either
}

// Locate converts a position in the user's own files to the form in which it is shown.
func (r *Run) Locate(pos diag.Span) report.Location { return locate(r.WorkDir, pos) }

// Ignore is an ignore as this run sees it.
type Ignore struct {
	config.Ignore
	Expired      bool
	AllRootsSeen bool // every root that the ignore could be about is in the run
	Edited       bool // the change under review has touched the ignore's file
}

// Base is the commit that the change under review is compared with.
type Base struct {
	Revision, Commit string
	Loosenings       []config.Loosening
	LeftOut          int // roots that the change cannot affect, and that were not audited
}

// Observation is what a real engine made of a root on this machine.
type Observation struct {
	Predicted report.Verdict // for this machine's platform alone
	Verdict   report.Verdict
	Output    string      // what the engine said, unless the root passed
	Gap       *report.Gap // what the run of the engine could not show, or nil
}

// DiffersFromPrediction reports whether both verdicts are definite, and differ.
func (o *Observation) DiffersFromPrediction() bool {
	return o.Predicted != o.Verdict && o.Predicted != report.Unknown && o.Verdict != report.Unknown
}
