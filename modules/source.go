package modules

import (
	"unique"

	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// SourceKind is the way that a module is fetched.
type SourceKind string

// The kinds of source.
const (
	Local     SourceKind = "local"
	Registry  SourceKind = "registry"
	Git       SourceKind = "git"
	Mercurial SourceKind = "hg"
	HTTP      SourceKind = "http"
	S3        SourceKind = "s3"
	GCS       SourceKind = "gcs"
	OCI       SourceKind = "oci"
	File      SourceKind = "file" // an absolute path
)

// Source is where a call finds its module.
type Source struct {
	Kind SourceKind

	handle   unique.Handle[source.Source] // since each root has its own copy of every call
	computed bool
	ofUnit   bool // it is a terraform.source
}

func sourceOf(parsed source.Source) Source {
	return Source{Kind: SourceKind(parsed.Kind), handle: unique.Make(parsed)}
}

func (s Source) parsed() source.Source {
	if s.handle == (unique.Handle[source.Source]{}) {
		return source.Source{}
	}
	return s.handle.Value()
}

// String returns the source as written, with any credentials hidden.
func (s Source) String() string { return s.parsed().String() }

// Origin returns the module that a remote source names, in one spelling, without its version or any credentials.
func (s Source) Origin() string { return s.parsed().Origin() }

// Computed reports whether the source, or its call's version, is worked out from variables and so may hold their values.
func (s Source) Computed() bool { return s.computed }
