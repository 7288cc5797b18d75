package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

func (r *Report) count(state State) int {
	return len(slices.DeleteFunc(slices.Clone(r.Roots), func(root Root) bool { return root.State != state }))
}

// verdict avoids a plain "No drift" if something was not seen, since the drift may be on the very machine that was not
// seen.
func (r *Report) verdict() screen.Span {
	switch {
	case len(r.Differences) > 0:
		return screen.Span{
			Style: screen.Red,
			Text: fmt.Sprintf("Drift: %s, from %s.",
				text.Count(len(r.Differences), "difference"), text.Count(len(r.causes()), "cause")),
		}
	case r.count(Same) == 0:
		return screen.Span{
			Style: screen.Yellow, Text: "No drift in what was seen, but no root was seen in full on two machines.",
		}
	case len(r.NotSeen) > 0:
		return screen.Span{Style: screen.Yellow, Text: "No drift in what was seen."}
	case len(r.MissingHashes) > 0:
		return screen.Span{Style: screen.Yellow, Text: "No drift, but a lock lacks the hash for a platform."}
	}
	return screen.Span{Style: screen.Green, Text: "No drift."}
}

func (r *Report) tally() string {
	var parts []string
	for _, part := range []struct {
		state State
		words string
	}{{Differs, "with drift"}, {Same, "the same"}, {Unseen, "not seen in full"}} {
		if n := r.count(part.state); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", part.words))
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
	for _, same := range screen.GroupBy(gaps, func(reason string) string { return reason }) {
		parts = append(parts, fmt.Sprintf("in %d, %s", len(same), same[0]))
	}
	return strings.Join(parts, "; ") + "."
}
