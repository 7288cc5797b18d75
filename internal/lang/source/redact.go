package source

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var (
	userInfo       = regexp.MustCompile(`(://|^)([^/?@]*:[^/?]*|[^/?:]+|[^/?@:]+:\d*[^\d/?][^?]*)@`) // the last alternative is for a password with a slash in it
	parameters     = regexp.MustCompile(`([?&])([^=&]+)=([^&]*)`)
	openParameters = regexp.MustCompile(`^(ref|rev|depth|tag|digest|archive|checksum|version|region)$`)
)

// Redact hides the credentials in a source. It works on the text, so that it also serves a source that does not parse.
// It hides all but what is known to be harmless: a token can stand as a user's name, or under any parameter.
func Redact(source string) string {
	if _, local := ParseLocal(source); local {
		return source
	}
	getter := ""
	if match := forcedGetter.FindStringSubmatch(source); match != nil {
		getter, source = match[1]+"::", match[2]
	}
	source = userInfo.ReplaceAllStringFunc(source, func(found string) string {
		if parts := userInfo.FindStringSubmatch(found); parts[2] != "git" {
			return parts[1] + "***@"
		}
		return found
	})
	return getter + parameters.ReplaceAllStringFunc(source, func(found string) string {
		if parts := parameters.FindStringSubmatch(found); !openParameters.MatchString(parts[2]) {
			return parts[1] + parts[2] + "=***"
		}
		return found
	})
}

// Identity returns the normal form with no credentials in it, which is fit to be stored, and parses to the same identity.
func (s Source) Identity() string {
	if s.label != "" {
		return strings.TrimSuffix(s.Origin()+"?"+storable(s.Query), "?")
	}
	full := s.Address
	if u, err := url.Parse(full); err != nil {
		full = Redact(full)
	} else if u.User != nil && u.User.String() != "git" {
		u.User = nil
		full = u.String()
	}
	if s.Kind != Registry && s.Kind != HTTP {
		full = string(s.Kind) + "::" + full
	}
	if s.Subdir != "" {
		full += "//" + s.Subdir
	}
	return strings.TrimSuffix(full+"?"+storable(s.Query), "?")
}

const hiddenPrefix = "hidden-"

// storable leaves a short hash in place of each unknown parameter, which may be a secret or may choose the content.
func storable(query string) string {
	values, err := url.ParseQuery(query)
	if err != nil {
		values = url.Values{"query": {query}}
	}
	for name, list := range values {
		switch {
		case name == "sshkey" || strings.HasPrefix(name, "aws_access_"):
			delete(values, name)
		case !openParameters.MatchString(name) && !strings.HasPrefix(list[0], hiddenPrefix):
			values.Set(name, fmt.Sprintf("%s%.4x", hiddenPrefix, sha256.Sum256([]byte(strings.Join(list, "&")))))
		}
	}
	return strings.NewReplacer("%2F", "/", "%3A", ":").Replace(values.Encode())
}
