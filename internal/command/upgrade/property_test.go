package upgrade

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

var rounds = flag.Uint64("rounds", 60, "how many random repositories are held against brute force")

var (
	providerNames    = []string{"aws", "tls"}
	providerVersions = []string{"1.0.0", "1.1.0", "2.0.0", "2.1.0", "3.0.0"}
	moduleVersions   = []string{"1.0.0", "1.1.0", "2.0.0", "2.1.0"}
	someConstraints  = []string{
		"~> 1.0", "< 2.1", ">= 1.1", ">= 2.0", "~> 2.0", ">= 1.0", ">= 3.0", "< 3.0", "!= 3.0.0",
	}
)

// randomRepository has the roots r0 and r1. Each has a call of its own, m0 or m1, and both share one of m2.
type randomRepository struct {
	prefix string
	needs  [3][4][2]string // the constraint of each module's release on each provider, with those of nested modules
	files  files
}

func newRandomRepository(server *registrytest.Server, seed uint64) *randomRepository {
	random := rand.New(rand.NewPCG(seed, 0))
	r := &randomRepository{prefix: fmt.Sprint("acme", seed), files: files{}}
	for m := range r.needs {
		for i, version := range moduleVersions {
			code := map[string]string{"main.tf": ""}
			for p, name := range providerNames {
				r.needs[m][i][p] = someConstraints[random.IntN(len(someConstraints))]
				if i == 0 {
					r.needs[m][i][p] = []string{"~> 1.0", ">= 1.0", "< 3.0"}[random.IntN(3)]
				}
				inner := map[string]string{"main.tf": gathertest.Need(name, r.needs[m][i][p])}
				source := fmt.Sprintf("%s/inner%d%s/aws", r.prefix, m, name)
				server.PublishModule(source, version, inner)
				code["main.tf"] += gathertest.Call(name, source, fmt.Sprintf("version = %q", version))
			}
			server.PublishModule(r.module(m), version, code)
		}
		call := gathertest.Call("m", r.module(m), `version = "1.0.0"`)
		if m == 2 {
			r.files["shared/main.tf"] = call + gathertest.Need("aws", "~> 1.0")
			continue
		}
		dir := fmt.Sprint("r", m)
		r.files[dir+"/main.tf"] = root + call + gathertest.Call("shared", "../shared") + gathertest.Need("tls", "1.0.0")
		const entry = "provider \"registry.terraform.io/hashicorp/%s\" {\n  version = \"1.0.0\"\n}\n"
		r.files[dir+"/"+lockfile.Name] = fmt.Sprintf(entry+entry, "aws", "tls")
	}
	return r
}

func (r *randomRepository) module(m int) string { return fmt.Sprintf("%s/m%d/aws", r.prefix, m) }

// movesOfSolutions returns the sets of variables that move in the solutions which wanted accepts, each as a mask.
// A choice has the release of each module, and then of each provider in each root.
func (r *randomRepository) movesOfSolutions(wanted func(choice [7]int) bool) (masks []uint) {
	for n := range 4 * 4 * 4 * 5 * 5 * 5 * 5 {
		var choice [7]int
		var mask uint
		for i, size := range []int{4, 4, 4, 5, 5, 5, 5} {
			choice[i], n = n%size, n/size
			mask |= uint(min(choice[i], 1)) << i
		}
		fits := wanted(choice)
		for i := 0; fits && i < 4; i++ {
			version, _ := constraint.ParseVersion(providerVersions[choice[3+i]])
			for _, m := range []int{i / 2, 2} {
				fits = fits && constraint.Of(constraint.Provider, r.needs[m][choice[m]][i%2]).Admits(version)
			}
		}
		if fits {
			masks = append(masks, mask)
		}
	}
	return masks
}

// TestUpgradeAgainstBruteForce runs whole upgrades, from the files to the proof.
// Each has to succeed exactly if there is a solution, and no solution may do with a part of its moves.
func TestUpgradeAgainstBruteForce(t *testing.T) {
	server := startRegistry(t)
	for _, name := range providerNames {
		server.Publish("hashicorp/"+name, providerVersions...)
	}
	tally := map[edit.Status]int{}
	for seed := range *rounds {
		r := newRandomRepository(server, seed)
		target, wanted := dependency.Target{Name: "aws"}, func(c [7]int) bool { return c[3] == 4 && c[5] == 4 }
		if seed%2 == 1 {
			target, wanted = dependency.Target{Name: "m2", Version: "2.0.0"}, func(c [7]int) bool { return c[2] == 2 }
		}
		draft, err := Plan(t.Context(), open(t, r.files), Request{Targets: []dependency.Target{target}})
		account, result, solutions := describe(t, draft, err), draft.Preview(), r.movesOfSolutions(wanted)
		tally[result.Status]++
		if (result.Status == change.Changed) != (len(solutions) > 0) {
			t.Fatalf("seed %d: there are %d solutions, and the account is\n%s", seed, len(solutions), account)
		}
		var moved uint
		for _, m := range result.Moves {
			for _, dir := range m.Roots {
				if p := slices.Index(providerNames, path.Base(m.Name)); m.Kind == dependency.Provider {
					moved |= 1 << (3 + 2*int(dir[1]-'0') + p)
				} else if i := slices.Index([]string{r.module(0), r.module(1), r.module(2)}, m.Name); i >= 0 {
					moved |= 1 << i
				}
			}
		}
		if slices.ContainsFunc(solutions, func(mask uint) bool { return mask&^moved == 0 && mask != moved }) {
			t.Fatalf("seed %d: something could have stayed:\n%s", seed, account)
		}
	}
	if *rounds >= 60 && min(tally[change.Changed], tally[edit.Refused]) < 10 {
		t.Errorf("the problems are one-sided: %v", tally)
	}
}
