package enginetest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

var (
	upgradeRounds = flag.Uint64("upgrade-rounds", 6,
		"how many random repositories the tests of upgrade and pin make for each engine")
	upgradeSeed = flag.Uint64("upgrade-seed", 1, "the seed of the first of those")
)

// TestUpgradeDoesNoHarm runs upgrade with random targets on random repositories. After exit status 0, it demands that:
//   - a folder which passed the real init in a clean checkout still does, with an h1 for each platform that had one;
//   - what init selects there has changed exactly as the account says, and the chosen roots are at the target.
//
// After any other status, no byte may have changed.
func TestUpgradeDoesNoHarm(t *testing.T) { playRounds(t, (*upgradeRound).upgrade) }

// TestPinDoesNoHarm demands the same of pin, and that init selects just what it did before.
func TestPinDoesNoHarm(t *testing.T) { playRounds(t, (*upgradeRound).pin) }

func playRounds(t *testing.T, play func(*upgradeRound)) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		base, tally := clitest.NewSiteFor(t, e), map[string]int{}
		for _, release := range someReleases() {
			base.Registry.PublishRelease(release)
		}
		for module, versions := range movingModules {
			for version, code := range versions {
				base.Registry.PublishModule("acme/"+module+"/aws", version,
					map[string]string{"main.tf": clitest.Expand(base, code, e.Name)})
			}
		}
		for seed := *upgradeSeed; seed < *upgradeSeed+*upgradeRounds; seed++ {
			t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
				s := base.In(t, t.TempDir())
				play(&upgradeRound{Site: s, Rand: rand.New(rand.NewPCG(seed, uint64(len(e.Name)))), tally: tally})
			})
		}
		t.Log(tally)
		if tally["inits"] == 0 && *upgradeRounds >= 6 {
			t.Error("the command has changed nothing, so nothing was tested")
		}
	})
}

// movingModules has a module that follows a provider, one that never does, and one that brings in the first and needs
// another provider.
var movingModules = map[string]map[string]string{
	"net": {
		"1.0.0": "@need acme/b 1.0.0",
		"1.1.0": "@need acme/b ~> 1.0",
		"1.2.0": "@need acme/b >= 1.1, < 2.0",
		"2.0.0": "@need acme/b >= 2.0",
	},
	"stuck": {
		"1.0.0": "@need acme/c ~> 1.0",
		"1.1.0": "@need acme/c ~> 1.1",
		"1.2.0": "",
		"2.0.0": "@need acme/c < 2.0\nvariable \"new\" {}",
	},
	"app": {
		"1.0.0": `@call net "acme/net/aws"; version = "1.1.0"`,
		"1.1.0": "@need acme/c\n" + `@call net "acme/net/aws"; version = "~> 1.0"`,
		"1.2.0": `@call net "acme/net/aws"; version = "1.2.0"`,
		"2.0.0": "@need acme/a >= 2.0\n" + `@call net "acme/net/aws"; version = "~> 2.0"`,
	},
}

type upgradeRound struct {
	*clitest.Site
	*rand.Rand
	tally map[string]int

	roots   []string
	folders []string // the roots, and the called folders that have a lock file
	ignored []string // the files that a clean checkout lacks
}

var (
	providerStyles = []string{
		"", "~> 1.0", "~> 1.1.0", "1.1.0", "= 1.1.0", ">= 1.0", ">= 1.0, < 2.0", ">=1.0.0,<=1.2.0", "> 1.0.0, != 1.2.0",
	}
	moduleStyles = []string{"1.0.0", "1.1.0", "1.1.0", "~> 1.0", "~> 1.1.0", ">= 1.0, < 2.0"}
)

func (r *upgradeRound) oneIn(n int) bool { return r.IntN(n) == 0 }

func (r *upgradeRound) someNeeds() string {
	n := needs{}
	for range r.IntN(3) {
		n[pick(r.Rand, someProviders...)] = pick(r.Rand, providerStyles...)
	}
	return n.block()
}

func (r *upgradeRound) someModule() string { return pick(r.Rand, "net", "net", "app", "stuck") }

func (r *upgradeRound) someCode() string {
	code, version := r.someNeeds(), pick(r.Rand, moduleStyles...)
	switch r.IntN(12) {
	case 0: // one version for two modules
		code += fmt.Sprintf("locals { v = %q }\n", version)
		code += `@call remote "acme/net/aws"; version = local.v` + "\n" +
			`@call remote2 "acme/stuck/aws"; version = local.v` + "\n"
	case 1, 2, 3, 4, 5:
		code += fmt.Sprintf("@call remote \"acme/%s/aws\"; version = %q\n", r.someModule(), version)
	}
	return code
}

