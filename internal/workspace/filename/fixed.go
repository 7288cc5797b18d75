package filename

// The engines' files and folders.
const (
	Lock       = ".terraform.lock.hcl"
	State      = "terraform.tfstate"
	Workspaces = "terraform.tfstate.d" // holds a folder with the state of each further workspace
	DataDir    = ".terraform"
	ModulesDir = "modules"      // in the data folder
	Manifest   = "modules.json" // in ModulesDir
	TestDir    = "tests"
)

// Terragrunt's files and folders.
const (
	Unit       = "terragrunt.hcl"
	UnitStack  = "terragrunt.stack.hcl"
	UnitValues = "terragrunt.values.hcl"
	UnitCache  = ".terragrunt-cache"
	StackDir   = ".terragrunt-stack" // where Terragrunt generates the units of a stack

	// These lie in the cache.
	SourceNote   = ".terragrunt-source-version"  // holds the hash of the source's query
	CopyManifest = ".terragrunt-module-manifest" // lists the files that were copied from the unit

	// These mark a template for terragrunt scaffold.
	Scaffold    = "boilerplate.yml"
	ScaffoldDir = ".boilerplate"
)

// lockaudit's own files.
const (
	Settings   = ".lockaudit.hcl"
	ModuleLock = ".lockaudit.modules.hcl"
)

// Git's files and folders.
const (
	GitDir     = ".git"
	GitIgnore  = ".gitignore"
	GitModules = ".gitmodules"
)

// The version files.
const (
	TerraformVersion = ".terraform-version"
	TofuVersion      = ".opentofu-version"
	ToolVersions     = ".tool-versions" // asdf's, which mise reads too
)

// MiseFiles are mise's settings, in its order of precedence.
var MiseFiles = []string{
	".mise.local.toml", "mise.local.toml", ".mise.toml", "mise.toml",
	".mise/config.toml", "mise/config.toml", ".config/mise.toml", ".config/mise/config.toml",
}
