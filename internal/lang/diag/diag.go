// Package diag has the two ways to say that something is not in order. A [Diagnostic] says what is wrong, and a [Gap]
// says what could not be seen. Each has a kind, and code goes by that kind and never by the words.
package diag

import (
	"errors"
	"fmt"
)

// Withheld takes the place of a message that could quote a private file. WithheldHint takes that of its hint.
const (
	Withheld = "the text here is not valid, and is not shown, " +
		"since the file lies outside the repository or git ignores it"
	WithheldHint = "look at that line, or have the engine say what is wrong with it"
)

// Diagnostic says what is wrong with a configuration, a look-up or a planned change. A pointer to one is an error.
// The message of a look-up names a host and never a URL, which could hold a credential.
type Diagnostic struct {
	Kind    Kind
	Pos     Span // zero if it is about no line of a file
	Message string
	Hint    string // how to mend it, where more can be said than the message does
	TooNew  bool   // a later release of the engine accepts it

	// Key is set where Message names another line. It leaves that line out, so that it stays the same when lines move.
	Key string

	AboutInputs   bool // it is about the arguments of a call, which a review checks for every release
	OfServer      bool // the fault is a server's, and Message says all of it, whichever line has led there
	QuotesNothing bool // the words are ours alone, so they may be shown even for a private file
}

// Kind sorts diagnostics by what has to be mended.
type Kind int

// These kinds are reasons why the engine refuses a configuration. Package modules publishes their values.
const (
	InvalidConfig Kind = iota
	InvalidConstraint
	InvalidSource
	NonConstant
	NotFound
	Cycle
	Unavailable   // a registry or a repository does not have the module that is called
	WrongChecksum // an archive is not the one that its source names
)

// These kinds are reasons why a look-up or a change cannot go on.
const (
	Unanswered    Kind = iota + 100 // a server or a program gave no answer, and may give one on the next run
	Refused                         // the next run would stop at the same cause
	Uninstallable                   // a provider's registry or mirror has answered, in a way that init refuses
	HashMismatch                    // a lock entry's hashes are not those of the published packages
	Unwritable                      // a folder of this machine takes no more files
	Deleted                         // a provider's version is listed, and a file of it is gone
)

// ErrOffline is the error of a look-up in a run that may not use the network.
var ErrOffline = Refused.Errorf("run it without --offline", "it cannot be mended without the network")

// Errorf returns a diagnostic of this kind, with a hint and no position.
func (k Kind) Errorf(hint, format string, args ...any) *Diagnostic {
	return &Diagnostic{Kind: k, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// ServerErrorf is [Kind.Errorf] for a diagnostic that is [Diagnostic.OfServer].
func (k Kind) ServerErrorf(hint, format string, args ...any) *Diagnostic {
	d := k.Errorf(hint, format, args...)
	d.OfServer = true
	return d
}

// Error returns the message.
func (d *Diagnostic) Error() string { return d.Message }

// Definite reports whether another run would meet the same cause, as it would a wrong signature.
func (d *Diagnostic) Definite() bool { return d.Kind != Unanswered }

// Of returns the diagnostic that err wraps. It takes any other error for one of the kind [Unanswered].
func Of(err error) *Diagnostic {
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return d
	}
	return &Diagnostic{Kind: Unanswered, Message: err.Error(), Hint: "remove that cause, and run it again"}
}

// IsUninstallable reports whether err says that init would not install a provider from where it is set to look.
func IsUninstallable(err error) bool { return Is(err, Uninstallable) || Is(err, Deleted) }

// Is reports whether err wraps a diagnostic of a kind.
func Is(err error, kind Kind) bool {
	d, ok := errors.AsType[*Diagnostic](err)
	return ok && d.Kind == kind
}
