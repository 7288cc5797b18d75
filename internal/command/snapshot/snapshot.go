// Package snapshot takes, writes and reads the record of one machine, which drift compares.
// The JSON is the contract, and these types are not.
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

	Searched  []string `json:"searched"`  // folders; a root below one of them that is not listed was not there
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
	Providers     []Provider      `json:"providers"` // needed or locked
	Modules       []Module        `json:"modules"`   // the calls to remote modules
	Gaps          []string        `json:"gaps"`      // why a part is not recorded
}

// LockState says where a root's lock file comes from.
type LockState string

// The states.
const (
	LockMissing   LockState = "missing"
	LockInvalid   LockState = "invalid"
	LockCommitted LockState = "committed"
	LockModified  LockState = "modified"  // since the commit
	LockUntracked LockState = "untracked" // or ignored
	LockPresent   LockState = "present"   // and git could not tell more
)

// Provider is one provider in one root. A view that has no version is empty.
type Provider struct {
	Address   string          `json:"address"`
	Locked    string          `json:"locked"`
	Hashes    []lockfile.Hash `json:"hashes"`
	Selected  string          `json:"selected"`  // the engine's provider_selections
	Installed []string        `json:"installed"` // with those that init has left behind

	// Package is the locked version if that is installed, and else the newest that is.
	Package Package `json:"package,omitzero"`
}

// Package is an unpacked provider.
type Package struct {
	Version  string        `json:"version"`
	Platform string        `json:"platform"`
	Hash     lockfile.Hash `json:"hash"` // the h1 of what is on disk; empty if that cannot be read
}

// Module is a call to a remote module, and what is installed for it.
type Module struct {
	Call       string      `json:"call"` // such as module.platform.module.eks
	Kind       source.Kind `json:"kind"`
	Source     string      `json:"source"` // empty, as the constraint is, if either is computed from variables
	Constraint string      `json:"constraint"`
	Pin        source.Pin  `json:"pin"`

	// File and Line are those of the call, or of the repository's own call that brings it in.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Inside string `json:"inside,omitempty"` // the call to the downloaded module that makes this call

	Installed bool   `json:"installed"`          // and init would keep it
	Version   string `json:"version,omitempty"`  // from a registry
	Commit    string `json:"commit,omitempty"`   // from git
	Hash      string `json:"hash,omitempty"`     // of the files; empty if they cannot be read
	Outdated  string `json:"outdated,omitempty"` // the version or source that is installed, where init would replace it
}
