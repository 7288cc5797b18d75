package fix_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// installed makes the root call a remote module, of which init has installed a copy with some code.
func (f files) installed(source, version, code string) files {
	call := fmt.Sprintf("module \"m\" {\n  source = %q\n", source)
	if version != "" {
		call += fmt.Sprintf("  version = %q\n", version)
	}
	manifest := fmt.Sprintf(`{"Modules":[{"Key":"m","Source":%q,"Version":"1.0.0","Dir":".terraform/modules/m"}]}`,
		source)
	return f.with("call.tf", call+"}\n").with(".terraform/modules/modules.json",
		manifest).with(".terraform/modules/m/main.tf", code)
}

func TestAnOldCopyOfAModuleJustifiesNothing(t *testing.T) {
	startRegistry(t)
	a, b := entry("a", "1.0.0", "~> 1.0", linux), entry("b", "1.0.0", "~> 1.0", linux)
	const (
		registry   = "acme/m/aws"
		repository = "git::https://example.com/m.git?ref="
		bucket     = "s3::https://example.com/m.zip"

		removed = "mended: removed acme/b, which nothing needs"
		since   = ", since module.m (%s) was read from the copy that init has installed, and may have changed since"
	)
	commit := repository + strings.Repeat("a", 40)
	unsafe := func(what, source string) string {
		return "refused: it is not safe to " + what + fmt.Sprintf(since, source)
	}
	check(t, gather.Options{}, []decision{
		{
			name:  "a range",
			given: root("~> 1.0", a, b).installed(registry, "~> 1.0", ""),
			says:  unsafe("remove acme/b", registry),
		},
		{
			name:  "a branch",
			given: root("~> 1.0", a, b).installed(repository+"main", "", ""),
			says:  unsafe("remove acme/b", repository+"main"),
		},
		{
			name:  "a tag",
			given: root("~> 1.0", a, b).installed(repository+"v1", "", ""),
			says:  unsafe("remove acme/b", repository+"v1"),
		},
		{
			name:    "an exact version is sure",
			given:   root("~> 1.0", a, b).installed(registry, "1.0.0", ""),
			says:    removed,
			written: locked(a),
		},
		{
			name:    "so is a commit",
			given:   root("~> 1.0", a, b).installed(commit, "", ""),
			says:    removed,
			written: locked(a),
		},
		{
			name:  "its constraints are not recorded",
			given: root("~> 1.0", a).installed(registry, "~> 1.0", requires("a", "< 1.5")),
			says:  unchanged,
		},
	})
	check(t, online, []decision{
		{
			name:  "adding",
			given: root("~> 1.0", a).installed(bucket, "", requires("b", "~> 1.0")),
			says:  unsafe("add acme/b", bucket),
		},
		{
			name:  "moving",
			given: root("~> 1.0", a).installed(bucket, "", requires("a", "1.1.0")),
			says:  unsafe("move acme/a from 1.0.0", bucket),
		},
		{
			name: "upgrading", given: root("~> 1.0", a).installed(bucket, "", ""), upgrade: []string{"all"},
			says: unchanged + "acme/a stays at 1.0.0" + fmt.Sprintf(since, bucket),
		}, {
			name: "the root's own code is sure", given: root("1.1.0", a).installed(bucket, "", requires("b", "1.0.0")),
			says:    "mended: moved acme/a from 1.0.0 to 1.1.0; added acme/b 1.0.0",
			written: locked(entry("a", "1.1.0", "1.1.0", linux), entry("b", "1.0.0", "1.0.0", linux)),
		},
	})
}

