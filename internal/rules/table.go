package rules

import (
	"github.com/lockaudit/lockaudit/internal/constraint"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Rule is one check, with its help.
type Rule struct {
	Name     string          `json:"name"`
	Severity report.Severity `json:"severity"`
	Summary  string          `json:"summary"`
	Reason   string          `json:"reason"`
	Example  string          `json:"example"`
	Remedy   string          `json:"remedy"` // also for a finding that has nothing more exact to say

	check     func(*facts.Root) []hit
	rootsOnly bool // a library is spared it, even where it has the facts
}

// Names returns the name of every rule.
func Names() []string {
	names := make([]string, len(All))
	for i, rule := range All {
		names[i] = rule.Name
	}
	return names
}

// All is every rule, in the order in which their findings are best mended.
var All = []Rule{
	{
		Name: "invalid-config", Severity: report.Error, check: faults(modules.InvalidConfig),
		Summary: "The engine would not read a configuration file",
		Reason:  "Syntax errors count, and so do faults in the blocks that decide dependencies. The rest is left to validate.",
		Example: `aws = { source = "hashicorp/aws", versions = "~> 5.0" }`,
		Remedy:  "correct the file at that line",
	},
	{
		Name: "invalid-lock", Severity: report.Error, check: invalidLock, rootsOnly: true,
		Summary: "The engine would not read the lock file",
		Reason:  "Addresses, versions and constraints must be in normal form. Merges, update bots and PowerShell redirects break that.",
		Example: `constraints = ">= 5.0"  # must be ">= 5.0.0"`,
		Remedy:  "correct that line, or restore the lock file from version control",
	},
	{
		Name: "invalid-constraint", Severity: report.Error, check: faults(modules.InvalidConstraint),
		Summary: "A version constraint does not parse",
		Reason:  "Providers, modules and required_version each have a dialect, and none takes npm's operators.",
		Example: `version = "^5.0"`,
		Remedy:  "write terms such as >= 1.2, with commas between them; lockaudit explain checks one",
	},
	{
		Name: "invalid-module-source", Severity: report.Error, check: faults(modules.InvalidSource),
		Summary: "A module's source is not valid, or cannot have a version",
		Reason:  "A local path starts with ./ or ../, and only a registry source takes a version.",
		Example: `source = "modules/dns"`,
		Remedy:  "write a local path, a registry address or a URL",
	},
	{
		Name: "non-constant", Severity: report.Error, check: faults(modules.NonConstant),
		Summary: "A variable or function stands where this engine version needs a constant",
		Reason:  "Only module sources and versions can be computed, from OpenTofu 1.8 and Terraform 1.15.",
		Example: `required_version = var.engine`,
		Remedy:  "write the value itself",
	},
	{
		Name: "module-not-found", Severity: report.Error, check: faults(modules.NotFound),
		Summary: "A local call leads nowhere",
		Reason:  "init installs every call, even one with count = 0.",
		Example: `source = "../modules/renamed"`,
		Remedy:  "correct the source, or restore the folder",
	},
	{
		Name: "module-cycle", Severity: report.Error, check: faults(modules.Cycle),
		Summary: "A local call leads back to itself",
		Reason:  "init follows the calls until a path grows too long, and then fails.",
		Example: "# in a/\nsource = \"../b\"\n# in b/\nsource = \"../a\"",
		Remedy:  "remove one call of the cycle",
	},
	{
		Name: "empty-intersection", Severity: report.Error, check: emptyIntersection,
		Summary: "No version satisfies all constraints on a provider, on the engine, or on one module call",
		Reason:  "A root gets one version of each provider, whatever its modules ask for. The finding names a minimal set of lines that conflict.",
		Example: "version = \"~> 4.0\"  # in one module\nversion = \">= 5.7\"  # in another",
		Remedy:  "loosen one of the lines; init -upgrade cannot help",
	},
	{
		Name: "engine-version", Severity: report.Error, check: engineVersion,
		Summary: "The engine is outside a required_version somewhere in the graph",
		Reason:  "The required_version of every module counts, not only the root's.",
		Example: `required_version = ">= 1.10"  # run with 1.5.7`,
		Remedy:  "use a version in the range, or name the one that CI uses with --engine-version",
	},
	{
		Name: "stale-selection", Severity: report.Error, check: staleSelection, rootsOnly: true,
		Summary: "The locked version is outside the constraints",
		Reason:  "Plain init never moves a locked version. Raising a floor in a shared module breaks every root that is locked below it.",
		Example: `version = ">= 3.6"  # and the lock has 3.5.1`,
		Remedy:  "run init -upgrade, which moves the root's other providers too, then providers lock for each platform",
	},
	{
		Name: "lock-host-mismatch", Severity: report.Error, check: lockHostMismatch, rootsOnly: true,
		Summary: "The lock was written by the other engine",
		Reason:  "To the engines, registry.terraform.io/hashicorp/aws and registry.opentofu.org/hashicorp/aws are two providers.",
		Example: `provider "registry.terraform.io/hashicorp/aws" {}  # run with tofu`,
		Remedy:  "run init with the right engine, then providers lock for each platform",
	},
	{
		Name: "lock-missing", Severity: report.Error, check: lockMissing, rootsOnly: true,
		Summary: "A root needs providers and has no lock file",
		Reason:  "Each init then takes the newest versions, and a read-only init fails. Roots whose locks git ignores share one finding.",
		Example: "# .gitignore\n.terraform*",
		Remedy:  "run init, then providers lock for each platform, and commit the lock",
	},
	{
		Name: "provider-not-locked", Severity: report.Error, check: providerNotLocked, rootsOnly: true,
		Summary: "A needed provider is not in the lock",
		Reason:  "A resource, a provider block, a test's module or the local state is enough to need one.",
		Example: `resource "random_pet" "name" {}  # and no hashicorp/random in the lock`,
		Remedy:  "run init, then providers lock for each platform",
	},
	{
		Name: "lock-entry-unused", Severity: report.Error, check: lockEntryUnused, rootsOnly: true,
		Summary: "The lock holds a provider that nothing needs",
		Reason:  "A read-only init refuses to drop it. It is reported only where the whole graph was seen. Remote state is not read, and may still need it.",
		Example: `provider "registry.terraform.io/hashicorp/template" {}  # its last resource is gone`,
		Remedy:  "run init, which drops the entry",
	},
	{
		Name: "version-unavailable", Severity: report.Error, check: versionUnavailable,
		Summary: "With --online: a provider or a module is not published, or not in a version that fits",
		Reason:  "A release can be withdrawn, and a mirror may never have had it. A git ref that does not exist counts too.",
		Example: `version = "3.2.2"  # in the lock, and the registry has 3.2.1 and 3.2.4`,
		Remedy:  "move to a version that is published",
	},
	{
		Name: "platform-unavailable", Severity: report.Error, check: platformUnavailable, rootsOnly: true,
		Summary: "With --online: the locked version has no package for a required platform",
		Reason:  "No hash can mend that. Old and archived providers were never built for darwin_arm64.",
		Example: `provider "registry.terraform.io/hashicorp/template" {}  # for darwin_arm64`,
		Remedy:  "move to a version or a provider that has that package, or leave the platform out for these roots in the config file",
	},
	{
		Name: "hash-mismatch", Severity: report.Error, check: hashMismatch,
		Summary: "With --online: no recorded hash belongs to a package of the locked version, or a module's archive fails its checksum",
		Reason:  "The version was edited and its hashes kept, or the packages were replaced. The hash of the manifest, which many releases share, does not count.",
		Example: `version = "3.2.4"  # above the hashes of 3.2.1`,
		Remedy:  "if the version was edited by hand, delete the entry and lock it again; if not, find out why the packages changed before you trust them",
	},
	{
		Name: "missing-platform-hash", Severity: report.Error, check: missingPlatformHash, rootsOnly: true,
		Summary: "An entry has no h1: hash for a required platform; offline, it has fewer of them than there are platforms",
		Reason:  "With a zh: hash, a read-only init passes on the uncovered platform and the next command refuses the package. With none, init fails.",
		Example: `hashes = ["h1:...", "zh:...", "zh:..."]  # for linux_amd64 and darwin_arm64`,
		Remedy:  "run providers lock with a -platform for each",
	},
	{
		Name: "module-changed", Severity: report.Error, check: moduleChanged,
		Summary: "A remote module is not what the module lock records",
		Reason:  "A tag was moved, a version was published again, or a range took a new release. The engine does not read the module lock, and would go on.",
		Example: `version = "~> 1.0"  # recorded as 1.0.0, and 1.4.0 is now the newest`,
		Remedy:  "review the module's change, then run lockaudit lock-modules --upgrade",
	},
	{
		Name: "module-unlocked", Severity: report.Warning, check: moduleUnlocked,
		Summary: "A remote module is called by a range, a branch, or a URL with no checksum",
		Reason:  "The lock file does not hold modules. A new release changes what CI installs, and can make the lock stale, with no commit. A call that the module lock records is only a note.",
		Example: "source  = \"acme/network/aws\"\nversion = \"~> 1.0\"",
		Remedy:  "name an exact version, a commit or tag, or a checksum",
	},
	{
		Name: "no-hashes", Severity: report.Warning, check: noHashes, rootsOnly: true,
		Summary: "An entry verifies nothing",
		Reason:  "With no h1: or zh: hash, the engine accepts any package for that version.",
		Example: `provider "registry.terraform.io/hashicorp/aws" { version = "5.31.0" }`,
		Remedy:  "run providers lock for each platform",
	},
	{
		Name: "foreign-hash", Severity: report.Warning, check: foreignHash, rootsOnly: true,
		Summary: "With --online: an entry holds a zh: hash that its version's SHA256SUMS does not list",
		Reason:  "One matching hash is enough for the engine, so whoever holds that zip could pass it off as the provider.",
		Example: `hashes = ["h1:...", "zh:...", "zh:..."]  # and one is left from a merge`,
		Remedy:  "see in version control where that hash came from, and delete it",
	},
	{
		Name: "prerelease-range", Severity: report.Warning, check: prereleaseRange,
		Summary: "A range names a pre-release, which a range never selects",
		Reason:  "Only an exact version selects a pre-release. The range admits the releases after it.",
		Example: `version = ">= 6.0.0-beta1"`,
		Remedy:  "name the pre-release alone, with no operator, or start the range at a release",
	},
	{
		Name: "provider-namespace-clash", Severity: report.Warning, check: providerNamespaceClash,
		Summary: "An undeclared provider brings in hashicorp/X beside other/X",
		Reason:  "A module does not inherit its caller's sources, so a bare name in it means hashicorp/NAME.",
		Example: `resource "github_team" "a" {}  # and only the root declares integrations/github`,
		Remedy:  "declare the provider's source in that module",
	},
	{
		Name: "version-file-mismatch", Severity: report.Warning, check: versionFileMismatch,
		Summary: "A version file asks for an engine that required_version excludes, or cannot be read",
		Reason:  "Whoever uses a version manager gets an engine that refuses the root. Where the file decides the audited version, engine-version fires instead.",
		Example: "# .terraform-version, beside required_version = \">= 1.5\"\n~> 1.3.0",
		Remedy:  "ask for a version that required_version admits",
	},
	{
		Name: "install-outdated", Severity: report.Warning, check: installOutdated, rootsOnly: true,
		Summary: "What init installed disagrees with the lock or the configuration",
		Reason:  "plan fails on this machine until init is run again. A clean checkout is not affected.",
		Example: `version = "5.31.0"  # in the lock, and .terraform/providers holds 5.0.0`,
		Remedy:  "run init",
	},
	{
		Name: "selection-mismatch", Severity: report.Warning, check: selectionMismatch, rootsOnly: true,
		Summary: "The engine's provider_selections disagree with the lock",
		Reason:  "The engine only reads the lock back, so it has read another file, or could not read this one.",
		Example: "# a terraform wrapper on PATH\nexec terraform.real -chdir=live \"$@\"",
		Remedy:  "see whether a wrapper makes the engine read another lock file",
	},
	{
		Name: "lock-ignored", Severity: report.Warning, check: lockIgnored, rootsOnly: true,
		Summary: "git ignores the lock file, so CI will not see it",
		Reason:  "The root passes here and has no lock in a clean checkout. A lock that git already tracks is not reported.",
		Example: "# .gitignore\n.terraform*",
		Remedy:  "delete the pattern, or add the line !.terraform.lock.hcl after it, and commit the lock",
	},
	{
		Name: "upgrade-available", Severity: report.Note, check: upgradeAvailable, rootsOnly: true,
		Summary: "With --online: init -upgrade would select a newer version",
		Reason:  "The finding also names the newest release beyond the constraints, and the lines that hold it back.",
		Example: `version = "5.31.0"  # in the lock, under ~> 5.0, and 5.99.1 is published`,
		Remedy:  "run init -upgrade, then providers lock for each platform",
	},
	{
		Name: "platform-unverified", Severity: report.Note, check: platformUnverified, rootsOnly: true,
		Summary: "Offline, the hashes could not be attributed to platforms",
		Reason:  "A hash does not say which platform it is for. There are enough of them, but one h1: written on a Mac looks the same as one written on Linux.",
		Example: `hashes = ["h1:..."]  # for linux_amd64, or for another`,
		Remedy:  "run once with --online: later offline runs use the hashes that it has cached",
	},
	{
		Name: "module-mutable-ref", Severity: report.Note, check: moduleMutableRef,
		Summary: "A module is pinned to a ref that looks like a version tag",
		Reason:  "A tag can be moved, and nothing records what it pointed to.",
		Example: `source = "git::https://example.com/network.git?ref=v1.4.0"`,
		Remedy:  "name the commit or digest, and keep the tag in a comment",
	},
	{
		Name: "no-upper-bound", Severity: report.Note, check: noUpperBound, rootsOnly: true,
		Summary: "No module puts a ceiling on a provider",
		Reason:  "init -upgrade may then cross a major version. It is judged on the root's whole graph, since a floor alone is right in a child module.",
		Example: `version = ">= 5.0"  # in the root too`,
		Remedy:  "give it a version such as ~> 5.0 in the root's required_providers",
	},
	{
		Name: "provider-unconstrained", Severity: report.Note, check: providerUnconstrained, rootsOnly: true,
		Summary: "No module constrains a provider",
		Reason:  "Only the lock holds its version, and init -upgrade takes the newest.",
		Example: `resource "random_pet" "name" {}  # and no required_providers entry`,
		Remedy:  "give it a version such as ~> 3.6 in the root's required_providers",
	},
	{
		Name: "patch-only-range", Severity: report.Note, check: traps(constraint.PatchOnly),
		Summary: "A provider's ~> has three numbers, so it admits patches only",
		Reason:  "It is often written to mean any later minor version.",
		Example: `version = "~> 5.31.0"  # excludes 5.32.0`,
		Remedy:  "write two numbers, unless patches only are meant",
	},
	{
		Name: "exact-provider-pin", Severity: report.Note, check: traps(constraint.ExactPin),
		Summary: "A provider is constrained to one version",
		Reason:  "The lock pins it already, and two modules with different pins cannot share a root.",
		Example: `version = "5.31.0"`,
		Remedy:  "write a range, and leave the exact version to the lock",
	},
	{
		Name: "lock-constraints-outdated", Severity: report.Note, check: lockConstraintsOutdated, rootsOnly: true,
		Summary: "The constraints recorded in the lock are not the configuration's",
		Reason:  "init neither checks nor rewrites them, so they mislead the reader and show up in a later, unrelated diff.",
		Example: `constraints = "~> 4.0"  # and the configuration has ">= 4.0"`,
		Remedy:  "run providers lock, which rewrites them",
	},
}
