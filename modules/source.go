package modules

import "github.com/lockaudit/lockaudit/internal/lang/source"

// SourceKind is the way that a module is fetched.
type SourceKind string

// The kinds of source.
const (
	Local     = SourceKind(source.Local)
	Registry  = SourceKind(source.Registry)
	Git       = SourceKind(source.Git)
	Mercurial = SourceKind(source.Mercurial)
	HTTP      = SourceKind(source.HTTP)
	S3        = SourceKind(source.S3)
	GCS       = SourceKind(source.GCS)
	OCI       = SourceKind(source.OCI)
	File      = SourceKind(source.File) // an absolute path
)

// Source is where a call finds its module.
type Source struct {
	Kind SourceKind

	ref source.Ref
}

// String returns the source as written, with any credentials hidden.
func (s Source) String() string { return s.ref.String() }

// Origin returns the module that a remote source names, in one spelling, without its version or any credentials.
func (s Source) Origin() string { return s.ref.Parsed().Origin() }

// Computed reports whether the source, or its call's version, is worked out from variables and so may hold their values.
func (s Source) Computed() bool { return s.ref.Computed }

// Pin says how firmly a call names its module's content.
type Pin string

// The pins. A call on this machine's own files, or with no usable source, has none.
const (
	Exact    = Pin(source.Exact)    // one version in a registry or a bucket
	Commit   = Pin(source.Commit)   // of git or Mercurial
	Checksum = Pin(source.Checksum) // of an archive or an OCI image
	Tag      = Pin(source.Tag)      // a ref that looks like a version: it can be moved, and seldom is
	Branch   = Pin(source.Branch)   // any other ref
	Range    = Pin(source.Range)    // more than one version in a registry
	Unpinned = Pin(source.Unpinned) // whatever is newest
)

// Pin returns how firmly the call is pinned, and to what.
func (c *Call) Pin() (Pin, string) {
	ref := c.Source.ref
	ref.Kind = source.Kind(c.Source.Kind) // a program may have set it
	pin, to := ref.Pin(c.Version.Text)
	return Pin(pin), to
}
