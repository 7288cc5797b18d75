package proof_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

type files = gathertest.Files

// manifest says that init has installed version 1.0.0 of acme/net/aws for the call n.
const manifest = `{"Modules":[{"Key":"n","Source":"acme/net/aws","Version":"1.0.0","Dir":".terraform/modules/n"}]}`

// The claims here are those of a command with a fault, since a sound one would not make them.
func TestAPatchDoesOnlyWhatItsPlanSays(t *testing.T) {
	const lock = "r/" + lockfile.Name
	at := func(version string) string { return gathertest.Lock("null", version, `hashes = ["h1:a"]`) }
	base := files{
		"r/main.tf": gathertest.Call("m", "../m") + gathertest.Call("n", "acme/net/aws", `version = "1.0.0"`),
		lock:        at("3.1.0"),
		"m/main.tf": gathertest.Need("null", "~> 3.1"),

		"r/.terraform/modules/n/main.tf":    "",
		"r/.terraform/modules/modules.json": manifest,
	}
	for name, c := range map[string]struct {
		more, patch files
		planned     string // the version of the entry
		want        string // the moves, or else the diagnostic
	}{
		"a move that is planned": {
			patch: files{lock: at("3.2.1")}, planned: "3.2.1", want: "hashicorp/null from 3.1.0 to 3.2.1",
		},
		"one that is not": {
			patch: files{lock: at("3.2.1")}, want: "r: the lock would have hashicorp/null at 3.2.1, and not at 3.1.0",
		},
		"one that does not happen": {
			patch:   files{lock: at("3.1.0") + "\n"},
			planned: "3.2.1",
			want:    "r: the lock would have hashicorp/null at 3.1.0, and not at 3.2.1",
		},
		"a module that moves too": {
			patch: files{"r/main.tf": strings.Replace(base["r/main.tf"], "1.0.0", "2.0.0", 1)},
			want:  "r: acme/net/aws would move from 1.0.0 to 2.0.0 too",
		},
		"a root that would fail": {
			patch: files{"m/main.tf": gathertest.Need("null", "~> 3.2")},
			want:  "r: afterwards, hashicorp/null is locked at 3.1.0",
		},
		"an edit that moves nothing": {patch: files{"m/main.tf": gathertest.Need("null", ">= 3.1")}},
		"a called folder with a lock": {
			more:    files{"m/" + lockfile.Name: at("3.1.0")},
			patch:   files{"m/main.tf": gathertest.Need("null", "~> 3.2"), lock: at("3.2.1")},
			planned: "3.2.1",
			want:    "m: afterwards, hashicorp/null is locked at 3.1.0",
		},
		"an override that hides the harm": {
			more:  files{".gitignore": "override.tf", "m/override.tf": gathertest.Need("null", "~> 3.1")},
			patch: files{"m/main.tf": gathertest.Need("null", "~> 3.2")},
			want:  "r: afterwards, hashicorp/null is locked at 3.1.0",
		},
		"an override that is harmed": {
			more:    files{".gitignore": "override.tf", "m/override.tf": gathertest.Need("null", "3.1.0")},
			patch:   files{lock: at("3.2.1")},
			planned: "3.2.1",
			want:    "r: with override.tf, which git ignores, afterwards",
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo := maps.Clone(base)
			maps.Copy(repo, c.more)
			g := repo.Open(t, gathertest.Options()).Clean()
			claim := proof.Claim{Plan: proof.NewPlan()}
			for file, content := range c.patch {
				claim.Edits = append(claim.Edits,
					safewrite.Edit{Path: gathertest.Top + "/" + file, New: []byte(content)})
			}
			if c.planned != "" {
				null, _ := lockfile.ParseAddress("hashicorp/null", lockfile.Terraform)
				claim.Plan.ExpectLocked(workspace.Name(gathertest.Top+"/"+lock), null, c.planned)
			}
			outcome, err := proof.Check(t.Context(), g, claim)
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(outcome); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func describe(outcome *proof.Outcome) string {
	var lines []string
	for _, o := range outcome.Diagnostics {
		lines = append(lines, o.Root.Path()+": "+o.Message)
	}
	for _, m := range outcome.Moves {
		lines = append(lines, m.Name+" from "+m.From+" to "+m.To)
	}
	return strings.Join(lines, "\n")
}
