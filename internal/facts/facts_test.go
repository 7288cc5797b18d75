package facts_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

type files = gathertest.Files

var need, locked, call = gathertest.Need, gathertest.Lock, gathertest.Call

const lock = lockfile.Name

func TestDerive(t *testing.T) {
	twice := call("a", "./m") + call("b", "./m")
	for name, c := range map[string]struct {
		files                    files
		needs, demands, conflict int
		stale                    bool
	}{
		"a version that fits": {
			files{"main.tf": need("null", "~> 3.2"), lock: locked("null", "3.2.1")}, 1, 1, 0, false,
		},
		"a version that does not": {
			files{"main.tf": need("null", "~> 3.2"), lock: locked("null", "3.1.0")}, 1, 1, 0, true,
		},
		"an entry that nothing needs":   {files{"main.tf": "", lock: locked("null", "3.1.0")}, 0, 0, 0, false},
		"a need with no constraint":     {files{"main.tf": `provider "null" {}`}, 1, 0, 0, false},
		"a module that is called twice": {files{"main.tf": twice, "m/main.tf": need("null", ">= 3.0")}, 1, 1, 0, false},
		"a conflict is not stale too": {files{
			"main.tf":   need("null", ">= 3.0") + twice + call("c", "./n"),
			"m/main.tf": need("null", "< 3.0"),
			"n/main.tf": need("null", ">= 1.0"),
			lock:        locked("null", "3.2.1"),
		}, 3, 3, 2, false},
		"a pre-release that nothing names": {
			files{"main.tf": need("null", ">= 3.0"), lock: locked("null", "4.0.0-rc1")}, 1, 1, 0, true,
		},
		"a pre-release that an unseen module names": {
			files{"main.tf": need("null", ">= 3.0") + call("a", "acme/a/null"), lock: locked("null", "4.0.0-rc1")}, 1,
			1, 0, false,
		},
	} {
		r := c.files.Root(t)
		if p := r.Providers[0]; len(p.Requirements) != c.needs || len(p.Constraints) != c.demands ||
			len(p.Conflict) != c.conflict || r.Stale(p) != c.stale {
			t.Errorf("%s: %d needs, %d demands, a conflict of %d, stale %t",
				name, len(p.Requirements), len(p.Constraints), len(p.Conflict), r.Stale(p))
		}
	}
}

func TestWithLockLeavesTheRootAsItWas(t *testing.T) {
	r := files{"main.tf": need("null", "~> 3.2"), lock: locked("null", "3.1.0")}.Root(t)
	mended, _ := lockfile.Parse(lock, []byte(locked("null", "3.2.1")))
	if trial := r.WithLock(mended); trial.Stale(trial.Providers[0]) || !r.Stale(r.Providers[0]) {
		t.Errorf("the trial has %v, and the root %v", trial.Providers[0].Entry.Version, r.Providers[0].Entry.Version)
	}
}

