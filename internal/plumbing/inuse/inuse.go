// Package inuse waits for a file that another program holds open. Windows then refuses to replace the file, and may
// refuse to read it. A virus scanner, an indexer or a client that syncs the folder lets go within a moment.
package inuse

import (
	"errors"
	"slices"
	"time"
)

// Err is the cause of a failure if the other program has not let go.
var Err = errors.New("another program holds it open")

// Remedy says what to do about [Err].
const Remedy = "close that program, and run it again"

const (
	patience = 2 * time.Second
	pause    = 50 * time.Millisecond
)

// Retry calls op until it does not fail for a file that is held open. If that takes too long, it returns [Err].
func Retry(op func() error) error { return retry(op, heldErrors) }

// RetryRename is [Retry] for a rename, which Windows refuses as if for want of rights. So the caller must know that the
// folder takes new files, and that the file which is replaced is not read-only.
func RetryRename(op func() error) error { return retry(op, heldErrorsOfRename) }

func retry(op func() error, held []error) error {
	for waited := time.Duration(0); ; waited += pause {
		err := op()
		if !slices.ContainsFunc(held, func(cause error) bool { return errors.Is(err, cause) }) {
			return err
		}
		if waited >= patience {
			return Err
		}
		time.Sleep(pause)
	}
}
