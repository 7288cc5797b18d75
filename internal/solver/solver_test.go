package solver

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// world is a catalog in memory.
type world struct {
	Problem
	names     map[*Variable]string
	releases  map[*Variable][]Release
	required  map[fact][]Requirement
	forbidden map[fact]bool
	asked     []string
	err       error
}

type fact struct {
	variable *Variable
	release  string
}

func newWorld() *world {
	return &world{
		names:     map[*Variable]string{},
		releases:  map[*Variable][]Release{},
		required:  map[fact][]Requirement{},
		forbidden: map[fact]bool{},
	}
}

func (w *world) Releases(v *Variable) ([]Release, error) {
	w.asked = append(w.asked, w.names[v])
	return w.releases[v], w.err
}

func (w *world) Requirements(v *Variable, r Release) ([]Requirement, error) {
	w.asked = append(w.asked, w.names[v]+"@"+r.Name)
	return w.required[fact{v, r.Name}], nil
}

func (w *world) Permits(v *Variable, r Release) (bool, error) {
	return !w.forbidden[fact{v, r.Name}], nil
}

func release(name string) Release {
	v, _ := constraint.ParseVersion(name)
	return Release{Version: v, Name: name}
}

func (w *world) named(name string) *Variable {
	for v, known := range w.names {
		if known == name {
			return v
		}
	}
	v := new(Variable)
	w.names[v] = name
	return v
}

// parse reads a problem. A line is one of these:
//
//	NAME RELEASE... [: WORD...]   a variable; *1.0 is its current release, and !1.0 is not permitted
//	NAME@RELEASE... ON CONSTRAINT a requirement of some releases, which are separated by commas
//	together NAME...
func parse(lines string) *world {
	w := newWorld()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		line, options, _ := strings.Cut(line, " : ")
		words := strings.Fields(line)
		name, releases, isRequirement := strings.Cut(words[0], "@")
		switch {
		case name == "together":
			w.Together = append(w.Together, nil)
			for _, member := range words[1:] {
				w.Together[len(w.Together)-1] = append(w.Together[len(w.Together)-1], w.named(member))
			}
		case isRequirement:
			v := w.named(name)
			v.Module = true
			c := constraint.Of(constraint.Provider, strings.Join(words[2:], " "))
			r := Requirement{On: w.named(words[1]), Constraint: c}
			for each := range strings.SplitSeq(releases, ",") {
				w.required[fact{v, each}] = append(w.required[fact{v, each}], r)
			}
		default:
			w.declare(w.named(name), words[1:], strings.Fields(options))
		}
	}
	return w
}

func (w *world) declare(v *Variable, releases, options []string) {
	for _, word := range releases {
		r := release(strings.Trim(word, "*!"))
		w.releases[v] = append(w.releases[v], r)
		w.forbidden[fact{v, r.Name}] = strings.Contains(word, "!")
		if strings.Contains(word, "*") {
			v.Current = &r
		}
	}
	for _, option := range options {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "newest":
			v.Goal = Newest
		case "fit":
			v.Goal = Fit
		case "from":
			v.From = new(release(value))
		case "to":
			v.To = new(release(value))
		case "moves":
			v.Moves = map[string]Direction{"back": BackIfNeeded, "either": EitherWay, "nowhere": Nowhere}[value]
		case "within":
			v.Constraints = constraint.Set{constraint.Of(constraint.Provider, value)}
		case "prefers":
			v.Prefers = func(r Release) bool { return constraint.Of(constraint.Provider, value).Admits(r.Version) }
		}
	}
	if v.Current != nil || v.Goal != Follow {
		w.Variables = append(w.Variables, v)
	}
}

func (w *world) describe(exclusions ...Exclusion) string {
	var facts []string
	for _, x := range exclusions {
		fact := w.names[x.Variable] + "@" + x.Release.Name
		switch {
		case x.Requirement != nil && x.Requirement.Constraint != nil:
			fact += " needs " + w.names[x.Requirement.On] + " " + x.Requirement.Constraint.Text()
		case x.Requirement != nil:
			fact += " needs " + w.names[x.Requirement.On]
		case x.Partner != nil:
			fact += " leaves " + w.names[x.Partner]
		default:
			fact += " is not permitted"
		}
		facts = append(facts, fact)
	}
	return strings.Join(facts, "; ")
}

