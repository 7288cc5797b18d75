package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

const (
	oneWeek    = "policy { minimum_release_age = \"7d\" }\n"
	commitBase = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm base"
	datePaths  = "^/v2/|^/registry/docs/"
)

func allow(key string, patterns ...string) string {
	return fmt.Sprintf("policy { allow_%s = [\"%s\"] }\n", key, strings.Join(patterns, `", "`))
}

func deny(address, versions string) string {
	return fmt.Sprintf("deny %q {\n  versions = %q\n  reason = \"Broken\"\n}\n", address, versions)
}

// newPolicySite has the provider acme/gear, of which 1.2.0 is a day old, and a module that calls another.
func newPolicySite(t *testing.T, policy string) *site {
	t.Parallel()
	s := newSite(t)
	s.registry.Publish("acme/gear", "1.0.0", "1.1.0", "1.2.0")
	s.registry.SetDate("acme/gear", "1.2.0", time.Now().AddDate(0, 0, -1))
	s.registry.PublishModule("acme/outer/aws", "1.0.0", map[string]string{
		"main.tf": "# lockaudit:ignore source-not-allowed A download cannot excuse itself\nmodule \"inner\" {\n  " +
			"source = \"other/inner/aws\"\n  version = \"1.0.0\"\n}\n",
	})
	s.registry.PublishModule("other/inner/aws", "1.0.0", map[string]string{"main.tf": ""})
	s.write(config.Name, policy)
	return s
}

// gearRoot writes a root that is locked at a version, and that admits all of them.
func (s *site) gearRoot(dir, version string) {
	s.root(dir, "acme/gear ~> 1.0")
	s.write(dir+"/"+lockfile.Name, "@lock acme/gear "+version)
}

func (s *site) asksFor(paths string, want int) {
	s.Helper()
	if got := s.registry.Requests(paths); len(got) != want {
		s.Errorf("want %d requests for %s, got %v", want, paths, got)
	}
	s.registry.ForgetRequests()
}

// objects demands the errors and warnings of an audit, each with its place, and then the kinds of its gaps.
func (s *site) objects(want string, args ...string) *report.Report {
	s.Helper()
	result := s.audit(args...)
	var got []string
	for _, f := range result.Findings {
		if f.Severity != report.Note {
			got = append(got, fmt.Sprintf("%s %s@%s:%d", f.Severity, f.Rule, f.Location.File, f.Location.Line))
		}
	}
	for _, r := range result.Roots {
		for _, gap := range r.Gaps {
			got = append(got, "gap "+string(gap.Kind))
		}
	}
	if strings.Join(got, "; ") != want {
		s.Errorf("%v: got %q, want %q", args, strings.Join(got, "; "), want)
	}
	return result
}

