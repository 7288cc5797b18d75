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

	check func(*facts.Root) []Hit // nil for the rules about ignores, which package judge applies

	// Needs reports whether the rule could have fired in a root. If not, its silence proves nothing. It is nil if it always could.
	Needs func(*facts.Root) bool `json:"-"`
	// RootsOnly spares a library the rule, even where the library has the facts for it.
	RootsOnly bool `json:"-"`
	// OnePerSubject says that a root has at most one such fault for each subject.
	// Under --base, a hit with another message is then still the same fault.
	OnePerSubject bool `json:"-"`
}

// The rules about ignores.
const (
	IgnoreExpired = "ignore-expired"
	IgnoreUnused  = "ignore-unused"
)

func online(r *facts.Root) bool      { return r.Online }
func engineKnown(r *facts.Root) bool { return r.Engine.Source != facts.NotKnown }
func engineRun(r *facts.Root) bool   { return r.Observed != nil }

// circumstantial is the Needs of a rule that fires only on some machines or for some changes.
// No single run can show that an ignore of such a rule is unused.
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

// Named returns the rule with a name, which must be one of [Names].
func Named(name string) *Rule { return &All[slices.Index(names(), name)] }

// Order returns the rule's place in [All].
func (rule *Rule) Order() int { return slices.Index(names(), rule.Name) }
