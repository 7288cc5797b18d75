package solver

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

var (
	problems = flag.Uint64("problems", 2000, "how many random problems are held against brute force")
	seed     = flag.Uint64("seed", 1, "the seed of the first of those")
)

var someVersions = []string{"0.1.0", "0.2.0", "1.0.0", "1.1.0", "1.2.0", "2.0.0", "2.1.0", "3.0.0"}

// puzzle is a random problem that is small enough to try every choice.
type puzzle struct {
	*world
	*rand.Rand
	all []*Variable // with the providers that nothing needs yet
}

// newPuzzle makes one or two roots with their own lock entries, and calls of which some are shared. What the roots
// have now fits, though the policy may deny a target's release.
func newPuzzle(seed uint64) *puzzle {
	p := &puzzle{world: newWorld(), Rand: rand.New(rand.NewPCG(seed, 0))}
	roots := make([][]*Variable, 1+p.IntN(2))
	for i := range roots {
		for j := range 3 - len(roots) + p.IntN(2) {
			roots[i] = append(roots[i], p.add(fmt.Sprintf("r%d.p%d", i, j), j > 0 && p.IntN(3) == 0))
		}
	}
	var calls []*Variable
	for i := range 1 + p.IntN(3) {
		call := p.add(fmt.Sprint("m", i), false)
		call.Module, calls = true, append(calls, call)
		readers := roots
		if p.IntN(2) == 0 {
			readers = roots[p.IntN(len(roots)):][:1]
		}
		for _, r := range p.releases[call] {
			p.require(call, r, readers)
		}
	}
	if len(calls) > 1 && p.IntN(3) == 0 {
		p.Together = [][]*Variable{calls[:2]}
	}
	p.Shuffle(len(p.Variables), func(i, j int) { p.Variables[i], p.Variables[j] = p.Variables[j], p.Variables[i] })
	for _, v := range p.Variables[:min(1+p.IntN(2), len(p.Variables))] {
		p.setGoal(v)
	}
	return p
}

func (p *puzzle) someRelease(v *Variable) *Release { return &p.releases[v][p.IntN(len(p.releases[v]))] }

func (p *puzzle) add(name string, isNew bool) *Variable {
	v := p.named(name)
	for _, i := range slices.Sorted(slices.Values(p.Perm(len(someVersions))[:2+p.IntN(3)])) {
		p.releases[v] = append(p.releases[v], release(someVersions[i]))
		p.forbidden[fact{v, someVersions[i]}] = p.IntN(8) == 0 || isNew && p.IntN(2) == 0
	}
	p.all = append(p.all, v)
	if !isNew {
		v.Current = &p.releases[v][p.IntN(2)]
		v.Moves = []Direction{Forward, Forward, Forward, Forward, BackIfNeeded, Nowhere}[p.IntN(6)]
		p.forbidden[fact{v, v.Current.Name}] = false
		p.Variables = append(p.Variables, v)
	}
	return v
}

// require gives a release some requirements, which owe nothing to those of the release before. Several on one provider
// stand for the modules that it calls.
func (p *puzzle) require(call *Variable, r Release, readers [][]*Variable) {
	for range p.IntN(4) {
		operator := []string{">=", ">=", "<", "<", "~>", "=", "!=", ""}[p.IntN(8)]
		c, which := constraint.Of(constraint.Provider, operator+someVersions[2+p.IntN(6)]), p.IntN(3)
		if operator == "" {
			c = nil
		}
		for _, providers := range readers {
			required := Requirement{On: providers[which%len(providers)], Constraint: c}
			if r != *call.Current || required.On.Current != nil && !required.excludes(required.On.Current.Version) {
				p.required[fact{call, r.Name}] = append(p.required[fact{call, r.Name}], required)
			}
		}
	}
}

func (p *puzzle) setGoal(v *Variable) {
	v.Goal, v.Moves = Newest, Forward
	switch p.IntN(6) {
	case 0:
		v.Goal, v.Moves, p.forbidden[fact{v, v.Current.Name}] = Fit, EitherWay, true
	case 1:
		v.From, v.Moves = p.someRelease(v), BackIfNeeded
		v.To = v.From
	case 2:
	default:
		v.From = &p.releases[v][max(len(p.releases[v])-1-p.IntN(2), 1)]
	}
}