func TestAPolicyErrorIsInEveryFormatAndChangesNoVerdict(t *testing.T) {
	s := newPolicySite(t,
		"policy {\n  allow_providers = [\"acme/*\"]\n  minimum_release_age = \"7d\"\n}\n"+deny("acme/gear", "1.1.0"))
	s.gearRoot("a", "1.1.0")
	s.gearRoot("b", "1.2.0")
	s.root("c", "hashicorp/null")
	s.write("c/"+lockfile.Name, "@lock hashicorp/null 3.2.1")
	s.expect(ExitFound, online...)
	for _, format := range []string{"table", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"} {
		s.shows(strings.ReplaceAll(s.expect(ExitFound, "--format", format), `\`, ""), "source-not-allowed",
			"version-denied", "Broken", "release-too-new")
	}
	if slices.ContainsFunc(s.audit().Roots, func(r report.Root) bool { return r.Verdict != report.Pass }) {
		t.Errorf("%+v", s.audit().Roots)
	}
}

func TestEveryWayToBringASourceIsHeldAgainstThePolicy(t *testing.T) {
	const policy = "policy {\n  allow_providers = [\"acme/*\"]\n  allow_modules = [\"acme/*/*\"]\n}\n"
	const stack = "component \"a\" {\n  source = %q\n  version = \"1.0.0\"\n}\n"
	type files = map[string]string
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"an implied provider": {
			files{
				"r/main.tf":          backend + `resource "null_resource" "a" {}`,
				"r/" + lockfile.Name: "@lock hashicorp/null 3.2.1",
			}, "error source-not-allowed@r/main.tf:4",
		},
		"the built-in provider": {files{"r/main.tf": backend + `resource "terraform_data" "a" {}`}, ""},
		"a lock entry that an unseen module may need": {
			files{
				"r/main.tf":          backend + `@call a "acme/outer/aws"; version = "1.0.0"`,
				"r/" + lockfile.Name: "@lock hashicorp/null 3.2.1",
			},
			"error source-not-allowed@r/.terraform.lock.hcl:2; gap remote-module",
		},
		"a library": {
			files{"modules/a/main.tf": "@need hashicorp/null >= 3.0"}, "error source-not-allowed@modules/a/main.tf:3",
		},
		"a test's run": {
			files{
				"r/main.tf": backend,
				"r/a.tftest.hcl": "run \"a\" {\n  module {\n    source = \"other/inner/aws\"\n    version = " +
					"\"1.0.0\"\n  }\n}\n",
			},
			"error source-not-allowed@r/a.tftest.hcl:3; gap remote-module",
		},
		"a unit's source": {
			files{"u/terragrunt.hcl": "terraform {\n  source = \"tfr:///other/inner/aws?version=1.0.0\"\n}\n"},
			"error source-not-allowed@u/terragrunt.hcl:2; gap remote-module",
		},
		"a component": {
			files{"s/a.tfcomponent.hcl": fmt.Sprintf(stack, "other/inner/aws")},
			"error source-not-allowed@s/a.tfcomponent.hcl:2; gap policy",
		},
		"a component's calls": {files{"s/a.tfcomponent.hcl": fmt.Sprintf(stack, "acme/outer/aws")}, "gap policy"},
		"an embedded stack": {
			files{
				"s/a.tfcomponent.hcl": strings.Replace(fmt.Sprintf(stack, "other/inner/aws"), "component", "stack", 1),
			},
			"error source-not-allowed@s/a.tfcomponent.hcl:2; gap remote-module",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPolicySite(t, policy)
			for name, content := range c.files {
				s.write(name, content)
			}
			s.objects(c.want)
		})
	}
}

func TestASourceThatIsNotAllowedIsFetchedOnlyUnderAnIgnore(t *testing.T) {
	const (
		call    = "module \"outer\" {\n  source = \"acme/outer/aws\"\n  version = \"1.0.0\"\n}\n"
		block   = "ignore \"source-not-allowed\" {\n  paths = [%q]\n  reason = \"Until June\"\n  expires = %q\n}\n"
		refused = "error source-not-allowed@r/main.tf:2"
	)
	for name, c := range map[string]struct {
		policy, comment, want string
	}{
		"no ignore":      {want: refused + "; gap policy"},
		"a block":        {policy: fmt.Sprintf(block, "r", "2999-01-01")},
		"a block's file": {policy: fmt.Sprintf(block, "r/main.tf", "2999-01-01")},
		"a comment":      {comment: "# lockaudit:ignore source-not-allowed Until June\n"},
		"rule off":       {policy: `rule "source-not-allowed" { severity = "off" }`},
		"a warning": {
			policy: `rule "source-not-allowed" { severity = "warning" }`,
			want:   "warning source-not-allowed@r/main.tf:2; gap policy",
		},
		"another root's": {
			policy: fmt.Sprintf(block, "q", "2999-01-01"),
			want:   refused + "; warning ignore-unused@.lockaudit.hcl:2; gap policy",
		},
		"an expired one": {
			policy: fmt.Sprintf(block, "r", "2020-01-01"),
			want:   refused + "; warning ignore-expired@.lockaudit.hcl:2; gap policy",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPolicySite(t, allow("modules", "acme/*/*")+c.policy)
			s.write("r/main.tf", c.comment+call+backend)
			result := s.objects(c.want, "--online")
			if fetched := len(s.registry.Requests("other/inner")) > 0; fetched != (c.want == "") {
				t.Errorf("fetched: %v", fetched)
			}
			if c.want != "" && !slices.ContainsFunc(result.Findings[0].Related, func(e report.Evidence) bool {
				return e.Via == "module.outer"
			}) {
				t.Errorf("no path to the nested call: %+v", result.Findings[0])
			}
		})
	}
}

func TestNoCommandAsksForASourceThatIsNotAllowed(t *testing.T) {
	s := newPolicySite(t,
		"policy {\n  allow_providers = [\"hashicorp/*\"]\n  allow_modules = []\n  minimum_release_age = \"7d\"\n}\n")
	s.root("a", "acme/gear")
	s.root("beside", "acme/gear; hashicorp/null")
	s.write("beside/"+lockfile.Name, "@lock acme/gear 1.0.0")
	s.write("b/main.tf", backend+`@call m "acme/outer/aws"; version = "1.0.0"`)
	s.expect(ExitFound, online...)
	s.shows(s.fix(ExitFound), "acme/gear is not in allow_providers")
	s.shows(s.expect(ExitFound, "lock-modules"), "the policy does not allow it")
	for _, args := range [][]string{{"tree", "--online"}, {"why", "gear", "--online"}, {"list", "--online"}} {
		s.expect(ExitClean, args...)
	}
	s.asksFor("acme", 0)
}

func TestADeniedTagIsFoundBehindItsCommit(t *testing.T) {
	s := newPolicySite(t, deny("git.example.com/net", "< 1.3"))
	s.atHome(".gitconfig",
		fmt.Sprintf("[user]\nname = t\nemail = t@example.com\n[url \"file://%s/\"]\ninsteadOf = "+
			"https://git.example.com/\n", s.registry.Home()))
	commits := strings.Fields(s.sh(`git init -qb main ~/net.git; cd ~/net.git; echo >main.tf; git add -A
		for tags in v1.2.0 "" "v1.3.0 v1"; do git commit -qm "at $tags" --allow-empty; git rev-parse HEAD; for t in $tags; do git tag $t; done; done`))
	const denied = "error version-denied@r/main.tf:5"
	for ref, want := range map[string]string{
		"v1.2.0": denied, commits[0]: denied, commits[1]: "gap policy", commits[2]: "", "v1": "",
	} {
		s.write("r/main.tf", backend+`@call m "git::https://git.example.com/net.git?ref=`+ref+`"`)
		s.objects(want, "--online")
	}
	s.write("r/main.tf", backend+`@call m "git::https://git.example.com/net.git?ref=`+commits[0]+`"`)
	s.objects("gap remote-module; gap policy")
}

func TestDatesAreFetchedOnceAndOnlyWhenNeeded(t *testing.T) {
	s := newPolicySite(t, deny("acme/gear", "0.1.0"))
	for i, version := range []string{"1.0.0", "1.2.0", "1.2.0"} {
		s.gearRoot(fmt.Sprint("r", i), version)
	}
	s.objects("", "--online")
	s.asksFor(datePaths, 0)

	const tooNew = "error release-too-new@r1/.terraform.lock.hcl:2"
	s.write(config.Name, oneWeek)
	s.objects("gap policy; gap policy; gap policy")
	s.expect(ExitIncomplete, "--strict")
	s.objects(tooNew, "--online")
	s.asksFor(datePaths, 1)
	s.objects(tooNew)
	s.shows(s.expect(ExitFound, append(online, "--show=note")...),
		"acme/gear can move from 1.0.0 to 1.1.0, and no further")
	s.asksFor(datePaths, 0)

	s.registry.Inject(datePaths, registrytest.Reply(403, ""))
	s.shows(s.expect(ExitIncomplete, append(online, "--no-cache")...), "the age of acme/gear 1.2.0",
		"LOCKAUDIT_TERRAFORM_DATES_URL")
}

func TestAHostWithNoDatesIsAGapUntilItIsExempt(t *testing.T) {
	s := newPolicySite(t, oneWeek)
	s.needPrivate()
	gap := s.objects("gap policy", "--online").Roots[0].Gaps[0]
	s.shows(gap.Reason+gap.Remedy, "private.example.com has no release dates",
		`add "private.example.com/**" to release_age_exempt`)
	s.write("backend.tf", backend)
	s.sh("rm " + lockfile.Name)
	s.shows(s.fix(ExitFound), "private.example.com has no release dates")

	s.write(config.Name,
		"policy {\n  minimum_release_age = \"7d\"\n  release_age_exempt = [\"private.example.com/**\"]\n}\n")
	s.fix(ExitClean, platformFlag(platform.Host))
	s.objects("", "--online")
	s.asksFor(datePaths, 0)
}

func TestFixChoosesNothingThatThePolicyForbids(t *testing.T) {
	const ignore = "ignore %q { reason = \"Cannot wait\" }\n"
	for name, c := range map[string]struct {
		policy, locked, args string
		status               Status
		want, says           string
	}{
		"a new entry waits": {
			policy: oneWeek, want: "1.1.0", says: "passed over: acme/gear 1.2.0 was published on",
		},
		"an ignore lets it through": {policy: oneWeek + fmt.Sprintf(ignore, "release-too-new"), want: "1.2.0"},
		"an upgrade waits": {
			policy: oneWeek, locked: "1.0.0", args: "--upgrade=gear", want: "1.1.0", says: "is too new until",
		},
		"an upgrade has to stay": {
			policy: oneWeek,
			locked: "1.1.0",
			args:   "--upgrade=all",
			want:   "1.1.0",
			says:   "warning: passed over: acme/gear 1.2.0",
		},
		"a locked release is kept": {policy: oneWeek, locked: "1.2.0", want: "1.2.0"},
		"up from a denied one": {
			policy: deny("acme/gear", "1.0.0"),
			locked: "1.0.0",
			want:   "1.2.0",
			says:   "acme/gear 1.0.0 is denied: Broken",
		},
		"down from a denied one": {
			policy: oneWeek + deny("acme/gear", "1.1.0"),
			locked: "1.1.0",
			want:   "1.0.0",
			says:   "may refuse a state that 1.1.0 has written",
		},
		"an ignored denial is kept": {
			policy: deny("acme/gear", "1.1.0") + fmt.Sprintf(ignore, "version-denied"), locked: "1.1.0", want: "1.1.0",
		},
		"all that fits is denied": {
			policy: deny("acme/gear", ">= 1.0"),
			locked: "1.1.0",
			status: ExitFound,
			want:   "1.1.0",
			says:   "leaves no version of acme/gear that fits",
		},
		"the way out is too new": {
			policy: oneWeek + deny("acme/gear", "< 1.2"),
			locked: "1.1.0",
			status: ExitFound,
			want:   "1.1.0",
			says:   "1.2.0 was published on",
		},
		"offline, it cannot move": {
			policy: deny("acme/gear", "1.1.0"),
			locked: "1.1.0",
			args:   "--offline",
			status: ExitFound,
			want:   "1.1.0",
			says:   "needs the network",
		},
		"not allowed, and left as is": {
			policy: allow("providers", "hashicorp/*"),
			locked: "1.0.0",
			args:   "--upgrade=all",
			want:   "1.0.0",
			says:   "its entry was not looked at",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPolicySite(t, "")
			if c.locked != "" {
				s.writeLock("r", s.lockOf("acme/gear "+c.locked, linux))
			}
			s.root("r", "acme/gear ~> 1.0")
			s.write(config.Name, c.policy)
			s.shows(s.fix(c.status, strings.Fields(c.args)...), c.says)
			s.locks("r", "acme/gear", c.want, linux)
		})
	}
}

func TestFixLosesNoPlatformToLeaveADeniedVersion(t *testing.T) {
	s := newPolicySite(t, "")
	s.registry.PublishRelease(registrytest.Release{
		Provider: "acme/gear", Version: "1.2.0", Platforms: []platform.Platform{linux},
	})
	s.writeLock("r", s.lockOf("acme/gear 1.1.0", linux, mac))
	s.root("r", "acme/gear ~> 1.1")
	s.write(config.Name, deny("acme/gear", "1.1.0"))
	s.shows(s.fix(ExitFound), "no other version has a package for each of")
	s.root("r", "acme/gear ~> 1.0")
	s.fix(ExitClean)
	s.locks("r", "acme/gear", "1.0.0", linux, mac)
}

func TestFixStopsIfTheDatesCannotBeHad(t *testing.T) {
	s := newPolicySite(t, oneWeek)
	s.root("r", "acme/gear")
	s.registry.Inject(datePaths, registrytest.Reply(403, ""))
	s.shows(s.fix(ExitIncomplete), "the release dates of acme/gear were not learnt")
	s.sh("test ! -e r/" + lockfile.Name)
}

func TestAChangeCannotAllowWhatItBrings(t *testing.T) {
	const (
		weakened = "; warning gate-weakened@.lockaudit.hcl:1"
		atLock   = "@r/.terraform.lock.hcl:2"
	)
	for name, c := range map[string]struct{ before, was, after, now, want string }{
		"the age is dropped": {oneWeek, "1.1.0", "", "1.2.0", "error release-too-new" + atLock + weakened},
		"the denial is lifted": {
			deny("acme/gear", "1.1.0"), "1.0.0", "", "1.1.0", "error version-denied" + atLock + weakened,
		},
		"the rule is turned off": {
			deny("acme/gear", "1.1.0"), "1.0.0",
			`rule "version-denied" { severity = "off" }` + "\n" + deny("acme/gear", "1.1.0"), "1.1.0",
			"error version-denied" + atLock + weakened,
		},
		"from denied to denied": {
			deny("acme/gear", "< 2.0"), "1.0.0", deny("acme/gear", "< 2.0"), "1.1.0", "error version-denied" + atLock,
		},
		"a denial is added": {
			"", "1.1.0", deny("acme/gear", "1.1.0"), "1.1.0", "error version-denied" + atLock,
		},
		"an old denial":             {deny("acme/gear", "1.1.0"), "1.1.0", deny("acme/gear", "1.1.0"), "1.1.0", ""},
		"an old denial is lifted":   {deny("acme/gear", "1.1.0"), "1.1.0", "", "1.1.0", weakened[2:]},
		"a release that was locked": {"", "1.2.0", oneWeek, "1.2.0", ""},
		"a new ignore": {
			oneWeek, "1.1.0", oneWeek + `ignore "release-too-new" { reason = "Mends a hole" }`, "1.2.0", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPolicySite(t, c.before)
			s.gearRoot("r", c.was)
			s.sh(commitBase)
			s.gearRoot("r", c.now)
			s.write(config.Name, c.after)
			s.objects(c.want, "--online", "--base=HEAD")
			s.objects(c.want, "--online", "--base=HEAD", "--only-changed")
			if c.was == c.now {
				s.asksFor(datePaths, 0)
			}
		})
	}
}

func TestANewRootCannotShareAnOldObjection(t *testing.T) {
	s := newPolicySite(t, allow("modules", "acme/*/*"))
	s.write("modules/m/main.tf", `@call inner "other/inner/aws"; version = "1.0.0"`)
	s.write("a/main.tf", backend+`@call m "../modules/m"`)
	s.sh(commitBase + " && cp -r a b")
	s.write(config.Name, allow("modules", "*/*/*"))
	result := s.objects("error source-not-allowed@modules/m/main.tf:2; warning gate-weakened@.lockaudit.hcl:1; gap "+
		"policy; gap policy", "--online", "--base=HEAD")
	if f := result.Findings[0]; !slices.Equal(f.Roots, []string{"b"}) ||
		!strings.Contains(f.Remedy, "merge the change to the policy by itself first") {
		t.Errorf("%+v", f)
	}
	s.asksFor("other", 0)
}

func TestAReleaseThatAnotherRootHadIsNotNew(t *testing.T) {
	for setting, want := range map[string]string{
		"":                "",
		`exclude = ["a"]`: "error release-too-new@b/.terraform.lock.hcl:2",
		"ignore \"release-too-new\" {\n  paths = [\"a\"]\n  reason = \"A canary\"\n}": "error release-too-new@b/.terraform.lock.hcl:2",
	} {
		t.Run("", func(t *testing.T) {
			s := newPolicySite(t, oneWeek+setting)
			s.gearRoot("a", "1.2.0")
			s.gearRoot("b", "1.1.0")
			s.sh(commitBase)
			s.gearRoot("b", "1.2.0")
			s.objects(want, "--online", "--base=HEAD", "--only-changed")
		})
	}
}