func TestFilesThatGitIgnoresJustifyNothing(t *testing.T) {
	startRegistry(t)
	passing := func(name, content string) files {
		return root("~> 1.0", entry("a", "1.0.0", "~> 1.0", linux)).with(".gitignore",
			"*override.tf\n*.tfstate\nscratch.tf\n*.tfvars\n").with(name, content)
	}
	const state = `{"version": 4, "resources": [{"provider": "provider[\"registry.terraform.io/acme/b\"]"}]}`
	suits := func(file, fault string) string {
		return "refused: the lock suits a clean checkout, and with " + file + ", which git ignores, " + fault
	}
	const lacksB = "acme/b is needed, and is not in the lock file"
	check(t, online, []decision{
		{
			name:  "an override",
			given: passing("override.tf", requires("a", "2.0.0")),
			says:  suits("override.tf", "acme/a is locked at 1.0.0, which the constraint 2.0.0 excludes"),
		},
		{
			name:  "other code",
			given: passing("scratch.tf", `module "b" { source = "./b" }`).with("b/main.tf", requires("b", "~> 1.0")),
			says:  suits("scratch.tf", lacksB),
		},
		{
			name: "a variables file", says: suits("terraform.tfvars", lacksB),
			given: passing("terraform.tfvars", `m = "./b"`).with("b/main.tf",
				requires("b", "~> 1.0")).with("none/main.tf", "").
				with("call.tf",
					"variable \"m\" {\nconst = true\ndefault = \"./none\"\n}\nmodule \"m\" { source = var.m }\n"),
		},
		{name: "the state", given: passing("terraform.tfstate", state), says: suits("terraform.tfstate", lacksB)},
		{
			name:    "an override that says nothing of providers",
			given:   passing("backend_override.tf", "terraform {\n  backend \"local\" {}\n}\n"),
			upgrade: []string{"a"},
			says:    "mended: moved acme/a from 1.0.0 to 1.1.0", written: locked(entry("a", "1.1.0", "~> 1.0", linux)),
		},
	})
}

func TestAnExcludedRootKeepsItsShare(t *testing.T) {
	startRegistry(t)
	a, b := entry("a", "1.0.0", "~> 1.0", linux), entry("b", "1.0.0", "~> 1.0", linux)
	sharing := func(code string, entries ...string) files {
		return files{
			"r/main.tf": code, "r/" + lock: header + strings.Join(entries, ""),
			"q/main.tf": needs("a", "~> 1.0"), "q/" + lock: link + "../r/" + lock, ".lockaudit.hcl": `exclude = ["q"]`,
		}
	}
	const there = "refused: the lock is shared with q, and there, "
	const excluded = there + `afterwards, acme/a is locked at 2.0.0, which ~> 1.0 excludes: "~> 1.0" at q/main.tf:3`
	check(t, online, []decision{
		{
			name: "removing", given: sharing(needs("a", "~> 1.0"), a, b).with("q/override.tf", requires("b", "~> 1.0")),
			says: there + `afterwards, acme/b is needed, and is not in the lock file: "~> 1.0" at q/override.tf:3`,
		}, {
			name: "removing what neither needs", given: sharing(needs("a", "~> 1.0"), a, b),
			says: "mended: removed acme/b, which nothing needs", written: files{"r/" + lock: header + a},
		},
		{name: "moving", given: sharing(needs("a", "2.0.0"), a), says: excluded},
		{
			name: "beside a library with a backend", says: excluded,
			given: sharing(needs("a", "2.0.0"), a).with(".lockaudit.hcl",
				`root "q" { role = "library" }`).with("q/backend.tf", "terraform {\n  backend \"local\" {}\n}\n"),
		},
		{
			name:  "adding",
			given: sharing(needs("a", "~> 1.0"), a).with("r/override.tf", requires("b", "1.0.0")),
			says:  there + "afterwards, acme/b is locked, and nothing needs it",
		},
		{
			name:      "a platform does no harm",
			given:     sharing(needs("a", "~> 1.0"), a),
			platforms: []string{"darwin_arm64"},
			says:      "mended: added hashes of acme/a 1.0.0 for darwin_arm64",
			written:   files{"r/" + lock: header + entry("a", "1.0.0", "~> 1.0", linux, mac)},
		}, {
			name:  "a partly seen root may pass as it is",
			given: sharing(needs("a", "1.1.0"), a).with(".lockaudit.hcl", "").with("q/call.tf", unseenModule),
			says: there +
				"it is not safe to move acme/a from 1.0.0, since part of the root was not seen: module.m " +
				"(s3::https://example.com/m.zip) is not installed, and no terraform is on PATH to download it",
		},
	})
}

