package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// oneRoot is a root named r that is locked to the first release of acme/cloud, with some code.
func oneRoot(code string) string { return lockedRoot("r", code) }

func lockedRoot(dir, code string) string {
	return "-- " + dir + "/LOCK --\n@lock acme/cloud 1.0.0\n-- " + dir + "/main.tf --\n@root\n" + code + "\n"
}

const (
	callShared = `@call m "../modules/m"`
	gitNet     = "git::https://git.example.com/net.git"
)

func denying(address, version string) string {
	return fmt.Sprintf("deny %q {\n  versions = %q\n  reason = \"Bad\"\n}\n", address, version)
}

func sharing(code string) string {
	return lockedRoot("dev", callShared) + lockedRoot("prod", callShared) + "-- modules/m/main.tf --\n" + code + "\n"
}

func TestUpgradeOfAProvider(t *testing.T) {
	t.Parallel()
	for name, m := range map[string]move{
		"everywhere": {
			files: sharing("@need acme/cloud ~> 1.0"), run: "upgrade cloud",
			edits: []string{"modules/m/main.tf", "~> 1.0", "~> 2.3"},
			locks: []string{"dev acme/cloud 2.3.1", "prod acme/cloud 2.3.1"},
			says:  []string{"acme/cloud 1.0.0 -> 2.3.1 2 roots crosses major version 2", "3 files changed"},
		},
		"in one root first": {
			files: sharing("@need acme/cloud ~> 1.0"), run: "upgrade acme/cloud@2.0 dev",
			edits: []string{"modules/m/main.tf", "~> 1.0", ">= 1.0, < 3.0"},
			locks: []string{"dev acme/cloud 2.0.0"},
			says:  []string{"widened for prod"},
		},
		"beside an excluded root": {
			files: sharing("@need acme/cloud 1.0.0") + "-- .lockaudit.hcl --\nexclude = [\"prod\"]\n",
			run:   "upgrade cloud",
			edits: []string{"modules/m/main.tf", `"1.0.0"`, `">= 1.0.0, <= 2.3.1"`},
			locks: []string{"dev acme/cloud 2.3.1"},
		},
		"with no edit": {
			files: oneRoot("@need acme/cloud >= 1.0"), run: "upgrade cloud@1", locks: []string{"r acme/cloud 1.2.0"},
		},
		"to a pre-release": {
			files: oneRoot("@need acme/cloud >= 1.0"),
			run:   "upgrade cloud@2.0.0-rc1",
			edits: []string{"r/main.tf", ">= 1.0", "2.0.0-rc1"},
			locks: []string{"r acme/cloud 2.0.0-rc1"},
		},
		"past a release that is barred": {
			files: oneRoot("@need acme/cloud >= 1.0, != 2.3.1"),
			run:   "upgrade cloud",
			locks: []string{"r acme/cloud 2.0.0"},
			says:  []string{"passed over: acme/cloud 2.3.1 is excluded by != at r/main.tf:"},
		},
		"past a release that is denied": {
			files: oneRoot("@need acme/cloud") +
				"-- .lockaudit.hcl --\ndeny \"acme/cloud\" {\nversions = \">= 2.1\"\nreason = \"Loses tags\"\n}\n",
			run: "upgrade cloud", locks: []string{"r acme/cloud 2.0.0"}, says: []string{"passed over", "Loses tags"},
		},
		"in a library": {
			files: "-- main.tf --\n@need acme/cloud >= 1.0, < 2.0\n",
			run:   "upgrade cloud",
			edits: []string{"main.tf", "< 2.0", "< 3.0"},
		},
		"where git has no lock": {
			files: "-- .git/HEAD --\n-- .gitignore --\n*.lock.hcl\n-- r/main.tf --\n@root\n@need acme/cloud ~> 1.0\n",
			run:   "upgrade cloud",
			edits: []string{"r/main.tf", "1.0", "2.3"},
		},
		"in an override, and not in what that replaces": {
			files: oneRoot("@need acme/cloud 1.2.0") + "-- r/override.tf --\n@need acme/cloud 1.0.0\n",
			run:   "upgrade cloud",
			edits: []string{"r/override.tf", "1.0.0", "2.3.1"}, locks: []string{"r acme/cloud 2.3.1"},
		},
		"in JSON, beside the same text": {
			files: "-- r/LOCK --\n@lock acme/cloud 1.0.0\n@lock acme/keys 1.0.0\n-- r/main.tf.json --\n" +
				"{\"//\":\t\"é\", \"terraform\": {\"required_providers\": {\"keys\": {\"source\": \"acme/keys\", " +
				"\"version\": \"~\\u003e 1.0\"},\t\"cloud\": {\"version\": \"~\\u003e 1.0\", \"source\": " +
				"\"acme/cloud\"}}}}\n",
			run:   "upgrade cloud",
			edits: []string{"r/main.tf.json", `1.0", "source": "acme/cloud`, `2.3", "source": "acme/cloud`},
			locks: []string{"r acme/cloud 2.3.1"},
		},
		"as Windows saves it": {
			files: oneRoot("") +
				"-- r/v.tf --\n\ufeffterraform {\r\n  required_providers {\r\n" +
				"\tcloud={source=\"acme/cloud\",version=\"~>1.0\"}  # \xe9 \"~>1.0\"\r\n  }\r\n}\r\n",
			run: "upgrade cloud", edits: []string{"r/v.tf", "~>1.0", "~>2.3"}, locks: []string{"r acme/cloud 2.3.1"},
		},
		"in a generate block": {
			files: "-- u/LOCK --\n@lock acme/cloud 1.0.0\n-- u/main.tf --\n-- u/terragrunt.hcl --\n" +
				generating("v.tf", "overwrite", "@need acme/cloud ~> 1.0") + "\n",
			run:   "upgrade cloud --engine terraform",
			edits: []string{"u/terragrunt.hcl", "~> 1.0", "~> 2.3"},
			locks: []string{"u acme/cloud 2.3.1"},
		},
		"with a module in the way": {
			files: oneRoot(`@call a "acme/net/aws"; version = "1.0.0"` + "\n" +
				`@call b "acme/net/aws"; version = "~> 1.0"`),
			run:   "upgrade cloud",
			edits: []string{"r/main.tf", `"1.0.0"`, `"2.0.0"`, "r/main.tf", "~> 1.0", "~> 2.0"},
			locks: []string{"r acme/cloud 2.3.1"},
			says: []string{
				"1.0.0 -> 2.0.0 r crosses major version 2; 1.0.0 does not admit acme/cloud 2.3.1", "1.1.0 -> 2.1.0",
			},
		},
		"with a nested module in the way, whose caller then needs another provider": {
			files: "-- r/LOCK --\n@lock acme/cloud 1.0.0\n@lock acme/keys 1.0.0\n-- r/main.tf --\n@need acme/keys " +
				"~> 1.0\n" + `@call a "acme/app/aws"; version = "1.0.0"` + "\n",
			run: "upgrade cloud", edits: []string{"r/main.tf", `"1.0.0"`, `"2.0.0"`, "r/main.tf", "~> 1.0", "~> 2.0"},
			locks: []string{"r acme/cloud 2.3.1", "r acme/keys 2.0.0"},
			says:  []string{`acme/app/aws@2.0.0 needs ">= 2.0"`},
		},
		"back, with a module in the way": {
			files: "-- r/LOCK --\n@lock acme/cloud 2.3.1\n-- r/main.tf --\n" +
				`@call a "acme/net/aws"; version = ">= 1.0"` + "\n",
			run:   "upgrade cloud@1.2.0",
			edits: []string{"r/main.tf", ">= 1.0", "1.1.0"}, locks: []string{"r acme/cloud 1.2.0"},
		},
		"off a denied release": {
			files: "-- .lockaudit.hcl --\n" + denying("acme/cloud", "2.3.1") +
				"-- r/LOCK --\n@lock acme/cloud 2.3.1\n-- r/main.tf --\n@need acme/cloud 2.3.1\n",
			run:   "upgrade cloud",
			edits: []string{"r/main.tf", "2.3.1", "2.0.0"}, locks: []string{"r acme/cloud 2.0.0"},
		},
		"to the denied release that it has": {
			files:  "-- .lockaudit.hcl --\n" + denying("acme/cloud", "1.0.0") + oneRoot("@need acme/cloud"),
			run:    "upgrade cloud@1.0.0",
			status: ExitFound,
			says:   []string{"is denied"},
		},
		"past a release of a module that needs a newer engine": {
			files: "-- .terraform-version --\n1.5.7\n" + oneRoot(`@call a "acme/picky/aws"; version = "1.0.0"`),
			run:   "upgrade cloud",
			edits: []string{"r/main.tf", "1.0.0", "2.0.1"}, locks: []string{"r acme/cloud 2.3.1"},
		},
		"with a tag in the way": {
			files: oneRoot(`@call a "` + gitNet + `?ref=tags/v1.0.0"`),
			run:   "upgrade cloud",
			edits: []string{"r/main.tf", "v1.0.0", "v2.0.0"},
			locks: []string{"r acme/cloud 2.3.1"},
		},
	} {
		t.Run(name, m.check)
	}
}