func (w *world) solve(t *testing.T) string {
	t.Helper()
	solution, err := Solve(w.Problem, w)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, c := range solution.Conflicts {
		lines = append(lines, "conflict of "+w.names[c.Variable]+": "+w.describe(c.Exclusions...))
	}
	for _, c := range solution.Choices {
		line := w.names[c.Variable] + " " + c.Release.Name
		if c.Reason != nil {
			line += ", since " + w.describe(*c.Reason)
		}
		if c.HeldBack != nil {
			line += ", held back: " + w.describe(c.HeldBack.Exclusions...)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestSolve(t *testing.T) {
	for _, c := range []struct{ name, problem, want string }{{
		"a release that fits lies between two that do not", `
		aws *5.0 6.0 : newest from=6.0
		vpc *1.0 1.1 2.0 2.1
		vpc@1.0,1.1,2.1 aws < 6`, `
		aws 6.0
		vpc 2.0, since vpc@1.0 needs aws < 6`,
	}, {
		"a choice is taken back when two modules disagree", `
		aws *5.0 6.0 : newest from=6.0
		tls *4.0 4.1 4.2 5.0
		a *1.0 2.0 2.1
		b *1.0 2.0
		a@1.0 aws < 6
		b@1.0 aws < 6
		a@2.0 tls < 4.1
		b@2.0 tls >= 4.1`, `
		aws 6.0
		tls 4.2, since b@2.0 needs tls >= 4.1
		a 2.1, since a@1.0 needs aws < 6
		b 2.0, since b@1.0 needs aws < 6`,
	}, {
		"a module goes further, so that a provider can stay", `
		aws *5.0 6.0 : newest
		tls *4.0 4.1
		a *1.0 2.0 2.1
		a@1.0 aws < 6
		a@2.0 tls >= 4.1`, `
		aws 6.0
		a 2.1, since a@1.0 needs aws < 6`,
	}, {
		"newer releases are held back", `
		aws *5.0 6.0 6.1 6.2 !6.3 7.0 : newest from=6.0 to=6.3
		a *1.0
		a@1.0 aws < 6.1
		tls *4.0 !4.1 : newest`, `
		aws 6.0, held back: a@1.0 needs aws < 6.1
		tls 4.0, held back: tls@4.1 is not permitted`,
	}, {
		"a conflict leaves out what is beside the point, and the newest that would do is chosen", `
		aws *5.0 5.9 6.0 6.1 : newest from=6.0
		a *1.0 2.0
		b *1.0 !2.0
		b@1.0 aws < 6
		a@1.0 aws < 6.1
		a@2.0 aws < 6.1`, `
		conflict of aws: b@1.0 needs aws < 6; b@2.0 is not permitted
		aws 5.9, held back: b@1.0 needs aws < 6; b@2.0 is not permitted`,
	}, {
		"the engine does not follow", `
		rds *1.0 2.0 : newest from=2.0
		engine *1.5 1.11 : moves=nowhere
		rds@2.0 engine >= 1.11`, `
		conflict of rds: rds@2.0 needs engine >= 1.11
		rds 1.0, held back: rds@2.0 needs engine >= 1.11`,
	}, {
		"a new provider takes its newest release, and one that was only tried is left out", `
		a *1.0 1.1 1.2 : newest
		random 2.0 3.0
		tls !4.0
		a@1.1 random
		a@1.2 tls`, `
		a 1.1, held back: a@1.2 needs tls; tls@4.0 is not permitted
		random 3.0, since a@1.1 needs random`,
	}, {
		"in 0.x a minor is a major", `
		p *0.1.0 0.2.0 0.2.5 0.3.0 : fit within=>0.1.0`, `
		p 0.2.5`,
	}, {
		"a preferred release comes first, but only within the nearest major", `
		a *1.0 2.0 : newest
		aws *4.0 5.0 5.1 5.2 6.0 : prefers=!=5.2
		a@2.0 aws >= 5`, `
		a 2.0
		aws 5.1, since a@2.0 needs aws >= 5`,
	}, {
		"a denied release is left within its major", `
		aws 5.0 5.1 *!5.2 6.0 : fit moves=either`, `
		aws 5.1`,
	}, {
		"a goal that cannot be met leads no further back", `
		aws 5.0 *!6.0 : newest from=6.0 to=6.0 moves=either`, `
		conflict of aws: aws@6.0 is not permitted`,
	}, {
		"going back is the last resort", `
		aws 5.0 *5.1 6.0 : fit moves=back within=!=5.1`, `
		aws 6.0`,
	}, {
		"calls on one release stay on one", `
		aws *5.0 6.0 : newest
		cluster *1.0 2.0 3.0
		identity *1.0 2.0 3.0
		cluster@1.0 aws < 6
		identity@1.0,2.0 aws < 6
		together cluster identity`, `
		aws 6.0
		cluster 3.0, since cluster@1.0 needs aws < 6
		identity 3.0, since identity@1.0 needs aws < 6`,
	}, {
		"a partner follows into the major if it lacks the version", `
		google *5.0 6.1 : newest
		beta *5.0 6.0 7.0
		together google beta`, `
		google 6.1
		beta 6.0, since beta@5.0 leaves google`,
	}, {
		"a pre-release is taken only where it is asked for", `
		a *1.0 2.0 : newest
		aws *5.0 6.0.0-rc1
		tls *4.0 5.0.0-rc1 : newest
		a@2.0 aws 6.0.0-rc1`, `
		a 2.0
		aws 6.0.0-rc1, since a@2.0 needs aws 6.0.0-rc1
		tls 4.0`,
	}, {
		"what is wrong elsewhere is left alone", `
		null *3.0 3.1 : newest
		aws *5.0 6.0
		a *1.0
		a@1.0 aws >= 6`, `
		null 3.1`,
	}} {
		t.Run(c.name, func(t *testing.T) {
			want := strings.TrimSpace(strings.ReplaceAll(c.want, "\t", ""))
			if got := parse(c.problem).solve(t); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestFactsAreFetchedOnDemand(t *testing.T) {
	w := parse(`
		aws *5.0 6.0 : newest
		tls *4.0 4.1
		a 0.9 *1.0 2.0 3.0
		b *1.0 2.0
		a@1.0 aws < 6
		b@1.0 tls`)
	w.solve(t)
	if got := strings.Join(w.asked, " "); got != "a@1.0 b@1.0 aws a a@2.0" {
		t.Errorf("the catalog was asked for %s", got)
	}
}

func TestAnErrorOfTheCatalogIsNoConflict(t *testing.T) {
	w := parse("aws *5.0 6.0 : newest from=6.0")
	w.err = errors.New("the registry is down")
	if solution, err := Solve(w.Problem, w); solution != nil || !errors.Is(err, w.err) {
		t.Errorf("got %v, %v", solution, err)
	}
}

// Each module needs one provider for itself, and there is one module too many. No search can show that quickly.
func TestASearchGivesUpAtItsLimit(t *testing.T) {
	const providers = 6
	const all = " 1.0 2.0 3.0 4.0 5.0 6.0 7.0"
	var lines strings.Builder
	for m := range providers + 1 {
		fmt.Fprintf(&lines, "m%d *!0.0%s : fit to=%d.0\n", m, all, providers)
		for p := range providers {
			fmt.Fprintf(&lines, "m%d@%d.0 p%d %d.0\n", m, p+1, p, m+1)
		}
	}
	for p := range providers {
		fmt.Fprintf(&lines, "p%d *0.0%s\n", p, all)
	}
	w := parse(lines.String())
	if solution, err := solve(w.Problem, w, 1000); solution != nil || !errors.Is(err, ErrLimit) {
		t.Errorf("got %v, %v", solution, err)
	}
	if solution, err := Solve(w.Problem, w); err != nil || len(solution.Conflicts) != 1 {
		t.Errorf("within the usual limit, got %v, %v", solution, err)
	}
}
