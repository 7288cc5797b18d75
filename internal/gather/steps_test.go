package gather_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/report"
)

type files = gathertest.Files

const (
	backend  = "terraform {\n  backend \"s3\" {}\n}\n"
	lockFile = ".terraform.lock.hcl"
	settings = ".lockaudit.hcl"
	tofuLock = "provider \"registry.opentofu.org/hashicorp/null\" {\n  version = \"3.2.1\"\n}\n"
)

var (
	call = gathertest.Call
	need = gathertest.Need
	lock = gathertest.Lock
)

// rootsOf returns the roots that a gatherer's options ask for.
func rootsOf(t *testing.T, g *gather.Gatherer) []*facts.Root {
	t.Helper()
	roots, err := g.Roots(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return roots
}

// providersOf lists a root's providers by type, each with any locked version.
func providersOf(r *facts.Root) string {
	var words []string
	for _, p := range r.Providers {
		word := p.Address.Type
		if p.Entry != nil {
			word += "@" + p.Entry.Version.String()
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestPrepareTellsEachRootsEngine(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files           files
		engine, version string
		want            string
	}{
		"the lock file":  {files{lockFile: tofuLock}, "", "", "tofu 0.0.0"},
		"a .tofu file":   {files{"more.tofu": ""}, "", "", "tofu 0.0.0"},
		"other roots":    {files{"b/main.tf": "", "b/" + lockFile: tofuLock}, "", "", "tofu 0.0.0"},
		"a version file": {files{".opentofu-version": "1.9.0"}, "", "", "tofu 1.9.0"},
		"the config file wins over a version file": {
			files{".terraform-version": "1.9.0", settings: `engine_version = "1.5.7"`}, "", "", "terraform 1.5.7",
		},
		"flags win over the config file": {
			files{settings: "engine = \"terraform\"\nengine_version = \"1.5.7\""}, "tofu", "1.9.0", "tofu 1.9.0",
		},
		"a version alone is for the engine of most roots": {
			files{lockFile: tofuLock, settings: `engine_version = "1.9.0"`}, "", "", "tofu 1.9.0",
		},
		"a version is dropped with its engine": {
			files{settings: "engine = \"terraform\"\nengine_version = \"1.5.7\""}, "tofu", "", "tofu 0.0.0",
		},
	} {
		c.files["main.tf"] = backend
		opts := gathertest.Options()
		opts.Engine, opts.EngineVersion = c.engine, c.version
		g := c.files.Open(t, opts)
		setups, err := g.Prepare(g.Scope.Choose)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(setups[0].Engine.Name, " ", setups[0].Engine.Version); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestPrepareChecksTheSettings(t *testing.T) {
	t.Parallel()
	const noRootHas = "no root that is audited has x.tfvars; the name is relative to each root"
	for name, c := range map[string]struct {
		files            files
		varFiles         []string
		warning, failure string // how each begins
	}{
		"one root has the file": {files: files{"a/x.tfvars": ""}, varFiles: []string{"x.tfvars"}},
		"a flag names no file":  {files: files{}, varFiles: []string{"x.tfvars"}, failure: "--var-file: " + noRootHas},
		"a damaged module lock": {files: files{".lockaudit.modules.hcl": "{"}, failure: ".lockaudit.modules.hcl"},
		"a block for no root":   {files: files{settings: `root "c" { engine = "tofu" }`}, warning: settings},
		"a key names no file": {
			files:   files{settings: `var_files = ["x.tfvars"]`},
			warning: settings + ": " + noRootHas,
		},
		"a second config file": {
			files:   files{"b/" + settings: ""},
			warning: "not read, since a run has one config file: b/" + settings,
		},
		"a file outside the repository": {
			files:   files{settings: `var_files = ["../../x.tfvars"]`},
			failure: settings + `: "../../x.tfvars" cannot be a variables file of a`,
		},
	} {
		c.files["a/main.tf"], c.files["b/main.tf"] = backend, backend
		var warning, failure string
		opts := gathertest.Options()
		opts.VarFiles = c.varFiles
		opts.Warn = func(message string) { warning += message }
		g := c.files.Open(t, opts)
		if _, err := g.Prepare(g.Scope.Choose); err != nil {
			failure = err.Error()
		}
		if !begins(warning, c.warning) || !begins(failure, c.failure) {
			t.Errorf("%s: warns %q, and fails with %q", name, warning, failure)
		}
	}
}

// begins reports whether a message has a prefix. Only an empty message has the empty one.
func begins(message, prefix string) bool {
	return strings.HasPrefix(message, prefix) && (prefix != "" || message == "")
}

func TestResolveJoinsTheGraphAndTheLock(t *testing.T) {
	t.Parallel()
	r := files{
		"main.tf":   need("null", "~> 3.0") + call("m", "./m"),
		"m/main.tf": need("aws", ">= 5"),
		lockFile:    lock("null", "3.2.1") + lock("tls", "4.0.0"),
	}.Root(t)
	if got := providersOf(r); got != "aws null@3.2.1 tls@4.0.0" || !r.Whole() {
		t.Errorf("got %s, whole %v", got, r.Whole())
	}
}

func TestResolveLeavesSomeRootsUnread(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, version string
		want          report.GapKind
	}{
		{"main.tf", "0.13.7", report.EngineVersion},
		{"main.tf", "0.14.0", ""},
		{"a.tftest.hcl", "1.11.0", report.UnreadFile},
		{"a.tftest.hcl", "1.12.0", ""},
	} {
		opts := gathertest.Options()
		opts.EngineVersion = c.version
		r := files{c.file: "", lockFile: lock("null", "3.2.1")}.Run(t, opts).Roots[0]
		var got report.GapKind
		if r.Unread != nil {
			got = r.Unread.Kind
		}
		if got != c.want || r.Lock.Valid() != (c.want == "") {
			t.Errorf("%s on %s: got %q, with the lock %+v", c.file, c.version, got, r.Lock)
		}
	}
}

func TestResolveTellsWhetherTheStateIsUnseen(t *testing.T) {
	t.Parallel()
	for block, want := range map[string]bool{
		``:                               false,
		`backend "local" {}`:             false,
		`backend "local" { path = "x" }`: true,
		`backend "s3" {}`:                true,
		`cloud {}`:                       true,
	} {
		r := files{"main.tf": "terraform {\n" + block + "\n}", lockFile: lock("null", "3.2.1")}.Root(t)
		if r.StateUnseen != want {
			t.Errorf("%s: got %v", block, r.StateUnseen)
		}
	}
}

func TestResolveAsksAgainBeforeItBlamesARoot(t *testing.T) {
	t.Parallel()
	opts := gathertest.Options()
	opts.EngineVersion = ""
	g := files{
		"main.tf":            backend + `terraform { required_version = ">= 1.9" }`,
		".terraform-version": "latest",
	}.Open(t, opts)
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		t.Fatal(err)
	}
	ask := func(_ context.Context, s facts.Setup, dir string) facts.Setup {
		s.Engine.Source, s.Engine.Version = facts.FromBinary, constraint.Version{Major: 1, Minor: 5}
		if dir == s.Dir {
			s.Engine.Version.Minor = 9
		}
		return s
	}
	if got := g.Graphs.ProbeAndRead(t.Context(), setups[0], "elsewhere", ask).Engine.Version; got.Minor != 9 {
		t.Errorf("got %s", got)
	}
}

func TestARemedyRepeatsOnlyTheValuesThatItMay(t *testing.T) {
	t.Parallel()
	const unit = `terraform { source = "git::https://${get_env("TOKEN")}@example.com/m.git?ref=${get_env("REF")}" }`
	opts := gathertest.Options()
	opts.Env = []string{"REF=v1", "TOKEN=ci:hunter2", "OTHER=x"}
	got := strings.Join(files{"terragrunt.hcl": unit}.Run(t, opts).Roots[0].Rerun.Flags, " ")
	if want := "--engine-version 1.15.5 --platform linux_amd64 --env REF=v1 --env TOKEN --env OTHER"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVetLeavesItsInputAlone(t *testing.T) {
	t.Parallel()
	g := files{"main.tf": backend + need("null", "3.2.1"), settings: onlyAcme}.Open(t, gathertest.Options())
	roots := rootsOf(t, g)
	vetted, err := g.Vet(t.Context(), roots)
	if err != nil || len(vetted[0].Violations) != 1 || len(roots[0].Violations) != 0 {
		t.Errorf("got %v from %v, %v", vetted[0].Violations, roots[0].Violations, err)
	}
}

const onlyAcme = `policy { allow_providers = ["acme/*"] }`

func TestFactsHasTheIgnoresThatTheRootsUse(t *testing.T) {
	t.Parallel()
	const comment = "# lockaudit:ignore lock-missing why\n"
	repository := files{
		"a/main.tf": comment + backend + call("m", "../m"),
		"b/main.tf": comment + backend,
		"m/main.tf": comment + "locals {}",
		settings:    "ignore \"no-hashes\" {\n  reason = \"why\"\n  expires = \"2030-01-01\"\n}",
	}
	for dir, want := range map[string]string{
		".": ".lockaudit.hcl(expired) a/main.tf b/main.tf m/main.tf",
		"a": ".lockaudit.hcl(expired)(partly seen) a/main.tf m/main.tf(partly seen)",
	} {
		opts := gathertest.Options()
		opts.Paths = []string{dir}
		g := repository.Open(t, opts)
		run, err := g.Facts(rootsOf(t, g), time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, i := range run.Ignores {
			word := g.Workspace.Show(i.Pos.Filename)
			if i.Expired {
				word += "(expired)"
			}
			if !i.AllRootsSeen {
				word += "(partly seen)"
			}
			got = append(got, word)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", dir, got, want)
		}
	}
}

func TestAStepEndsWithItsContext(t *testing.T) {
	t.Parallel()
	g := files{"main.tf": backend}.Open(t, gathertest.Options())
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if roots, err := g.Resolve(ctx, setups, probe.None); roots != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", roots, err)
	}
}
