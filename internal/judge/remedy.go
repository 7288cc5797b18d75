package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// remedy returns the steps that mend all the merged hits: first those for every root, and then each root's own command.
func (m *merged) remedy() []report.Step {
	var steps []report.Step
	if len(m.onlyAtBase) > 0 {
		why := "the base audits " + text.Some(m.onlyAtBase, 3) + " as a root, so this change is held to that:"
		steps = []report.Step{{Text: why}}
	}
	// A line end in the advice can only come from the repository, and the next line would pass for a command.
	advice := render.Line(m.first.Advice)
	ours := m.ownCommand()
	if ours != nil {
		steps = append(steps, ours.step())
	} else if len(m.commands) == 0 {
		advice = cmp.Or(advice, m.first.Rule.Remedy)
	}
	for _, line := range []string{advice, m.first.OrElse} {
		if line != "" {
			steps = append(steps, report.Step{Text: line})
		}
	}
	if ours == nil {
		return append(steps, m.commands...)
	}
	if len(m.commands) > 0 {
		leadIn := cmp.Or(m.first.Otherwise, "or, with the engine alone:")
		steps = append(steps, report.Step{Text: leadIn, Alternative: true})
	}
	for _, step := range m.commands {
		step.Alternative = true
		steps = append(steps, step)
	}
	return steps
}

// ownCommand returns the run of lockaudit that mends all the merged hits, or nil if there is none.
func (m *merged) ownCommand() *command {
	words, folders := m.first.Run, slices.Concat(m.roots, m.libraries)
	if m.first.Mendable && !m.first.Withheld && words == nil {
		words, folders = []string{fix}, m.roots
		if m.first.Upgrade != "" {
			words = append(words, "--upgrade", m.first.Upgrade)
		} else if m.first.Kept {
			words = append(words, rules.RemoveUnused)
		}
	}
	if len(words) == 0 || len(folders) == 0 {
		return nil
	}
	rerun := m.from.Rerun
	rerun.AsRoots = rerun.AsRoots || len(m.onlyAtBase) > 0 // a search would no longer find those
	if move := m.first.Move; move != nil {
		rerun.AsRoots, folders = rerun.AsRoots || move.AsRoots, text.Distinct(slices.Concat(folders, move.With))
	}
	return newCommand(rerun, words, folders)
}

// joinSteps returns the steps as the one text that [report.Finding.Remedy] has.
func joinSteps(steps []report.Step) string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = step.String()
	}
	return strings.Join(lines, "\n")
}
