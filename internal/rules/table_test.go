package rules_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

type files = gathertest.Files

var need, locked, call = gathertest.Need, gathertest.Lock, gathertest.Call

const (
	lock        = lockfile.Name
	constraints = `constraints = "~> 3.2"`
	hashes      = `hashes = ["h1:linux", "zh:linux"]`
	commit      = "0123456789012345678901234567890123456789"
)

// sound is a root in which no rule but platform-unverified finds anything.
var sound = files{"main.tf": need("null", "~> 3.2"), lock: locked("null", "3.2.1", constraints, hashes)}

func version(text string) constraint.Version {
	v, _ := constraint.ParseVersion(text)
	return v
}

// published makes the first provider published in these versions, with a linux_amd64 package of the locked one.
func published(versions ...string) func(*facts.Root) {
	return func(r *facts.Root) {
		p := r.Providers[0]
		r.Online, p.Published = true, &facts.Published{Where: "the registry"}
		for _, v := range versions {
			p.Published.Versions = append(p.Published.Versions, version(v))
		}
		if slices.Contains(p.Published.Versions, p.Entry.Version) {
			linux := release.Package{H1: "h1:linux", PackedH1: "h1:linux", ZH: "zh:linux"}
			p.Release = &release.Release{
				Packages: map[platform.Platform]release.Package{"linux_amd64": linux},
				Signed:   []lockfile.Hash{linux.ZH},
			}
		}
	}
}

