package source

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"strings"
)

// Identity returns the normal form without credentials. It is fit to be stored, and parses to the same identity.
func (s Source) Identity() string {
	if s.label != "" && !s.private {
		return strings.TrimSuffix(s.Origin()+"?"+storableQuery(s.Query), "?")
	}
	s = s.withoutAmbiguousLogin()
	full := s.Address
	if u, err := url.Parse(full); err == nil && u.User != nil && u.User.String() != "git" {
		u.User = nil
		full = u.String()
	}
	full = Redact(full)
	if s.Kind != Registry && s.Kind != HTTP {
		full = string(s.Kind) + "::" + full
	}
	if s.Subdir != "" {
		full += "//" + redactParameters(s.Subdir)
	}
	return strings.TrimSuffix(full+"?"+storableQuery(s.Query), "?")
}

// hashSecret replaces a value by a short hash of it. A value that is already such a hash stays as it is.
func hashSecret(secret string) string {
	const prefix = "hidden-"
	if strings.HasPrefix(secret, prefix) {
		return secret
	}
	return fmt.Sprintf("%s%.4x", prefix, sha256.Sum256([]byte(secret)))
}

// storableQuery returns a query without credentials. It leaves a short hash in place of each unknown parameter, which
// may be a secret or may choose the content.
func storableQuery(query string) string {
	values, err := url.ParseQuery(query)
	if err != nil {
		values = url.Values{"query": {query}}
	}
	for name, list := range maps.Clone(values) {
		switch {
		case name == "sshkey" || strings.HasPrefix(name, "aws_access_"):
			delete(values, name)
		case publicParameters.MatchString(name):
			for i, value := range list {
				list[i] = maskStrayParameters(value)
			}
		case isBare(name, list[0]): // the name itself may be a token
			delete(values, name)
			values.Set(hashSecret(name), "")
		default:
			values.Set(name, hashSecret(strings.Join(list, "&")))
		}
	}
	return strings.NewReplacer("%2F", "/", "%3A", ":").Replace(values.Encode())
}
