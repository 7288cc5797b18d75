// Package drift compares the snapshots of several machines, and words the result. It does no I/O but write that.
package drift

import (
	"time"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
)

// Report is the result of a comparison. Its exported fields are its JSON.
type Report struct {
	Machines      []*Machine    `json:"machines"`
	Warnings      []string      `json:"warnings"`
	Roots         []Root        `json:"roots"`
	Differences   []Difference  `json:"differences"`
	MissingHashes []MissingHash `json:"missing_hashes"`
	NotSeen       []NotSeen     `json:"not_seen"`

	Unfolded bool `json:"-"` // whether the forms for people show every row
}

// Machine is one snapshot.
type Machine struct {
	Label    string    `json:"label"` // unique in a report
	Platform string    `json:"platform"`
	File     string    `json:"file"`
	Time     time.Time `json:"time"`
	Commit   string    `json:"commit"`
	Dirty    bool      `json:"dirty"`

	snapshot *snapshot.Snapshot
}

// Root is the outcome for one root.
type Root struct {
	Path  string `json:"path"`
	State State  `json:"state"`

	states []State // on each machine
}

// State is how a root stands, on all machines or on one.
type State string

// The states.
const (
	Same    State = "same"
	Unseen  State = "not-seen"
	Differs State = "differs"
	odd     State = "odd" // of one machine: it differs, and is the one to look at
)

// Kind is what differs.
type Kind string

// The kinds.
const (
	RootMissing      Kind = "root-missing"
	EngineVersion    Kind = "engine-version"
	LockedVersion    Kind = "locked-version"
	LockHashes       Kind = "lock-hashes"
	InstalledVersion Kind = "installed-version"
	PackageContent   Kind = "package-content"
	ModuleVersion    Kind = "module-version"
	ModuleContent    Kind = "module-content"
)

// Difference is one thing, in one root, that machines disagree on.
type Difference struct {
	Root     string            `json:"root"`
	Kind     Kind              `json:"kind"`
	Subject  string            `json:"subject"`
	Values   map[string]string `json:"values"` // by label, for the machines that were compared
	Odd      []string          `json:"odd"`    // those to blame, or else all but a majority; none if there is none
	Cause    string            `json:"cause"`
	Remedy   string            `json:"remedy"`            // advice, and on a second line any command
	Location Location          `json:"location,omitzero"` // of a module's call

	advice, command string // the parts of Remedy
}

// Location is a line in the repository.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// MissingHash is a lock entry with no h1 for a platform that one of the machines has.
type MissingHash struct {
	Root     string   `json:"root"`
	Subject  string   `json:"subject"`
	Version  string   `json:"version"`
	Platform string   `json:"platform"`
	Locks    []string `json:"locks"` // the machines whose lock lacks it
	Command  string   `json:"command"`
}

// NotSeen is the roots that one machine could not show in full, for one reason.
type NotSeen struct {
	Machine string   `json:"machine"`
	Reason  string   `json:"reason"`
	Roots   []string `json:"roots"`
}