// Each case changes the sound root. blames is the file and the very text that the hit's location covers.
var cases = []struct {
	rule            string
	files, before   files
	then            func(*facts.Root)
	message, blames string
	verdict         report.Verdict
}{
	{rule: "invalid-config", files: files{"a.tf": "required_providers {}"}, verdict: report.Fail,
		message: "required_providers is outside a terraform block", blames: "a.tf required_providers"},
	{rule: "invalid-lock", files: files{lock: locked("null", "3.2")}, verdict: report.Fail,
		message: `the version "3.2" is not in normal form`, blames: lock + ` version = "3.2"`},
	{rule: "invalid-constraint", files: files{"main.tf": need("null", "^3")}, verdict: report.Fail,
		message: `the constraint "^3" is invalid: ^ is npm's operator`, blames: `main.tf "^3"`},
	{rule: "invalid-module-source", files: files{"a.tf": call("a", "./a", `version = "1.0"`)}, verdict: report.Fail,
		message: "module.a has a version, which only a registry source takes", blames: `a.tf "1.0"`},
	{rule: "non-constant", files: files{"a.tf": "terraform { required_version = var.v }"}, verdict: report.Fail,
		message: "required_version must be a constant, and uses var.v", blames: "a.tf var.v"},
	{rule: "module-not-found", files: files{"a.tf": call("a", "./gone")}, verdict: report.Fail,
		message: "module.a calls ./gone: no such file or directory", blames: `a.tf "./gone"`},
	{rule: "module-cycle", files: files{"a.tf": call("a", "./a"), "a/main.tf": call("b", "../a")}, verdict: report.Fail,
		message: "module.b calls ../a, which leads back to this call", blames: `a/main.tf "../a"`},
	{rule: "empty-intersection",
		files:   files{"a.tf": call("a", "./a"), "a/main.tf": need("null", "< 3.0")},
		verdict: report.Fail,
		message: "no version of hashicorp/null satisfies both", blames: `main.tf "~> 3.2"`},
	{rule: "engine-version", files: files{"a.tf": `terraform { required_version = "< 1.6" }`}, verdict: report.Fail,
		message: "Terraform is at 1.15.5 (from --engine-version), which < 1.6 excludes", blames: `a.tf "< 1.6"`},
	{rule: "stale-selection", files: files{lock: locked("null", "3.1.0", hashes)}, verdict: report.Fail,
		message: "hashicorp/null is locked at 3.1.0, which ~> 3.2 excludes", blames: `main.tf "~> 3.2"`},
	{rule: "lock-host-mismatch",
		then:    func(r *facts.Root) { r.Engine.Name = lockfile.OpenTofu; r.Providers[0].Requirements = nil },
		verdict: report.Fail,
		message: "the lock file is for Terraform's registry, and this root is run with OpenTofu",
		blames:  lock + ` provider "registry.terraform.io/hashicorp/null"`},
	{rule: "engine-switched",
		files:   files{lock: strings.Replace(sound[lock], "terraform.io", "opentofu.org", 1)},
		before:  files{},
		verdict: report.Fail,
		message: "the lock file is now OpenTofu's, and nothing says that the root has left Terraform",
		blames:  lock + ` provider "registry.opentofu.org/hashicorp/null"`},
	{rule: "engine-switched", then: func(r *facts.Root) { r.Review.StrayLock = true }, verdict: report.Fail,
		message: "the lock file of a new root is Terraform's",
		blames:  lock + ` provider "registry.terraform.io/hashicorp/null"`},
	{rule: "input-lost",
		verdict: report.Fail,
		message: "a.yaml is gone",
		blames:  `main.tf "~> 3.2"`,
		then: func(r *facts.Root) {
			r.Review.Lost = []facts.Loss{
				{Diagnostic: diag.Diagnostic{Pos: r.Providers[0].Requirements[0].Pos, Message: "a.yaml is gone"}},
			}
		}},
	{rule: "engine-disagreement",
		message: "the change was judged for Terraform, which this line gives CI, although the config file names",
		blames:  `main.tf "~> 3.2"`,
		then: func(r *facts.Root) {
			r.Engine.PosInCI = r.Providers[0].Requirements[0].Pos
			r.Review.ConfiguredEngine = "the config file names OpenTofu"
		}},
	{rule: "lock-missing", then: func(r *facts.Root) { *r = *r.WithLock(nil) }, verdict: report.Fail,
		message: "there is no lock file for hashicorp/null", blames: `main.tf "~> 3.2"`},
	{rule: "provider-not-locked", files: files{"a.tf": `resource "tls_private_key" "a" {}`}, verdict: report.Fail,
		message: "hashicorp/tls is needed, and is not in the lock", blames: `a.tf resource "tls_private_key" "a"`},
	{rule: "lock-entry-unused",
		files:   files{"main.tf": "# a\r" + strings.ReplaceAll(sound["main.tf"], "\n", "\r")},
		verdict: report.Fail,
		message: "the file's lines end in CR alone", blames: "main.tf"},
	{rule: "lock-entry-unused", files: files{"main.tf": ""}, verdict: report.Fail,
		message: "hashicorp/null is locked, and nothing needs it",
		blames:  lock + ` provider "registry.terraform.io/hashicorp/null"`},
	{rule: "version-unavailable", then: published("3.2.2"), verdict: report.Fail,
		message: "hashicorp/null 3.2.1 is locked, and the registry does not have that version",
		blames:  lock + ` version = "3.2.1"`},
	{rule: "platform-unavailable", verdict: report.Fail,
		then:    func(r *facts.Root) { published("3.2.1")(r); r.Providers[0].Release.Absent = r.Platforms },
		message: "the registry has no package of hashicorp/null 3.2.1 for linux_amd64",
		blames:  lock + ` version = "3.2.1"`},
	{rule: "hash-mismatch",
		files:   files{lock: locked("null", "3.2.1", `hashes = ["h1:other"]`)},
		then:    published("3.2.1"),
		verdict: report.Fail,
		message: "no hash recorded for hashicorp/null 3.2.1 belongs to a package that the registry has",
		blames:  lock + ` hashes = ["h1:other"]`},
	{rule: "hash-mismatch", before: files{lock: locked("null", "3.2.0", hashes)}, verdict: report.Fail,
		then:    func(r *facts.Root) { r.Providers[0].HashesCopiedFrom = &r.Before.Lock.File.Entries[0] },
		message: "hashicorp/null 3.2.1 has only the hashes that 3.2.0 had", blames: lock + ` version = "3.2.1"`},
	{rule: "missing-platform-hash",
		files:   files{lock: locked("null", "3.2.1", "hashes = [", `"zh:linux",`, "]")},
		verdict: report.Unusable,
		message: "hashicorp/null 3.2.1 has no h1: hash for linux_amd64",
		blames:  lock + " hashes = [\n  \"zh:linux\",\n  ]"},
	{rule: "hash-replaced", before: files{lock: locked("null", "3.2.1", `hashes = ["h1:old", "zh:old"]`)},
		message: "hashicorp/null 3.2.1 has other hashes than before, for the same version",
		blames:  lock + " " + hashes},
	{rule: "module-unrecorded", files: files{"a.tf": call("a", "acme/a/null")},
		then:    func(r *facts.Root) { r.LockedModules, r.Calls[0].Unrecorded = true, true },
		message: "install-modules would refuse module.a, which is not in the module lock",
		blames:  `a.tf "acme/a/null"`},
	{rule: "module-changed", files: files{"a.tf": call("a", "acme/a/null")},
		then: func(r *facts.Root) {
			r.Calls[0].Locked = &modules.Package{Version: "1.0.0"}
			r.Calls[0].Target = &modules.Module{Package: &modules.Package{Version: "1.1.0", From: modules.Downloaded}}
		},
		message: "module.a now takes 1.1.0, and the module lock has 1.0.0", blames: `a.tf "acme/a/null"`},
	{rule: "module-changed", files: files{"a.tf": call("a", "acme/a/null")},
		then: func(r *facts.Root) { // the two commits share twelve digits
			at := func(digit string) *modules.Package {
				commit := "0123456789ab" + strings.Repeat(digit, 28)
				return &modules.Package{Commit: commit, Hash: digit, From: modules.Downloaded}
			}
			r.Calls[0].Locked, r.Calls[0].Target = at("1"), &modules.Module{Package: at("2")}
		},
		message: "module.a now takes the commit 0123456789ab2, and the module lock has 0123456789ab1",
		blames:  `a.tf "acme/a/null"`},
	{rule: "source-not-allowed", files: files{config.Name: `policy { allow_providers = ["acme/*"] }`},
		message: "hashicorp/null is not in allow_providers", blames: `main.tf "~> 3.2"`},
	{rule: "version-denied",
		files:   files{config.Name: "deny \"hashicorp/null\" {\nversions = \"3.2.1\"\nreason = \"Crashes\"\n}"},
		message: "hashicorp/null 3.2.1 is denied: Crashes", blames: lock + ` version = "3.2.1"`},
	{rule: "release-too-new",
		then: func(r *facts.Root) {
			p, day := r.Providers[0], time.Date(2026, 6, 1, 12, 0, 30, 0, time.UTC)
			o := policy.Age(48*time.Hour).On(policy.OfProvider(p.Address), "3.2.1", day, day)
			r.Violations = []facts.Violation{{Violation: o, Use: facts.Use{Provider: p}}}
		},
		message: "hashicorp/null 3.2.1 was published on 2026-06-01, and is too new until 2026-06-03 12:01 UTC",
		blames:  lock + ` version = "3.2.1"`},
	{rule: "module-unlocked", files: files{"a.tf": call("a", "acme/a/null", `version = "~> 1.0"`)},
		message: "module.a takes the newest acme/a/null in ~> 1.0", blames: `a.tf "~> 1.0"`},
	{rule: "no-hashes", files: files{lock: locked("null", "3.2.1")},
		message: "hashicorp/null 3.2.1 has no hash, so any package would be accepted",
		blames:  lock + ` provider "registry.terraform.io/hashicorp/null"`},
	{rule: "foreign-hash",
		files:   files{lock: locked("null", "3.2.1", `hashes = ["h1:linux", "zh:linux", "zh:x"]`)},
		then:    published("3.2.1"),
		message: "hashicorp/null 3.2.1 would also accept zh:x, which its SHA256SUMS does not list",
		blames:  lock + ` hashes = ["h1:linux", "zh:linux", "zh:x"]`},
	{rule: "foreign-hash", files: files{lock: locked("null", "3.2.1", `hashes = ["h1:a", "h1:b", "h1:c", "h1:d"]`)},
		before:  files{lock: locked("null", "3.2.0", `hashes = ["h1:a", "h1:b"]`)},
		then:    func(r *facts.Root) { r.Providers[0].HashesCopiedFrom = &r.Before.Lock.File.Entries[0] },
		message: "hashicorp/null 3.2.1 would also accept 2 hashes of 3.2.0",
		blames:  lock + ` hashes = ["h1:a", "h1:b", "h1:c", "h1:d"]`},
	{rule: "deprecated",
		then: func(r *facts.Root) {
			published("3.2.1")(r)
			r.Providers[0].Published.Warnings = []string{"It has moved."}
		},
		message: `the registry warns of hashicorp/null: "It has moved."`, blames: `main.tf "~> 3.2"`},
	{rule: "lock-incomplete",
		files: files{lock: locked("null", "3.2.1", `hashes = ["h1:linux"]`)},
		then:  published("3.2.1"),
		message: "a plain init would rewrite the lock file: hashicorp/null 3.2.1 lacks zh: hashes that the release " +
			"publishes",
		blames: lock + ` hashes = ["h1:linux"]`},
	{rule: "platform-hash-lost",
		before:  files{lock: locked("null", "3.2.1", `hashes = ["h1:linux", "h1:mac", "zh:linux"]`)},
		message: "hashicorp/null 3.2.1 has h1: hashes for 1 platform, where the lock had them for 2",
		blames:  lock + " " + hashes},
	{rule: "provider-downgraded", before: files{lock: locked("null", "3.2.4")},
		message: "hashicorp/null goes back from 3.2.4 to 3.2.1", blames: lock + ` version = "3.2.1"`},
	{rule: "prerelease-range", files: files{"main.tf": need("null", ">= 3.0.0-beta1")},
		message: "hashicorp/null: ", blames: `main.tf ">= 3.0.0-beta1"`},
	{rule: "provider-namespace-clash",
		files: files{
			"a.tf":      call("a", "./a"),
			"a/main.tf": "terraform {\nrequired_providers {\nnull = { source = \"acme/null\" }\n}\n}",
		},
		message: "with no source in this module, null means hashicorp/null, beside acme/null",
		blames:  `main.tf "~> 3.2"`},
	{rule: "version-file-mismatch",
		files: files{
			"a.tf": `terraform { required_version = ">= 1.9" }`, ".tool-versions": "go 1.26\nterraform 1.5.7 # old\n",
		},
		message: "the version file asks for 1.5.7, which required_version excludes",
		blames:  ".tool-versions terraform 1.5.7"},
	{rule: "install-outdated",
		files:   files{".terraform/providers/registry.terraform.io/hashicorp/null/3.2.0/linux_amd64/provider": ""},
		message: "hashicorp/null is locked at 3.2.1, and is installed at 3.2.0", blames: lock + ` version = "3.2.1"`},
	{rule: "selection-mismatch", then: func(r *facts.Root) { r.Reported = new(facts.Reported) },
		message: "hashicorp/null is locked at 3.2.1, and terraform reports no version",
		blames:  lock + ` version = "3.2.1"`},
	{rule: "lock-ignored", files: files{".gitignore": "*.log\r\n.terraform*\r\n"},
		message: "git ignores the lock file, so CI will not see it", blames: ".gitignore .terraform*"},
	{rule: "parity-mismatch",
		then:    func(r *facts.Root) { r.Observed = &facts.Observation{Predicted: report.Pass, Verdict: report.Fail} },
		message: "pass was predicted, and Terraform 1.15.5 gave fail", blames: lock},
	{rule: "upgrade-available", then: published("3.2.1", "3.3.0", "4.0.0"),
		message: "init -upgrade would move hashicorp/null from 3.2.1 to 3.3.0; the newest release, 4.0.0, is held back",
		blames:  lock + ` version = "3.2.1"`},
	{rule: "module-mutable-ref",
		files:   files{"a.tf": call("a", "github.com/a/b?ref=v1.0.0") + call("b", "github.com/a/b?ref="+commit)},
		message: "module.a is pinned to the tag v1.0.0, which can be moved",
		blames:  `a.tf "github.com/a/b?ref=v1.0.0"`},
	{rule: "call-mismatch", files: files{"a.tf": call("a", "./a"), "a/main.tf": ""},
		then: func(r *facts.Root) {
			call := r.Graph.Modules[0].Calls[0]
			missing := modules.Mismatch{Kind: modules.MissingInput, Name: "owner", Pos: call.Pos}
			r.Review.Mismatches = []facts.Mismatch{{Mismatch: missing, Call: call, Folder: call.Target.Dir}}
		},
		message: "a requires the variable owner", blames: `a.tf "./a"`},
	{rule: "engine-downgraded", before: files{},
		then: func(r *facts.Root) {
			at := diag.Start(r.Dir + "/.terraform-version")
			r.Before.Review.Version = facts.NamedVersion{Text: "1.10.0", Exact: new(version("1.10.0"))}
			r.Review.Version = facts.NamedVersion{Text: "1.9.8", Exact: new(version("1.9.8")), Pos: at}
		},
		message: "Terraform goes back from 1.10.0 to 1.9.8", blames: ".terraform-version"},
	{rule: "no-upper-bound", files: files{"main.tf": need("null", ">= 3.2")},
		message: "nothing stops init -upgrade from taking the next major version of hashicorp/null",
		blames:  `main.tf ">= 3.2"`},
	{rule: "provider-unconstrained", files: files{"main.tf": `provider "null" {}`},
		message: "no module constrains the version of hashicorp/null", blames: `main.tf provider "null"`},
	{rule: "patch-only-range", files: files{"main.tf": need("null", "~> 3.2.0")},
		message: "hashicorp/null: ", blames: `main.tf "~> 3.2.0"`},
	{rule: "exact-provider-pin", files: files{"main.tf": need("null", "3.2.1")},
		message: "hashicorp/null: ", blames: `main.tf "3.2.1"`},
	{rule: "lock-constraints-outdated", files: files{"main.tf": need("null", "~> 3.0")},
		message: `the lock file records "~> 3.2" for hashicorp/null, and the configuration has "~> 3.0"`,
		blames:  lock + " " + constraints},
	{rule: "platform-unverified",
		message: "hashes were counted, not verified: they are assumed to be those of linux_amd64",
		blames:  lock + " " + hashes},
}

