package rules

import (
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/report"
)

// Rule is one check, with its help.
type Rule struct {
	Name     string          `json:"name"`
	Severity report.Severity `json:"severity"`
	Summary  string          `json:"summary"`
	Reason   string          `json:"reason"`
	Example  string          `json:"example"`
	Remedy   string          `json:"remedy"` // also the remedy of a finding that has no advice of its own

	// PlainInit says what an init that may write the lock file does about the fault, where that heals it.
	// It is empty if such an init refuses too, or if the rule is not about init.
	PlainInit string `json:"plain_init,omitempty"`

	// A rule has at most one of these. With neither, it follows from the other rules, and package judge applies it.
	check    func(*facts.Root) []Hit
	checkRun func(*facts.Run) []Hit

	// Needs reports whether this run could have found the rule's fault in a root. If not, an ignore of the rule is not
	// reported as unused. It is nil if every run could.
	Needs func(*facts.Root) bool `json:"-"`
	// RootsOnly says that the rule is not applied to a library.
	RootsOnly bool `json:"-"`
	// OfPolicy says that the team forbids what the rule finds, and the engine does not. Its errors change no verdict.
	OfPolicy bool `json:"-"`
	// BreaksCallers says that the fault breaks each root which comes to use the line, even where init passes.
	BreaksCallers bool `json:"-"`
	// OnePerSubject says that a root has at most one such fault for each subject.
	// Under --base, a hit with another message is then still the same fault.
	OnePerSubject bool `json:"-"`
}

// The rules that package judge applies.
const (
	IgnoreExpired = "ignore-expired"
	IgnoreUnused  = "ignore-unused"
	NewlyUnknown  = "newly-unknown"
)

// MissingPlatformHash is the one error about an entry that is no reason to change its version.
const MissingPlatformHash = "missing-platform-hash"

// StaleSelection is the one error that a new lock file can bring to a root which a plain init has passed with none.
const StaleSelection = "stale-selection"

// EngineVersion is the one rule whose error does not stop fix, where the version is that of the binary on PATH.
const EngineVersion = "engine-version"

func online(r *facts.Root) bool      { return r.Online }
func engineKnown(r *facts.Root) bool { return r.Engine.Source != facts.NotKnown }
func engineRun(r *facts.Root) bool   { return r.Observed != nil }

// neverProven is the [Rule.Needs] of a rule that fires only on some machines or for some changes. It always reports
// false, so an ignore of such a rule is never reported as unused.
func neverProven(*facts.Root) bool { return false }

// Names returns the name of every rule.
func Names() []string { return slices.Clone(names()) }

var names = sync.OnceValue(func() []string {
	names := make([]string, len(All))
	for i, rule := range All {
		names[i] = rule.Name
	}
	return names
})

// Named returns the rule with a name, which must be one of [Names].
func Named(name string) *Rule { return &All[slices.Index(names(), name)] }

// Order returns the rule's place in [All].
func (rule *Rule) Order() int { return slices.Index(names(), rule.Name) }

// UnderPlainInit returns the sentence that says how a plain init heals the rule's fault, or "" if it does not.
func (rule *Rule) UnderPlainInit() string {
	if rule.PlainInit == "" {
		return ""
	}
	return `Under lockfile = "writable" it is at most a warning, since a plain init ` + rule.PlainInit + "."
}

// Defaults returns the severity that each rule has unless the config file sets one.
func Defaults() map[string]report.Severity {
	defaults := map[string]report.Severity{}
	for _, rule := range All {
		defaults[rule.Name] = rule.Severity
	}
	return defaults
}
