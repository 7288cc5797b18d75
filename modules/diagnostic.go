package modules

import "github.com/lockaudit/lockaudit/internal/lang/diag"

type (
	// Position is a stretch of a file. It has the fields Filename, Line, Column, EndLine and EndColumn, and prints as
	// FILE:LINE:COLUMN. Its Begin and End methods return a [go/token.Position].
	Position = diag.Span
	// Diagnostic says what is wrong. It has the fields Kind, Pos, Message, Hint and TooNew, and a pointer to one is an
	// error.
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
	InvalidConfig     = diag.InvalidConfig
	InvalidConstraint = diag.InvalidConstraint
	InvalidSource     = diag.InvalidSource
	NonConstant       = diag.NonConstant
	NotFound          = diag.NotFound
	Cycle             = diag.Cycle
	Unavailable       = diag.Unavailable   // a registry or a repository does not have what is called
	WrongChecksum     = diag.WrongChecksum // an archive is not the one that its source names
)

// Gap is a part of a module that could not be seen. It has the fields Kind, Pos, Reason, Hint and BeyondLimit.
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