func with(changes files) files {
	all := maps.Clone(sound)
	maps.Copy(all, changes)
	return all
}

func hitsOf(rule string, r *facts.Root) []rules.Hit {
	return slices.DeleteFunc(rules.Check(r), func(h rules.Hit) bool { return h.Rule.Name != rule })
}

// covered returns the file of a location, and the text from its start to its end if it has one.
func covered(all files, at report.Location) string {
	if at.EndLine == 0 {
		return at.File
	}
	lines := strings.SplitAfter(all[at.File], "\n")
	offset := func(line, column int) int { return len(strings.Join(lines[:line-1], "")) + column - 1 }
	return at.File + " " + all[at.File][offset(at.Line, at.Column):offset(at.EndLine, at.EndColumn)]
}

func TestRules(t *testing.T) {
	for _, c := range cases {
		t.Run(c.rule, func(t *testing.T) {
			all := with(c.files)
			root := all.Root(t)
			if c.before != nil {
				root.Before = with(c.before).Root(t)
			}
			if c.then != nil {
				c.then(root)
			}
			hits := hitsOf(c.rule, root)
			if len(hits) != 1 {
				t.Fatalf("%d hits: %+v", len(hits), hits)
			}
			h := hits[0]
			if message := h.Text(); !strings.HasPrefix(message, c.message) {
				t.Errorf("says %q, want %q", message, c.message)
			}
			if blames := covered(all, h.At); blames != c.blames {
				t.Errorf("blames %q, want %q", blames, c.blames)
			}
			if want := cmp.Or(c.verdict, report.Pass); h.Outcome() != want {
				t.Errorf("leaves the verdict %s, want %s", h.Outcome(), want)
			}
		})
	}
}

