package modules

import "github.com/lockaudit/lockaudit/internal/lang/source"

type (
	// Source is where a call finds its module. It is zero if the source is invalid or could not be worked out.
	// It has this field and these methods:
	//
	//	Kind       SourceKind
	//	String()   string // the source as written, with any credentials hidden
	//	Origin()   string // the remote module that it names, in one spelling and without its version
	//	Computed() bool   // whether it was worked out from variables
	Source = source.Handle

	// SourceKind is the way that a module is fetched.
	SourceKind = source.Kind

	// Pin says how firmly a call names its module's content.
	Pin = source.Pin
)

// The kinds of source.
const (
	Local     = source.Local
	Registry  = source.Registry
	Git       = source.Git
	Mercurial = source.Mercurial
	HTTP      = source.HTTP
	S3        = source.S3
	GCS       = source.GCS
	OCI       = source.OCI
	File      = source.File // an absolute path
)

// The pins. A call on this machine's own files, or with no usable source, has none.
const (
	Exact    = source.Exact    // one version in a registry or a bucket
	Commit   = source.Commit   // of git or Mercurial
	Checksum = source.Checksum // of an archive or an OCI image
	Tag      = source.Tag      // a tag, or offline a ref that looks like a version: it can be moved, and seldom is
	Branch   = source.Branch   // any other ref
	Range    = source.Range    // more than one version in a registry
	Unpinned = source.Unpinned // whatever is newest
)
