package source

import "unique"

// Handle is a source as a call stores it.
// Equal sources share their memory, since each root has its own copy of every call.
// The zero Handle stands for a source that is invalid or could not be worked out.
type Handle struct {
	Kind Kind

	computed bool
	handle   unique.Handle[Source]
}

// Intern returns a handle to s. Equal sources share their memory.
func Intern(s Source) Handle { return Handle{Kind: s.Kind, handle: unique.Make(s)} }

// Parsed returns the source. Of a private one it returns only the kind and the label, so that no caller can show more.
func (h Handle) Parsed() Source {
	s := h.Actual()
	if s.private {
		return Source{Kind: s.Kind, written: s.label, label: s.label}
	}
	return s
}

// Actual returns the source even if it is private. It is for finding and fetching the module, and never for a message.
func (h Handle) Actual() Source {
	if h.handle == (unique.Handle[Source]{}) {
		return Source{}
	}
	return h.handle.Value()
}

// AsPrivate returns the reference as a private one, which is shown by a label, such as the expression that gave it.
func (h Handle) AsPrivate(label string) Handle {
	s := h.Actual()
	s.label, s.private = Redact(label), true
	h.handle = unique.Make(s)
	return h
}

// AsComputed returns the reference as one that was worked out from variables.
func (h Handle) AsComputed() Handle {
	h.computed = true
	return h
}

// Computed reports whether the source or its call's version is worked out from variables, and so may hold their values.
func (h Handle) Computed() bool { return h.computed }

// Origin returns the module that a remote source names, in one spelling, without its version or any credentials.
func (h Handle) Origin() string { return h.Parsed().Origin() }

// IsPrivate reports whether the source holds text that no output may quote.
func (h Handle) IsPrivate() bool { return h.Actual().private }

// String returns the source as written, with any credentials hidden.
func (h Handle) String() string { return h.Actual().String() }

// IsKnown reports whether the source is valid, and could be worked out.
func (h Handle) IsKnown() bool { return h.Kind != "" }

// IsRemote reports whether init has to download the module. An absolute path does not count, even that of an archive.
func (h Handle) IsRemote() bool { return h.Kind.IsRemote() }

// IsInstallable reports whether lockaudit can fetch the module, and may write its source into init's list of modules.
func (h Handle) IsInstallable() bool { return h.IsRemote() && !h.Kind.NeedsEngine() && !h.IsPrivate() }