func TestAnEntryTakesThePlatformsOfItsNeighbours(t *testing.T) {
	startRegistry(t)
	wide := entry("a", "1.0.0", "~> 1.0", linux, windows)
	withB := func(entries ...string) files { return root("~> 1.0", entries...).alsoNeeding("b") }
	check(t, online, []decision{
		{
			name:    "a new entry",
			given:   withB(wide),
			says:    "mended: added acme/b 1.1.0",
			written: locked(wide, entry("b", "1.1.0", "~> 1.0", linux, windows)),
		},
		{
			name: "one with no h1", given: withB(wide, entry("b", "1.0.0", "~> 1.0")),
			says:    "mended: added hashes of acme/b 1.0.0 for linux_amd64, windows_amd64",
			written: locked(wide, entry("b", "1.0.0", "~> 1.0", linux, windows)),
		}, {
			name: "one that moves", given: withB(wide, entry("b", "1.0.0", "~> 1.0", linux)), upgrade: []string{"b"},
			says:    "mended: moved acme/b from 1.0.0 to 1.1.0",
			written: locked(wide, entry("b", "1.1.0", "~> 1.0", linux, windows)),
		},
		{name: "but not one that stays", given: withB(wide, entry("b", "1.0.0", "~> 1.0", linux)), says: unchanged},
		{
			name: "a neighbour that goes", given: root("~> 1.0", entry("b", "1.0.0", "~> 1.0", mac)),
			says:    "mended: added acme/a 1.1.0; removed acme/b, which nothing needs",
			written: locked(entry("a", "1.1.0", "~> 1.0", linux, mac)),
		}, {
			name: "a platform that the provider lacks", given: withB(wide).with("m/main.tf", requires("b", "2.0.0")),
			says: "mended: added acme/b 2.0.0; registry.terraform.io has no package of acme/b 2.0.0 for " +
				"windows_amd64, which other entries cover",
			written: locked(wide, entry("b", "2.0.0", "2.0.0", linux)),
		},
	})
}

func TestAVersionIsChosenForItsPlatforms(t *testing.T) {
	server := startRegistry(t)
	server.PublishRelease(registrytest.Release{
		Provider: "acme/a", Version: "0.9.0", Platforms: []platform.Platform{linux},
	})
	const anything, lacks = ">= 0.9.0", "registry.terraform.io has no package of acme/a 2.0.0 for windows_amd64"
	both, newest := []string{"linux_amd64", "windows_amd64"}, locked(entry("a", "1.1.0", anything, linux, windows))
	oldest := block("a", "0.9.0", anything,
		[]lockfile.Hash{registrytest.Package{Provider: "acme/a", Version: "0.9.0", Platform: linux}.H1()})
	check(t, online, []decision{
		{
			name:      "a new entry",
			given:     root(anything),
			platforms: both,
			says:      "mended: added acme/a 1.1.0; " + lacks,
			written:   newest,
		},
		{
			name:    "an upgrade",
			given:   root(anything, entry("a", "1.0.0", anything, linux, windows)),
			upgrade: []string{"a"},
			says:    "mended: moved acme/a from 1.0.0 to 1.1.0; " + lacks, written: newest,
		}, {
			name:    "an upgrade that would lose one",
			given:   root(anything).with(lock, newest[lock]),
			upgrade: []string{"a"},
			says: unchanged +
				"acme/a stays at 1.1.0, since no newer version has a package for each of linux_amd64, windows_amd64",
		}, {
			name: "a locked version moves up for a required platform", given: root(anything, oldest), platforms: both,
			says: "mended: moved acme/a from 0.9.0 to 1.1.0, a newer major version; registry.terraform.io has no " +
				"package of acme/a 0.9.0 for windows_amd64",
			written: locked(entry("a", "1.1.0", anything, linux, windows)),
		},
		{
			name:      "and never down",
			given:     root(anything, entry("a", "2.0.0", anything, linux)),
			platforms: both,
			says:      "refused: it has an error that no lock can mend",
		},
	})
}

func TestABrokenDownloadLosesNoPlatform(t *testing.T) {
	server := startRegistry(t)
	const moved = "mended: moved acme/a from 1.0.0 to 1.1.0; covered more platforms for acme/a 1.1.0, since its old " +
		"hashes cannot all be placed"
	wide := locked(entry("a", "1.1.0", "1.1.0", linux, mac, windows))
	for broken, d := range map[string]decision{
		"1.0.0/download/darwin": {name: "one of the old version", says: moved, written: wide},
		"1.0.0/download/":       {name: "all of the old version", says: moved, written: wide},
		"1.1.0/download/darwin": {
			name: "one of the new version",
			says: "unanswered: registry.terraform.io does not serve acme/a 1.1.0 for darwin_arm64, though its " +
				"SHA256SUMS has such a package",
		},
	} {
		mend := server.Inject(broken, registrytest.Reply(http.StatusNotFound, ""))
		d.given = root("1.1.0", entry("a", "1.0.0", "1.0.0", linux, mac))
		check(t, online, []decision{d})
		mend()
	}
}