func TestUpgradeOfAModule(t *testing.T) {
	t.Parallel()
	unit := func(source string) string {
		return "-- u/LOCK --\n@lock acme/cloud 1.0.0\n-- u/terragrunt.hcl --\nlocals {\n  base = \"" + gitNet +
			"\"\n  tag = \"v1.0.0\"\n}\nterraform {\n  source = \"" + source + "\"\n}\n"
	}
	moved := []string{"u acme/cloud 2.3.1"}
	for name, m := range map[string]move{
		"that needs a newer provider": {
			files: oneRoot("@need acme/cloud ~> 1.2\n" + `@call a "acme/net/aws"; version = "1.0.0"`),
			run:   "upgrade acme/net/aws",
			edits: []string{"r/main.tf", `"1.0.0"`, `"2.1.0"`, "r/main.tf", "~> 1.2", "~> 2.3"},
			locks: []string{"r acme/cloud 2.3.1"},
		},
		"to a version that its range would pass": {
			files: oneRoot(`@call a "acme/net/aws"; version = "~> 1.0"`),
			run:   "upgrade acme/net/aws@1.0.0",
			edits: []string{"r/main.tf", "~> 1.0", "1.0.0"},
			locks: []string{"r acme/cloud 1.0.0"},
		},
		"each call in its own series of tags": {
			files: oneRoot(`@call a "` + gitNet + `?ref=v1.0.0"` + "\n" + `@call b "` + gitNet +
				`?depth=1&ref=dns/v1.0.0"`),
			run:   "upgrade git.example.com/net",
			edits: []string{"r/main.tf", "=v1.0.0", "=v2.1.0", "r/main.tf", "dns/v1.0.0", "dns/v1.1.0"},
			locks: []string{"r acme/cloud 2.3.1"},
		},
		"off a denied release that its range takes": {
			files: "-- .lockaudit.hcl --\n" + denying("acme/name/null", "0.2.0") + "-- r/main.tf --\n" +
				`@call a "acme/name/null"; version = "~> 0.1"` + "\n",
			run:   "upgrade acme/name/null",
			edits: []string{"r/main.tf", "~> 0.1", "0.1.0"},
		},
		"on a commit whose comment has no v": {
			files: oneRoot("module \"a\" {\n  source = \"" + gitNet + "?ref=@v1.0.0@\" # 1.0.0\n}"),
			run:   "upgrade " + gitNet + "@1.10",
			edits: []string{"r/main.tf", "@v1.0.0@\" # 1.0.0", "@v1.10.0@\" # v1.10.0"},
			locks: []string{"r acme/cloud 1.0.0"},
		},
		"on a commit": {
			files: oneRoot("module \"a\" {\n  source = \"" + gitNet + "?ref=@v1.0.0@\" // v1.0.0, for the audit\n}"),
			run:   "upgrade " + gitNet + "@1.10",
			edits: []string{"r/main.tf", "@v1.0.0@\" // v1.0.0", "@v1.10.0@\" // v1.10.0"},
			locks: []string{"r acme/cloud 1.0.0"},
		},
		"on a branch": {
			files: "-- r/LOCK --\n@lock acme/cloud 2.3.1\n-- r/main.tf --\n" + `@call a "` + gitNet + `?ref=main"` +
				"\n",
			run:   "upgrade git.example.com/net",
			says:  []string{"stays on main"},
			locks: []string{"r acme/cloud 2.3.1"},
		},
		"of a unit": {
			files: unit("tfr:///acme/net/aws?version=1.0.0"),
			run:   "upgrade acme/net/aws --engine terraform",
			edits: []string{"u/terragrunt.hcl", "=1.0.0", "=2.1.0"},
			locks: moved,
		},
		"of a unit in git": {
			files: unit("${local.base}?ref=v1.0.0"),
			run:   "upgrade git.example.com/net --engine terraform",
			edits: []string{"u/terragrunt.hcl", "=v1.0.0", "=v2.1.0"},
			locks: moved,
		},
		"whose tag is computed": {
			files:  unit("${local.base}?ref=${local.tag}"),
			run:    "upgrade git.example.com/net --engine terraform",
			status: ExitFound,
			says:   []string{"is computed", "u/terragrunt.hcl:6", `gives "v2.1.0"`},
		},
	} {
		t.Run(name, m.check)
	}
}