// byKind is a module whose one line of version serves whichever registry module its caller names.
const byKind = `variable "kind" {
  type = string
  %s
}
@call remote "acme/${var.kind}/aws"; version = %q
`

// arrange writes roots with shared modules, and has fix lock each for its own platforms.
func (r *upgradeRound) arrange() {
	r.Repo.Write("modules/inner/main.tf", r.someCode())
	r.Repo.Write("modules/outer/main.tf", r.someCode()+`@call inner "../inner"`)
	version := pick(r.Rand, moduleStyles...)
	r.Repo.Write("modules/bykind/main.tf", fmt.Sprintf(byKind, constantIn(r.Engine.Name), version))
	computes := r.oneIn(4)
	for i := range 2 + r.IntN(3) {
		dir, code := fmt.Sprint("root", i), clitest.Backend+r.someCode()
		if computes {
			code += fmt.Sprintf(`@call shared "../modules/bykind"; kind = %q`, r.someModule())
		} else if shared := pick(r.Rand, "", "inner", "inner", "outer"); shared != "" {
			code += `@call shared "../modules/` + shared + `"`
		}
		r.Repo.Write(dir+"/main.tf", code)
		r.roots = append(r.roots, dir)
	}
	r.run("fix", r.roots[0], clitest.PlatformFlag(platform.Host, pick(r.Rand, clitest.Mac, clitest.Windows)))
	r.run("fix")

	r.folders = r.roots
	if called := pick(r.Rand, "modules/inner", "modules/outer"); r.oneIn(3) {
		r.run("fix", "--root="+called)
		r.folders = append(slices.Clone(r.roots), called)
	}
	if r.oneIn(3) {
		r.Sh("rm -f " + path.Join(pick(r.Rand, r.roots...), lockfile.Name))
	}
	switch r.IntN(6) {
	case 0:
		r.Repo.Write(".lockaudit.hcl", fmt.Sprintf("exclude = [%q]\n", r.roots[1]))
	case 1, 2:
		r.run("lock-modules")
	}
	if dir := pick(r.Rand, r.roots...); r.oneIn(3) {
		override := r.someNeeds()
		if strings.Contains(r.Repo.Read(dir+"/main.tf"), `module "remote"`) {
			override += fmt.Sprintf("module \"remote\" {\n  version = %q\n}\n", pick(r.Rand, moduleStyles...))
		}
		r.ignored = []string{dir + "/override.tf"}
		r.Repo.Write(r.ignored[0], override)
		r.Repo.Write(".gitignore", "override.tf\n")
	}
}

func (r *upgradeRound) run(args ...string) clitest.Result {
	return r.Run(append(args, "--engine", string(r.Engine.Name), "--engine-version", r.Engine.Version)...)
}

// someTarget returns a dependency that the roots name, if they have any.
func (r *upgradeRound) someTarget(roots []string) string {
	files, targets := r.Repo.Contents(), []string(nil)
	for _, dir := range roots {
		targets = append(targets, acmeName.FindAllString(files[dir+"/main.tf"]+files[dir+"/"+lockfile.Name], -1)...)
	}
	if len(targets) == 0 {
		return "acme/a"
	}
	return pick(r.Rand, targets...)
}

var acmeName = regexp.MustCompile(`acme/[\w/]+`)

// played is a run that has changed some files, with exit status 0.
type played struct {
	account       change.Result
	before, after map[string]string // of a clean checkout
}

// play runs a command, for the first root or for all. It returns nil if there is nothing to check with the real
// engine.
func (r *upgradeRound) play(chosen []string, args ...string) *played {
	args = append(args, "--format=json")
	if len(chosen) == 1 {
		args = append(args, chosen[0])
	}
	if r.oneIn(8) {
		defer r.Registry.Inject(pick(r.Rand, `2\.0\.0.*zip`, "/modules/acme/net/aws/2", "acme/b/versions"),
			registrytest.Reply(403, ""))()
		args = append(args, "--no-cache")
	}
	p := &played{before: r.Repo.Contents()}
	got := r.run(args...)
	p.after = r.Repo.Contents()
	r.Cleanup(func() {
		r.Registry.ForgetRequests()
		if r.Failed() {
			r.Logf("lockaudit %s\n%s%s\nbefore: %v", args, got.Stdout, got.Stderr, p.before)
		}
	})
	r.tally[got.Status.Error()]++
	if maps.Equal(p.before, p.after) {
		return nil
	} else if got.Status != cli.ExitClean {
		r.Fatalf("%v, and a file has changed", got.Status)
	}
	clitest.Must(r, json.Unmarshal([]byte(got.Stdout), &p.account))
	for _, name := range r.ignored {
		if p.before[name] != p.after[name] {
			r.Errorf("%s was edited, which git ignores", name)
		}
		delete(p.before, name)
		delete(p.after, name)
	}
	return p
}