// The rules that look at the whole run.
var runCases = []struct {
	rule, message, file string
	run                 facts.Run
}{
	{rule: "gate-weakened", message: `the config file now excludes "prod"`, file: ".lockaudit.hcl",
		run: facts.Run{
			Base: &facts.Base{
				Loosenings: []config.Loosening{{Pos: diag.Start("repo/.lockaudit.hcl"), Words: `excludes "prod"`}},
			},
		}},
	{rule: "lock-unclaimed",
		message: "no root reads this lock file: there is no configuration beside it",
		file:    "a/" + lock,
		run:     facts.Run{OrphanLocks: []facts.OrphanLock{{Name: "repo/a/" + lock}}}},
	{rule: "lock-unclaimed",
		message: "no root reads this lock file: init ignores the lock file of a module",
		file:    "a/" + lock,
		run:     facts.Run{OrphanLocks: []facts.OrphanLock{{Name: "repo/a/" + lock, InModule: true}}}},
}

func TestRulesOfARun(t *testing.T) {
	for _, c := range runCases {
		c.run.WorkDir = "repo"
		hits := rules.CheckRun(&c.run)
		if len(hits) != 1 || hits[0].Rule.Name != c.rule || hits[0].At.File != c.file ||
			hits[0].Text() != c.message {
			t.Errorf("%s: %+v", c.rule, hits)
		}
	}
}

