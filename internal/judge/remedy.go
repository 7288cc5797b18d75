package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// remedy returns the steps that mend all the merged hits: first what holds for every root, and then each root's own
// command.
func (m *merged) remedy() []report.Step {
	var steps []report.Step
	if len(m.held) > 0 {
		steps = []report.Step{
			{Text: "the base audits " + text.Some(m.held, 3) + " as a root, so this change is held to that:"},
		}
	}
	// A line end in the advice could only come from the repository, and what follows it would pass for a command of
	// ours.
	advice := report.Step{Text: render.Line(m.first.Advice)}
	ours, has := m.ownCommand()
	if !has {
		if advice.Text != "" || len(m.commands) == 0 {
			steps = append(steps, report.Step{Text: cmp.Or(advice.Text, m.first.Rule.Remedy)})
		}
		return append(steps, m.commands...)
	}
	steps = append(steps, ours)
	if advice.Text != "" {
		steps = append(steps, advice)
	}
	if len(m.commands) > 0 {
		steps = append(steps,
			report.Step{Text: cmp.Or(m.first.Otherwise, "or, with the engine alone:"), Alternative: true})
	}
	for _, command := range m.commands {
		command.Alternative = true
		steps = append(steps, command)
	}
	return steps
}

// ownCommand returns the run of lockaudit that mends all the merged hits, if there is one.
func (m *merged) ownCommand() (_ report.Step, has bool) {
	args, folders := m.first.Run, slices.Concat(m.roots, m.libraries)
	if m.first.Mendable {
		args, folders = []string{"fix"}, m.roots
		if m.first.Upgrade != "" {
			args = append(args, "--upgrade", m.first.Upgrade)
		} else if m.first.Kept {
			args = append(args, rules.RemoveUnused)
		}
	}
	if len(args) == 0 || len(folders) == 0 {
		return report.Step{}, false
	}
	rerun := m.from.Rerun
	rerun.AsRoots = rerun.AsRoots || len(m.held) > 0 // a search would no longer find those
	return command(rerun, args, folders), true
}

// unknownFlags has the flags of an audit that another command does not take.
var unknownFlags = map[string][]string{
	"lock-modules": {"--platform"},
	"setup":        {"--config", "--env", "--var-file"},
}

// command returns the step that runs lockaudit for some folders, and has it see them as this run did.
func command(rerun facts.Rerun, args, folders []string) report.Step {
	words := []string{args[0]}
	for flag := range slices.Chunk(rerun.Flags, 2) {
		if !slices.Contains(unknownFlags[args[0]], flag[0]) {
			words = append(words, flag...)
		}
	}
	switch stem := render.Command(append(words, args[1:]...)...); {
	case args[0] == "setup": // it is always for the whole repository
		return report.Step{Command: stem}
	case rerun.AsRoots || len(args) > 1: // where it is told to move something, it must not do so in other roots
		return report.Step{Command: render.CommandForPaths(stem, folders, rerun.AsRoots)}
	default:
		return report.Step{Command: render.CommandFor(stem, folders), Stem: stem}
	}
}

// spell returns the steps as the one text that [report.Finding.Remedy] has.
func spell(steps []report.Step) string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = step.String()
	}
	return strings.Join(lines, "\n")
}