func TestUpgradeOfTheEngine(t *testing.T) {
	t.Parallel()
	const old = "@root\nterraform { required_version = \"~> 1.5.0\" }\n"
	for name, m := range map[string]move{
		"under min-required": {
			files: "-- .terraform-version --\nmin-required\n-- r/main.tf --\n@root\nterraform { required_version = " +
				"\">= 1.5.7\" }\n",
			run:    "upgrade engine",
			status: ExitFound,
			says:   []string{"raise required_version to >= 1.10.2"},
		},
		"with its version files": {
			files: "-- r/main.tf --\n" + old +
				"-- .terraform-version --\nv1.5.7\r\n-- r/.tool-versions --\nnodejs 1.5.7\nterraform 1.5.7 # " +
				"was 1.5.7\n" +
				"-- r/mise.toml --\n[tools.terraform]\nversion = \"1.5\"\n-- .lockaudit.hcl --\nengine_version = " +
				"\"1.5.7\"\n",
			run: "upgrade engine", edits: []string{
				"r/main.tf", "1.5.0", "1.10.2", ".terraform-version", "1.5.7", "1.10.2", "r/.tool-versions",
				"terraform 1.5.7", "terraform 1.10.2",
				"r/mise.toml", "1.5", "1.10", ".lockaudit.hcl", "1.5.7", "1.10.2",
			},
			says: []string{"terraform 1.5.7 -> 1.10.2"},
		},
		"with a module in the way": {
			files: "-- r/main.tf --\n@root\n" + `@call a "acme/aged/null"; version = "1.0.0"` +
				"\n-- r/.terraform-version --\n1.5.7\n",
			run:   "upgrade terraform@1.9",
			edits: []string{"r/main.tf", "1.0.0", "1.1.0", "r/.terraform-version", "1.5.7", "1.9.8"},
		},
		"whose version file serves other roots": {
			files:  "-- dev/main.tf --\n" + old + "-- prod/main.tf --\n" + old + "-- .terraform-version --\n1.5.7\n",
			run:    "upgrade engine dev",
			status: ExitFound,
			says:   []string{".terraform-version is shared with prod", "lockaudit upgrade engine dev prod"},
		},
		"under an excluded root": {
			files: "-- dev/main.tf --\n" + old + "-- prod/main.tf --\n" + old +
				"-- .terraform-version --\n1.5.7\n-- .lockaudit.hcl --\nexclude = [\"prod\"]\n",
			run:    "upgrade engine",
			status: ExitFound, says: []string{"holds back 1 root: prod"},
		},
		"to no release": {
			files:  "-- r/main.tf --\n" + old,
			run:    "upgrade engine@1.51.0",
			status: ExitFound,
			says:   []string{"no release 1.51.0", "the newest is 1.10.2"},
		},
	} {
		t.Run(name, m.check)
	}
}