// pick has the index of each variable's release, in the order of all.
type pick []int

func (p *puzzle) at(c pick, v *Variable) *Release {
	if i := c[slices.Index(p.all, v)]; i != none {
		return &p.releases[v][i]
	}
	return nil
}

// everyPick returns all the choices that keep to the directions, the policy, the goals for which goalCounts is true,
// and the requirements for which counts is.
func (p *puzzle) everyPick(goalCounts func(*Variable) bool, counts func(pair) bool) (valid []pick) {
	valid = []pick{nil}
	for _, v := range p.all { // the providers come first
		var longer []pick
		for i := none; i < len(p.releases[v]); i++ {
			if !p.mayTake(v, i, goalCounts(v)) {
				continue
			}
			for _, c := range valid {
				isUnmet := func(r Requirement) bool {
					on := p.at(c, r.On)
					return counts(pair{v, r.On}) && (on == nil || r.excludes(on.Version))
				}
				if i == none || !slices.ContainsFunc(p.required[fact{v, p.releases[v][i].Name}], isUnmet) {
					longer = append(longer, append(slices.Clip(c), i))
				}
			}
		}
		valid = longer
	}
	return valid
}

func (p *puzzle) mayTake(v *Variable, i int, withGoal bool) bool {
	if i == none {
		return v.Current == nil
	}
	r := p.releases[v][i]
	switch {
	case p.forbidden[fact{v, r.Name}]:
		return !withGoal && v.Current != nil && r == *v.Current
	case v.Current == nil:
	case v.Moves == Nowhere && r != *v.Current, v.Moves == Forward && Compare(r, *v.Current) < 0:
		return false
	}
	return !withGoal || (v.From == nil || Compare(r, *v.From) >= 0) && (v.To == nil || Compare(r, *v.To) <= 0)
}

// cost says how bad a choice is, with the weightiest part first.
func (p *puzzle) cost(c pick) (cost []int) {
	count := func(bad bool) { cost = append(cost, map[bool]int{true: 1}[bad]) }
	place := func(v *Variable, r *Release) int { return slices.Index(p.releases[v], *r) }
	for _, v := range p.Variables {
		count(v.Moves == BackIfNeeded && Compare(*p.at(c, v), *v.Current) < 0)
	}
	for _, v := range p.Variables {
		if v.Goal == Newest {
			cost = append(cost, -place(v, p.at(c, v)))
		}
	}
	for _, group := range p.Together {
		a, b := group[0], group[1]
		now, then := p.at(c, a).Version, p.at(c, b).Version
		count(constraint.SameMajor(a.Current.Version, b.Current.Version) && !constraint.SameMajor(now, then))
		count(*a.Current == *b.Current && now != then)
	}
	providers := slices.DeleteFunc(slices.Clone(p.Variables), func(v *Variable) bool { return v.Module })
	calls := slices.DeleteFunc(slices.Clone(p.Variables), func(v *Variable) bool { return !v.Module })
	for _, v := range slices.Concat(providers, calls) {
		count(*p.at(c, v) != *v.Current)
	}
	for _, v := range slices.Concat(providers, calls) {
		cost = append(cost, majorsAway(v.Current.Version, p.at(c, v).Version))
	}
	for _, v := range slices.Concat(calls, providers) {
		steps := place(v, p.at(c, v)) - place(v, v.Current)
		count(steps < 0)
		if !v.Module || steps < 0 {
			steps = -steps
		}
		cost = append(cost, steps)
	}
	return cost
}

// majorsAway counts the majors between two versions. Any older major is further than any newer one.
func majorsAway(from, to constraint.Version) int {
	number := func(v constraint.Version) int { return max(int(v.Major)*3, int(v.Minor)*int(1-min(v.Major, 1))) }
	if steps := number(to) - number(from); steps >= 0 {
		return steps
	}
	return 100 + number(from) - number(to)
}

