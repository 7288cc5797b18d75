package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// IsNotFound reports whether the server answered that it has no such thing.
func IsNotFound(err error) bool {
	status, _ := Refusal(err)
	return status == http.StatusNotFound
}

// IsGone is [IsNotFound] for a file that a server has named, which may also be said to be gone for good.
func IsGone(err error) bool {
	status, _ := Refusal(err)
	return status == http.StatusNotFound || status == http.StatusGone
}

// Refusal returns the status and the start of the reply that an error stands for. The status is 0 if there was no
// reply, or if it said to try again.
func Refusal(err error) (status int, body []byte) {
	if failed, ok := errors.AsType[*failedTry](err); ok {
		return failed.status, failed.body
	}
	return 0, nil
}

// Hints that several diagnostics share.
const (
	HintCheckNetwork = "check the network and HTTPS_PROXY"
	HintAllowTime    = HintCheckNetwork + ", or allow more seconds with TF_REGISTRY_CLIENT_TIMEOUT"
	HintTellOwner    = "run it again; if it stays so, tell whoever runs that server"

	checkGateway = "see whether a proxy or a sign-in page stands in the way"
)

// hintTrust says how to trust an authority on an operating system. Go's programs, the engines among them, read
// SSL_CERT_FILE neither on macOS nor on Windows.
func hintTrust(system string) string {
	switch system {
	case "darwin":
		return "add its authority to the System keychain, and trust it there"
	case "windows":
		return "add its authority to the Trusted Root Certification Authorities of Windows"
	}
	return "add its authority to the system's certificates, or name it in SSL_CERT_FILE"
}

// statusError describes a reply whose status is not 2xx.
func (r Request) statusError(status int) *diag.Diagnostic {
	host := r.hostName()
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		hint := cmp.Or(r.LoginHint, "check that this machine is allowed to read from it")
		if r.Authorization != "" || r.URL.User != nil {
			return diag.Unanswered.Errorf(hint, "%s refused the credentials that were sent (HTTP %d)", host, status)
		}
		return diag.Unanswered.Errorf(hint, "%s wants credentials (HTTP %d)", host, status)
	case status == http.StatusNotFound:
		return diag.Unanswered.Errorf("check the address, and that your credentials can see it",
			"%s does not have %s (HTTP 404)", host, r.What)
	case status == http.StatusTooManyRequests:
		return diag.Unanswered.Errorf("run it again later: what was hashed so far is cached",
			"%s is limiting requests (HTTP 429), even after retries", host)
	case status >= http.StatusInternalServerError:
		return diag.Unanswered.Errorf(HintTellOwner, "%s is failing (HTTP %d), even after retries", host, status)
	}
	return diag.Unanswered.Errorf(HintTellOwner, "%s answered HTTP %d for %s", host, status, r.What)
}

// errStalled is the cause with which a [Watchdog] cancels its context.
var errStalled = errors.New("stalled")

// hungUp reports whether an error means that the other side closed an open connection.
func hungUp(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || ok && (op.Op == "read" || op.Op == "write")
}

// connectionError describes and classifies an error from sending a request or reading its body. ctx is that of the try,
// and silence is the limit that its watchdog had.
func (r Request) connectionError(ctx context.Context, err error, silence time.Duration) *failedTry {
	if ofSender, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return &failedTry{Diagnostic: ofSender, class: permanent}
	}
	failed, noReply := errors.AsType[*url.Error](err)
	if noReply {
		if last, err := url.Parse(failed.URL); err == nil {
			r = r.redirectedTo(last)
		}
		err = failed.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, refused := errors.AsType[tunnelError](err)
	_, ofNetwork := errors.AsType[*net.OpError](err)
	fail := func(class retryClass, hint, what string) *failedTry {
		return &failedTry{Diagnostic: diag.Unanswered.Errorf(hint, "%s %s", r.hostName(), what), class: class}
	}
	switch {
	case errors.Is(context.Cause(ctx), errStalled):
		return fail(timedOut, HintAllowTime, "timed out: it sent nothing for "+silence.String())
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fail(timedOut, HintAllowTime, "timed out: it is too slow to send its answers")
	case !noReply:
		return fail(permanent, HintTellOwner, "cut off the download of "+r.What)
	case untrusted:
		return fail(unreachable, hintTrust(runtime.GOOS), "is not trusted: "+err.Error())
	case refused:
		return fail(unreachable, "have the proxy allow that host, and check any login in HTTPS_PROXY",
			"is refused by the proxy ("+err.Error()+")")
	case hungUp(err):
		return fail(transient, "see whether a firewall stands in the way",
			"hangs up without an answer, even after retries")
	case ofNetwork:
		return fail(unconnected, HintCheckNetwork, "cannot be reached: "+err.Error())
	case errors.Is(err, errBadProxy):
		return fail(unreachable, HintCheckNetwork, "cannot be reached: "+err.Error())
	}
	// What net/http quotes may be a secret, such as the URL that a redirect names.
	said, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), `"Authorization"`, "the token"), `"`)
	return fail(permanent, HintCheckNetwork, "could not be asked: "+strings.TrimRight(said, ": "))
}