func TestUpgradeChangesNothingWhereItCannotMove(t *testing.T) {
	t.Parallel()
	for name, m := range map[string]move{
		"no release of a module fits": {
			files: sharing("@need acme/cloud ~> 1.0") +
				lockedRoot("stuck", `@call a "acme/old/aws"; version = "1.0.0"`),
			run:    "upgrade cloud",
			status: ExitFound,
			says: []string{
				`acme/old/aws@1.0.0 needs acme/cloud "~> 1.0", and no release`, "holds back 1 root: stuck",
				"lockaudit upgrade cloud dev prod",
			},
		},
		"an argument is gone": {
			files:  "-- r/main.tf --\n@root\n" + `@call a "acme/name/null"; version = "0.1.0"; prefix = "x"` + "\n",
			run:    "upgrade acme/name/null --engine-version 1.5.7",
			status: ExitFound,
			says:   []string{"module.a sets prefix"},
		},
		"an input of a unit is gone": {
			files: "-- u/terragrunt.hcl --\nterraform {\n  source = \"tfr:///acme/name/null?version=0.1.0\"\n}\n" +
				"inputs = { prefix = \"x\" }\n",
			run: "upgrade acme/name/null", status: ExitFound, says: []string{"inputs set prefix"},
		},
		"the module needs a newer engine": {
			files:  "-- r/main.tf --\n@root\n" + `@call a "acme/aged/null"; version = "1.0.0"` + "\n",
			run:    "upgrade acme/aged/null --engine-version 1.5.7",
			status: ExitFound,
			says:   []string{"afterwards, Terraform is at 1.5.7"},
		},
		"the call is shared": {
			files:  sharing(`@call a "acme/net/aws"; version = "1.0.0"`),
			run:    "upgrade cloud dev",
			status: ExitFound,
			says:   []string{"is shared with prod"},
		},
		"the lock file is shared": {
			files: oneRoot("@need acme/cloud") +
				"-- s/main.tf --\n@root\n@need acme/cloud\n-- s/.terraform.lock.hcl -> ../r/.terraform.lock.hcl --\n",
			run:    "upgrade cloud r",
			status: ExitFound,
			says:   []string{"lock file is shared with s"},
		},
		"a module is not seen": {
			files:  oneRoot("@need acme/cloud ~> 1.0\n" + `@call a "s3::https://s3.example.com/b/m.zip"`),
			run:    "upgrade cloud",
			status: ExitFound,
			says:   []string{"was not seen"},
		},
		"the file is generated": {
			files:  oneRoot("") + "-- r/v.tf --\n// GENERATED AUTOMATICALLY DO NOT EDIT\n@need acme/cloud ~> 1.0\n",
			run:    "upgrade cloud",
			status: ExitFound,
			says:   []string{"is in a generated file"},
		},
		"the module is in a submodule": {
			files:  "-- .git/HEAD --\n-- modules/m/.git --\ngitdir: elsewhere\n" + sharing("@need acme/cloud ~> 1.0"),
			run:    "upgrade cloud",
			status: ExitFound,
			says:   []string{"lies outside the repository"},
		},
		"the name fits two": {
			files:  "-- a/main.tf --\n@need acme/keys\n-- b/main.tf --\n@need other/keys\n",
			run:    "upgrade keys",
			status: ExitCannotRun,
			says:   []string{"acme/keys and registry.terraform.io/other/keys"},
		},
		"the name fits none": {
			files:  oneRoot("@need acme/cloud"),
			run:    "upgrade clowd",
			status: ExitCannotRun,
			says:   []string{"did you mean cloud?"},
		},
		"the module is nested": {
			files:  oneRoot(`@call a "acme/app/aws"; version = "1.0.0"`),
			run:    "upgrade acme/net/aws",
			status: ExitCannotRun,
			says:   []string{"only called from inside acme/app/aws@1.0.0"},
		},
		"the version is none": {
			files:  oneRoot("@need acme/cloud"),
			run:    "upgrade cloud@new",
			status: ExitCannotRun,
			says:   []string{"is not a version"},
		},
		"the version is empty": {
			files: oneRoot("@need acme/cloud"), run: "upgrade cloud@", status: ExitCannotRun, says: []string{"empty"},
		},
	} {
		t.Run(name, m.check)
	}
}