func TestCommand(t *testing.T) {
	for _, c := range []struct {
		kind      facts.Kind
		dir, want string
	}{
		{facts.Kind{}, ".", "tofu get"},
		{facts.Kind{}, "envs/my prod", "tofu -chdir=" + render.ShellWord("envs/my prod") + " get"},
		{facts.TerragruntUnit, ".", "terragrunt run --tf-path=tofu --no-auto-init --working-dir=. -- get"},
		{
			facts.TerragruntUnit, "a;b",
			"terragrunt run --tf-path=tofu --no-auto-init --working-dir=" + render.ShellWord("a;b") + " -- get",
		},
	} {
		r := facts.Root{Setup: facts.Setup{
			WorkDir: "repo", Dir: path.Join("repo", c.dir), Kind: c.kind, Engine: facts.Engine{Name: lockfile.OpenTofu},
		}}
		if got := r.Command(facts.Get); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestGaps(t *testing.T) {
	for name, c := range map[string]struct {
		files        files
		then         func(*facts.Root)
		kind         report.GapKind
		remedy       string
		whole, fatal bool
	}{
		"a remote module": {
			files:  files{"main.tf": call("a", "acme/a/null")},
			kind:   report.RemoteModule,
			remedy: "pass --online, or run terraform get",
		},
		"an encrypted file": {
			files: files{"main.tf": "\x00GITCRYPT\x00"}, kind: report.UnreadFile, remedy: "git-crypt unlock",
		},
		"only .tofu files": {
			files:  files{"main.tofu": ""},
			then:   func(r *facts.Root) { r.Graph.Empty = true },
			kind:   report.UnreadFile,
			remedy: "pass --engine tofu",
			whole:  true,
		},
		"a unit's source": {files: files{"terragrunt.hcl": `terraform { source = get_env("SOURCE") }`},
			kind:   report.TerragruntUnit,
			remedy: "pass --env SOURCE=VALUE"},
		"no engine version": {files: files{"main.tf": `terraform { required_version = ">= 1.5" }`},
			then: func(r *facts.Root) { r.Engine.Source = facts.NotKnown },
			kind: report.EngineVersion, remedy: "name the version that CI uses", whole: true},
		"a failed look-up": {files: files{"main.tf": need("null", "~> 3.2")},
			kind:   report.LookupFailed,
			remedy: "try again",
			whole:  true,
			fatal:  true,
			then: func(r *facts.Root) {
				r.Providers[0].Published = &facts.Published{LookupError: &diag.Diagnostic{Hint: "try again"}}
			}},
	} {
		r := c.files.Root(t)
		if c.then != nil {
			c.then(r)
		}
		gaps := r.Gaps()
		if len(gaps) != 1 || gaps[0].Kind != c.kind || !strings.HasPrefix(gaps[0].Remedy, c.remedy) ||
			r.Whole() != c.whole || facts.Unfinished(gaps[0]) != c.fatal {
			t.Errorf("%s: whole %t, gaps %+v", name, r.Whole(), gaps)
		}
	}
}

func TestALineInARemoteModuleIsShownAtTheUsersCall(t *testing.T) {
	r := files{
		"main.tf": "\n" + call("a", "acme/a/null"),
		".terraform/modules/modules.json": `{"Modules": [{"Key": "a", "Source": "acme/a/null", "Version": "1.0.0", ` +
			`"Dir": ".terraform/modules/a"}]}`,
		".terraform/modules/a/main.tf":   call("b", "./b"),
		".terraform/modules/a/b/main.tf": need("null", "~> 3.2"),
	}.Root(t)
	d := r.Providers[0].Requirements[0]
	if s := r.Site(d.Module, d.Pos); s.At.String() != "acme/a/null@1.0.0/b/main.tf:3" ||
		s.Own.String() != "main.tf:3" || s.Via != "module.a.module.b" || !s.Downloaded() {
		t.Errorf("%+v", s)
	}
}

func TestForeign(t *testing.T) {
	const hashicorp, acme = "registry.terraform.io/hashicorp/null", "registry.terraform.io/acme/null"
	for _, c := range []struct {
		source, entry, version string
		foreign                bool
	}{
		{"hashicorp/null", hashicorp, "1.9.1", true},
		{"acme/null", acme, "1.11.5", true},
		{acme, acme, "1.11.5", false},
		{hashicorp, hashicorp, "1.9.1", false},
		{hashicorp, hashicorp, "1.11.5", true},
		{"hashicorp/null", "registry.opentofu.org/hashicorp/null", "1.11.5", false},
	} {
		opts := gathertest.Options()
		opts.Engine, opts.EngineVersion = "tofu", c.version
		r := files{
			"main.tf": fmt.Sprintf("terraform {\nrequired_providers {\nnull = { source = %q }\n}\n}", c.source),
			lock:      fmt.Sprintf(`provider %q { version = "3.2.1" }`, c.entry),
		}.Run(t, opts).Roots[0]
		if got := len(r.LockedForOtherEngine()) > 0; got != c.foreign {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestCheckProvider(t *testing.T) {
	roots := []*facts.Root{files{"main.tf": need("random", "~> 3.2")}.Root(t)}
	for word, want := range map[string]string{
		"random": "<nil>", "HashiCorp/Random": "<nil>", "registry.terraform.io/hashicorp/random": "<nil>",
		"randon":     `nothing that could be seen needs or locks "randon": did you mean random?`,
		"engin":      `nothing that could be seen needs or locks "engin": did you mean engine?`,
		"kubernetes": `nothing that could be seen needs or locks "kubernetes"`,
	} {
		if got := fmt.Sprint(facts.CheckProvider(roots, word, "engine")); got != want {
			t.Errorf("%s: %s", word, got)
		}
	}
}

func TestAStackHasItsOwnCommands(t *testing.T) {
	r := files{"main.tf": ""}.Root(t)
	r.Kind = facts.Stack
	for _, c := range []struct {
		command facts.EngineCommand
		want    string
	}{
		{facts.Get, "terraform stacks init"},
		{facts.Init, "terraform stacks init"},
		{facts.InitUpgrade, "terraform stacks init -upgrade"},
		{new(facts.Root).InitInCI(), "terraform stacks validate"},
		{facts.ProvidersLock("-platform=linux_amd64"), "terraform stacks providers-lock -platform=linux_amd64"},
		{facts.ShowVersion, "terraform version -json"},
	} {
		if got := r.Command(c.command); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAwaitsRecord(t *testing.T) {
	const moduleLock = `format_version = 1
		module "https://example.com/dns.tar.gz" "" {
			engine = %q
			hash   = "m1:9DoegE6iyti8USlkaJmwugi63ya+qyzKfqn34aR7asI="
			files  = 1
			folder "." {}
		}`
	for _, c := range []struct {
		source, lockedFor string
		want              bool
	}{
		{"acme/a/null", "", true},
		{"acme/a/null", "terraform", true},
		{"acme/a/null", "tofu", false}, // that takes lock-modules --engine
		{"./a", "", false},
		{"hg::https://example.com/a", "", true},
	} {
		all := files{"main.tf": call("a", c.source), "a/main.tf": ""}
		if c.lockedFor != "" {
			all[".lockaudit.modules.hcl"] = fmt.Sprintf(moduleLock, c.lockedFor)
		}
		if got := all.Root(t).AwaitsRecord(); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestSharedHashes(t *testing.T) {
	entry := func(hashes string) *lockfile.Entry {
		e := new(lockfile.Entry)
		for h := range strings.FieldsSeq(hashes) {
			e.Hashes = append(e.Hashes, lockfile.Hash(h))
		}
		return e
	}
	for _, c := range []struct{ a, b, want string }{
		{"h1:a zh:a", "h1:a zh:b", "[h1:a]"},
		{"h1:a zh:manifest", "h1:b zh:manifest", "[]"},
		{"zh:a zh:manifest", "zh:a zh:manifest", "[zh:a zh:manifest]"},
		{"h9:a", "h9:a", "[]"},
	} {
		if got := fmt.Sprint(facts.SharedHashes(entry(c.a), entry(c.b))); got != c.want {
			t.Errorf("%s and %s share %s, want %s", c.a, c.b, got, c.want)
		}
	}
}
