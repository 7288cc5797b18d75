package rules

import (
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/report"
)

// All is every rule, in the order in which their findings are best mended.
var All = []Rule{
	{
		Name: "invalid-config", Severity: report.Error, check: faults(diag.InvalidConfig),
		Summary: "The engine would not read a configuration file",
		Reason: "Syntax errors count, and so does what init checks in each block, " +
			"such as a misspelt name or a duplicate. Resource bodies, references and types are left to validate.",
		Example: `aws = { source = "hashicorp/aws", versions = "~> 5.0" }`,
		Remedy:  "correct the file at that line",
	},
	{
		Name: "invalid-lock", Severity: report.Error, check: invalidLock, RootsOnly: true,
		Summary: "The engine would not read the lock file",
		Reason: "Addresses, versions and constraints must be in normal form. " +
			"Merges, update bots and PowerShell redirects break that.",
		Example: `constraints = ">= 5.0"  # must be ">= 5.0.0"`,
		Remedy:  "run lockaudit fix; if the file does not parse, correct that line, or restore it from version control",
	},
	{
		Name: "invalid-constraint", Severity: report.Error, check: faults(diag.InvalidConstraint),
		Summary: "A version constraint does not parse",
		Reason:  "Providers, modules and required_version each have a dialect, and none takes npm's operators.",
		Example: `version = "^5.0"`,
		Remedy:  "write terms such as >= 1.2, with commas between them; lockaudit explain checks one",
	},
	{
		Name: "invalid-module-source", Severity: report.Error, check: faults(diag.InvalidSource),
		Summary: "A module's source is not valid, or cannot have a version",
		Reason:  "A local path starts with ./ or ../, and only a registry source takes a version.",
		Example: `source = "modules/dns"`,
		Remedy:  "write a local path, a registry address or a URL",
	},
	{
		Name: "non-constant", Severity: report.Error, check: faults(diag.NonConstant),
		Summary: "A variable or function stands where this engine version needs a constant",
		Reason:  "Only module sources and versions can be computed, from OpenTofu 1.8 and Terraform 1.15.",
		Example: `required_version = var.engine`,
		Remedy:  "write the value itself",
	},
	{
		Name: "module-not-found", Severity: report.Error, check: faults(diag.NotFound),
		Summary: "A local call leads nowhere",
		Reason:  "init installs every call, even one with count = 0.",
		Example: `source = "../modules/renamed"`,
		Remedy:  "correct the source, or restore the folder",
	},
	{
		Name: "module-cycle", Severity: report.Error, check: faults(diag.Cycle),
		Summary: "A local call leads back to itself",
		Reason:  "init follows the calls until a path grows too long, and then fails.",
		Example: "# in a/\nsource = \"../b\"\n# in b/\nsource = \"../a\"",
		Remedy:  "remove one call of the cycle",
	},
	{
		Name: "empty-intersection", Severity: report.Error, check: emptyIntersection, OnePerSubject: true,
		Summary: "No version satisfies all constraints on a provider, on the engine, or on one module call",
		Reason: "A root gets one version of each provider, whatever its modules ask for. " +
			"The finding names a minimal set of lines that conflict.",
		Example: "version = \"~> 4.0\"  # in one module\nversion = \">= 5.7\"  # in another",
		Remedy: "run lockaudit upgrade with a version that the higher constraint admits, or loosen one of the lines; " +
			"init -upgrade cannot help",
	},
	{
		Name: "engine-version", Severity: report.Error, check: engineVersion, OnePerSubject: true, Needs: engineKnown,
		Summary: "The engine is outside a required_version somewhere in the graph",
		Reason:  "The required_version of every module counts, not only the root's.",
		Example: `required_version = ">= 1.10"  # run with 1.5.7`,
		Remedy:  "use a version in the range, or name the one that CI uses with --engine-version",
	},
	{
		Name: "module-unrecorded", Severity: report.Error, check: moduleUnrecorded, RootsOnly: true, Needs: online,
		Summary: `With modules = "locked": the module lock has no record of a remote call`,
		Reason: "The setting says that the pipeline runs lockaudit install-modules, which refuses such a call. " +
			"A record is for one source, version and engine, so an edit to any of those needs a new one.",
		Example: `version = "2.0.0"  # and the module lock records only 1.4.0`,
		Remedy:  "run lockaudit lock-modules, and commit the module lock",
	},
	{
		Name: StaleSelection, Severity: report.Error, check: staleSelection, RootsOnly: true, OnePerSubject: true,
		Summary: "The locked version is outside the constraints",
		Reason: "Plain init never moves a locked version. " +
			"Raising a floor in a shared module breaks every root that is locked below it.",
		Example: `version = ">= 3.6"  # and the lock has 3.5.1`,
		Remedy: "run lockaudit fix; or init -upgrade, which moves the root's other providers too, " +
			"then providers lock for each platform",
	},
	{
		Name: "lock-host-mismatch", Severity: report.Error, check: lockHostMismatch, RootsOnly: true,
		Summary: "The lock was written by the other engine",
		Reason: "To the engines, registry.terraform.io/hashicorp/aws and registry.opentofu.org/hashicorp/aws are two " +
			"providers.",
		Example:   `provider "registry.terraform.io/hashicorp/aws" {}  # run with tofu`,
		PlainInit: "rewrites the lock file, and may take other versions",
		Remedy: "run lockaudit fix, which keeps the versions; " +
			"or init with the right engine, then providers lock for each platform",
	},
	{
		Name: "engine-switched", Severity: report.Error, check: engineSwitched, RootsOnly: true, Needs: neverProven,
		Summary: "With --base: the other engine has written a lock, " +
			"and the settings do not say that the root is run with it",
		Reason:    "One run of the wrong engine's init does this, and the engine that CI runs then refuses the lock.",
		Example:   `provider "registry.opentofu.org/hashicorp/aws" {}  # and it was registry.terraform.io`,
		PlainInit: "rewrites the lock file, and may take other versions",
		Remedy:    "restore the lock, or name the new engine in the config file or a version file",
	},
	{
		Name: "input-lost", Severity: report.Error, check: inputLost, RootsOnly: true, Needs: neverProven,
		Summary: "With --base: a root reads a file or a value that it had before the change, and that is now gone",
		Reason: "A file that is missing is otherwise no error, since a pipeline may write it. " +
			"One that the base did not have either is a warning, and nothing if git ignores it.",
		Example: `read_terragrunt_config(find_in_parent_folders("env.hcl"))  # which the change renames`,
		Remedy:  "correct the path, or restore the file; if the pipeline now writes it, list it in .gitignore",
	},
	{
		Name: "call-mismatch", Severity: report.Error, check: callMismatch, Needs: neverProven, BreaksCallers: true,
		Summary: "With --base: the change leaves a call that does not fit its module",
		Reason: "The call sets an input that the module lacks or omits one that it requires, " +
			"or its caller reads an output that is not there. Most releases refuse that only after init, " +
			"and the verdict then stays. A reference in try, in a branch or in a loop does not count.",
		Example: `variable "owner" {}  # new in a shared module, and no call sets it`,
		Remedy:  "change the calls together with the module, or keep the module as its calls need it",
	},
	{
		Name: "lock-missing", Severity: report.Error, check: lockMissing, RootsOnly: true, OnePerSubject: true,
		Summary: "A root needs providers and has no lock file",
		Reason: "Each init then takes the newest versions, and a read-only init fails. " +
			"Roots whose locks git ignores share one finding.",
		Example:   "# .gitignore\n.terraform*",
		Remedy:    "run lockaudit fix, or init and then providers lock for each platform; commit the lock",
		PlainInit: "takes the newest versions each time",
	},
	{
		Name: "provider-not-locked", Severity: report.Error, check: providerNotLocked,
		RootsOnly: true, OnePerSubject: true,
		Summary: "A needed provider is not in the lock",
		Reason: "A resource, a provider block, a test's module or the local state is enough to need one. " +
			"Under --base, it is a warning if the change removes an entry that only an unseen module could need.",
		Example:   `resource "random_pet" "name" {}  # and no hashicorp/random in the lock`,
		PlainInit: "takes its newest version each time",
		Remedy:    "run lockaudit fix, or init and then providers lock for each platform",
	},
	{
		Name: "lock-entry-unused", Severity: report.Error, check: lockEntryUnused, RootsOnly: true,
		Summary: "The lock holds a provider that nothing needs",
		Reason: "A read-only init refuses to drop it. It is reported only where the whole graph was seen. " +
			"Remote state is not read, and may still need it. So under --base it is a warning if the change itself " +
			"removes the provider's last resource from a root with such a state.",
		Example:   `provider "registry.terraform.io/hashicorp/template" {}  # its last resource is gone`,
		PlainInit: "drops the entry",
		Remedy:    "run lockaudit fix, which needs --remove-unused where it cannot see the state",
	},
	{
		Name: "version-unavailable", Severity: report.Error, check: versionUnavailable, Needs: online,
		Summary: "With --online: a provider or a module is not published, or not in a version that fits",
		Reason: "A release can be withdrawn, and a mirror may never have had it. " +
			"A git ref that does not exist counts too, and so does a server's reply that init refuses.",
		Example: `version = "3.2.2"  # in the lock, and the registry has 3.2.1 and 3.2.4`,
		Remedy:  "move to a version that is published, or add it to the mirror with lockaudit mirror",
	},
	{
		Name: "platform-unavailable", Severity: report.Error, check: platformUnavailable,
		RootsOnly: true, Needs: online,
		Summary: "With --online: the locked version has no package for a required platform",
		Reason: "No hash can mend that. Old and archived providers were never built for darwin_arm64. " +
			"A mirror counts only for this machine's platform.",
		Example: `provider "registry.terraform.io/hashicorp/template" {}  # for darwin_arm64`,
		Remedy: "move to a version or a provider that has that package, " +
			"or leave the platform out for these roots in the config file",
	},
	{
		Name: "hash-mismatch", Severity: report.Error, check: hashMismatch, Needs: online,
		Summary: "With --online: no recorded hash belongs to a package of the locked version, " +
			"or a module's archive fails its checksum",
		Reason: "The version or the address was edited and its hashes kept, which --base shows offline too, " +
			"or the packages were replaced. The hash of the manifest, which many releases share, does not count.",
		Example: `version = "3.2.4"  # above the hashes of 3.2.1`,
		Remedy: "if the version was edited by hand, delete the entry and run lockaudit fix; " +
			"if not, find out why the packages changed before you trust them",
	},
	{
		Name: MissingPlatformHash, Severity: report.Error, check: missingPlatformHash,
		RootsOnly: true, OnePerSubject: true, Needs: online,
		Summary: "An entry has no h1: hash for a required platform; " +
			"offline, it has fewer of them than there are platforms",
		Reason: "With a zh: hash, a read-only init passes on the uncovered platform and the next command refuses the " +
			"package. With none, init fails.",
		Example:   `hashes = ["h1:...", "zh:...", "zh:..."]  # for linux_amd64 and darwin_arm64`,
		PlainInit: "adds the h1: hash where a zh: vouches for the package",
		Remedy:    "run lockaudit fix, or providers lock with a -platform for each",
	},
	{
		Name: "hash-replaced", Severity: report.Error, check: edited(hashReplaced), RootsOnly: true, Needs: neverProven,
		Summary: "With --base: an entry has the same version and other hashes",
		Reason: "A release never changes, so the lock now vouches for other content. " +
			"The hash of the manifest, which many releases share, does not count. " +
			"Offline, a lock from a mirror that was made anew on another platform looks the same.",
		Example: `hashes = ["h1:...", "zh:..."]  # all new, under the same version`,
		Remedy: "restore the entry and run lockaudit --online; " +
			"if the published packages have changed, find out why before you trust them",
	},
	{
		Name: "module-changed", Severity: report.Error, check: moduleChanged, Needs: online,
		Summary: "A remote module is not what the module lock records",
		Reason: "A tag was moved, a version was published again, or a range took a new release. " +
			"The engine does not read the module lock, and would go on, " +
			"unless lockaudit install-modules has installed the recorded module first. Under --base, " +
			"other content for the same version is never an old finding, and is a warning once the change records it.",
		Example: `version = "~> 1.0"  # recorded as 1.0.0, and 1.4.0 is now the newest`,
		Remedy:  "review the module's change, then run lockaudit lock-modules --upgrade",
	},
	{
		Name: policy.SourceRule, Severity: report.Error, check: violations(policy.NotAllowed),
		OfPolicy: true, Needs: checkedAgainstPolicy(policy.SourceRule),
		Summary: "A provider or a module is not among those that the policy allows",
		Reason: "The policy block in .lockaudit.hcl lists them. " +
			"It covers nested modules too, and lockaudit fetches nothing from such a source.",
		Example: `source = "acme/aws"  # under allow_providers = ["hashicorp/*"]`,
		Remedy:  "use a source that is allowed, or add this one to allow_providers or allow_modules",
	},
	{
		Name: policy.VersionRule, Severity: report.Error, check: violations(policy.Denied),
		OfPolicy: true, Needs: checkedAgainstPolicy(policy.VersionRule),
		Summary: "A deny block covers the version of a provider or a module",
		Reason:  "The finding shows the reason that the block in .lockaudit.hcl gives.",
		Example: `version = "5.99.1"  # in the lock, under deny "hashicorp/aws" { versions = "5.99.1" }`,
		Remedy: "run lockaudit fix, which moves a provider to a version that is not denied; " +
			"or change the version in the configuration",
	},
	{
		Name: policy.AgeRule, Severity: report.Error, check: violations(policy.TooNew),
		OfPolicy: true, Needs: checkedAgainstPolicy(policy.AgeRule),
		Summary: "A release is younger than the policy's minimum_release_age",
		Reason: "The dates come from the public registries with --online, and after that from the cache. " +
			"An age that is not known is a gap. " +
			"OpenTofu's registry has the date that the publisher gave the tag.",
		Example: `version = "6.4.0"  # published yesterday, under minimum_release_age = "7d"`,
		Remedy:  "wait until it is old enough, or use an older release",
	},
	{
		Name: "gate-weakened", Severity: report.Warning, checkRun: gateWeakened, Needs: neverProven,
		Summary: "With --base: the change loosens the config file",
		Reason: "A change cannot silence what it breaks, so it is still judged by the stricter setting. " +
			"The new one holds once it is merged.",
		Example: `exclude = ["envs/prod"]  # added by the change`,
		Remedy:  "have a reviewer agree to it; until it is merged, the earlier setting decides",
	},
	{
		Name: "engine-disagreement", Severity: report.Warning, check: engineDisagreement,
		RootsOnly: true, Needs: neverProven,
		Summary: "With --base: the change makes the places that name the engine disagree",
		Reason: "The change is judged for the engine that CI obeys. " +
			"Once it is merged, audits go by the settings again, which are then untrue.",
		Example: `terraform_version: 1.15.5  # in the workflow, and engine_version is now 1.16.0`,
		Remedy:  "name the same engine and version in both; lockaudit upgrade engine moves them together",
	},
	{
		Name: NewlyUnknown, Severity: report.Warning, RootsOnly: true, Needs: neverProven,
		Summary: "With --base: a root that had a verdict is now unknown",
		Reason:  "The change has put a part of the root out of sight, so a green run no longer speaks for it.",
		Example: `version = "2.0.0"  # and the module lock records only 1.4.0`,
		Remedy:  "close the gap that the finding names",
	},
	{
		Name: "module-unlocked", Severity: report.Warning, check: moduleUnlocked,
		Summary: "A remote module is called by a range, a branch, or a URL with no checksum",
		Reason: "The lock file does not hold modules. A new release changes what CI installs, " +
			"and can make the lock stale, with no commit. " +
			"A call that the module lock records, or that a module's example or test makes, is only a note.",
		Example: "source  = \"acme/network/aws\"\nversion = \"~> 1.0\"",
		Remedy: "run lockaudit pin, or name an exact version, a commit or tag, or a checksum; " +
			"or run lockaudit lock-modules, and lockaudit install-modules before each init",
	},
	{
		Name: "no-hashes", Severity: report.Warning, check: noHashes, RootsOnly: true, OnePerSubject: true,
		Summary: "An entry verifies nothing",
		Reason:  "With no h1: or zh: hash, the engine accepts any package for that version.",
		Example: `provider "registry.terraform.io/hashicorp/aws" { version = "5.31.0" }`,
		Remedy:  "run lockaudit fix, or providers lock for each platform",
	},
	{
		Name: "foreign-hash", Severity: report.Warning, check: foreignHash, RootsOnly: true, Needs: online,
		Summary: "An entry holds a hash of none of its packages: " +
			"with --online a zh:, and with --base one that the change adds or leaves over",
		Reason: "One matching hash is enough for the engine, " +
			"so whoever holds that zip could pass it off as the provider.",
		Example: `hashes = ["h1:...", "zh:...", "zh:..."]  # and one is left from a merge`,
		Remedy:  "see in version control where that hash came from, and delete it",
	},
	{
		Name: "lock-incomplete", Severity: report.Warning, check: lockIncomplete,
		RootsOnly: true, OnePerSubject: true, Needs: online,
		Summary: "With --online: a plain init would add hashes to an entry",
		Reason: "Everyone's next init changes the lock, and a pipeline that demands a clean tree fails. " +
			"Update bots leave such entries, and OpenTofu 1.12 adds every platform's h1:.",
		Example: `hashes = ["h1:..."]  # and the release has a zh: for each platform`,
		Remedy:  "run lockaudit fix, or commit what init writes",
	},
	{
		Name: "deprecated", Severity: report.Warning, check: deprecated, Needs: online,
		Summary: "With --online: a registry warns of a provider, or has deprecated a module's release",
		Reason: "init goes on, and shows only the warning about a provider. " +
			"The finding quotes the registry's words, which the publisher may have written.",
		Example: `source = "hashicorp/template"  # the registry says that it is archived`,
		Remedy:  "move to the successor or to another release, or ignore it with a reason",
	},
	{
		Name: "platform-hash-lost", Severity: report.Warning, check: edited(platformHashLost),
		RootsOnly: true, Needs: neverProven,
		Summary: "With --base: an entry has lost a platform's h1: hash",
		Reason:  "init -upgrade records the h1: of one platform only, so the lock stops working on the others.",
		Example: `hashes = ["h1:...", "zh:..."]  # and before the upgrade it had three h1:`,
		Remedy:  "run lockaudit fix with a --platform for each that your team uses, and list them in the config file",
	},
	{
		Name: "provider-downgraded", Severity: report.Warning, check: edited(providerDowngraded),
		RootsOnly: true, Needs: neverProven,
		Summary: "With --base: a provider is locked at an older version than before",
		Reason: "An older provider may not read the state that a newer one has written. " +
			"A merge that took the wrong side does this.",
		Example: `version = "5.0.0"  # and it was 5.31.0`,
		Remedy:  "restore the newer version, unless it was never applied",
	},
	{
		Name: "engine-downgraded", Severity: report.Warning, check: engineDowngraded,
		RootsOnly: true, Needs: neverProven,
		Summary: "With --base: a root is run with an older version of its engine than before",
		Reason:  "An older release may not read the state that a newer one has written.",
		Example: "# .terraform-version, which had 1.15.5\n1.9.8",
		Remedy:  "restore the newer version, unless it was never applied",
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
		Reason: "A module does not inherit its caller's sources, so a bare name in it means hashicorp/NAME. " +
			"A module that uses both, under two local names, is no clash.",
		Example: `resource "github_team" "a" {}  # and only the root declares integrations/github`,
		Remedy:  "declare the provider's source in that module",
	},
	{
		Name: "version-file-mismatch", Severity: report.Warning, check: versionFileMismatch,
		Summary: "A version file asks for an engine that required_version excludes, or cannot be read",
		Reason: "Whoever uses a version manager gets an engine that refuses the root. " +
			"Where the file decides the audited version, engine-version fires instead.",
		Example: "# .terraform-version, beside required_version = \">= 1.5\"\n~> 1.3.0",
		Remedy:  "ask for a version that required_version admits",
	},
	{
		Name: "install-outdated", Severity: report.Warning, check: installOutdated, RootsOnly: true, Needs: neverProven,
		Summary: "What init installed disagrees with the lock or the configuration",
		Reason:  "plan fails on this machine until init is run again. A clean checkout is not affected.",
		Example: `version = "5.31.0"  # in the lock, and .terraform/providers holds 5.0.0`,
		Remedy:  "run init",
	},
	{
		Name: "selection-mismatch", Severity: report.Warning, check: selectionMismatch,
		RootsOnly: true, Needs: neverProven,
		Summary: "The engine's provider_selections disagree with the lock",
		Reason:  "The engine only reads the lock back, so it has read another file, or could not read this one.",
		Example: "# a terraform wrapper on PATH\nexec terraform.real -chdir=live \"$@\"",
		Remedy:  "see whether a wrapper makes the engine read another lock file",
	},
	{
		Name: "lock-ignored", Severity: report.Warning, check: lockIgnored, RootsOnly: true, Needs: neverProven,
		Summary: "git ignores the lock file, so CI will not see it",
		Reason: "The root passes here and has no lock in a clean checkout. " +
			"A lock that git already tracks is not reported.",
		Example: "# .gitignore\n.terraform*",
		Remedy:  "delete the pattern, or add the line !.terraform.lock.hcl after it, and commit the lock",
	},
	{
		Name: "lock-unclaimed", Severity: report.Warning, checkRun: lockUnclaimed, Needs: neverProven,
		Summary: "A lock file belongs to no root",
		Reason:  "Either it is left over, or it lies in a root that was not recognised, and that is then not checked.",
		Example: "# modules/network/.terraform.lock.hcl, in a module that is only called",
		Remedy:  `delete it, or give its folder role = "root" in the config file`,
	},
	{
		Name: "parity-mismatch", Severity: report.Warning, check: parityMismatch, RootsOnly: true, Needs: engineRun,
		Summary: "With parity: the real engine contradicted the prediction",
		Reason: "init makes a few checks that lockaudit does not, such as those of a state file. " +
			"Any other difference is a fault in lockaudit.",
		Example: `{"version": 4,  # a terraform.tfstate that ends here`,
		Remedy:  "believe the engine, and mend what its words name",
	},
	{
		Name: IgnoreExpired, Severity: report.Warning,
		Summary: "An ignore is past its expiry date",
		Reason:  "It no longer holds, so what it hid is reported again.",
		Example: `expires = "2020-06-30"`,
		Remedy:  "mend the findings and delete the ignore, or set a later date",
	},
	{
		Name: IgnoreUnused, Severity: report.Warning,
		Summary: "An ignore matches nothing",
		Reason: "It would hide the fault if that came back. " +
			"It is reported only by a run that could have found the fault, and as a note where a module was not seen.",
		Example: "# lockaudit:ignore module-unlocked We follow every release\nversion = \"1.4.0\"",
		Remedy:  "delete it, or correct its paths or its place",
	},
	{
		Name: "upgrade-available", Severity: report.Note, check: upgradeAvailable,
		RootsOnly: true, OnePerSubject: true, Needs: online,
		Summary: "With --online: init -upgrade would select a newer version",
		Reason:  "The finding also names the newest release beyond the constraints, and the lines that hold it back.",
		Example: `version = "5.31.0"  # in the lock, under ~> 5.0, and 5.99.1 is published`,
		Remedy:  "run lockaudit fix --upgrade PROVIDER; or init -upgrade, then providers lock for each platform",
	},
	{
		Name: "platform-unverified", Severity: report.Note, check: platformUnverified,
		RootsOnly: true, Needs: neverProven,
		Summary: "Offline, the hashes could not be attributed to platforms",
		Reason: "A hash does not say which platform it is for. " +
			"There are enough of them, but one h1: written on a Mac looks the same as one written on Linux.",
		Example: `hashes = ["h1:..."]  # for linux_amd64, or for another`,
		Remedy:  "run once with --online: later offline runs use the hashes that it has cached",
	},
	{
		Name: "module-mutable-ref", Severity: report.Note, check: moduleMutableRef,
		Summary: "A module is pinned to a tag, or offline to a ref that looks like a version",
		Reason:  "A tag can be moved, and nothing records what it pointed to.",
		Example: `source = "git::https://example.com/network.git?ref=v1.4.0"`,
		Remedy:  "name the commit or digest, and keep the tag in a comment; for git, lockaudit pin --commits does that",
	},
	{
		Name: "no-upper-bound", Severity: report.Note, check: noUpperBound, RootsOnly: true,
		Summary: "No module puts a ceiling on a provider",
		Reason: "init -upgrade may then cross a major version. " +
			"It is judged on the root's whole graph, since a floor alone is right in a child module.",
		Example: `version = ">= 5.0"  # in the root too`,
		Remedy:  "give it a version such as ~> 5.0 in the root's required_providers",
	},
	{
		Name: "provider-unconstrained", Severity: report.Note, check: providerUnconstrained, RootsOnly: true,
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
		Name: "lock-constraints-outdated", Severity: report.Note, check: lockConstraintsOutdated,
		RootsOnly: true, OnePerSubject: true,
		Summary: "The constraints recorded in the lock are not the configuration's",
		Reason: "init neither checks nor rewrites them, so they mislead the reader and show up in a later, " +
			"unrelated diff.",
		Example: `constraints = "~> 4.0"  # and the configuration has ">= 4.0"`,
		Remedy:  "run lockaudit fix or providers lock, which rewrite them",
	},
}
