package download

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// SetUpError is the error of a download for which this machine lacks something: a program, credentials or a route.
// It says nothing of the module.
type SetUpError struct {
	*diag.Diagnostic
	NoEngine bool // nothing was tried
}

func (e SetUpError) Unwrap() error { return e.Diagnostic }

var errNoObject = &diag.Diagnostic{
	Kind:    diag.Unavailable,
	Message: "its server has no such object, tag or revision",
	Hint:    "correct the source, or supply credentials that can see it",
}

// What the engines, the clouds' SDKs and Mercurial say when a download fails.
var (
	saysChecksum = lazyregexp.New(`Checksums did not match`)
	saysMissing  = lazyregexp.New(`NoSuch(Key|Bucket|Version)|(object|bucket) doesn't exist|unknown revision|` +
		`(resolving|fetching) .*: not found`)
	saysBroken = lazyregexp.New(`not a valid zip file|gzip: invalid header|invalid tar header|empty archive|` +
		`(unexpected|unsupported) artifact type|contains no layers`)
	saysLogin = lazyregexp.New(`(?i)credential|AccessDenied|InvalidAccessKeyId|SignatureDoesNotMatch|` +
		`ExpiredToken|unauthorized|authorization|Permission denied|(code:?|error) 40[13]\b`)
	saysNetwork = lazyregexp.New(`(?i)dial tcp|connection refused|no such host|name or service|proxyconnect|x509`)
)

// diagnose words the engine's failure. It quotes nothing, since the SDKs repeat values from the environment.
func (r engineRun) diagnose(said string) error {
	lacks := func(hint, cause string) error { // it names only the host, and so is reported once for all modules there
		return SetUpError{Diagnostic: diag.Unanswered.Errorf(hint, "%s get %s", r.Engine, cause)}
	}
	switch {
	case saysChecksum.MatchString(said):
		return errWrongChecksum
	case saysMissing.MatchString(said):
		return errNoObject
	case saysBroken.MatchString(said):
		return diag.Unavailable.Errorf("tell whoever publishes it", "what its server has is no package of a module")
	case strings.Contains(said, "hg must be available"):
		return lacks("install Mercurial", "needs hg on PATH")
	case strings.Contains(said, "subrepos not enabled"):
		return lacks("if you trust it, set subrepos.allowed in your own hgrc",
			"may fetch no subrepository from "+r.host)
	case saysLogin.MatchString(said):
		return lacks("give this run the credentials that init has", "has no valid credentials for "+r.host)
	case saysNetwork.MatchString(said):
		return lacks(web.HintCheckNetwork, "cannot reach or does not trust "+r.host)
	}
	return diag.Unanswered.Errorf("run init there to see why", "%s get has failed for %s", r.Engine, r.what)
}