func TestAnEntryStaysWhereTheStateIsOutOfSight(t *testing.T) {
	startRegistry(t)
	a, b := entry("a", "1.0.0", "~> 1.0", linux), entry("b", "1.0.0", "~> 1.0", linux)
	keeping := func(name, content string) files {
		return root("~> 1.0", a, b).with("main.tf", requires("a", "~> 1.0")).with(name, content)
	}
	const kept = "kept acme/b, which only the state may need, so a read-only init without the backend fails: " +
		"once it is gone from the state, run lockaudit fix --remove-unused"
	remote := keeping("backend.tf", "terraform {\n  backend \"s3\" {}\n}\n")
	check(t, online, []decision{
		{name: "a backend", given: remote, says: unchanged + kept},
		{name: "a cloud block", given: keeping("backend.tf", "terraform {\n  cloud {}\n}\n"), says: unchanged + kept},
		{
			name:  "another workspace",
			given: keeping("terraform.tfstate.d/prod/terraform.tfstate", "{}"),
			says:  unchanged + kept,
		},
		{name: "Terragrunt", given: keeping("terragrunt.hcl", ""), says: unchanged + kept},
		{
			name: "the rest is mended", given: remote, upgrade: []string{"a"},
			says:    "mended: moved acme/a from 1.0.0 to 1.1.0; " + kept,
			written: locked(entry("a", "1.1.0", "~> 1.0", linux), b),
		},
		{
			name:         "until the user says so",
			given:        remote,
			removeUnused: true,
			says:         "mended: removed acme/b, which nothing needs",
			written:      locked(a),
		},
	})
}

func TestAnEntryGainsWhatInitWouldAdd(t *testing.T) {
	startRegistry(t)
	h1 := registrytest.Package{Provider: "acme/a", Version: "1.0.0", Platform: linux}.H1()
	check(t, online, []decision{{
		name: "the signed hashes", given: root("~> 1.0", block("a", "1.0.0", "~> 1.0", []lockfile.Hash{h1})),
		says:    "mended: added the hashes of acme/a that a plain init would add",
		written: locked(entry("a", "1.0.0", "~> 1.0", linux)),
	}, {
		name:  "unless a package may have been replaced",
		given: root("~> 1.0", block("a", "1.0.0", "~> 1.0", []lockfile.Hash{h1, "zh:00"})),
		says:  unchanged,
	}})
}

func TestCarriageReturnsAloneEmptyNoLock(t *testing.T) {
	startRegistry(t)
	a := entry("a", "1.0.0", "~> 1.0", linux)
	cr := func(text string) string { return strings.ReplaceAll(text, "\n", "\r") }
	check(t, online, []decision{{
		name:    "in the lock",
		given:   root("~> 1.0").with(lock, cr(header+a)),
		says:    "mended: put the file in the form that the engines read",
		written: locked(a),
	}})
	muted := cr("# The network\n" + needs("a", "~> 1.0"))
	for name, given := range map[string]files{
		"the root":              root("", a).with("main.tf", muted),
		"with a last LF":        root("", a).with("main.tf", byteOrderMark+muted+"\n"),
		"a module":              root("", a).with("main.tf", `module "m" { source = "./m" }`).with("m/main.tf", muted),
		"with a merge conflict": root("", conflict(a, a)).with("main.tf", muted),
	} {
		s := newSite(t, given)
		if findings := s.fix(online, fix.Options{}).Findings; len(findings) != 1 ||
			!strings.Contains(findings[0].Message, "CR alone") || len(s.written) > 0 {
			t.Errorf("%s: found %+v, and wrote %q", name, findings, s.written)
		}
	}
}

func TestALinkLeadsNoWriteAstray(t *testing.T) {
	startRegistry(t)
	linked := func(target string) files {
		return root("~> 1.0").with(lock, link+target).with("../other/main.txt", "").with(".git/HEAD", "")
	}
	const outside = "refused: the lock cannot be written: it lies outside the repository"
	check(t, online, []decision{
		{name: "out of the repository", given: linked("../other/any.hcl"), says: outside},
		{name: "into git's folder", given: linked(".git/any.hcl"), says: outside},
		{
			name:  "into a folder that is not there",
			given: linked("gone/" + lock),
			says:  "refused: the lock cannot be written: it is a link that leads nowhere",
		},
	})
}
