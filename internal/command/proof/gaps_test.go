package proof_test

import (
	"fmt"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// installed returns a root that needs hashicorp/null, and calls a module of which init has installed version 1.0.0.
func installed(constraint string) files {
	return files{
		"main.tf": gathertest.Need("null", "~> 3.1") +
			gathertest.Call("n", "acme/net/aws", fmt.Sprintf("version = %q", constraint)),
		".terraform/modules/n/main.tf":    "",
		".terraform/modules/modules.json": manifest,
	}
}

const outdatedCopy = "module.n (acme/net/aws) was read from the copy that init has installed, " +
	"and may have changed since"

func TestFirstGap(t *testing.T) {
	for name, c := range map[string]struct {
		given files
		want  string
	}{
		"all is seen":                {files{"main.tf": gathertest.Need("null", "~> 3.1")}, ""},
		"a copy of an exact version": {installed("1.0.0"), ""},
		"a copy for a range":         {installed("~> 1.0"), outdatedCopy},
		"a module that is not installed": {
			files{"main.tf": gathertest.Call("n", "acme/net/aws")},
			"part of the root was not seen: module.n (acme/net/aws) is not installed",
		},
	} {
		opts := gathertest.Options()
		opts.Roots = []string{"."}
		g := c.given.Open(t, opts)
		roots, err := g.Roots(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if gap := proof.FirstGap(g, roots[0]); gap != nil {
			got = gap.Reason
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWithAGapAnEntryMovesOnlyIfItMust(t *testing.T) {
	const lock = gathertest.Top + "/" + lockfile.Name
	at := func(version string) string { return gathertest.Lock("null", version, `hashes = ["h1:a"]`) }
	for locked, want := range map[string]string{
		"3.0.0": "hashicorp/null from 3.0.0 to 3.2.1",
		"3.1.0": ".: it is not safe to move hashicorp/null from 3.1.0, since " + outdatedCopy +
			"\nhashicorp/null from 3.1.0 to 3.2.1",
	} {
		repo := installed("~> 1.0")
		repo[lockfile.Name] = at(locked)
		claim := proof.Claim{Plan: proof.NewPlan(), Edits: []safewrite.Edit{{Path: lock, New: []byte(at("3.2.1"))}}}
		null, _ := lockfile.ParseAddress("hashicorp/null", lockfile.Terraform)
		claim.Plan.ExpectLocked(workspace.Name(lock), null, "3.2.1")
		outcome, err := proof.Check(t.Context(), repo.Open(t, gathertest.Options()).Clean(), claim)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(outcome); got != want {
			t.Errorf("from %s: got %q, want %q", locked, got, want)
		}
	}
}

func TestAModuleThatIsNotInstalledIsNoFailedLookup(t *testing.T) {
	found := proof.GapDiagnostics(files{"main.tf": gathertest.Call("n", "acme/net/aws")}.Root(t))
	if len(found) != 1 || !diag.Is(found[0].Err(), diag.Refused) || found[0].At.String() != "main.tf:2" {
		t.Errorf("got %+v", found)
	}
}

func TestDescribeConflict(t *testing.T) {
	at := files{"main.tf": ""}.Root(t).Locate(diag.Start(workspace.Name(gathertest.Top + "/main.tf")))
	low, high := report.Evidence{Constraint: "< 2", Location: at}, report.Evidence{Constraint: "> 3", Location: at}
	for want, blamed := range map[string][]report.Evidence{
		``:                     {{Location: at}},
		`: "< 2" at main.tf:1`: {low, {Location: at}},
		`: "< 2" at main.tf:1 and "> 3" at main.tf:1`: {low, high},
	} {
		if got := proof.DescribeConflict(blamed); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
