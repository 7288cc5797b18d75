package drift

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// comparison fills a report, one root after another.
type comparison struct {
	Report
	platforms []string
	libraries map[place]bool
	unseen    map[*Machine][]NotSeen

	states map[*Machine]State // each machine's state in the root being compared, unless that state is Same
}

type place struct {
	machine *Machine
	path    string
}

func newComparison(machines []*Machine) *comparison {
	c := &comparison{libraries: map[place]bool{}, unseen: map[*Machine][]NotSeen{}}
	c.Machines, c.Warnings = machines, warnings(machines)
	for _, m := range machines {
		c.platforms = append(c.platforms, m.Platform)
		for _, path := range m.snapshot.Libraries {
			c.libraries[place{m, path}] = true
		}
	}
	c.platforms = text.Distinct(c.platforms)
	return c
}

func (c *comparison) compareRoot(vs views) {
	c.states = map[*Machine]State{}
	root, before := Root{Path: vs[0].root.Path, State: Same}, len(c.Differences)
	c.comparePresence(vs)
	for _, v := range vs {
		for _, gap := range gapsOf(v.root) {
			c.notSeen(v.machine, root.Path, gap)
		}
	}
	c.compareEngines(vs)
	c.compareProviders(vs)
	c.compareModules(vs)
	// A machine can only be said to agree if the root was seen in full on at least two machines.
	rest := Same
	if len(vs.where(func(v view) bool { return c.states[v.machine] != Unseen })) < 2 {
		rest, root.State = Unseen, Unseen
	}
	if len(c.Differences) > before {
		root.State = Differs
	}
	for _, m := range c.Machines {
		state, special := c.states[m]
		if !special {
			state = rest
		}
		root.states = append(root.states, state)
	}
	c.Roots = append(c.Roots, root)
}

func (c *comparison) finish() *Report {
	for _, m := range c.Machines {
		c.NotSeen = append(c.NotSeen, c.unseen[m]...)
		m.snapshot = nil // the snapshots take most of the memory, which is needed to write a large report
	}
	return &c.Report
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

func (c *comparison) notSeen(m *Machine, root, reason string) {
	if c.states[m] == "" {
		c.states[m] = Unseen
	}
	i := slices.IndexFunc(c.unseen[m], func(n NotSeen) bool { return n.Reason == reason })
	if i < 0 {
		i, c.unseen[m] = len(c.unseen[m]), append(c.unseen[m], NotSeen{Machine: m.Label, Reason: reason})
	}
	if n := &c.unseen[m][i]; len(n.Roots) == 0 || n.Roots[len(n.Roots)-1] != root {
		n.Roots = append(n.Roots, root)
	}
}

// diagnosis explains a difference. Its text names no root, so that the differences with one cause can be grouped across
// roots.
type diagnosis struct {
	cause, advice string
	run           string // the arguments of a Terraform or OpenTofu command that follows the advice
	blamed        views  // the machines at fault, if the snapshots show which they are
	at            Location
}

// report records that the views differ in an aspect.
func (c *comparison) report(kind Kind, subject string, vs views, in aspect, why diagnosis) {
	vs = vs.where(func(v view) bool { return in(v) != "" })
	if len(why.blamed) == 0 || len(why.blamed) == len(vs) {
		why.blamed = vs.minority(in)
	}
	d := Difference{
		Root:    vs[0].root.Path,
		Kind:    kind,
		Subject: subject,
		Values:  make(map[string]string, len(vs)),
		Odd:     why.blamed.labels(),
		Cause:   why.cause, Remedy: why.advice, Location: why.at, advice: why.advice,
	}
	if why.run != "" {
		d.command = command(vs[0].root, why.run)
		d.Remedy += "\n" + d.command
	}
	for _, v := range vs {
		d.Values[v.machine.Label] = in(v)
		if len(why.blamed) == 0 && c.states[v.machine] != odd {
			c.states[v.machine] = Differs
		}
	}
	for _, v := range why.blamed {
		c.states[v.machine] = odd
	}
	c.Differences = append(c.Differences, d)
}

// command returns a command line that runs Terraform or OpenTofu in a root, from the repository's top.
func command(r *snapshot.Root, args string) string {
	var kind facts.Kind
	if r.Terragrunt {
		kind = facts.TerragruntUnit
	}
	return kind.Command(r.Engine, r.Path, args)
}

var otherCommits = diagnosis{
	cause:  "the machines are at different commits",
	advice: "check out one commit everywhere, run init, and take the snapshots again",
}
