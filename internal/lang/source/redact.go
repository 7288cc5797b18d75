package source

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

const mask = "***"

// Redact hides the credentials in a source. It works on the text, so that it also serves a source that does not parse.
// It hides all but what is known to be harmless: a token can stand as a user's name, or under any parameter.
func Redact(source string) string {
	if !strings.ContainsAny(source, ":@?&=") {
		return source
	}
	if _, local := ParseLocal(source); local && !strings.Contains(source, ":") {
		return source
	}
	prefix, login, rest := cutLogin(source)
	if login != "" {
		prefix += mask
	}
	return prefix + redactParameters(rest)
}

var (
	// The prefix of a source is its getters and its scheme, with the slashes that were typed.
	sourcePrefix = lazyregexp.New(
		`^\s*(?:(?:git|hg|s3|gcs|file|oci)::)*(?:(?:https?::https?|(?i:[a-z][a-z0-9+]{0,9}))://|https?:/)?`)

	// An @ that follows one of these is in the path or the query.
	plainHost = lazyregexp.New(`^(?:git@[\w.-]+[:/]|(?:[\w-]+(?:\.[\w-]+)+|localhost)/|/)[^:]*$`)
	// So is an @ that follows a host with a port, unless another host comes after it:
	// host:port could as well be user:password.
	portedHost = lazyregexp.New(`^(?:[^/?#]*@)?(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[\da-fA-F:]+\])(?::\d+)?/`)
	anyHost    = lazyregexp.New(
		`^(?:(?:[\w-]+\.)+[A-Za-z][\w-]*|\d+(?:\.\d+){3}|localhost)(?:[/?]|$)|^[\w.-]+:|^\[`)
	versioned = lazyregexp.New(`^v?\d+(?:\.\d+){0,2}(?:$|[^\d.]|\.\D)`)

	// This is a login that lacks its @: what follows the colon is no port.
	loginAlone = lazyregexp.New(`^[^/?@:\[]*:\d*[^\d/?#][^/]*`)

	parameter        = lazyregexp.New(`[?&][^?&]*`)
	publicParameters = lazyregexp.New(`^(ref|rev|depth|tag|digest|archive|checksum|version|region)$`)
	parameterName    = lazyregexp.New(`^[\w.-]+$`)
)

// cutLogin splits a source around what may be its login. A password that is not percent-encoded can hold any character,
// so the login runs to the last @ that could end one.
func cutLogin(source string) (prefix, login, rest string) {
	prefix = sourcePrefix.FindString(source)
	rest = source[len(prefix):]
	for at := len(rest); ; {
		at = strings.LastIndexByte(rest[:at], '@')
		if at < 0 {
			break
		}
		before, after := rest[:at], rest[at+1:]
		switch {
		case before == "git":
			return prefix, "", rest
		case plainHost.MatchString(before):
		case portedHost.MatchString(before) &&
			(versioned.MatchString(after) || !anyHost.MatchString(after) && !strings.Contains(before, "@")):
		default:
			return prefix, before, rest[at:]
		}
	}
	if strings.HasSuffix(prefix, "://") {
		login = loginAlone.FindString(rest)
	}
	return prefix, login, rest[len(login):]
}

// redactParameters masks each query parameter in a text, except those that are known to hold no secret.
func redactParameters(text string) string {
	return parameter.ReplaceAllStringFunc(text, redactParameter)
}

// redactParameter masks one parameter, which is given with the ? or & before it.
func redactParameter(found string) string {
	name, value, _ := strings.Cut(found[1:], "=")
	switch {
	case len(found) == 1:
		return found
	case publicParameters.MatchString(name):
		return found[:len(found)-len(value)] + maskStrayParameters(value)
	case isBare(name, value):
		return found[:1] + mask
	}
	return found[:1] + name + "=" + mask
}

// isBare reports whether a parameter is no pair of a name and a value. A token in base64 can end in =.
func isBare(name, value string) bool {
	return strings.Trim(value, "=") == "" || !parameterName.MatchString(name)
}

// strayParameter is one that was joined to the value of another by a wrong character.
var strayParameter = lazyregexp.New(`(?s)(\?).*|([;#,\s])[\w.-]+=.*`)

