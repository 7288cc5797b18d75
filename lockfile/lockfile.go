// Package lockfile reads .terraform.lock.hcl exactly as strictly as Terraform and OpenTofu do, and
// writes it in their own format.
package lockfile

import (
	"go/token"
	"slices"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Name is the name of the lock file in a root module's folder.
const Name = filename.Lock

// File is the content of a lock file.
type File struct {
	Entries []Entry // in the order written
	Writer  Engine  // by the header and the hosts; empty if they do not tell
}

// Entry is the lock on one provider.
type Entry struct {
	Provider    Address
	Version     versions.Version
	Constraints string // recorded for people: the engines check only their form
	Hashes      []Hash // sorted, each once

	// Where the block and its arguments start. A missing argument has the block's position.
	Pos, VersionPos, ConstraintsPos, HashesPos token.Position
	// The places just after the block's header and after each argument.
	End, VersionEnd, ConstraintsEnd, HashesEnd token.Position
}

// Fault is a reason why the engines refuse a lock file.
type Fault struct {
	Pos     token.Position
	Message string
	Hint    string         // the edit that mends it, where that is known
	End     token.Position // just after what is wrong; zero if the fault concerns the whole file

	// Key is set where Message names another line. It leaves that line out, so that it stays the same when lines move.
	Key string
}

// faultOf converts a diagnostic to its public form.
func faultOf(d diag.Diagnostic) Fault {
	return Fault{Pos: d.Pos.Begin(), End: d.Pos.End(), Message: d.Message, Hint: d.Hint, Key: d.Key}
}

// Hash is a checksum with its scheme in front.
type Hash string

// Scheme is a way to hash a package.
type Scheme string

// The schemes that the engines verify. They accept hashes of any other, and ignore them.
const (
	H1 Scheme = "h1" // of the files in a package, packed or not
	ZH Scheme = "zh" // of a zip, so it cannot vouch for what was unpacked
)

// Entry returns the lock on a provider, or nil.
func (f *File) Entry(provider Address) *Entry {
	if i := slices.IndexFunc(f.Entries, func(e Entry) bool { return e.Provider == provider }); i >= 0 {
		return &f.Entries[i]
	}
	return nil
}

// HasHashes reports whether the entry has an h1 or a zh. The engines take any package for an entry that has neither.
func (e *Entry) HasHashes() bool { return e.Count(H1)+e.Count(ZH) > 0 }

// Count returns how many hashes of a scheme the entry has.
func (e *Entry) Count(scheme Scheme) int {
	n := 0
	for _, h := range e.Hashes {
		if h.Scheme() == scheme {
			n++
		}
	}
	return n
}
