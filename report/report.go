// Package report has the result of an audit, and writes it for people and for programs.
package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Report is the result of an audit. Paths are relative to the working directory, with slashes.
type Report struct {
	Version string `json:"lockaudit_version,omitempty"` // of the release that made the report

	Roots     []Root    `json:"roots"`
	Libraries []Library `json:"libraries"`
	Findings  []Finding `json:"findings"` // the most severe first

	Suppressed []Finding `json:"suppressed"`     // by the config file or a comment
	Base       *Base     `json:"base,omitempty"` // nil unless a change was reviewed

	// LibraryGaps has the look-ups that failed and the limits that were passed in libraries.
	// Any of them makes the run incomplete.
	LibraryGaps []Gap `json:"library_gaps,omitempty"`
	// Unsearched has the places where further roots may be, and that could not be searched.
	Unsearched []Gap `json:"unsearched,omitempty"`

	Next *Next `json:"next,omitempty"` // nil if no command of lockaudit would help
}

// Next is the command of lockaudit to run after an audit.
type Next struct {
	Command  string   `json:"command"` // for a POSIX shell, in the working directory
	Purpose  string   `json:"purpose"`
	Severity Severity `json:"severity,omitempty"` // of the findings that it is for; empty if it is for gaps
}

// WriteJSON writes the whole report, with its format version.
func (r *Report) WriteJSON(w io.Writer) error { return render.JSON(w, r) }

// Root is a module that init is run in.
type Root struct {
	Path          string        `json:"path"`
	Engine        string        `json:"engine"`
	EngineVersion string        `json:"engine_version"` // empty if it is not known
	Platforms     []string      `json:"platforms"`
	Lockfile      lockfile.Mode `json:"lockfile,omitempty"`
	Verdict       Verdict       `json:"verdict"`
	Providers     []Provider    `json:"providers"`
	Gaps          []Gap         `json:"gaps"`

	Observed Verdict `json:"observed,omitempty"` // what the real engine did, where it was run
	Refusal  string  `json:"refusal,omitempty"`  // the engine's own words, where it did not pass
}

// Library is a folder that nothing calls and that is not a root. It has no verdict.
type Library struct {
	Path string `json:"path"`
}

// Provider sets the views of one provider side by side. A view that has no version is empty.
type Provider struct {
	Address     string       `json:"address"`
	Constraints string       `json:"constraints"` // all that were seen, in the lock file's normal form
	Locked      string       `json:"locked"`
	Selected    string       `json:"selected"` // by the engine, where it was asked
	Installed   []string     `json:"installed"`
	Verified    Verification `json:"verified"`
}

// Verification says how a provider's hashes were attributed to platforms. It is empty if they were only counted.
type Verification string

// The verifications.
const (
	VerifiedOnline  Verification = "online"
	VerifiedByCache Verification = "cache"
)

// Verdict predicts "init -backend=false" in the root's [lockfile.Mode], and the command after it.
type Verdict string

// The verdicts.
const (
	Pass     Verdict = "pass"
	Unknown  Verdict = "unknown"  // a part was not seen, and the rest has no error
	Unusable Verdict = "unusable" // init passes, and the next command refuses a package
	Fail     Verdict = "fail"
)

var verdicts = []Verdict{Pass, Unknown, Unusable, Fail}

// Compare orders verdicts from the best to the worst.
func (v Verdict) Compare(other Verdict) int {
	return cmp.Compare(slices.Index(verdicts, v), slices.Index(verdicts, other))
}

// Gap is something that was not checked.
type Gap struct {
	Kind     GapKind  `json:"kind"`
	Reason   string   `json:"reason"`
	Remedy   string   `json:"remedy"`
	Location Location `json:"location"`

	// Cause is what Reason says of a call, without that call. The table shows the gaps of one cause as one.
	Cause string `json:"cause,omitempty"`

	BeyondLimit bool `json:"beyond_limit,omitempty"` // so the run is incomplete, as after a failed look-up
}

// GapKind says what was not seen.
type GapKind string

// The kinds of gap.
const (
	RemoteModule   GapKind = "remote-module"
	ComputedSource GapKind = "computed-source"
	UnreadFile     GapKind = "unread-file"
	TerragruntUnit GapKind = "terragrunt-unit"
	EngineVersion  GapKind = "engine-version"
	LookupFailed   GapKind = "lookup-failed"
	NotRun         GapKind = "not-run"
	NotCheckedOut  GapKind = "not-checked-out"
	Policy         GapKind = "policy"
	GitFailed      GapKind = "git-failed"
	UnverifiedHash GapKind = "unverified-hash"
)

// Finding is one cause, with every root that it affects.
type Finding struct {
	Rule      string     `json:"rule"`
	Severity  Severity   `json:"severity"`
	Subject   string     `json:"subject"`
	Message   string     `json:"message"`
	Remedy    string     `json:"remedy"` // the steps as text, a line each
	Roots     []string   `json:"roots"`
	Libraries []string   `json:"libraries"`
	Location  Location   `json:"location"` // always in the user's own files
	Conflict  []Evidence `json:"conflict"` // a minimal set of constraints that admits nothing
	Related   []Evidence `json:"related"`
	Platforms []string   `json:"platforms"`

	// Fingerprint is unique in a report. It is made of the rule, the subject and the place, so it stays the same when
	// lines move or a message is reworded.
	Fingerprint string `json:"fingerprint"`
	Ignored     string `json:"ignored,omitempty"` // the reason given, for a suppressed finding

	// Steps is the remedy as data, which the formats use. If there are none, they show the lines of Remedy.
	Steps []Step `json:"steps,omitempty"`
	// Heading is the message without what is particular to this place, where it has such a part.
	// The table joins the findings of a rule that have the same heading, or else the same message.
	Heading string `json:"heading,omitempty"`
}

// Step is one line of a remedy: either advice or a command.
type Step struct {
	Text    string `json:"text,omitempty"`
	Command string `json:"command,omitempty"` // for a POSIX shell, in the working directory
	// Root is the one root or library that the step is for; empty if it is for all of them.
	Root string `json:"root,omitempty"`

	// Stem is a command of lockaudit without its folders, if it may be given others too.
	Stem string `json:"stem,omitempty"`
	// Alternative marks a part of the engine's own way to do what the steps before it do.
	Alternative bool `json:"alternative,omitempty"`
}

// String returns the advice or the command.
func (s Step) String() string { return cmp.Or(s.Command, s.Text) }

// Evidence is a line that has a part in a finding.
type Evidence struct {
	Constraint string   `json:"constraint"`
	Note       string   `json:"note"`
	Via        string   `json:"via"`      // a shortest chain of calls from one of the roots
	Location   Location `json:"location"` // SOURCE@VERSION/path inside a downloaded module
}

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

var severities = []Severity{Note, Warning, Error}

// Compare orders severities from the least to the most.
func (s Severity) Compare(other Severity) int {
	return cmp.Compare(slices.Index(severities, s), slices.Index(severities, other))
}

// Location is a stretch of a file. Lines and columns start at 1.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`

	// The place just after the last character. Both are zero for a whole file, and where only the start is known.
	EndLine   int `json:"end_line,omitempty"`
	EndColumn int `json:"end_column,omitempty"`
}

// String returns FILE:LINE.
func (l Location) String() string { return l.File + ":" + strconv.Itoa(l.Line) }
