// Package rules is the one table of checks. Each is a function from a root's facts to what it finds there, and none
// does I/O.
package rules

import (
	"cmp"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/report"
)

// Hit is what a rule finds in one root. Package judge merges the hits of one cause into a finding.
type Hit struct {
	Rule    *Rule
	Subject string
	At      report.Location

	// Cause tells this hit from others with the same rule and subject. Hits that agree in all three make one finding.
	// If Cause is empty, the location and the blamed lines stand for it.
	Cause  string
	Blamed []report.Evidence

	// Message may hold {}, which stands for the values of all the merged hits.
	Message, Value string
	// Heading is what the message shares with those of the same cause in other files. It is needed only where the
	// messages differ.
	Heading string

	Mild bool // the finding is no more than a note
	// The change under review has done it on purpose, so the finding is no more than a warning.
	Accepted  bool
	Conflict  bool              // Blamed is a minimal conflict
	Related   []report.Evidence // the finding gets those of all the merged hits
	Platforms []string
	Shortfall int            // how many platforms lack a hash, which is known even where they cannot be named
	Verdict   report.Verdict // in place of the one that the rule's severity implies

	// Under --base, package judge finds out whether a root had a hit before. These settle that in its place.
	NeverOld bool
	Old      bool // for a hit that belongs to no root

	// These make up the remedy.
	Advice   string
	Mendable bool   // by lockaudit fix
	Kept     bool   // by fix, unless it is given [RemoveUnused]
	Upgrade  string // the provider that fix must be told to move
	// Another command of lockaudit that mends it, with its arguments but for flags of the run and folders.
	Run       []string
	Command   string // the engine's own way to mend this one root
	Otherwise string // the words that lead to Command after a command of lockaudit, where the usual ones would not do
}

// Outcome is the best verdict that the hit leaves its root. Unless the hit says otherwise, an error is a refusal by the
// engine. A severity in the config file is not looked at, since it does not change what the engine does.
func (h Hit) Outcome() report.Verdict {
	if h.Rule.Severity == report.Error && !h.Rule.OfPolicy {
		return cmp.Or(h.Verdict, report.Fail)
	}
	return cmp.Or(h.Verdict, report.Pass)
}

// Check applies every rule to a root.
func Check(root *facts.Root) []Hit {
	var hits []Hit
	for i := range All {
		if rule := &All[i]; rule.check != nil && (!root.Library || !rule.RootsOnly) {
			for _, h := range rule.check(root) {
				h.Rule = rule
				hits = append(hits, h)
			}
		}
	}
	return hits
}

// CheckRun applies the rules that are about no one root.
func CheckRun(run *facts.Run) []Hit {
	var hits []Hit
	for i := range All {
		if rule := &All[i]; rule.checkRun != nil {
			for _, h := range rule.checkRun(run) {
				h.Rule = rule
				hits = append(hits, h)
			}
		}
	}
	return hits
}

// orByHand words a hit's advice as the other way, where a command of lockaudit does the same.
func orByHand(h Hit) Hit {
	if h.Run != nil {
		h.Advice = "or, by hand, " + h.Advice
	}
	return h
}

// RemoveUnused is the flag with which fix removes an entry that a state which is out of sight may still need.
const RemoveUnused = "--remove-unused"
