package source

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Pin says how firmly a call names its module's content.
type Pin string

// The pins. A call on this machine's own files, or with no usable source, has none.
const (
	Exact    Pin = "exact"    // one version in a registry or a bucket
	Commit   Pin = "commit"   // of git or Mercurial
	Checksum Pin = "checksum" // of an archive or an OCI image
	Tag      Pin = "tag"      // a ref that looks like a version: it can be moved, but seldom is
	Branch   Pin = "branch"   // any other ref
	Range    Pin = "range"    // more than one version in a registry
	Unpinned Pin = "unpinned" // whatever is newest
)

// Pin returns how firmly a call with this source and version constraint is pinned, and to what.
func (r Ref) Pin(version string) (Pin, string) {
	pin, to := r.pin(version)
	if r.IsPrivate() && r.Kind != Registry && !constraint.IsPlain(to) && !strings.Contains(r.String(), to) {
		to = mask
	}
	return pin, to
}

func (r Ref) pin(version string) (Pin, string) {
	parameter := r.Actual().shownParameter
	switch {
	case !r.IsRemote():
		return "", ""
	case r.Kind == Registry:
		return versionPin(version)
	case r.Kind == Git:
		return refPin(parameter("ref"))
	case r.Kind == Mercurial:
		return refPin(parameter("rev"))
	case parameter("checksum") != "" || r.Kind == OCI && parameter("digest") != "":
		return Checksum, cmp.Or(parameter("checksum"), parameter("digest"))
	case r.Kind == OCI && versionTag.MatchString(parameter("tag")):
		return Tag, parameter("tag")
	case r.Kind == S3 && parameter("version") != "":
		return Exact, parameter("version")
	}
	if _, generation, ok := strings.Cut(r.Actual().Address, "#"); ok && r.Kind == GCS {
		return Exact, generation
	}
	return Unpinned, ""
}

func versionPin(text string) (Pin, string) {
	c, err := constraint.Parse(constraint.TofuModule, text)
	if err != nil {
		return Unpinned, ""
	}
	if only, ok := c.Range().Single(); ok {
		return Exact, only
	}
	return Range, c.String()
}

var (
	commitHash = once.Pattern(`^[0-9a-fA-F]{7,64}$`)
	versionTag = regexp.MustCompile(`^(refs/)?tags/|^v?\d+$|[/_@-]v\d+$|(^|[/_@-])[vV]?\d+(\.\d+)+([-+_][\w.+-]+|[a-z]+\d*)?$`)
	branchLike = regexp.MustCompile(`^(refs/heads|heads|origin|releases?|feat|feature|fix|bugfix|hotfix|support|chore|renovate|dependabot)/|^release[-_]v?\d+\.\d+$`)
)

func refPin(ref string) (Pin, string) {
	switch {
	case ref == "":
		return Unpinned, ""
	case versionTag.MatchString(ref) && !branchLike.MatchString(ref) && len(ref) != 40:
		return Tag, ref
	case commitHash().MatchString(ref):
		return Commit, ref
	}
	return Branch, ref
}