func TestOnlyANewGapMakesARootNewlyUnknown(t *testing.T) {
	remote := with(files{"a.tf": call("a", "acme/a/null")})
	root := remote.Root(t)
	root.Before = sound.Root(t)
	if hits := rules.BecameUnknown(root); len(hits) != 1 || hits[0].At.File != "a.tf" ||
		!strings.Contains(hits[0].Message, "module.a") {
		t.Errorf("%+v", hits)
	}
	root.Before = remote.Root(t)
	if hits := rules.BecameUnknown(root); len(hits) > 0 {
		t.Errorf("with the same gap before: %+v", hits)
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	// Package judge applies these.
	tested := map[string]bool{rules.IgnoreExpired: true, rules.IgnoreUnused: true, rules.NewlyUnknown: true}
	for _, c := range runCases {
		tested[c.rule] = true
	}
	for _, c := range cases {
		tested[c.rule] = true
	}
	for _, name := range rules.Names() {
		if !tested[name] {
			t.Errorf("%s has no case", name)
		}
	}
}

func TestASoundRootHasNoHit(t *testing.T) {
	root := sound.Root(t)
	root.Before = sound.Root(t)
	published("3.2.0", "3.2.1", "4.0.0")(root)
	if hits := rules.Check(root); len(hits) > 0 {
		t.Errorf("%+v", hits)
	}
}

func TestWhatIsUnseenOrInALibraryIsNotBlamed(t *testing.T) {
	if root := with(files{"main.tf": call("a", "acme/a/null")}).Root(t); len(hitsOf("lock-entry-unused", root)) > 0 {
		t.Error("an entry is called unused, though a module that was not seen may need it")
	}
	library := files{"modules/a/main.tf": need("null", ">= 3.2")}.Run(t, gathertest.Options()).Roots[0]
	if hits := rules.Check(library); !library.Library || len(hits) > 0 {
		t.Errorf("a library with no lock file and no ceiling: %+v", hits)
	}
}
