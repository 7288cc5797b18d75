package gather_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// patchOf returns a patch that writes some files.
func patchOf(written files) *workspace.Patch {
	patch := workspace.NewPatch()
	for name, content := range written {
		patch.PutContent(path.Join(workspace.Name(gathertest.Top), name), []byte(content))
	}
	return patch
}

// summary lists the roots that a gatherer finds, with their providers and any violations.
func summary(t *testing.T, g *gather.Gatherer) string {
	t.Helper()
	roots, err := g.Vet(t.Context(), rootsOf(t, g))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, r := range roots {
		lines = append(lines, r.Path()+": "+providersOf(r)+strings.Repeat("!", len(r.Violations)))
	}
	return strings.Join(lines, "; ")
}

func TestAViewLeavesTheOriginalAlone(t *testing.T) {
	t.Parallel()
	repository := files{
		"a/main.tf":     backend + call("m", "../m"),
		"a/mine.tf":     `provider "tls" {}`,
		"a/" + lockFile: lock("null", "3.2.1"),
		"b/main.tf":     backend + `provider "aws" {}`,
		"m/main.tf":     need("null", "~> 3.0"),
		".gitignore":    "mine.tf",
	}
	const original = "a: null@3.2.1 tls; b: aws"
	patched := func(written files) func(*gather.Gatherer) *gather.Gatherer {
		return func(g *gather.Gatherer) *gather.Gatherer { return g.Patched(patchOf(written)) }
	}
	newLock := files{"a/" + lockFile: lock("null", "3.1.0")}
	excludeB := func(s *discover.Settings) { s.Excludes = func(dir string) bool { return path.Base(dir) == "b" } }

	for name, c := range map[string]struct {
		view func(*gather.Gatherer) *gather.Gatherer
		want string
	}{
		"a patched lock":        {patched(newLock), "a: null@3.1.0 tls; b: aws"},
		"a patched module":      {patched(files{"m/more.tf": `provider "x" {}`}), "a: null@3.2.1 tls x; b: aws"},
		"a patched config file": {patched(files{settings: `exclude = ["b"]`}), "a: null@3.2.1 tls"},
		"a damaged config file": {patched(files{settings: "{"}), original},
		"a clean checkout":      {(*gather.Gatherer).Clean, "a: null@3.2.1; b: aws"},
		"a patched clean checkout": {
			func(g *gather.Gatherer) *gather.Gatherer { return patched(newLock)(g.Clean()) },
			"a: null@3.1.0; b: aws",
		},
		"a commit": {
			func(g *gather.Gatherer) *gather.Gatherer {
				return g.At("0123abc", patchOf(files{"c/main.tf": backend}))
			},
			original + "; c: ",
		},
		"other discovery": {
			func(g *gather.Gatherer) *gather.Gatherer { return g.With(gather.Overrides{Discovery: excludeB}) },
			"a: null@3.2.1 tls",
		},
		"the policy of a base": {
			func(g *gather.Gatherer) *gather.Gatherer {
				then := g.ConfigIn(g.Workspace.With(patchOf(files{settings: onlyAcme})))
				return g.With(gather.Overrides{Base: &vet.Base{Gate: config.Gate{Head: g.Config, Base: then}}})
			},
			"a: null@3.2.1 tls!!; b: aws!",
		},
	} {
		// The two share caches, so either may be the one that fills them.
		for _, originalFirst := range []bool{false, true} {
			g := repository.Open(t, gathertest.Options())
			if originalFirst {
				summary(t, g)
			}
			if got := summary(t, c.view(g)); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
			if got := summary(t, g); got != original {
				t.Errorf("%s: the original has become %q", name, got)
			}
		}
	}
}

func TestACleanCheckoutNamesWhatItLeavesOut(t *testing.T) {
	t.Setenv("TF_VAR_dir", "m")
	const computed = "variable \"dir\" { const = true }\nmodule \"m\" { source = \"./${var.dir}\" }\n"
	g := files{
		"a/main.tf":     backend,
		"a/override.tf": "",
		"b/main.tf":     backend + computed,
		"b/m/main.tf":   need("null", "3.2.1"),
		"c/main.tf":     backend,
		"c/notes.txt":   "",
		".gitignore":    "override.tf\nnotes.txt",
	}.Open(t, gathertest.Options())
	clean := g.Clean()
	if clean.Working() != g || g.Working() != g {
		t.Error("Working does not lead to the original")
	}
	roots := rootsOf(t, clean)
	for i, want := range []string{"override.tf, which git ignores", "this shell's TF_VAR_ values", ""} {
		if got := clean.PersonalInputs(roots[i]); got != want {
			t.Errorf("%s: got %q, want %q", roots[i].Path(), got, want)
		}
	}
	inClean, inWorking := providersOf(roots[1]), providersOf(rootsOf(t, g)[1])
	if inClean != "" || inWorking != "null" {
		t.Errorf("b has %q in the clean checkout, and %q in the working tree", inClean, inWorking)
	}
}

func TestRereadKeepsOnlyTheVersionFromAFlag(t *testing.T) {
	t.Parallel()
	newVersion := files{".terraform-version": "1.9.8", "more.tf": `provider "tls" {}`}
	for flag, want := range map[string]string{"": "1.9.8 tls", "1.15.5": "1.15.5 tls"} {
		opts := gathertest.Options()
		opts.EngineVersion = flag
		g := files{"main.tf": backend, ".terraform-version": "1.5.7"}.Open(t, opts)
		setups, err := g.Prepare(g.Scope.Choose)
		if err != nil {
			t.Fatal(err)
		}
		before, err := g.Resolve(t.Context(), setups, probe.None)
		if err != nil {
			t.Fatal(err)
		}
		after, err := g.Patched(patchOf(newVersion)).Reread(t.Context(), before)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(after[0].Engine.Version, " ", providersOf(after[0])); got != want {
			t.Errorf("%q: got %s, want %s", flag, got, want)
		}
	}
}