func (r *upgradeRound) upgrade() {
	r.arrange()
	chosen := r.roots[:pick(r.Rand, 1, len(r.roots))]
	name, named := r.someTarget(chosen), pick(r.Rand, "", "", "2.0.0", "1.2.0", "1.0.0")
	if r.oneIn(4) {
		name, named = "--all", ""
	}
	p := r.play(chosen, "upgrade", strings.TrimSuffix(name+"@"+named, "@"))
	if p == nil {
		return
	}
	r.checkAccount(p.account, name, named)
	for _, dir := range r.folders {
		_, after := r.compare(dir, p)
		isChosen := slices.Contains(chosen, dir) && !strings.Contains(p.before[".lockaudit.hcl"], dir)
		lock := path.Join(dir, lockfile.Name)
		if !isChosen && slices.Contains(r.roots, dir) && p.before[lock] != p.after[lock] {
			r.Errorf("the lock file of %s has changed, which was not chosen", dir)
		}
		// With no version named, each root has to reach the newest major, which is 2 unless a platform is missing.
		misses := func(v string) bool {
			return named != "" && v != named || named == "" && v < "2" && len(p.account.PassedOver) == 0
		}
		if isChosen && after.passes && len(after.own[name]) > 0 {
			r.tally["roots at the target"]++
			if slices.ContainsFunc(after.own[name], misses) {
				r.Errorf("%s has %s %v, want %q", dir, name, after.own[name], named)
			}
		}
	}
}

// checkAccount demands that the summary names the version that was asked for, and that --all crosses no major.
func (r *upgradeRound) checkAccount(account change.Result, target, named string) {
	if !strings.Contains(account.Summary, named) && !strings.HasSuffix(account.Summary, "removed.") {
		r.Errorf("the account says %q", account.Summary)
	}
	for _, m := range account.Moves {
		if target == "--all" && m.Reason == "" && len(m.Majors) > 0 {
			r.Errorf("%s has crossed a major", m.Name)
		}
	}
}

func (r *upgradeRound) pin() {
	r.arrange()
	p := r.play(r.roots[:pick(r.Rand, 1, len(r.roots))], "pin")
	if p == nil {
		return
	}
	for _, dir := range r.folders {
		if before, after := r.compare(dir, p); before.passes && len(differences(before, after)) > 0 {
			r.Errorf("%s has selected %v, and now selects %v", dir, before.selected, after.selected)
		}
	}
}

// compare checks the account of one folder against what the real engine selects there, before and after.
func (r *upgradeRound) compare(dir string, p *played) (before, after realInit) {
	before, after = initClean(r.Site, dir, p.before), initClean(r.Site, dir, p.after)
	r.tally["inits"] += 2
	if before.passes && !after.passes {
		r.Errorf("%s has passed, and now fails:\n%s", dir, after.output)
	}
	if !after.passes {
		return before, after
	}
	said := map[string]bool{}
	for _, m := range p.account.Moves {
		if slices.Contains(m.Roots, dir) {
			said[m.Name] = true
			r.tally["moves"]++
			if m.To != "" && !slices.Contains(after.selected[m.Name], m.To) {
				r.Errorf("the account has %s %s in %s, and init selects %v", m.Name, m.To, dir, after.selected[m.Name])
			}
		}
	}
	for _, name := range differences(before, after) {
		if before.passes && !said[name] {
			r.Errorf("in %s, %s has moved from %v to %v, and the account does not say so",
				dir, name, before.selected[name], after.selected[name])
		}
	}
	was, now := p.before[path.Join(dir, lockfile.Name)], p.after[path.Join(dir, lockfile.Name)]
	for _, release := range someReleases() {
		for _, on := range release.Platforms {
			if strings.Contains(was, string(release.Package(on).H1())) && strings.Contains(now, release.Provider) &&
				!covers(now, release.Provider, on, false) {
				r.Errorf("%s has lost %s of %s", dir, on, release.Provider)
			}
		}
	}
	return before, after
}
