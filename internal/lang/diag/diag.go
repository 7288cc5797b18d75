// Package diag has the two outcomes of reading a configuration that is not in order:
// a fault, for which the engine would refuse it, and a gap, which lockaudit could not see.
package diag

import "github.com/lockaudit/lockaudit/internal/lang/syntax"

// Withheld takes the place of a message that could quote a private file. WithheldHint takes that of its hint.
const (
	Withheld     = "the text here is not valid, and is not shown, since the file lies outside the repository or git ignores it"
	WithheldHint = "look at that line, or have the engine say what is wrong with it"
)

// Fault is a reason why the engine refuses the configuration.
type Fault struct {
	Kind    FaultKind
	Pos     syntax.Span
	Message string
	Hint    string // how to mend it, where more can be said than the message does
	TooNew  bool   // a later release of the engine accepts it

	QuotesNothing bool // the words are ours alone, so they may be shown even for a private file
}

// FaultKind sorts faults by what has to be mended.
type FaultKind int

// The kinds of fault. Package modules publishes their values, so a new kind goes at the end.
const (
	InvalidConfig FaultKind = iota
	InvalidConstraint
	InvalidSource
	NonConstant
	NotFound
	Cycle
	Unavailable   // a registry or a repository does not have what is called
	WrongChecksum // an archive is not the one that its source names
)

// FaultOf makes a fault of a problem in a file's syntax.
func FaultOf(p syntax.Problem) Fault { return Fault{Pos: p.Pos, Message: p.Message, Hint: p.Hint} }

// Gap is a part of the configuration that could not be seen.
type Gap struct {
	Kind        GapKind
	Pos         syntax.Span
	Reason      string
	Hint        string // how to close it, where running init does not
	Barred      bool   // the part is a module that the policy does not let lockaudit fetch
	BeyondLimit bool   // the part is at hand, but larger than lockaudit takes on
	NoValue     bool   // the part depends on a variable that nothing gives a value
}

// GapKind sorts gaps by what would close them.
type GapKind int

// The kinds of gap. Package modules publishes their values, so a new kind goes at the end.
const (
	NotInstalled GapKind = iota // a remote module
	NotEvaluated                // a source or version made of values that are not at hand
	NotRead                     // a file that is encrypted, or beyond a limit
	NotFetched                  // a remote module whose download failed
	NotAssembled                // a part of a root that a tool such as Terragrunt puts together
)
