package source

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// Kind is the way that a module is fetched.
// Other packages ask a kind what it can do, and do not name one kind or another.
type Kind string

// The kinds of source.
const (
	Local     Kind = "local"
	Registry  Kind = "registry"
	Git       Kind = "git"
	Mercurial Kind = "hg"
	HTTP      Kind = "http"
	S3        Kind = "s3"
	GCS       Kind = "gcs"
	OCI       Kind = "oci"
	File      Kind = "file"
)

// getters maps a URL's scheme, or the word before "::", to its kind.
var getters = map[string]Kind{
	"git": Git, "hg": Mercurial, "http": HTTP, "https": HTTP, "s3": S3, "gcs": GCS, "oci": OCI, "file": File,
}

// remote is all that differs between the kinds of source that init downloads.
type remote interface {
	// pin returns how firmly a call with this source and version constraint names its content, and by what.
	pin(s Source, version string) (Pin, string)
	traits() traits
}

// traits says what can be done with a kind of source.
type traits struct {
	versions    bool   // a version constraint selects among published versions
	branches    bool   // a ref may name a branch, and there is a default one
	tags        bool   // lockaudit can list the tags, and knows the commit that was downloaded
	needsEngine bool   // lockaudit has no code of its own to download it
	pinHint     string // how to pin a call by hand, where that is done in the source
}

// remote returns the kind's implementation. It returns nil for a module on this machine, and for the zero Kind.
func (k Kind) remote() remote {
	switch k {
	case Registry:
		return registry{}
	case Git:
		return git{}
	case Mercurial:
		return mercurial{}
	case HTTP:
		return archive{}
	case S3:
		return s3Object{}
	case GCS:
		return gcsObject{}
	case OCI:
		return ociImage{}
	default:
		return nil
	}
}

func (k Kind) traits() traits {
	if r := k.remote(); r != nil {
		return r.traits()
	}
	return traits{}
}

// IsLocal reports whether the source is a relative path, which init reads in place.
func (k Kind) IsLocal() bool { return k == Local }

// IsRemote reports whether init has to download the module. An absolute path does not count, even that of an archive.
func (k Kind) IsRemote() bool { return k.remote() != nil }

// HasVersions reports whether a call's version constraint selects among published versions, as it does in a registry.
func (k Kind) HasVersions() bool { return k.traits().versions }

// HasBranches reports whether the source is a repository, whose default branch a call follows unless it names a ref.
func (k Kind) HasBranches() bool { return k.traits().branches }

// HasTags reports whether the module's releases are tags that lockaudit can list, and that a call selects with ?ref=.
func (k Kind) HasTags() bool { return k.traits().tags }

// HasReleases reports whether lockaudit can list the module's releases, and so move or pin a call.
func (k Kind) HasReleases() bool { return k.HasVersions() || k.HasTags() }

// NeedsEngine reports whether only Terraform or OpenTofu can download such a module.
func (k Kind) NeedsEngine() bool { return k.traits().needsEngine }

// PinHint says what to add to a source to pin it. It is "" where the call's version does that.
func (k Kind) PinHint() string { return k.traits().pinHint }

type registry struct{}

func (registry) traits() traits { return traits{versions: true} }

func (registry) pin(_ Source, version string) (Pin, string) {
	c, err := constraint.Parse(constraint.TofuModule, version)
	if err != nil {
		return Unpinned, ""
	}
	if only, ok := c.Range().Single(); ok {
		return Exact, only
	}
	return Range, c.String()
}

type git struct{}

func (git) traits() traits {
	const hint = "end the source with ?ref= and a commit or a tag"
	return traits{branches: true, tags: true, pinHint: hint}
}

func (git) pin(s Source, _ string) (Pin, string) { return refPin(s.shownParameter("ref")) }

type mercurial struct{}

func (mercurial) traits() traits {
	return traits{branches: true, needsEngine: true, pinHint: "end the source with ?rev= and a changeset or a tag"}
}

func (mercurial) pin(s Source, _ string) (Pin, string) { return refPin(s.shownParameter("rev")) }

const addChecksum = "add ?checksum=sha256:HEX to the source of an archive"

// archive is a URL of an archive, or of a page that points to a module.
type archive struct{}

func (archive) traits() traits { return traits{pinHint: addChecksum} }

func (archive) pin(s Source, _ string) (Pin, string) { return checksumOr(s, Unpinned, "") }

type s3Object struct{}

func (s3Object) traits() traits { return traits{needsEngine: true, pinHint: addChecksum} }

func (s3Object) pin(s Source, _ string) (Pin, string) {
	if version := s.shownParameter("version"); version != "" {
		return checksumOr(s, Exact, version)
	}
	return checksumOr(s, Unpinned, "")
}

type gcsObject struct{}

func (gcsObject) traits() traits { return traits{needsEngine: true, pinHint: addChecksum} }

func (gcsObject) pin(s Source, _ string) (Pin, string) {
	if _, generation, ok := strings.Cut(s.Address, "#"); ok {
		return checksumOr(s, Exact, generation)
	}
	return checksumOr(s, Unpinned, "")
}

type ociImage struct{}

func (ociImage) traits() traits {
	return traits{needsEngine: true, pinHint: "end the source with ?digest=sha256:HEX"}
}

func (ociImage) pin(s Source, _ string) (Pin, string) {
	switch digest, tag := s.shownParameter("digest"), s.shownParameter("tag"); {
	case digest != "":
		return checksumOr(s, Checksum, digest)
	case tagLike.MatchString(tag):
		return checksumOr(s, Tag, tag)
	}
	return checksumOr(s, Unpinned, "")
}

// checksumOr returns the source's checksum if it has one, since no pin is firmer, and else the given pin.
func checksumOr(s Source, pin Pin, to string) (Pin, string) {
	if checksum := s.shownParameter("checksum"); checksum != "" {
		return Checksum, checksum
	}
	return pin, to
}
