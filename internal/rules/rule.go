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
	Remedy   string          `json:"remedy"` // also for a finding that has nothing more exact to say

	check         func(*facts.Root) []hit // nil for a rule about ignores
	needs         func(*facts.Root) bool  // without which its silence proves nothing
	rootsOnly     bool                    // a library is spared it, even where it has the facts
	onePerSubject bool                    // so in a review, a hit in other words is still the same fault
}

const (
	ignoreExpired = "ignore-expired"
	ignoreUnused  = "ignore-unused"
)

func online(r *facts.Root) bool      { return r.Online }
func engineKnown(r *facts.Root) bool { return r.Engine.Source != facts.NotKnown }
func engineRun(r *facts.Root) bool   { return r.Observed != nil }

// circumstantial is for a rule that fires on some machines or for some changes, so that no one run shows it to be idle.
func circumstantial(*facts.Root) bool { return false }

// Names returns the name of every rule.
func Names() []string { return slices.Clone(names()) }

var names = sync.OnceValue(func() []string {
	names := make([]string, len(All))
	for i, rule := range All {
		names[i] = rule.Name
	}
	return names
})

func named(name string) *Rule { return &All[slices.Index(names(), name)] }

func (rule *Rule) order() int { return slices.Index(names(), rule.Name) }
