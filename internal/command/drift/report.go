// Package drift compares the snapshots of several machines, and explains how they differ.
// Its only I/O is to write that report.
package drift

import (
	"fmt"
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

	Unfolded bool `json:"-"` // whether the table, the Markdown and the HTML show every row

	hasUncompared bool // a warning names something that may differ, and that the snapshots do not hold
}

// Machine is the machine that one snapshot was taken on.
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

	states []State // the root's state on each machine, in the order of Report.Machines
}

// State says whether the machines agree about a root. It describes either the root as a whole, or the root on one
// machine.
type State string

// The states.
const (
	Same    State = "same"
	Unseen  State = "not-seen"
	Differs State = "differs"
	odd     State = "odd" // only for a machine: it differs from the others, and is the place to look first
)

// Kind is the sort of thing that differs.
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
	DevOverride      Kind = "dev-override"
	InitArguments    Kind = "init-arguments"
	IgnoredFile      Kind = "ignored-file"
)

// Difference is one thing, in one root, that machines disagree on.
type Difference struct {
	Root    string            `json:"root"`
	Kind    Kind              `json:"kind"`
	Subject string            `json:"subject"`
	Values  map[string]string `json:"values"` // by machine label, for the machines that were compared
	// The machines that cause it if known, or else those outside the majority; empty with no majority.
	Odd      []string `json:"odd"`
	Cause    string   `json:"cause"`
	Remedy   string   `json:"remedy"`            // the advice, followed by any command on a second line
	Location Location `json:"location,omitzero"` // the module call, if the subject is a module

	advice, command string // the parts of Remedy
}

// Location is a line in the repository.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns FILE:LINE, or nothing for a line outside the repository.
func (l Location) String() string {
	if l.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// MissingHash is a lock entry with no h1 for a platform that one of the machines has.
type MissingHash struct {
	Root     string   `json:"root"`
	Subject  string   `json:"subject"`
	Version  string   `json:"version"`
	Platform string   `json:"platform"`
	Locks    []string `json:"locks"` // the machines whose lock file lacks the h1
	Command  string   `json:"command"`
}

// NotSeen lists the roots that one machine's snapshot does not show in full, all for the same reason.
type NotSeen struct {
	Machine string   `json:"machine"`
	Reason  string   `json:"reason"`
	Roots   []string `json:"roots"`
}
