package tgeval

import "github.com/lockaudit/lockaudit/internal/lang/diag"

// Reason says why lockaudit cannot know the value of an expression. A pointer to one is an error.
type Reason struct {
	What string // names the expression and, unless that is obvious, says why it is unknown; follows "depends on"
	Pos  diag.Span
	Hint string // how to make the value known, or "" if nothing particular can be said

	NeedsSetting bool // Hint names a key of the config file

	Diagnostic *diag.Diagnostic // set if Terragrunt is sure to fail on the expression
	Missing    Missing

	// Private is set for a value from the process's environment or from a file that git ignores. It is treated as
	// unknown so that no report can show it.
	Private bool
}

// Error returns What.
func (r *Reason) Error() string { return r.What }

// Fails reports whether Terragrunt is sure to fail on the expression.
func (r *Reason) Fails() bool { return r.Diagnostic != nil }

// FailsOnMissingFile reports whether Terragrunt is sure to fail because a file is not there.
func (r *Reason) FailsOnMissingFile() bool { return r.Fails() && r.Missing.Files != nil }

// mayFail reports whether Terragrunt fails on the expression, at least unless the pipeline supplies what is missing.
func (r *Reason) mayFail() bool { return r.Fails() || r.Missing.Any() }

// Missing is what an expression looked for and did not find. A pipeline may supply it before it runs Terragrunt.
type Missing struct {
	Files    []string // any one of these would do
	Variable bool     // an environment variable
}

// Any reports whether anything is missing.
func (m Missing) Any() bool { return m.Files != nil || m.Variable }
