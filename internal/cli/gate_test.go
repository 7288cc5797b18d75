package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/view"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// pullRequest is a change to the repository of [newBranch].
type pullRequest struct {
	before, edit map[string]string
	run, want    string
}

// open makes the repository, and leaves the change in its working tree.
func (p pullRequest) open(t *testing.T) *site {
	s := newBranch(t, p.before)
	for name, content := range p.edit {
		s.write(name, content)
	}
	s.sh(p.run)
	return s
}

// review is [site.audit] against main, with the engine left to detection.
func (s *site) review(args ...string) *report.Report {
	s.Helper()
	got, result := s.lockaudit(append([]string{"--format=json", "--base=main"}, args...)...), new(report.Report)
	if err := json.Unmarshal([]byte(got.stdout), result); err != nil {
		s.Fatalf("%v: %v\n%s", got.status, err, got.stderr)
	}
	return result
}

const (
	configFile = ".lockaudit.hcl"
	lockOfA    = "envs/a/" + lockfile.Name
	needsNewer = "@need hashicorp/random >= 3.6\n" // than envs/a and envs/b have
	toTofu     = "sed s/terraform.io/opentofu.org/ " + lockOfA + " >x && mv x " + lockOfA
)

func TestNoChangeSlipsPastTheGate(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	const (
		stale    = "stale-selection envs/a"
		weakened = stale + "; gate-weakened"
		remote   = "@call x \"acme/net/aws\"; version = \"1.0.0\"\n"
	)
	breaking := func(config string) files { return files{"envs/a/x.tf": needsNewer, configFile: config} }
	unseen := files{"x/main.tf": backend + remote, "x/" + lockfile.Name: "@lock hashicorp/null 3.2.1\n"}
	for name, c := range map[string]pullRequest{
		"a root that only its lock marks loses it": {run: "rm " + lockOfA, want: "lock-missing envs/a"},
		"an example calls a root": {
			edit: files{"envs/a/x.tf": needsNewer, "examples/x/main.tf": `@call a "../../envs/a"`}, want: stale,
		},
		"an example calls a root with no lock": {
			edit: files{"examples/x/main.tf": `@call a "../../envs/a"`},
			run:  "rm " + lockOfA,
			want: "lock-missing envs/a",
		},
		"a root calls a root that keeps its lock": {
			edit: files{"envs/a/x.tf": needsNewer, "envs/c/x.tf": `@call a "../a"`}, want: stale,
		},
		"a root becomes a module": {
			edit: files{"envs/b/x.tf": `@call a "../a"`}, run: "rm " + lockOfA,
		},
		"a root moves among the examples": {
			run: "mkdir examples && rm " + lockOfA + " && mv envs/a examples/", want: "lock-missing examples/a",
		},
		"a root loses its code": {run: "rm envs/a/main.tf", want: "lock-unclaimed"},
		"git is told to ignore a root": {
			edit: files{"envs/a/main.tf": needsNewer, ".gitignore": "/envs/a/\n"}, want: stale,
		},

		"an exclude": {edit: breaking(`exclude = ["envs/a"]`), want: weakened},
		"a wider exclude": {
			before: files{configFile: `exclude = ["*/x"]`, "a/b/x/main.tf": ""},
			edit:   files{configFile: `exclude = ["**/x"]`},
			want:   "gate-weakened",
		},
		"a narrower exclude": {
			before: files{configFile: `exclude = ["envs"]`}, edit: breaking(`exclude = ["envs/a"]`),
		},
		"a broken root is excluded": {edit: files{configFile: `exclude = ["envs/stale"]`}, want: "gate-weakened"},
		"an exclude is lifted": {
			before: files{configFile: `exclude = ["envs/stale"]`}, run: "rm " + configFile,
		},
		"a rule is turned off": {
			edit: breaking(`rule "stale-selection" { severity = "off" }`), want: weakened,
		},
		"the warning itself is off": {
			edit: breaking(`rule "gate-weakened" { severity = "off" }`), want: weakened,
		},
		"a strict config file is deleted": {
			before: files{configFile: `rule "no-hashes" { severity = "error" }`},
			run:    "rm " + configFile,
			want:   "gate-weakened",
		},
		"a rule was off before": {
			before: files{configFile: `rule "stale-selection" { severity = "off" }`},
			edit:   files{"envs/a/x.tf": needsNewer},
		},
		"the role library": {edit: breaking(`root "envs/a" { role = "library" }`), want: weakened},
		"the role root is taken away": {
			before: files{
				configFile:                     `root "modules/dns" { role = "root" }`,
				"modules/dns/" + lockfile.Name: lockOf("3.5.1", "h1:a h1:b zh:a zh:b"),
			},
			edit: files{configFile: "", "modules/dns/" + lockfile.Name: ""},
			want: "provider-not-locked modules/dns; gate-weakened",
		},
		"a move into an excluded folder": {
			before: files{configFile: `exclude = ["old"]`},
			run:    "mkdir old && rm " + lockOfA + " && mv envs/a old/",
			want:   "lock-missing old/a",
		},
		"a move into a folder of libraries": {
			before: files{configFile: `root "lib/*" { role = "library" }`},
			run:    "mkdir lib && rm " + lockOfA + " && mv envs/a lib/",
			want:   "lock-missing lib/a",
		},
		"a move from one excluded folder to another": {
			before: files{configFile: `exclude = ["envs/a", "old"]`, "envs/a/b.tf": backend},
			run:    "mkdir old && rm " + lockOfA + " && mv envs/a old/",
		},

		"the other engine's lock": {run: toTofu, want: "engine-switched envs/a"},
		"its setting goes with it": {
			before: files{configFile: `root "envs/a" { engine = "terraform" }`},
			run:    toTofu + "; rm " + configFile,
			want:   "engine-switched envs/a",
		},
		"a setting announces it":   {edit: files{configFile: `root "envs/a" { engine = "tofu" }`}, run: toTofu},
		"a version file announces": {edit: files{"envs/a/.opentofu-version": "1.11.5\n"}, run: toTofu},
		"a version file, and no new lock": {
			edit: files{"envs/a/.opentofu-version": "1.11.5\n"}, want: "engine-switched envs/a",
		},
		"a setting, and no new lock": {
			edit: files{configFile: `root "envs/a" { engine = "tofu" }`}, want: "lock-host-mismatch envs/a",
		},

		"a remote module is added": {edit: files{"envs/a/x.tf": remote}, want: "newly-unknown envs/a"},
		"only the other engine's files": {
			before: files{configFile: `engine = "terraform"`},
			run:    "mv envs/a/main.tf envs/a/main.tofu",
			want:   "newly-unknown envs/a",
		},
		"a root was unknown before": {
			before: files{"envs/a/x.tf": remote}, edit: files{"envs/a/y.tf": "locals {}"},
		},
		"an unseen module's entry goes": {
			before: unseen, edit: files{"x/" + lockfile.Name: ""}, want: "provider-not-locked x",
		},
		"it goes as that module changes": {
			before: unseen,
			edit: files{
				"x/" + lockfile.Name: "", "x/main.tf": backend + strings.Replace(remote, "1.0.0", "2.0.0", 1),
			},
		},

		"old hashes under a new address": {
			edit: files{"envs/a/main.tf": "@need acme/random\n"},
			run:  "sed s,hashicorp/,acme/, " + lockOfA + " >x && mv x " + lockOfA,
			want: "hash-mismatch envs/a",
		},
		"one old hash of two": {
			edit: files{lockOfA: lockOf("3.7.0", "h1:a h1:new zh:a zh:b zh:manifest")}, want: "hash-mismatch envs/a",
		},
		"a copy with a new version": {
			edit: files{"envs/d/main.tf": needsNewer, "envs/d/" + lockfile.Name: lockOf("3.7.0", "h1:c h1:d")},
			want: "hash-mismatch envs/d",
		},
		"old hashes beside a new set": {
			edit: files{lockOfA: lockOf("3.6.0", "h1:a h1:b h1:c h1:d zh:c zh:d")}, want: "foreign-hash envs/a",
		},
		"a hand edit is undone": {
			before: files{lockOfA: lockOf("3.6.0", "h1:a h1:b zh:a zh:b zh:manifest")},
			run:    "cp envs/b/" + lockfile.Name + " envs/a/",
			want:   "provider-downgraded envs/a",
		},

		"a unit's dependency is renamed": {
			before: files{
				"u/terragrunt.hcl": `dependencies { paths = ["../v"] }`,
				"u/main.tf":        "",
				"v/terragrunt.hcl": "",
				"v/main.tf":        "",
			},
			run:  "mv v w",
			want: "invalid-config u",
		},
		"a unit with a remote source loses its lock": {
			before: files{
				"u/terragrunt.hcl":   `terraform { source = "tfr:///acme/net/aws?version=1.0.0" }`,
				"u/" + lockfile.Name: "@lock hashicorp/null 3.2.1\n",
			},
			run: "rm u/" + lockfile.Name, want: "lock-missing u",
		},

		"a new stray lock": {
			edit: files{"modules/dns/" + lockfile.Name: "@lock hashicorp/random 3.5.1"}, want: "lock-unclaimed",
		},
		"an old stray lock": {
			before: files{"old/" + lockfile.Name: "@lock hashicorp/random 3.5.1"}, edit: files{"README.md": "a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.open(t)
			if got := brought(s.review()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if got := brought(s.review("--only-changed")); got != c.want {
				t.Errorf("with --only-changed: got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALoweredSeverityStillFailsItsOwnChange(t *testing.T) {
	t.Parallel()
	s := pullRequest{
		edit: map[string]string{"envs/a/x.tf": needsNewer, configFile: `rule "stale-selection" { severity = "note" }`},
	}.open(t)
	s.shows(s.expect(ExitFound, "--base=main"), "error[stale-selection]", "lowers stale-selection from error to note")
	s.expect(ExitClean)

	s.write(configFile, `ignore "stale-selection" { reason = "Relocked after the freeze" }`)
	s.shows(s.expect(ExitClean, "--base=main"), "Relocked after the freeze")
}

func TestANearerConfigFileHidesNothing(t *testing.T) {
	t.Parallel()
	s := pullRequest{
		edit: map[string]string{"envs/a/x.tf": needsNewer, "envs/" + configFile: `exclude = ["a"]`},
	}.open(t)
	if got := brought(s.review("envs")); got != "stale-selection envs/a; gate-weakened" {
		t.Errorf("got %q", got)
	}
}

func TestAReviewOfNoChangeSaysSo(t *testing.T) {
	t.Parallel()
	s := newBranch(t, nil)
	s.shows(s.expect(ExitClean, "--base=main"), "nothing differs from the merge base")
	s.write("README.md", "a")
	if output := s.expect(ExitClean, "--base=main"); strings.Contains(output, "nothing differs") {
		t.Error(output)
	}
}

func TestASeverityThatWasSetIsNotLowered(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.callModules()
	s.lockModules(ExitClean)
	s.expect(ExitClean, "--fail-on=warning")
	s.write(configFile, `rule "module-unlocked" { severity = "error" }`)
	s.shows(s.expect(ExitFound), "error[module-unlocked]")
}

func TestOneEnginesVersionIsNotTheOthers(t *testing.T) {
	t.Parallel()
	s := pullRequest{before: map[string]string{configFile: `engine_version = "1.15.5"`}, run: toTofu}.open(t)
	for _, root := range s.review().Roots {
		if known := root.EngineVersion == "1.15.5"; known != (root.Engine == "terraform") ||
			known == (root.Path == "envs/a") {
			t.Errorf("%s is run with %s %q", root.Path, root.Engine, root.EngineVersion)
		}
	}
}

func TestASparseCheckoutIsAGap(t *testing.T) {
	t.Parallel()
	s := pullRequest{
		edit: map[string]string{"modules/dns/versions.tf": needsNewer},
		run:  "git commit -qam change && git sparse-checkout set modules envs/c",
	}.open(t)
	if gaps := s.review().Unsearched; len(gaps) != 1 || gaps[0].Kind != report.NotCheckedOut ||
		!strings.Contains(gaps[0].Reason, "envs/a, envs/b, envs/stale") {
		t.Errorf("%+v", gaps)
	}
	s.expect(ExitIncomplete, "--base=main", "--strict")
	s.expect(ExitIncomplete, "--base=main", "--strict", "modules/dns") // its callers may be anywhere
	s.expect(ExitClean, "--base=main", "--strict", "envs/c")
	s.shows(s.expect(ExitClean, "affected", "--base=main"), "not searched: 3 folders")

	s.sh("git sparse-checkout set envs/c")
	if result := s.review("envs/c"); result.Roots[0].Verdict != report.Unknown ||
		brought(result) != "newly-unknown envs/c" {
		t.Errorf("with its module left out: %+v, %s", result.Roots, brought(result))
	}
}

// commitAll makes main of what the site holds, and leaves it on a branch.
func (s *site) commitAll() {
	s.sh("git init -q; git checkout -qB main; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm " +
		"base; git checkout -qb change")
}

func TestAMovedTagIsNeverOld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	store := s.callModules()
	s.lockModules(ExitClean)
	s.commitAll()
	s.sh("cd " + store + "; echo 'locals {}' >bucket/more.tf; " + commitAndTag)
	s.write("app/more.tf", "locals {}")
	s.shows(s.expect(ExitFound, "--base=main", "--online"), "error[module-changed]")

	s.sh("rm .lockaudit.modules.hcl")
	s.shows(s.expect(ExitFound, "--base=main", "--online"), "error[module-changed]")
	s.shows(s.expect(ExitClean, "--base=main"), "warning[newly-unknown]")

	s.lockModules(ExitClean)
	s.shows(s.expect(ExitClean, "--base=main"), "warning[module-changed]", "with other content in the module lock")
	s.shows(s.expect(ExitClean, "affected", "--base=main"), "app")
}

func TestAnAddedHashOfNoPackage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("app/main.tf", backend+"@need hashicorp/null ~> 3.2")
	s.fix(ExitClean, "--platform=linux_amd64")
	s.commitAll()
	lock := s.lock("app")
	genuine := registrytest.Package{Provider: "hashicorp/null", Version: "3.2.1", Platform: "windows_amd64"}.H1()
	for hash, want := range map[lockfile.Hash]string{
		genuine: "", lockfile.Hash("h1:" + strings.Repeat("A", 43) + "="): "foreign-hash app",
	} {
		s.writeLock("app", strings.Replace(lock, "[\n", "[\n    \""+string(hash)+"\",\n", 1))
		if got := brought(s.review("--online", "--only-changed", "--platform=linux_amd64")); got != want {
			t.Errorf("%s: got %q, want %q", hash, got, want)
		}
	}
}

func TestModuleChangesAreSummedUp(t *testing.T) {
	t.Parallel()
	calls := func(version, tag, more string) string {
		return "@call net \"acme/net/aws\"; version = \"" + version +
			"\"\n@call dns \"git::https://git.example.com/dns.git?ref=" + tag + "\"\n" + more
	}
	s := pullRequest{
		before: map[string]string{
			"modules/dns/x.tf": calls("1.4.0", "v2.1.0", `@call old "acme/old/aws"; version = "0.1.0"`),
		},
		edit: map[string]string{"modules/dns/x.tf": calls("2.0.0", "v2.0.0", "")},
	}.open(t)
	var got []string
	for _, c := range s.review().Base.ModuleChanges {
		got = append(got, c.From+">"+c.To)
		if !slices.Equal(c.Roots, []string{"envs/a", "envs/b", "envs/c"}) {
			t.Errorf("%+v", c)
		}
	}
	if want := []string{"v2.1.0>v2.0.0", "1.4.0>2.0.0", "0.1.0>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	s.shows(s.expect(ExitClean, "--base=main"), "acme/net/aws 1.4.0 to 2.0.0, a major, in 3 roots", "a downgrade")
	s.shows(s.expect(ExitClean, "--base=main", "--format=markdown"), "Module changes", "a major")
}

func TestAffected(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	const callers, all = "envs/a envs/b envs/c", "envs/a envs/b envs/c envs/stale"
	unit := files{
		"live/root.hcl": "locals {}", "common/size.yaml": "1", "common/other.yaml": "1",
		"live/app/terragrunt.hcl": "include { path = find_in_parent_folders(\"root.hcl\") }\nterraform { source = " +
			"\"../../modules//old\" }\n" +
			`inputs = { size = yamldecode(file("../../common/size.yaml")) }`,
	}
	stack := files{
		"live/terragrunt.stack.hcl": "unit \"app\" {\nsource = \"../units/app\"\npath = \"app\"\n}",
		"units/app/terragrunt.hcl":  `terraform { source = "${get_repo_root()}/modules//old" }`,
	}
	components := files{"s/a.tfcomponent.hcl": `component "a" { source = "../modules/old" }`}
	for name, c := range map[string]pullRequest{
		"nothing":                 {},
		"a file outside them all": {edit: files{"README.md": "a", "envs/README.md": "a"}},
		"a root's own file":       {edit: files{"envs/b/policies/read.json": "{}"}, want: "envs/b"},
		"a module's template":     {edit: files{"modules/dns/templates/zone.tpl": "a"}, want: callers},
		"a template is deleted": {
			before: files{"modules/dns/t/zone.tpl": "a"}, run: "rm -r modules/dns/t", want: callers,
		},
		"a module's module": {
			before: files{"modules/old/x.tf": `@call x "../dns"`}, edit: files{"modules/dns/a.tpl": "a"}, want: all,
		},
		"a module is deleted": {run: "rm -r modules/dns", want: callers},
		"an excluded module": {
			before: files{configFile: `exclude = ["modules"]`}, edit: files{"modules/dns/a.tpl": "a"}, want: callers,
		},
		"a computed source": {
			before: files{"envs/a/x.tf": "locals { to = \"../../modules/old\" }\n@call x local.to"},
			edit:   files{"modules/old/a.tpl": "a"},
			want:   "envs/a envs/stale",
		},
		"a root is deleted":       {run: "rm -r envs/a"},
		"a root is moved":         {run: "mv envs/a envs/z", want: "envs/z"},
		"a library":               {edit: files{"modules/new/main.tf": ""}},
		"a file that git ignores": {before: files{".gitignore": "*.log"}, edit: files{"envs/a/a.log": "a"}},
		"a version file":          {edit: files{"envs/.terraform-version": "1.9.8"}, want: all},
		"another tool's version": {
			before: files{".tool-versions": "terraform 1.9.8\nnodejs 22.0.0"},
			edit:   files{".tool-versions": "terraform 1.9.8\nnodejs 24.0.0"},
		},
		"one root's setting": {
			edit: files{configFile: `root "envs/b" { platforms = ["linux_arm64"] }`}, want: "envs/b",
		},
		"a comment in the config": {edit: files{configFile: "# a"}},
		"a shared variables file": {
			before: files{configFile: `root "envs/b" { var_files = ["../all.tfvars"] }`, "envs/all.tfvars": ""},
			edit:   files{"envs/all.tfvars": "a = 1"},
			want:   "envs/b",
		},
		"that file is deleted": {
			before: files{configFile: `root "envs/b" { var_files = ["../all.tfvars"] }`, "envs/all.tfvars": ""},
			run:    "rm envs/all.tfvars",
			want:   "envs/b",
		},
		"a stand-in": {
			before: files{configFile: `root "envs/b" { generated = { "p.tf" = "ci/p.tf" } }`, "ci/p.tf": ""},
			edit:   files{"ci/p.tf": "# a"},
			want:   "envs/b",
		},
		"a unit's parent":        {before: unit, edit: files{"live/root.hcl": "# a"}, want: "live/app"},
		"that parent is deleted": {before: unit, run: "rm live/root.hcl", want: "live/app"},
		"a unit's inputs":        {before: unit, edit: files{"common/size.yaml": "2"}, want: "live/app"},
		"a file beside those":    {before: unit, edit: files{"common/other.yaml": "2"}},
		"a unit's source":        {before: unit, edit: files{"modules/old/a.tpl": "a"}, want: "envs/stale live/app"},
		"a Terragrunt stack": {
			before: stack, run: "echo '# a' >>live/terragrunt.stack.hcl", want: "live/.terragrunt-stack/app",
		},
		"a stack's template": {
			before: stack, edit: files{"units/app/a.tpl": "a"}, want: "live/.terragrunt-stack/app",
		},
		"a component of a Stack": {before: components, edit: files{"modules/old/a.tpl": "a"}, want: "envs/stale s"},
		"the target of a link": {
			before: files{"shared/v.txt": ""},
			run: "ln -s ../../shared/v.txt modules/old/v.tf && git add -A && git commit -qm link && git branch -f " +
				"main && echo >shared/v.txt",
			want: "envs/stale",
		},
		"a name that needs quotes": {edit: files{"envs/my prod/main.tf": backend}, want: "envs/my prod"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := c.open(t).lockaudit("affected", "--base=main")
			if roots := strings.ReplaceAll(strings.TrimSpace(got.stdout), "\n", " "); got.status != ExitClean ||
				roots != c.want {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}

func TestAffectedTakesPathsAndTheEnvironment(t *testing.T) {
	t.Parallel()
	s := pullRequest{before: map[string]string{"ci.tfvars": ""}, edit: map[string]string{"ci.tfvars": "a = 1"}}.open(t)
	s.shows(s.expect(ExitClean, "affected", "--base=main", "--format=json"), `"roots": []`)
	s.setenv("TF_CLI_ARGS_init=-var-file=../../ci.tfvars")
	var list view.Affected
	must(t, json.Unmarshal([]byte(s.expect(ExitClean, "affected", "--base=main", "--format=json", "envs/b")), &list))
	if want := []view.AffectedRoot{{Path: "envs/b", Engine: lockfile.Terraform}}; !slices.Equal(list.Roots, want) {
		t.Errorf("got %+v", list)
	}
	s.shows(s.expect(ExitCannotRun, "affected"), "--base origin/main")
	s.shows(s.expect(ExitCannotRun, "--only-changed"), "--base origin/main")
}

// threeRoots commits the roots a, b and c with a config file, and returns the flags of a gate that starts with no
// cache.
func threeRoots(t *testing.T, config string) (s *site, gate []string) {
	s = newSite(t)
	for _, root := range []string{"a", "b", "c"} {
		s.write(root+"/main.tf", backend+"@need hashicorp/random >= 3.5; hashicorp/null\n")
		s.write(root+"/"+lockfile.Name, "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.5.1\n")
	}
	s.write(configFile, config)
	s.commitAll()
	return s, []string{"--online", "--only-changed", "--no-cache"}
}

func TestOnlyChangedPaysForWhatIsTouched(t *testing.T) {
	t.Parallel()
	s, gate := threeRoots(t, "")

	s.write("README.md", "a")
	s.registry.ForgetRequests()
	if result := s.review(gate...); len(result.Roots) > 0 || result.Base.LeftOut != 3 ||
		len(s.registry.Requests("")) > 0 {
		t.Errorf("%+v, after %v", result, s.registry.Requests(""))
	}
	s.write("a/more.tf", "locals {}")
	if result := s.review(gate...); len(result.Roots) != 1 || result.Base.LeftOut != 2 || s.downloads() > 0 {
		t.Errorf("%+v, after %d downloads", result, s.downloads())
	}
	s.write("b/"+lockfile.Name, "@lock hashicorp/null 3.2.1\n"+lockOf("3.6.0", "h1:x"))
	if got := brought(s.review(gate...)); got != "hash-mismatch b" || len(s.registry.Requests("hashicorp/null")) > 0 {
		t.Errorf("got %q, after %v", got, s.registry.Requests(""))
	}
}

func TestAUnitIsAffectedByWhatItsUnknownSourceMayStandFor(t *testing.T) {
	t.Parallel()
	s := pullRequest{
		before: map[string]string{
			"u/terragrunt.hcl":   `terraform { source = "../stages//${get_env("STAGE", "dev")}" }`,
			"stages/dev/main.tf": "locals {}",
		},
		edit: map[string]string{"stages/dev/main.tf": needsNewer},
	}.open(t)
	if got := s.expect(ExitClean, "affected", "--base=main"); got != "u\n" {
		t.Errorf("got %q", got)
	}
}

func TestLookingAheadAsksForNothingMore(t *testing.T) {
	t.Parallel()
	s, gate := threeRoots(t, `exclude = ["c"]`)
	const moved = "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0\n"

	s.write("c/"+lockfile.Name, moved)
	s.registry.ForgetRequests()
	s.review(gate...)
	if len(s.registry.Requests("")) > 0 {
		t.Errorf("an excluded root cost %v", s.registry.Requests(""))
	}
	s.write("a/"+lockfile.Name, moved)
	s.review(append(gate, "b")...)
	if len(s.registry.Requests("")) > 0 {
		t.Errorf("a root outside the path cost %v", s.registry.Requests(""))
	}
	s.review(gate...)
	if len(s.registry.Requests("/versions$")) != 1 || len(s.registry.Requests(`\.zip$`)) != 1 {
		t.Errorf("one entry cost %v", s.registry.Requests(""))
	}
}
