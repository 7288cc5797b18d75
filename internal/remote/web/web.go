// Package web makes all of lockaudit's HTTP requests, with time limits, retries, and errors that tell the user what to
// do.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

const (
	requestsAtOnce  = 16
	downloadsAtOnce = 6
	maxReplySize    = 64 << 20
)

// Client makes the requests of one run, and is safe for concurrent use. It remembers every reply and failure of
// [Client.Get], so it must not be reused for a later run. A nil Client stands for an offline run: Get fails with
// [ErrOffline].
type Client struct {
	// Patience is how long a server may take to accept a connection, or be silent over a small document.
	Patience time.Duration

	http            *http.Client
	retries, stalls int // how often to repeat a request that has failed, and one that has timed out
	bar             *screen.Progress
	// By machine; each client reads .netrc once, so a later run sees changes.
	netrcLogins         func() map[string]string
	hosts               Hosts
	requests, downloads parallel.Slots
	replies             once.ErrMap[replyKey, *Reply]
}

type replyKey struct{ url, authorization string }

// NewClient returns a client that takes its limits and proxies from the same environment variables as Terraform and
// OpenTofu. net/http reads the proxy variables only once in a process.
func NewClient(bar *screen.Progress) *Client {
	return &Client{
		Patience:    time.Duration(setting("TF_REGISTRY_CLIENT_TIMEOUT", 10)) * time.Second,
		http:        &http.Client{Transport: newTransport()},
		retries:     setting("TF_REGISTRY_DISCOVERY_RETRY", 3),
		stalls:      setting("TF_REGISTRY_DISCOVERY_RETRY", 1),
		bar:         bar,
		netrcLogins: sync.OnceValue(readNetrc),
		requests:    make(parallel.Slots, requestsAtOnce),
		downloads:   make(parallel.Slots, downloadsAtOnce),
	}
}

// Close closes the idle connections, and ends any handshake that a failed request has left behind.
// Call it when a run is over, or they stay open in a process that goes on. It does nothing on a nil Client.
func (c *Client) Close() {
	if c != nil {
		c.http.CloseIdleConnections()
	}
}

func setting(name string, usual int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 0 {
		return n
	}
	return usual
}

// Request describes an HTTP GET, and how to name it in a message.
type Request struct {
	URL           *url.URL
	What          string // what is asked for, in words
	Host          string // the host as the user knows it, if that differs from the URL's
	Authorization string
	Login         string // how to supply credentials, should the server want them

	byteRange string
	usesNetrc bool
}

func (r Request) name() string { return cmp.Or(r.Host, r.URL.Host) }

// at makes messages name the host that a redirect has led to, since that is the host which the user must allow or
// repair.
func (r Request) at(last *url.URL) Request {
	if last.Host != "" && last.Host != r.URL.Host {
		r.Host = last.Host + ", to which " + r.name() + " leads,"
	}
	return r
}

// Reply is a successful answer.
type Reply struct {
	URL    *url.URL // after redirects
	Status int
	Header http.Header
	Body   []byte
}

// Resolve makes a module source from the reply absolute. A source is relative only if it starts with "/", "./" or
// "../".
func (r *Reply) Resolve(source string) string {
	if strings.HasPrefix(source, "/") || strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
		if u, err := r.URL.Parse(source); err == nil {
			return u.String()
		}
	}
	return source
}

// Get returns a small document, and asks the server for each URL only once. Its error is a [*Failure].
func (c *Client) Get(ctx context.Context, r Request) (*Reply, error) {
	if c == nil {
		return nil, diag.ErrOffline
	}
	return c.replies.Get(replyKey{r.URL.String(), c.authorization(r)}, func() (*Reply, error) {
		defer c.requests.Take()()
		var body bytes.Buffer
		reply, err := c.fetch(ctx, r, &body,
			limits{size: maxReplySize, silence: c.Patience, total: 3 * c.Patience, stalls: c.stalls})
		if err == nil {
			reply.Body = body.Bytes()
		}
		return reply, err
	})
}

// GetJSON is [Client.Get] for a JSON document. It returns the URL that links in the document are relative to.
func GetJSON[T any](ctx context.Context, c *Client, r Request, into *T) (*url.URL, error) {
	reply, err := c.Get(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case isPage(reply.Body):
		return nil, diag.Unanswered.Errorf(checkGateway, "%s sent HTML in place of JSON", r.name())
	case json.Unmarshal(reply.Body, into) != nil:
		return nil, r.Malformed()
	}
	return reply.URL, nil
}

func isPage(start []byte) bool { return strings.HasPrefix(http.DetectContentType(start), "text/html") }

// RefusePage fails if a file's first bytes are HTML. Otherwise a proxy's sign-in page would be reported as a forged
// file.
func (r Request) RefusePage(start []byte) error {
	if isPage(start) {
		return diag.Unanswered.Errorf(checkGateway, "%s sent HTML in place of a file", r.name())
	}
	return nil
}

// Malformed is the failure for an answer that does not follow its protocol.
func (r Request) Malformed() *diag.Diagnostic {
	return diag.Unanswered.Errorf(TellOwner, "%s sent something else than the JSON for %s", r.name(), r.What)
}
