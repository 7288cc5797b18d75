package modules

import "github.com/lockaudit/lockaudit/internal/lang/diag"

type (
	// Position is a stretch of a file. It has the fields Filename, Line, Column, EndLine and EndColumn, and prints as
	// FILE:LINE:COLUMN. Its Begin and End methods return a [go/token.Position].
	Position = diag.Span

	// Diagnostic says what is wrong. A pointer to one is an error. It has these fields:
	//
	//	Kind    FaultKind
	//	Pos     Position
	//	Message string
	//	Hint    string // how to mend it, or ""
	//	TooNew  bool   // a later release of the engine accepts it
	Diagnostic = diag.Diagnostic

	// FaultKind sorts diagnostics by what has to be mended.
	FaultKind = diag.Kind

	// GapKind sorts gaps by what would close them.
	GapKind = diag.GapKind
)

// Fault is a diagnostic for which the engine refuses a module.
type Fault struct {
	Diagnostic
	Module *Module
}

// The kinds of fault.
const (
	InvalidConfig     = diag.InvalidConfig     // anything that has no kind of its own, such as a syntax error
	InvalidConstraint = diag.InvalidConstraint // a version constraint does not parse
	InvalidSource     = diag.InvalidSource     // a module's source does not parse, or takes no version
	NonConstant       = diag.NonConstant       // a value is not known during init, and has to be
	NotFound          = diag.NotFound          // a called folder is not there
	Cycle             = diag.Cycle             // a module calls itself, however indirectly
	Unavailable       = diag.Unavailable       // a registry or a repository does not have what is called
	WrongChecksum     = diag.WrongChecksum     // an archive is not the one that its source names
)

// Gap is a part of a module that could not be seen, and may hold more requirements. Beside Module, it has these fields:
//
//	Kind        GapKind
//	Pos         Position
//	Reason      string
//	Hint        string // how to close it, or "" if running init does
//	BeyondLimit bool   // the part is at hand, but larger than the loader takes on
type Gap struct {
	diag.Gap
	Module *Module
}

// The kinds of gap.
const (
	NotInstalled = diag.NotInstalled // a remote module
	NotEvaluated = diag.NotEvaluated // a source or version made of values that are not at hand
	NotRead      = diag.NotRead      // a file that is encrypted, or beyond a limit
	NotFetched   = diag.NotFetched   // a remote module whose download failed
	NotAssembled = diag.NotAssembled // a part of a Terragrunt unit
)
