package drift

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// comparison fills a report, one root after another.
type comparison struct {
	report    Report
	platforms []string // those of all the machines
	libraries map[machinePath]bool
	unseen    map[*Machine][]NotSeen

	uncompared     []string // what every machine has, and whose content no snapshot holds
	lacksAdditions bool     // some root is only in snapshots that do not record what a machine adds to the commit

	states map[*Machine]State // each machine's state in the root being compared, unless that state is Same
}

// machinePath is a folder of the repository on one machine.
type machinePath struct {
	machine *Machine
	path    string
}

func newComparison(machines []*Machine) *comparison {
	c := &comparison{
		report:    Report{Machines: machines, Warnings: warnings(machines)},
		libraries: map[machinePath]bool{},
		unseen:    map[*Machine][]NotSeen{},
	}
	for _, m := range machines {
		c.platforms = append(c.platforms, m.Platform)
		for _, path := range m.snapshot.Libraries {
			c.libraries[machinePath{m, path}] = true
		}
	}
	c.platforms = text.Distinct(c.platforms)
	return c
}

// compareRoot compares one root on the machines that have it, and adds its differences and its state to the report.
func (c *comparison) compareRoot(vs views) {
	c.states = map[*Machine]State{}
	root := Root{Path: vs[0].root.Path}
	differencesBefore := len(c.report.Differences)
	c.comparePresence(vs)
	for _, v := range vs {
		for _, gap := range gapsOf(v.root) {
			c.addNotSeen(v.machine, root.Path, gap)
		}
	}
	c.compareEngines(vs)
	c.compareProviders(vs)
	c.compareModules(vs)
	c.compareAdditions(vs)
	// A machine can only be said to agree if the root was seen in full on at least two machines.
	defaultState := Same
	if len(vs.where(func(v view) bool { return c.states[v.machine] != Unseen })) < 2 {
		defaultState = Unseen
	}
	root.State = defaultState
	if len(c.report.Differences) > differencesBefore {
		root.State = Differs
	}
	for _, m := range c.report.Machines {
		root.states = append(root.states, cmp.Or(c.states[m], defaultState))
	}
	c.report.Roots = append(c.report.Roots, root)
}

// finish returns the report, with what was not seen in the order of the machines. It lets go of the snapshots.
func (c *comparison) finish() *Report {
	for _, m := range c.report.Machines {
		c.report.NotSeen = append(c.report.NotSeen, c.unseen[m]...)
		m.snapshot = nil // the snapshots take most of the memory, which is needed to write a large report
	}
	uncompared := c.uncomparedWarnings()
	c.report.Warnings, c.report.hasUncompared = append(c.report.Warnings, uncompared...), len(uncompared) > 0
	return &c.report
}

const notInitialised = "init has not been run"

// uninitialised reports whether init has yet to be run in a root. It is false for a root that has nothing to install.
func uninitialised(r *snapshot.Root) bool {
	return len(r.Providers)+len(r.Modules) > 0 && !hasProviders(r) && !hasModules(r)
}

// gapsOf returns why a root cannot be compared in full.
func gapsOf(r *snapshot.Root) []string {
	switch {
	case uninitialised(r):
		return append([]string{notInitialised}, r.Gaps...)
	case len(r.Providers) > 0 && !hasProviders(r):
		return append([]string{"no provider is installed"}, r.Gaps...)
	}
	return r.Gaps
}

// addNotSeen records a reason why a root was not seen in full on a machine.
func (c *comparison) addNotSeen(m *Machine, root, reason string) {
	if c.states[m] == "" {
		c.states[m] = Unseen
	}
	i := slices.IndexFunc(c.unseen[m], func(n NotSeen) bool { return n.Reason == reason })
	if i < 0 {
		i = len(c.unseen[m])
		c.unseen[m] = append(c.unseen[m], NotSeen{Machine: m.Label, Reason: reason})
	}
	if n := &c.unseen[m][i]; len(n.Roots) == 0 || n.Roots[len(n.Roots)-1] != root {
		n.Roots = append(n.Roots, root)
	}
}

// explanation is the likely cause of a difference, with its remedy. Its text names no root, so that the differences
// with one cause can be grouped across roots.
type explanation struct {
	cause, advice string
	run           string // the arguments of a Terraform or OpenTofu command that follows the advice
	odd           views  // the machines to look at first, if the snapshots show which they are
	at            Location

	byCommits bool // the cause is that the machines are at different commits
}

// addDifference records that the views differ in an aspect. If the explanation singles out no machines, those outside
// the majority are the odd ones.
func (c *comparison) addDifference(kind Kind, subject string, vs views, in aspect, why explanation) {
	vs = vs.where(func(v view) bool { return in(v) != "" })
	if len(why.odd) == 0 || len(why.odd) == len(vs) {
		why.odd = vs.minority(in)
	}
	d := Difference{
		Root:     vs[0].root.Path,
		Kind:     kind,
		Subject:  subject,
		Values:   make(map[string]string, len(vs)),
		Odd:      why.odd.labels(),
		Cause:    why.cause,
		Remedy:   why.advice,
		Location: why.at,
		advice:   why.advice,
	}
	if why.run != "" {
		d.command = command(vs[0].root, why.run)
		d.Remedy += "\n" + d.command
	}
	for _, v := range vs {
		d.Values[v.machine.Label] = in(v)
		if len(why.odd) == 0 && c.states[v.machine] != odd {
			c.states[v.machine] = Differs
		}
	}
	for _, v := range why.odd {
		c.states[v.machine] = odd
	}
	c.report.Differences = append(c.report.Differences, d)
}

// command returns a command line that runs Terraform or OpenTofu in a root, from the repository's top.
func command(r *snapshot.Root, args string) string {
	var kind facts.Kind
	if r.Terragrunt {
		kind = facts.TerragruntUnit
	}
	return kind.Command(r.Engine, r.Path, args)
}

var otherCommits = explanation{
	cause:     "the machines are at different commits",
	advice:    "check out one commit everywhere, run init, and take the snapshots again",
	byCommits: true,
}
