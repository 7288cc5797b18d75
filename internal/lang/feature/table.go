package feature

import (
	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/lockfile"
)

// The features. Each boundary was found by running releases on both sides of it, except where a comment says otherwise.
// A release that was not run is assumed to be on the side that accepts more.
var (
	NullConstraints = Since{4, 0}
	Actions         = Since{14, Never}
	LanguageBlocks  = Since{Never, 12}
	TofuFiles       = Since{Never, 8} // from the documentation
	ProviderForEach = Since{Never, 9}

	// NamespacedFunctions is that a function's name may have ::, as a provider's does. OpenTofu is from the source.
	NamespacedFunctions = Since{8, 7}
	ConvertFunction     = Since{15, 13} // OpenTofu is from the source

	// ImportFollowsTarget is that an import needs no provider of its own where its target is declared.
	ImportFollowsTarget = Since{7, Never}
	// ImportProviderReplaces is that an import's provider argument takes the place of the one that its type implies.
	ImportProviderReplaces = Since{7, 0}

	EphemeralOverrides = Since{Never, 11} // without it, an override of an ephemeral block is ignored
	ImportsInChildren  = Since{16, 14}    // from the source, which for OpenTofu ends at 1.13

	ParallelInstalls = Since{15, Never} // without it, modules are installed in the order of their names

	ComputedSources = Since{15, 8}
	ConstVariables  = Since{15, Never} // only const variables may be used in a source
	ConstArgument   = Since{15, 12}    // init evaluates a const variable, and none that has const = false
	NullVersions    = Since{15, 10}    // version = null is allowed beside a source that takes no version

	// EagerReferences is that a source needs the value of every reference, even in a branch that is not taken.
	EagerReferences = Since{Never, 0}
	// WorkspaceInSources is that a source may use terraform.workspace or tofu.workspace.
	WorkspaceInSources = Since{Never, 0}
	// StrictStateProviders is that init refuses any invalid provider address in the state, and not only a legacy one.
	StrictStateProviders = Since{Never, 0}

	TestFiles             = Since{6, 0}
	HiddenTestFiles       = Since{13, Never} // in tests/ only
	MockProviders         = Since{7, Never}
	TestProvidersIgnored  = Since{9, Never}
	RemoteSourcesForTests = Since{Never, 10}
	// RunVariables is that the module of a test's run gets that run's variables during init.
	RunVariables = Since{Never, 12}
	// TestsAlone lets init go on in a folder with test files and no other code. 1.12 is from the source.
	TestsAlone = Since{12, Never}
)

// The features of installing providers and modules. OpenTofu 1.12 is from its source.
var (
	// OverridesSkipInstall is that init installs no provider that dev_overrides names.
	OverridesSkipInstall = Since{15, Never}
	// MirrorHashesRecorded is that init records the zh hashes that a network mirror lists.
	MirrorHashesRecorded = Since{Never, 10}
	// ListedHashesRecorded is that init records the hashes that a registry lists for every platform.
	ListedHashesRecorded = Since{Never, 12}
	// HashiCorpRewritten is that init moves the entries of hashicorp/* to the engine's own registry,
	// whatever a source names.
	HashiCorpRewritten = Since{Never, 10}
	// SignatureExpiry is that init looks at the dates of a signature and of its key.
	SignatureExpiry = Since{6, 0}
	// RegistryPackages is that a module registry may serve a package itself, and ask for its credentials to be sent.
	RegistryPackages = Since{Never, 12}
	// OCIRegistries is that a module may come from an OCI registry, and a provider from an oci_mirror.
	OCIRegistries = Since{Never, 10}
	// ShortBzip2Suffix is that .tbz2 names an archive, and not only .tar.tbz2.
	ShortBzip2Suffix = Since{11, Never}
	// LocationInBody is that a module registry's answer is read as JSON, and not only for its X-Terraform-Get header.
	LocationInBody = Since{Never, 0}
	// InvalidVersionsSkipped is that init goes on if a registry lists a provider's version that does not parse.
	// The boundary is from the source.
	InvalidVersionsSkipped = Since{13, Never}
	// LongDiscoveryRedirects is that service discovery follows more than three redirects.
	LongDiscoveryRedirects = Since{Never, 10}
	// NetrcForProviders is that the download of a provider's zip uses .netrc.
	NetrcForProviders = Since{0, Never}
	// UnsignedProviders is that the engine's own registry may serve a provider with no key.
	UnsignedProviders = Since{Never, 0}
	// TrustSignatures is that init checks the trust_signature which a registry gives for a key.
	TrustSignatures = Since{0, Never}
	// OptionalExpiry is that init refuses an expired signature or key only if the environment asks for that.
	OptionalExpiry = Since{Never, 0}
	// TofuConfigPaths is that the CLI config and plugins are also looked for in .tofurc and in the XDG folders.
	TofuConfigPaths = Since{Never, 0}
)

