package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// count returns how many roots are in a state.
func (r *Report) count(state State) int {
	return len(slices.DeleteFunc(slices.Clone(r.Roots), func(root Root) bool { return root.State != state }))
}

// headline returns the sentence that says whether there is drift. It avoids a plain "No drift" if something was not
// seen, since the drift may be on the very machine that was not seen.
func (r *Report) headline() screen.Span {
	switch {
	case len(r.Differences) > 0:
		differences, causes := text.Count(len(r.Differences), "difference"), text.Count(len(r.causes()), "cause")
		return screen.Span{Style: screen.Red, Text: "Drift: " + differences + ", from " + causes + "."}
	case r.count(Same) == 0:
		const words = "No drift in what was seen, but no root was seen in full on two machines."
		return screen.Span{Style: screen.Yellow, Text: words}
	case len(r.NotSeen) > 0 || r.hasUncompared:
		return screen.Span{Style: screen.Yellow, Text: "No drift in what was seen."}
	case len(r.MissingHashes) > 0:
		return screen.Span{Style: screen.Yellow, Text: "No drift, but a lock lacks the hash for a platform."}
	}
	return screen.Span{Style: screen.Green, Text: "No drift."}
}

// totals returns the sentence that counts the machines, and the roots in each state.
func (r *Report) totals() string {
	words := map[State]string{Differs: "with drift", Same: "the same", Unseen: "not seen in full"}
	var parts []string
	for _, state := range []State{Differs, Same, Unseen} {
		if n := r.count(state); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", words[state]))
		}
	}
	return fmt.Sprintf("%s on %d machines: %s.",
		text.Count(len(r.Roots), "root"), len(r.Machines), strings.Join(parts, ", "))
}

// legend explains the mark on odd values, if the report has any.
func (r *Report) legend() string {
	if slices.ContainsFunc(r.Differences, func(d Difference) bool { return len(d.Odd) > 0 }) {
		return oddMark + " marks the odd one out."
	}
	return ""
}

// Describe says in one line how much of a snapshot can be compared.
func Describe(s *snapshot.Snapshot) string {
	var gaps []string
	for i := range s.Roots {
		gaps = append(gaps, gapsOf(&s.Roots[i])...)
	}
	parts := []string{s.Label + ": " + text.Count(len(s.Roots), "root") + " recorded"}
	for _, same := range text.GroupBy(gaps, func(reason string) string { return reason }) {
		parts = append(parts, fmt.Sprintf("in %d, %s", len(same), same[0]))
	}
	return strings.Join(parts, "; ") + "."
}
