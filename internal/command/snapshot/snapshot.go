// Package snapshot records what one machine has selected and installed, in a file that drift can compare with other
// machines' files. The JSON format must stay compatible, but the Go types may change.
package snapshot

import (
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Snapshot is what one machine has selected and installed for a repository.
// Its paths are relative to the repository's top, with slashes.
type Snapshot struct {
	Label    string    `json:"label"`
	Platform string    `json:"platform"`
	Time     time.Time `json:"time"`
	Commit   string    `json:"commit"` // empty where git could not tell
	Dirty    bool      `json:"dirty"`

	// The folders that were searched; a root below them that Roots lacks was not on the machine.
	Searched  []string `json:"searched"`
	Libraries []string `json:"libraries"` // folders that a lock file would turn into roots
	Roots     []Root   `json:"roots"`
}

// Root is one root module on one machine.
type Root struct {
	Path          string          `json:"path"`
	Terragrunt    bool            `json:"terragrunt,omitempty"`
	Engine        lockfile.Engine `json:"engine"`
	EngineVersion string          `json:"engine_version"` // empty if the binary did not answer
	Lock          LockState       `json:"lock"`
	Providers     []Provider      `json:"providers"` // those that are needed or locked
	Modules       []Module        `json:"modules"`   // the calls to remote modules
	Gaps          []string        `json:"gaps"`      // the reasons why parts of the root are not recorded

	// These are what the machine adds to the commit. Each is nil where it is not recorded, as in the snapshots of
	// earlier releases, and is empty where the machine adds nothing.
	DevOverrides []DevOverride `json:"dev_overrides,omitzero"`
	InitArgs     []InitArg     `json:"init_args,omitzero"`
	IgnoredFiles []IgnoredFile `json:"ignored_files,omitzero"`
}

// DevOverride is a provider of the root that the engine takes from a developer's own build.
type DevOverride struct {
	Address string `json:"address"`
	Setting string `json:"setting"` // dev_overrides or TF_REATTACH_PROVIDERS
}

// InitArg is an argument that init takes from the environment, such as -upgrade or -var=region=***.
type InitArg string

// IgnoredFile is a file that the root reads and that git ignores.
type IgnoredFile struct {
	Path string `json:"path"`
	// Outline is a hash of the names and the version constraints in the file. No other value goes into it.
	Outline string `json:"outline"`
}

// LockState says whether a root has a valid lock file, and what git knows of that file.
type LockState string

// The states.
const (
	LockMissing   LockState = "missing"
	LockInvalid   LockState = "invalid"
	LockCommitted LockState = "committed"
	LockModified  LockState = "modified"  // changed since the commit
	LockUntracked LockState = "untracked" // new to git, or ignored by it
	LockPresent   LockState = "present"   // valid, but git could not be asked about it
)

// Provider is one provider in one root. Locked, Selected and Installed are each empty if they have no version to give.
type Provider struct {
	Address  string          `json:"address"`
	Locked   string          `json:"locked"`
	Hashes   []lockfile.Hash `json:"hashes"`
	Selected string          `json:"selected"` // from provider_selections in the output of "version -json"
	// Every unpacked version, including old versions that init has left behind.
	Installed []string `json:"installed"`

	// Package is the locked version if that is installed, and otherwise the newest installed version.
	Package Package `json:"package,omitzero"`
}

// Package is an unpacked provider.
type Package struct {
	Version  string        `json:"version"`
	Platform string        `json:"platform"`
	Hash     lockfile.Hash `json:"hash"` // the h1 of the files on disk; empty if they cannot be read
}

// Module is a call to a remote module, and what is installed for it.
type Module struct {
	Call       string      `json:"call"` // such as module.platform.module.eks
	Kind       source.Kind `json:"kind"`
	Source     string      `json:"source"` // Source and Constraint are both empty if either is computed from variables
	Constraint string      `json:"constraint"`
	Pin        source.Pin  `json:"pin"`

	// File and Line locate the call. For a call inside a downloaded module, they locate the repository's call that
	// brings that module in.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Inside string `json:"inside,omitempty"` // the call to the downloaded module that makes this call

	Installed bool   `json:"installed"`          // true only if init would keep the installed copy
	Version   string `json:"version,omitempty"`  // for a registry module
	Commit    string `json:"commit,omitempty"`   // for a git module
	Hash      string `json:"hash,omitempty"`     // the hash of the installed files; empty if they cannot be read
	Outdated  string `json:"outdated,omitempty"` // the installed version or source, if init would replace it
}