// maskStrayParameters masks the part of a harmless parameter's value that is really another
// parameter, as in v1;sshkey=KEY.
func maskStrayParameters(value string) string {
	return strayParameter.ReplaceAllString(value, "$1$2"+mask)
}

// shownParameter is [Source.Parameter] for a value that goes into a report.
func (s Source) shownParameter(name string) string {
	return maskStrayParameters(s.withoutAmbiguousLogin().Parameter(name))
}

// HasMalformedLogin reports whether the source seems to have a login with a /, ? or # in it,
// or with no :// before it. A URL's parser then takes parts of the password for the host, the path or the query,
// so none of those may be shown.
func (s Source) HasMalformedLogin() bool {
	if s.Kind == Local || s.Kind == Registry || !strings.Contains(s.written, "@") {
		return false
	}
	prefix, login, _ := cutLogin(s.written)
	return login != "" && (strings.ContainsAny(login, "/?#") || !strings.HasSuffix(prefix, "://"))
}

// withoutAmbiguousLogin masks a login that a URL's parser would misread, so that no piece of it is left
// in the address or the query.
func (s Source) withoutAmbiguousLogin() Source {
	if !s.HasMalformedLogin() {
		return s
	}
	if clean, err := ParseRemote(Redact(s.written)); err == nil {
		return clean
	}
	address, _, _ := strings.Cut(Redact(s.written), "?")
	return Source{Kind: s.Kind, Address: address}
}

var (
	word        = lazyregexp.New(`'[^'\n]*://[^'\n]*'|"[^"\n]*://[^"\n]*"|\S+`)
	wordFrame   = lazyregexp.New(`(?s)^(['"(<]*)(.*?)(['")>.,:]*)$`)
	addressLike = lazyregexp.New(`://|@|\?\w+=`)
	delimiters  = lazyregexp.New(`[/?#@:\s]+`)
)

// RedactMessage hides the credentials in the addresses that another program's message quotes. A parser that refuses an
// address may also quote the piece that it stumbled over, so each piece of a password is hidden everywhere.
func RedactMessage(message string) string {
	var pieces []string
	message = word.ReplaceAllStringFunc(message, func(found string) string {
		parts := wordFrame.FindStringSubmatch(found)
		if !addressLike.MatchString(parts[2]) {
			return found
		}
		_, login, _ := cutLogin(parts[2])
		pieces = append(pieces, delimiters.Split(login[strings.Index(login, ":")+1:], -1)...)
		return parts[1] + Redact(parts[2]) + parts[3]
	})
	slices.SortFunc(pieces, func(a, b string) int { return len(b) - len(a) })
	for _, piece := range pieces {
		if len(piece) > len("git") { // a shorter piece would match inside ordinary words
			message = strings.ReplaceAll(message, piece, mask)
		}
	}
	return message
}

var (
	quotedText    = lazyregexp.New(`("?source"?\s*[=:]\s*)?"((?:[^"\\\n]|\\.)*)"`)
	literalLogin  = lazyregexp.New(`://[^/\s@]*:[^\s@$%<][^\s@]*@`)
	forcedAddress = lazyregexp.New(`^(git|hg|s3|gcs)::`)
)

// ContainsCredentials reports whether the text of a configuration file seems to have a password in a URL, or any
// credentials in a source.
func ContainsCredentials(text string) bool {
	for line := range strings.Lines(text) {
		// The regular expressions are slow, and these plain searches spare them nearly every line.
		if strings.Contains(line, "@") && literalLogin.MatchString(line) {
			return true
		}
		mayHaveSource := strings.Contains(line, "source") || strings.Contains(line, "::")
		mayHaveSecret := mayHaveSource && (strings.ContainsAny(line, "@?&") || strings.Contains(line, "://"))
		if mayHaveSecret && slices.ContainsFunc(quotedText.FindAllStringSubmatch(line, -1), isSourceWithCredentials) {
			return true
		}
	}
	return false
}

// isSourceWithCredentials takes a match of quotedText. A backslash where the host would be shows a regular expression.
func isSourceWithCredentials(match []string) bool {
	isArgument, quoted := match[1] != "", match[2]
	host, _, _ := strings.Cut(quoted[strings.LastIndex(quoted, "@")+1:], "/")
	return (isArgument || forcedAddress.MatchString(quoted)) && !strings.Contains(host, `\`) && Redact(quoted) != quoted
}