// The bugs.
var (
	// ExpiredKeysRefused is that init refuses a sound signature whose key has expired since.
	ExpiredKeysRefused = Bug{{lockfile.Terraform, v1(6, 0), v1(6, 1)}}

	// RefsCheckedOut is that a ref goes to git checkout as it is, as in go-getter before 1.8.6. A ref that names a path
	// then passes and leaves the default branch in place, and that branch wins over a tag of the same name.
	RefsCheckedOut = Bug{
		{engine: lockfile.Terraform, before: v1(14, 9)},
		{engine: lockfile.OpenTofu, before: v1(11, 10)},
		{lockfile.OpenTofu, v1(12, 0), v1(12, 3)},
	}
)

// The landmarks in the engines' history.
var (
	// FirstWithLocks is the first version that has lock files.
	FirstWithLocks = versions.Version{Minor: 14}
	// FirstTofu is where OpenTofu began.
	FirstTofu = v1(6, 0)
	// BeyondTofu is the first version that Terraform has, and that OpenTofu is not known to have reached.
	BeyondTofu = v1(14, 0)
	// KnownMinor holds, for each engine, the N of a 1.N.0 that is known to be released. The newest is at least that.
	KnownMinor = map[lockfile.Engine]uint64{lockfile.Terraform: 15, lockfile.OpenTofu: 12}
)

// The releases that make a check across files. Package shape has the checks of one file.
var (
	CheckedInputs  = Terraform.From(15) // a call's arguments must fit the module's variables
	CheckedValues  = Terraform.From(15) // a variables file must give constants
	CheckedAliases = Terraform.From(3) | OpenTofu.All()
	// CheckedImportKeys compare the provider of an import of one instance with that of its resource too.
	CheckedImportKeys = Terraform.From(7) | OpenTofu.All()
	PlainNamespaces   = Terraform.Before(16) | OpenTofu.All() // a provider's namespace must not have an underscore

	// CheckedPlainInputs want a value for every required variable of a call, and not only for the const ones.
	// The boundary is from the source.
	CheckedPlainInputs = CheckedInputs &^ Terraform.FromPatch(15, 7)
	// LiteralSourcesInTests compute no source in a module that only a test leads to.
	LiteralSourcesInTests = Terraform.From(15)
	// KeptEngineConstraints check each file's constraint on the engine, which no override file then replaces.
	KeptEngineConstraints = OpenTofu.From(12)

	// ValidatedConstants run the validation blocks of a const variable during init.
	ValidatedConstants = Terraform.From(15)

	// These are about the record of the backend in .terraform. Terraform 1.8 was not run.
	CurrentBackendFormat = Terraform.From(9) | OpenTofu.From(12) // it must not be in an older format
	StrictBackendRecords = Terraform.From(9)                     // nor be empty, or have Terraform 0.8's remote state

	// UncheckedEnabled let a call have enabled although its module configures a provider.
	// The boundary is from the source.
	UncheckedEnabled = OpenTofu.From(11) &^ OpenTofu.FromPatch(11, 4)

	// UncheckedImports let an import block pass in a called module, although they lack [ImportsInChildren].
	UncheckedImports = Terraform.From(15) &^ Terraform.FromPatch(15, 9)
)
