package source

import "unique"

// Ref is a source as a call holds it. Equal sources share their memory, since each root has its own copy of every call.
// The zero Ref stands for a source that is invalid or could not be worked out.
type Ref struct {
	Kind Kind
	// Computed is set if the source, or its call's version, is worked out from variables, and so may hold their values.
	Computed bool

	handle unique.Handle[Source]
}

// RefTo returns a reference to a source.
func RefTo(s Source) Ref { return Ref{Kind: s.Kind, handle: unique.Make(s)} }

// Parsed returns the source itself.
func (r Ref) Parsed() Source {
	if r.handle == (unique.Handle[Source]{}) {
		return Source{}
	}
	return r.handle.Value()
}

// String returns the source as written, with any credentials hidden.
func (r Ref) String() string { return r.Parsed().String() }

// IsRemote reports whether init has to download the module. An absolute path does not count, even that of an archive.
func (r Ref) IsRemote() bool { return r.Kind != "" && r.Kind != Local && r.Kind != File }
