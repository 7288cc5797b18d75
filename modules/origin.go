package modules

import "strings"

// Origin returns the module that a remote source names, in one spelling, without its version or any credentials.
func (s Source) Origin() string {
	origin := s.address
	if s.Kind == GCS {
		origin, _, _ = strings.Cut(origin, "#") // the generation
	}
	if s.Kind != Registry && s.Kind != HTTP && !strings.HasPrefix(origin, string(s.Kind)+":") {
		origin = string(s.Kind) + "::" + origin
	}
	if s.subdir != "" {
		origin += "//" + s.subdir
	}
	return redact(origin)
}

// Computed reports whether the source, or its call's version, is worked out from variables and so may hold their values.
func (s Source) Computed() bool { return s.computed }
