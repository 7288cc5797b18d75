package solver

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// fleet is 1,000 roots over 20 providers and 80 modules, each with 300 releases in 6 majors. A root has 10 providers
// and 20 calls, 5 of which it shares with 49 other roots. Each module needs a provider, and a quarter of them admit
// only their own major of one that all roots have.
type fleet struct {
	Problem
	releases  []Release
	kinds     map[*Variable]int           // which provider or module it is
	readers   map[*Variable][][]*Variable // the providers of each root that reads a call
	lookedAt  map[[2]int]bool             // the releases of modules whose requirements were asked for
	stuck     int                         // a module whose releases all admit the same major, or -1
	byOrdinal map[string]int
}

const fleetRoots, fleetProviders, fleetModules, fleetReleases, perMajor = 1000, 20, 80, 300, 50

func newFleet(stuck int) *fleet {
	f := &fleet{
		kinds: map[*Variable]int{}, readers: map[*Variable][][]*Variable{}, lookedAt: map[[2]int]bool{},
		stuck: stuck, byOrdinal: map[string]int{},
	}
	for i := range fleetReleases {
		f.releases = append(f.releases, release(fmt.Sprintf("%d.%d.0", 1+i/perMajor, i%perMajor)))
		f.byOrdinal[f.releases[i].Name] = i
	}
	random := rand.New(rand.NewPCG(1, 2))
	add := func(kind int, module bool) *Variable {
		v := &Variable{Module: module, Current: &f.releases[4*perMajor+30+random.IntN(15)]}
		f.kinds[v], f.Variables = kind, append(f.Variables, v)
		return v
	}
	var shared []*Variable
	for root := range fleetRoots {
		providers := []*Variable{add(0, false)}
		for _, kind := range random.Perm(fleetProviders - 1)[:9] {
			providers = append(providers, add(1+kind, false))
		}
		var calls []*Variable
		for _, kind := range random.Perm(fleetModules)[:15] {
			calls = append(calls, add(kind, true))
		}
		if root%50 == 0 {
			shared = nil
			for _, kind := range random.Perm(fleetModules)[:5] {
				shared = append(shared, add(kind, true))
			}
		}
		for _, call := range slices.Concat(calls, shared) {
			f.readers[call] = append(f.readers[call], providers)
		}
	}
	return f
}

func (f *fleet) Releases(*Variable) ([]Release, error) { return f.releases, nil }

func (f *fleet) Permits(*Variable, Release) (bool, error) { return true, nil }

var fleetConstraints = sync.OnceValue(func() (byMajor []*constraint.Constraint) {
	for major := range 7 {
		byMajor = append(byMajor, constraint.Of(constraint.Provider, fmt.Sprintf("~> %d.0", major)))
	}
	return byMajor
})

func (f *fleet) Requirements(v *Variable, r Release) (required []Requirement, _ error) {
	kind, major := f.kinds[v], r.Version.Major
	f.lookedAt[[2]int{kind, f.byOrdinal[r.Name]}] = true
	if kind == f.stuck {
		major = 5
	}
	for _, providers := range f.readers[v] {
		required = append(required, Requirement{On: providers[1+kind%9]})
		if kind%4 == 0 {
			required = append(required, Requirement{On: providers[0], Constraint: fleetConstraints()[major]})
		}
	}
	return required, nil
}

// BenchmarkSolve reports the time of three jobs for a [fleet], and which share of the modules' releases each looks at
// beyond those that some root has already. On the machine of docs/internals/performance.md, moving everything within
// its major takes 0.06 s and 0.3%, a provider across a major 0.12 s and 0.5%, and a refusal of that 0.52 s and 3.2%.
func BenchmarkSolve(b *testing.B) {
	withinItsMajor := func(f *fleet, v *Variable) { v.Goal, v.To = Newest, &f.releases[5*perMajor-1] }
	acrossAMajor := func(f *fleet, v *Variable) {
		if !v.Module && f.kinds[v] == 0 {
			v.Goal, v.From = Newest, &f.releases[5*perMajor]
		}
	}
	for _, c := range []struct {
		name    string
		stuck   int
		setGoal func(*fleet, *Variable)
	}{
		{"everything within its major", -1, withinItsMajor},
		{"a provider across a major", -1, acrossAMajor},
		{"a refusal", 0, acrossAMajor},
	} {
		b.Run(c.name, func(b *testing.B) {
			f := newFleet(c.stuck)
			for _, v := range f.Variables {
				c.setGoal(f, v)
				if v.Module {
					_, _ = f.Requirements(v, *v.Current)
				}
			}
			inUse := len(f.lookedAt)
			for b.Loop() {
				solution, err := Solve(f.Problem, f)
				if err != nil || len(solution.Choices) < fleetRoots || (len(solution.Conflicts) > 0) != (c.stuck >= 0) {
					b.Fatal("the outcome is not the expected one:", err)
				}
			}
			b.ReportMetric(100*float64(len(f.lookedAt)-inUse)/(fleetModules*fleetReleases), "%-looked-at")
		})
	}
}
