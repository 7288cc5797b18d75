package source

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Pin says how firmly a call names its module's content.
type Pin string

// The pins. A call on this machine's own files, or with no usable source, has none.
const (
	Exact    Pin = "exact"    // one version in a registry or a bucket
	Commit   Pin = "commit"   // of git or Mercurial
	Checksum Pin = "checksum" // of an archive or an OCI image
	Tag      Pin = "tag"      // a tag, or offline a ref that looks like a version: it can be moved, but seldom is
	Branch   Pin = "branch"   // any other ref
	Range    Pin = "range"    // more than one version in a registry
	Unpinned Pin = "unpinned" // whatever is newest
)

// Floats reports whether a call with this pin can come to select other content with no edit.
func (p Pin) Floats() bool { return p == Range || p == Branch || p == Unpinned }

// FixesContent reports whether an earlier download still stands for a call with this pin. A tag can be moved.
func (p Pin) FixesContent() bool { return p == Exact || p == Commit || p == Checksum }

// Pin returns how firmly a call with this source and version constraint is pinned, and to what.
func (h Handle) Pin(version string) (Pin, string) {
	remote := h.Kind.remote()
	if remote == nil {
		return "", ""
	}
	pin, to := remote.pin(h.Actual(), version)
	if h.IsPrivate() && !h.Kind.HasVersions() && !constraint.IsPlain(to) && !strings.Contains(h.String(), to) {
		to = mask
	}
	return pin, to
}

var (
	commitHash = lazyregexp.New(`^[0-9a-fA-F]{7,64}$`)
	// tagLike is wider than what [ParseTag] reads, since a ref such as 1.0rc1 is a tag although it is no version.
	tagLike = lazyregexp.New(
		`^(refs/)?tags/|^v?\d+$|[/_@-]v\d+$|(^|[/_@-])[vV]?\d+(\.\d+)+([-+_][\w.+-]+|[a-z]+\d*)?$`)
	branchLike = lazyregexp.New(`^(refs/heads|heads|origin|releases?|feat|feature|fix|bugfix|hotfix|support|` +
		`chore|renovate|dependabot)/|^release[-_]v?\d+\.\d+$`)
)

// refPin judges by its spelling whether a git or Mercurial ref is a tag, a commit or a branch.
func refPin(ref string) (Pin, string) {
	switch {
	case ref == "":
		return Unpinned, ""
	case tagLike.MatchString(ref) && !branchLike.MatchString(ref) && len(ref) != 40:
		return Tag, ref
	case commitHash.MatchString(ref):
		return Commit, ref
	}
	return Branch, ref
}