func TestUpgradeKeepsEveryPlatform(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.registry.PublishRelease(registrytest.Release{
		Provider: "acme/cloud", Version: "3.0.0", Platforms: []platform.Platform{platform.Host},
	})
	s.root("r", "acme/cloud ~> 1.0")
	s.writeLock("r", s.lockedFor("acme/cloud", "1.0.0", platform.Host, windows))
	before := s.contents()
	s.shows(s.expect(ExitFound, "upgrade", "cloud@3.0.0"), "has no package for windows_amd64")
	mend := s.registry.Inject(`2\.3\.1_windows_amd64\.zip`, registrytest.Reply(403, ""))
	s.expect(ExitIncomplete, "upgrade", "cloud")
	if !maps.Equal(s.contents(), before) {
		t.Error("a run that has failed has changed a file")
	}
	mend()
	s.shows(s.expect(ExitClean, "upgrade", "cloud"), "passed over: acme/cloud 3.0.0 has no package for windows_amd64")
	s.locks("r", "acme/cloud", "2.3.1", platform.Host, windows)
}

func TestUpgradeWaitsForAReleaseToAge(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.registry.SetDate("acme/cloud", "2.3.1", time.Now().Add(-time.Hour))
	s.registry.SetDate("acme/net/aws", "1.1.0", time.Now().Add(-time.Hour))
	s.write(".lockaudit.hcl", `policy { minimum_release_age = "7d" }`)
	s.root("r", "acme/cloud ~> 1.0")
	s.write("p/main.tf", `@call a "acme/net/aws"; version = "~> 1.0"`)
	s.shows(s.expect(ExitClean, "outdated", "r"), "2.0.0 (major)", "passed over: acme/cloud 2.3.1", "too new until")
	s.shows(s.expect(ExitClean, "upgrade", "cloud", "r"), "passed over: acme/cloud 2.3.1", "too new until")
	s.locks("r", "acme/cloud", "2.0.0", platform.Host)
	s.shows(s.expect(ExitClean, "pin", "p"), "~> 1.0 -> 1.0.0", "passed over: acme/net/aws 1.1.0")
	s.expect(ExitFound, "upgrade", "cloud@2.3.1", "r")
	s.write(".lockaudit.hcl",
		"policy { minimum_release_age = \"7d\" }\nignore \"release-too-new\" { reason = \"An urgent mend\" }")
	s.expect(ExitClean, "upgrade", "cloud@2.3.1", "r")
}

