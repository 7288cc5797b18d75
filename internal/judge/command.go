package judge

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/report"
)

// The commands of lockaudit that this package treats apart from the others.
const (
	fix         = "fix"
	setup       = "setup"
	lockModules = "lock-modules"
)

// flagsNotTaken has the flags of an audit that another command does not take.
var flagsNotTaken = map[string][]string{
	lockModules: {"--platform", "--lockfile"},
	setup:       {"--config", "--env", "--var-file"},
}

// command is a run of lockaudit that a report suggests.
type command struct {
	name    string
	flags   []string // those of this run, so that the command sees the roots in the same way
	args    []string // what it is told to move or remove
	folders []string
	asRoots bool // each folder is passed with --root
}

// newCommand returns the run of lockaudit for some folders. words are the command's name and its own arguments.
func newCommand(rerun facts.Rerun, words, folders []string) *command {
	c := &command{name: words[0], args: words[1:]}
	for flag := range slices.Chunk(rerun.Flags, 2) {
		if !slices.Contains(flagsNotTaken[c.name], flag[0]) {
			c.flags = append(c.flags, flag...)
		}
	}
	if c.name != setup { // which is always for the whole repository
		c.folders, c.asRoots = folders, rerun.AsRoots
	}
	return c
}

// words returns all the arguments but the folders.
func (c *command) words() []string { return slices.Concat([]string{c.name}, c.flags, c.args) }

// mayWiden reports whether the command does no harm in other roots, so that one folder may stand for all those in it.
func (c *command) mayWiden() bool { return c.name != setup && !c.asRoots && len(c.args) == 0 }

// step writes the command as a line for a shell.
func (c *command) step() report.Step {
	stem := render.Command(c.words()...)
	if c.mayWiden() {
		return report.Step{Command: render.CommandFor(stem, c.folders), Stem: stem}
	}
	return report.Step{Command: render.CommandForPaths(stem, c.folders, c.asRoots)}
}
