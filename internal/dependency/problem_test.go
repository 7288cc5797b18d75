package dependency

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// rootWith returns the gatherer and the root of some code, online. acme/net/aws has 1.0.0 to 1.3.0, which need
// hashicorp/null 1 and take the variable old, and 2.0.0 and 2.1.0, which need version 2 and do not.
func rootWith(t *testing.T, code string) (*gather.Gatherer, *facts.Root) {
	server := registrytest.Start(t)
	server.Publish("hashicorp/null", "1.0.0", "1.1.0", "2.0.0")
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0"} {
		code := gathertest.Need("null", ">= 0."+version[2:3]+", < 2.0") + "variable \"old\" { default = 1 }\n"
		server.PublishModule("acme/net/aws", version, map[string]string{"main.tf": code})
	}
	for _, version := range []string{"2.0.0", "2.1.0"} {
		server.PublishModule("acme/net/aws", version, map[string]string{"main.tf": gathertest.Need("null", ">= 2.0")})
	}
	server.Setenv("PATH=")
	opts := gathertest.Options()
	opts.Online, opts.Roots = true, []string{"."}
	g := gathertest.Files{"main.tf": code, lockfile.Name: gathertest.Lock("null", "1.0.0")}.Open(t, opts)
	roots, err := g.Roots(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return g, roots[0]
}

func TestAProblemIsSolvedAndExplained(t *testing.T) {
	for name, c := range map[string]struct {
		arguments []string
		want      string
	}{
		"an exact version takes the nearest release": {
			[]string{`version = "1.0.0"`},
			`hashicorp/null 2.0.0; acme/net/aws 2.0.0, since 1.0.0 needs hashicorp/null ">= 0.0, < 2.0"`,
		},
		"a range takes one that lets it stay a range": {
			[]string{`version = "~> 1.0"`},
			`hashicorp/null 2.0.0; acme/net/aws ~> 2.1, since 1.3.0 needs hashicorp/null ">= 0.3, < 2.0"`,
		},
		"a conflict has a step for each cause": {
			[]string{`version = "1.0.0"`, "old = 2"},
			`acme/net/aws@1.0.0 needs hashicorp/null ">= 0.0, < 2.0", ` +
				"and no release from 1.1.0 to 1.3.0 fits either; " +
				"with acme/net/aws 2.0.0, module.net sets old, which is no variable of that module, " +
				"and 2.1.0 does not fit either; hashicorp/null 1.1.0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			g, r := rootWith(t, gathertest.Call("net", "acme/net/aws", c.arguments...))
			p, _ := NewCatalog(g).NewProblem(ctx, []*facts.Root{r}, Limits{Platforms: RequiredPlatforms})
			uses, _ := Find("null", []*facts.Root{r})
			_ = p.SetGoals(ctx, Assignment{uses, Reach(Target{Name: "null"})})
			solution, err := p.Solve(ctx)
			if err != nil {
				t.Fatal(err)
			}
			var lines []string
			for _, conflict := range solution.Conflicts {
				for _, step := range p.Explain(ctx, conflict).Steps {
					lines = append(lines, step.Text)
				}
			}
			for _, choice := range solution.Choices {
				if v := p.Variable(choice.Variable); v.Module {
					lines = append(lines, v.Name()+" "+v.SelectorFor(ctx, choice.Release)+", since "+p.Reason(choice))
				} else {
					lines = append(lines, v.Name()+" "+choice.Release.Name)
				}
			}
			if got := strings.Join(lines, "; "); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestTheRemedyForAConflict(t *testing.T) {
	for arguments, want := range map[string]string{
		`version = "1.0.0"`:          "acme/net/aws@2.0.0",
		"version = \"1.0.0\"\nold=2": "", // no release fits both the arguments and the constraint

	} {
		g, r := rootWith(t, gathertest.Need("null", ">= 2.0")+gathertest.Call("net", "acme/net/aws", arguments))
		roots, err := WithRemedies(t.Context(), g, []*facts.Root{r})
		got := strings.Join(roots[0].Upgrades["registry.terraform.io/hashicorp/null"].Targets, " ")
		if err != nil || got != want {
			t.Errorf("%s: got %q and %v", arguments, got, err)
		}
	}
}

func TestOnlyNewMismatchesCount(t *testing.T) {
	before := []modules.Mismatch{{Name: "stray"}, {Kind: modules.MissingInput, Name: "a"}}
	after := append([]modules.Mismatch{{Name: "gone"}, {Kind: modules.UnknownOutput, Name: "a"}}, before...)
	if got := newMismatches(before, after); fmt.Sprint(got.names) != "map[0:[gone] 2:[a]]" {
		t.Errorf("got %v", got)
	}
}
