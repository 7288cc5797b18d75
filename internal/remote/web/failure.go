package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// IsNotFound reports whether the server answered that it has no such thing.
func IsNotFound(err error) bool {
	failed, ok := errors.AsType[*setback](err)
	return ok && failed.status == http.StatusNotFound
}

// Remedies that more than one kind of failure shares.
const (
	CheckNetwork = "check the network and HTTPS_PROXY"
	AllowTime    = CheckNetwork + ", or allow more seconds with TF_REGISTRY_CLIENT_TIMEOUT"
	TellOwner    = "run it again; if it stays so, tell whoever runs that server"

	checkGateway = "see whether a proxy or a sign-in page stands in the way"
)

func (r Request) refusal(status int) *diag.Diagnostic {
	host, f := r.name(), &diag.Diagnostic{Kind: diag.Unanswered, Hint: TellOwner}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		f.Message, f.Hint = fmt.Sprintf("%s wants credentials (HTTP %d)", host, status), r.Login
		if r.Authorization != "" || r.URL.User != nil {
			f.Message = fmt.Sprintf("%s refused the credentials that were sent (HTTP %d)", host, status)
		}
		if f.Hint == "" {
			f.Hint = "check that this machine is allowed to read from it"
		}
	case status == http.StatusNotFound:
		f.Message = fmt.Sprintf("%s does not have %s (HTTP 404)", host, r.What)
		f.Hint = "check the address, and that your credentials can see it"
	case status == http.StatusTooManyRequests:
		f.Message = host + " is limiting requests (HTTP 429), even after retries"
		f.Hint = "run it again later: what was hashed so far is cached"
	case status >= http.StatusInternalServerError:
		f.Message = fmt.Sprintf("%s is failing (HTTP %d), even after retries", host, status)
	default:
		f.Message = fmt.Sprintf("%s answered HTTP %d for %s", host, status, r.What)
	}
	return f
}

var errStalled = errors.New("stalled")

func hungUp(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || ok && (op.Op == "read" || op.Op == "write")
}

// breakdown words a connection error.
func (r Request) breakdown(ctx context.Context, err error, patience time.Duration) *setback {
	failed, unanswered := errors.AsType[*url.Error](err)
	if unanswered {
		if last, err := url.Parse(failed.URL); err == nil {
			r = r.at(last)
		}
		err = failed.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, refused := errors.AsType[tunnelRefused](err)
	_, ofNetwork := errors.AsType[*net.OpError](err)
	say := func(t trouble, remedy, what string) *setback {
		return &setback{
			Diagnostic: &diag.Diagnostic{Kind: diag.Unanswered, Message: r.name() + " " + what, Hint: remedy},
			trouble:    t,
		}
	}
	switch {
	case errors.Is(context.Cause(ctx), errStalled):
		return say(timedOut, AllowTime, "timed out: it sent nothing for "+patience.String())
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return say(timedOut, AllowTime, "timed out: it is too slow to send its answers")
	case !unanswered:
		return say(final, TellOwner, "cut off the download of "+r.What)
	case untrusted:
		return say(unreachable, "add its authority to the system's certificates, or name it in SSL_CERT_FILE",
			"is not trusted: "+err.Error())
	case refused:
		return say(unreachable, "have the proxy allow that host, and check any login in HTTPS_PROXY",
			"is refused by the proxy ("+err.Error()+")")
	case hungUp(err):
		return say(flaky, "see whether a firewall stands in the way", "hangs up without an answer, even after retries")
	case ofNetwork, errors.Is(err, errBadProxy):
		return say(unreachable, CheckNetwork, "cannot be reached: "+err.Error())
	}
	// What net/http quotes may be a secret, such as the URL that a redirect names.
	said, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), `"Authorization"`, "the token"), `"`)
	return say(final, CheckNetwork, "could not be asked: "+strings.TrimRight(said, ": "))
}
