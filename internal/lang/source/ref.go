package source

import "unique"

// Ref is a source as a call holds it. Equal sources share their memory, since each root has its own copy of every call.
// The zero Ref stands for a source that is invalid or could not be worked out.
type Ref struct {
	Kind Kind

	computed bool
	handle   unique.Handle[Source]
}

// RefTo returns a reference to a source.
func RefTo(s Source) Ref { return Ref{Kind: s.Kind, handle: unique.Make(s)} }

// Parsed returns the source. Of a private one it returns only the kind and the label, so that no caller can show more.
func (r Ref) Parsed() Source {
	s := r.Actual()
	if s.private {
		return Source{Kind: s.Kind, written: s.label, label: s.label}
	}
	return s
}

// Actual returns the source even if it is private. It is for finding and fetching the module, and never for a message.
func (r Ref) Actual() Source {
	if r.handle == (unique.Handle[Source]{}) {
		return Source{}
	}
	return r.handle.Value()
}

// AsPrivate returns the reference as a private one, which is shown by a label, such as the expression that gave it.
func (r Ref) AsPrivate(label string) Ref {
	s := r.Actual()
	s.label, s.private = Redact(label), true
	r.handle = unique.Make(s)
	return r
}

// AsComputed returns the reference as one that was worked out from variables.
func (r Ref) AsComputed() Ref {
	r.computed = true
	return r
}

// Computed reports whether the source or its call's version is worked out from variables, and so may hold their values.
func (r Ref) Computed() bool { return r.computed }

// Origin returns the module that a remote source names, in one spelling, without its version or any credentials.
func (r Ref) Origin() string { return r.Parsed().Origin() }

// IsPrivate reports whether the source holds text that no output may quote.
func (r Ref) IsPrivate() bool { return r.Actual().private }

// String returns the source as written, with any credentials hidden.
func (r Ref) String() string { return r.Actual().String() }

// IsKnown reports whether the source is valid, and could be worked out.
func (r Ref) IsKnown() bool { return r.Kind != "" }

// IsRemote reports whether init has to download the module. An absolute path does not count, even that of an archive.
func (r Ref) IsRemote() bool { return r.Kind.IsRemote() }