// TestAgainstBruteForce demands a solution exactly where one exists, and the best of all by the order of weight. So no
// move could be undone, or be in a nearer major. Each conflict has to be true, and to have no needless member.
func TestAgainstBruteForce(t *testing.T) {
	tally := map[string]int{}
	for n := *seed; n < *seed+*problems && !t.Failed(); n++ {
		p := newPuzzle(n)
		solution, err := Solve(p.Problem, p)
		if err != nil {
			t.Fatal(n, err)
		}
		valid := p.everyPick(func(*Variable) bool { return true }, func(pair) bool { return true })
		switch {
		case (len(valid) > 0) != (len(solution.Conflicts) == 0):
			t.Errorf("there are %d solutions, and %d conflicts", len(valid), len(solution.Conflicts))
		case len(valid) == 0:
			tally["conflicts"]++
			p.checkConflict(t, solution.Conflicts[0])
		default:
			tally["solutions"]++
			p.checkChoices(t, solution.Choices, valid, tally)
		}
		if t.Failed() {
			t.Logf("with -seed %d -problems 1:\n%s", n, p.solve(t))
		}
	}
	t.Log(tally)
	if *problems >= 1000 && min(tally["conflicts"], tally["moves that follow"], tally["held back"]) < 50 {
		t.Error("the problems are too easy")
	}
}

func (p *puzzle) checkChoices(t *testing.T, choices []Choice, valid []pick, tally map[string]int) {
	var got pick
	for _, v := range p.all {
		r := v.Current
		if i := slices.IndexFunc(choices, func(c Choice) bool { return c.Variable == v }); i >= 0 {
			r = &choices[i].Release
		}
		got = append(got, slices.IndexFunc(p.releases[v], func(other Release) bool { return r != nil && other == *r }))
	}
	if !slices.ContainsFunc(valid, func(c pick) bool { return slices.Equal(c, got) }) {
		t.Errorf("%v is no solution", got)
		return
	}
	for _, c := range valid {
		if slices.Compare(p.cost(c), p.cost(got)) < 0 {
			t.Errorf("%v is better than %v", c, got)
			return
		}
	}
	for _, c := range choices {
		if c.HeldBack != nil {
			tally["held back"]++
		}
		if c.Variable.Goal == Follow {
			tally["moves that follow"]++
			if c.Reason == nil {
				t.Errorf("%s moves for no reason", p.names[c.Variable])
			}
		}
	}
}

func (p *puzzle) checkConflict(t *testing.T, c Conflict) {
	for _, x := range c.Exclusions {
		isFact := p.forbidden[fact{x.Variable, x.Release.Name}]
		if x.Requirement != nil {
			isFact = slices.Contains(p.required[fact{x.Variable, x.Release.Name}], *x.Requirement)
		}
		if !isFact {
			t.Errorf("it is not so that %s", p.describe(x))
		}
	}
	members := pairsIn(c.Exclusions)
	// The goals are met in order, so a conflict rests on none after its own, but for the outer bounds of those.
	earlier := p.Variables[:1+slices.Index(p.Variables, c.Variable)]
	hasChoice := func(without pair) bool {
		counts := func(m pair) bool { return m != without && slices.Contains(members, m) }
		return slices.ContainsFunc(p.everyPick(func(v *Variable) bool { return slices.Contains(earlier, v) }, counts),
			p.keepsOuterBounds)
	}
	if hasChoice(pair{}) {
		t.Error("the conflict leaves a choice")
	}
	for _, m := range members {
		if !hasChoice(m) {
			t.Errorf("what %s needs of %s is needless", p.names[m.module], p.names[m.on])
		}
	}
}

// keepsOuterBounds reports whether each variable is within its goal's bounds, or between those and its current release.
func (p *puzzle) keepsOuterBounds(c pick) bool {
	return !slices.ContainsFunc(p.Variables, func(v *Variable) bool {
		r := *p.at(c, v)
		isAbove := v.To != nil && Compare(r, *v.To) > 0 && Compare(r, *v.Current) > 0
		return isAbove || v.From != nil && Compare(r, *v.From) < 0 && Compare(r, *v.Current) < 0
	})
}