func TestTheModuleLockFollowsAnUpgrade(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.write("a/main.tf",
		`@call n "acme/net/aws"; version = "1.0.0"`+"\n"+`@call o "acme/name/null"; version = ">= 0.1"`)
	s.write("b/main.tf", `@call n "acme/net/aws"; version = "1.1.0"`)
	s.writeLock("a", "")
	s.writeLock("b", "")
	s.expect(ExitClean, "fix")
	s.lockModules(ExitClean)
	s.registry.PublishModule("acme/name/null", "0.3.0", map[string]string{"main.tf": ""})
	s.expect(ExitClean, "upgrade", "acme/net/aws", "a")
	if lock := s.read(modules.LockName); strings.Contains(lock, `aws" "1.0.0"`) || strings.Contains(lock, "0.3.0") {
		t.Errorf("the old record has stayed, or a record that the upgrade is not about has moved:\n%s", lock)
	}
	s.expect(ExitClean, "--strict")
	s.expect(ExitClean, "upgrade", "acme/name/null")
	s.shows(s.read(modules.LockName), `"0.3.0"`)
}

func TestADryRunOfUpgradeIsItsPatch(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.write("the modules/m/main.tf", "\ufeff# caf\xe9\r\n"+
		strings.TrimSpace(strings.ReplaceAll(needBlock("acme/cloud ~> 1.0"), "\n", " # caf\xe9\r\n")))
	s.write("r/main.tf", "terraform {\n  backend \"local\" {}\n}\n"+`@call m "../the modules/m"`)
	before, patch := s.contents(), s.lockaudit("upgrade", "cloud", "--dry-run")
	s.shows(patch.stderr, "2 files would change")
	if !maps.Equal(s.contents(), before) {
		t.Fatal("the dry run has changed a file")
	}
	s.atHome("patch", patch.stdout)
	s.sh("git apply ~/patch")
	patched := s.contents()
	s.sh("git apply -R ~/patch")
	s.expect(ExitClean, "upgrade", "cloud")
	if !maps.Equal(s.contents(), patched) {
		t.Errorf("the patch gives %q, and the run %q", patched, s.contents())
	}
}

