// Package rules is the one table of checks. A check is a function from a root's facts to its hits, and does no I/O.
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

	// Message, Value and AfterValue make one sentence: see [Hit.Text]. Value is the part that may differ between the
	// hits of one cause, such as a locked version, and their finding lists all of its values. Most hits have none.
	Message, Value, AfterValue string
	// Key is set where Message names another line, and leaves that line out. It stands for Message under --base.
	Key string
	// Heading is what the message shares with those of the same cause in other files, if they differ.
	Heading string

	NoteOnly bool // the finding is no more than a note
	// Accepted says that the finding is no more than a warning, since the change under review has done it on purpose,
	// or since the pipeline does not stop at it.
	Accepted  bool
	Healed    bool              // the root's plain init gets past it
	Conflict  bool              // Blamed is a minimal conflict
	Related   []report.Evidence // the finding gets those of all the merged hits
	Platforms []string
	Shortfall int            // how many platforms lack a hash, which is known even where they cannot be named
	Verdict   report.Verdict // in place of the one that the rule's severity implies

	// Under --base, package judge finds out whether a root had a hit before. These two override it.
	NeverOld bool
	Old      bool // for a hit that belongs to no root

	// These make up the remedy.
	Advice   string
	OrElse   string // another way out, which gets a line of its own after the advice
	Mendable bool   // by lockaudit fix
	Withheld bool   // fix is not named, since it would mend the root only on this machine, or only for this run
	MayUndo  bool   // fix may take back what a person has done on purpose, so it is not named as the next step
	Kept     bool   // fix keeps the entry, unless it is given [RemoveUnused]
	Upgrade  string // the provider that fix must be told to move
	// Run is another command of lockaudit that mends it, and its arguments. It is named in place of fix.
	// Package judge adds flags and folders.
	Run       []string
	Command   string // the engine's own way to mend this one root
	Otherwise string // the words that lead to Command after a command of lockaudit, where the usual ones would not do

	Move *facts.Upgrade // says more of Run, if that is upgrade
}

// Text returns the whole message, for this hit alone.
func (h Hit) Text() string { return h.Message + h.Value + h.AfterValue }

// textWithoutValue returns the message with a NUL in place of the value. As a Cause, it merges the hits that would read
// the same but for their values.
func (h Hit) textWithoutValue() string { return h.Message + "\x00" + h.AfterValue }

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
				hits = append(hits, asInPipeline(root, unlessUnlockable(root, h)))
			}
		}
	}
	return hits
}

// asInPipeline lowers a hit at which the root's pipeline does not stop. A hit that itself names the verdict fail is one
// that any init refuses.
func asInPipeline(r *facts.Root, h Hit) Hit {
	healed := func(how string) Hit {
		h.Healed, h.Accepted, h.Verdict = true, true, report.Pass
		return h.withRemark(how)
	}
	if r.PlainInit && h.Rule.PlainInit != "" && h.Verdict != report.Fail {
		return healed("a plain init " + h.Rule.PlainInit)
	}
	if r.InitUpgrades && h.Rule.Name == StaleSelection {
		return healed("init gets -upgrade here, and selects anew")
	}
	if r.Excluded && !h.Accepted && h.Rule.Severity == report.Error && !h.Rule.OfPolicy {
		h.Accepted = true
		h = h.withRemark("Terragrunt excludes the unit")
	}
	return h
}

// withRemark adds a clause to the end of the hit's message. The hit stays the same one under --base.
func (h Hit) withRemark(clause string) Hit {
	h.Key = cmp.Or(h.Key, h.Message+h.AfterValue)
	h.AfterValue += "; " + clause
	if h.Heading != "" {
		h.Heading += "; " + clause
	}
	return h
}

// unlessUnlockable takes fix and init out of the remedy for a provider that has no version which the policy permits.
func unlessUnlockable(r *facts.Root, h Hit) Hit {
	for _, p := range r.Providers {
		if v := p.Unlockable; v != nil && h.Mendable && h.Subject == p.Address.String() {
			h.Mendable, h.Command = false, ""
			h.Advice = "the policy leaves no version that fits, since " + v.String() + "; " + v.Remedy()
		}
	}
	return h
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

// withUpgrade gives a hit the upgrade that mends it, if the root has one under that key.
func withUpgrade(r *facts.Root, about string, h Hit) Hit {
	if u := r.Upgrades[about]; len(u.Targets) > 0 {
		h.Run, h.Move = append([]string{"upgrade"}, u.Targets...), &u
	}
	return orByHand(h)
}

// orByHand puts "or, by hand," before a hit's advice, if a command of lockaudit does the same.
func orByHand(h Hit) Hit {
	if h.Run != nil {
		h.Advice = "or, by hand, " + h.Advice
	}
	return h
}

// RemoveUnused is the flag with which fix removes an unused entry even where it cannot read the state.
const RemoveUnused = "--remove-unused"