func TestTheAccountOfAnUpgrade(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	const hostile = "a|b <img src=x> @all"
	s.write(hostile+"/main.tf", "@need acme/cloud ~> 1.0\n"+`@call n "acme/net/aws"; version = "1.1.0"`)
	s.write(hostile+"/"+lockfile.Name, "@lock acme/cloud 1.0.0")
	text := s.expect(ExitClean, "upgrade", "cloud", "--format=markdown", "--format=json=account.json")
	s.shows(text, "### Moved", "crosses major version 2")
	if strings.Contains(text, "<img") || strings.Contains(text, "a|b") || strings.Contains(text, " @all") {
		t.Errorf("a folder's name has become markup:\n%s", text)
	}
	var result change.Result
	must(t, json.Unmarshal([]byte(s.read("account.json")), &result))
	if len(result.Moves) != 2 || result.Moves[0].Address != "registry.terraform.io/acme/cloud" ||
		result.Moves[1].Reason == "" || len(result.Edits) != 2 || result.Status != change.Changed {
		t.Errorf("got %+v", result)
	}
}

func TestTheRemedyOfAConflictEndsIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ root, module, locked, want string }{
		"a floor":            {"@need acme/cloud ~> 1.0", "@need acme/cloud >= 2.0", "1.0.0", "acme/cloud@2"},
		"a minor series":     {"@need acme/cloud ~> 1.0", "@need acme/cloud ~> 2.0.0", "1.0.0", "acme/cloud@2.0"},
		"one version":        {"@need acme/cloud 1.2.0", "@need acme/cloud 1.0.0", "1.0.0", "acme/cloud@1.2.0"},
		"the locked version": {"@need acme/cloud >= 2.0", "@need acme/cloud ~> 1.0", "2.0.0", "acme/cloud@2.0.0"},
		"a downloaded module": {
			"@need acme/cloud >= 2.0", `@call net "acme/net/aws"; version = "1.0.0"`, "2.0.0", "acme/net/aws@2.0.0",
		},
		"no release fits": {"@need acme/cloud >= 2.0", `@call old "acme/old/aws"; version = "1.0.0"`, "2.0.0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newMovingSite(t)
			s.write("main.tf", c.root+"\n"+`@call m "./m"`)
			s.write("m/main.tf", c.module)
			s.write(lockfile.Name, "@lock acme/cloud "+c.locked)
			_, next, _ := strings.Cut(s.expect(ExitFound, "--online"), "next: lockaudit upgrade ")
			if target, _, _ := strings.Cut(next, " "); target != c.want {
				t.Fatalf("got %q", next)
			} else if target != "" {
				s.expect(ExitClean, "upgrade", target)
				s.expect(ExitClean, "--online")
			}
		})
	}
}

func TestOneNextLineEndsAConflictInAllItsRoots(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.write("m/main.tf", "@need acme/cloud >= 2.0")
	for i := range 8 {
		s.write(fmt.Sprint("r", i, "/main.tf"), "@need acme/cloud ~> 1.0\n"+`@call m "../m"`)
		s.write(fmt.Sprint("r", i, "/", lockfile.Name), "@lock acme/cloud 1.0.0")
	}
	if got := s.follow(); !slices.Equal(got, []string{"upgrade"}) {
		t.Errorf("got %v", got)
	}
	s.expect(ExitClean)
}

func TestAProviderThatIsNoLongerNeededCrossesNoMajor(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.write("main.tf", `@call a "acme/picky/aws"; version = "2.0.1"`)
	s.write(lockfile.Name, "@lock acme/cloud 2.3.1")
	var result change.Result
	must(t, json.Unmarshal([]byte(s.expect(ExitClean, "upgrade", "acme/picky/aws@2.0.0", "--format=json")), &result))
	if len(result.Moves) != 2 || len(result.Moves[0].Majors)+len(result.Moves[1].Majors) > 0 {
		t.Errorf("got %+v", result.Moves)
	}
}

func TestUpgradePassesAModuleReleaseThatCallsWhatIsNotAllowed(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	for version, code := range map[string]string{
		"1.0.0": "@need acme/cloud ~> 1.0", "2.0.0": `@call x "other/x/aws"`, "2.0.1": "@need acme/cloud >= 2.0",
	} {
		s.registry.PublishModule("acme/wrap/aws", version,
			map[string]string{"main.tf": expand(s, code, lockfile.Terraform)})
	}
	s.write(".lockaudit.hcl", `policy { allow_modules = ["acme/*/*"] }`)
	s.write("main.tf", `@call a "acme/wrap/aws"; version = "1.0.0"`)
	s.write(lockfile.Name, "@lock acme/cloud 1.0.0")
	s.shows(s.expect(ExitClean, "upgrade", "cloud"), "1.0.0 -> 2.0.1")
}
