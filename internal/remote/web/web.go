// Package web makes all of lockaudit's HTTP requests, with time limits, retries, and errors that say what to do.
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
	maxRefusalSize  = 8 << 10
)

// Client makes the requests of one run, and is safe for concurrent use. It remembers every reply and failure of
// [Client.Get], so it must not be reused for a later run.
// A nil Client stands for an offline run: Get fails with [diag.ErrOffline].
type Client struct {
	// Timeout is how long a server may take to accept a connection, or be silent over a small document.
	Timeout time.Duration

	http          *http.Client
	retries       int // how often to repeat a request that has failed
	silentRetries int // how often to repeat one that has timed out, or has got no connection
	progress      *screen.Progress
	netrcLogins   func() map[string]string // by machine; each client reads .netrc once, so a later run sees changes
	hosts         Hosts
	requests      parallel.Slots
	downloads     parallel.Slots
	replies       once.ErrMap[replyKey, *Reply]
}

type replyKey struct{ url, authorization string }

// NewClient returns a client that takes its limits and proxies from the same environment variables as Terraform and
// OpenTofu. net/http reads the proxy variables only once in a process.
func NewClient(progress *screen.Progress) *Client {
	return &Client{
		Timeout:       time.Duration(positiveEnv("TF_REGISTRY_CLIENT_TIMEOUT", 10)) * time.Second,
		http:          &http.Client{Transport: newTransport()},
		retries:       positiveEnv("TF_REGISTRY_DISCOVERY_RETRY", 3),
		silentRetries: positiveEnv("TF_REGISTRY_DISCOVERY_RETRY", 1),
		progress:      progress,
		netrcLogins:   sync.OnceValue(readNetrc),
		requests:      make(parallel.Slots, requestsAtOnce),
		downloads:     make(parallel.Slots, downloadsAtOnce),
	}
}

// Close closes the idle connections, and ends any handshake that a failed request has left behind.
// Call it when a run is over, or they stay open in a process that goes on. It does nothing on a nil Client.
func (c *Client) Close() {
	if c != nil {
		c.http.CloseIdleConnections()
	}
}

// positiveEnv returns the value of an environment variable if that is a positive number, and otherwise fallback.
func positiveEnv(name string, fallback int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 0 {
		return n
	}
	return fallback
}

// Request describes an HTTP GET, and how to name it in a message.
type Request struct {
	URL           *url.URL
	What          string // what is asked for, in words
	Host          string // the host as the user knows it, if that differs from the URL's
	Authorization string
	LoginHint     string // how to supply credentials, should the server want them
	Accept        string
	Referrer      *Referrer // nil unless a server has named the URL
	Sender        Sender    // nil unless the server asks for a login in a way of its own

	byteRange string
	usesNetrc bool
}

// Sender sends a request through [Client.HTTP], and answers the server's challenge to log in.
type Sender interface {
	Do(*http.Request) (*http.Response, error)
}

// HTTP returns the client for a [Sender] to use. It is nil offline, where no request gets as far as that.
func (c *Client) HTTP() *http.Client {
	if c == nil {
		return nil
	}
	return c.http
}

func (r Request) hostName() string { return cmp.Or(r.Host, r.URL.Host) }

// redirectedTo makes messages name the host that a redirect has led to, which is the one to allow or repair.
func (r Request) redirectedTo(last *url.URL) Request {
	if last.Host != "" && last.Host != r.URL.Host {
		r.Host = last.Host + ", to which " + r.hostName() + " leads,"
	}
	return r
}

// Reply is a successful answer.
type Reply struct {
	URL       *url.URL // after redirects
	Redirects int
	Status    int
	Header    http.Header
	Body      []byte
}

// Get returns a small document, and asks the server for each URL only once. Its error wraps a [diag.Diagnostic].
func (c *Client) Get(ctx context.Context, r Request) (*Reply, error) {
	if c == nil {
		return nil, diag.ErrOffline
	}
	return c.replies.Get(replyKey{r.URL.String(), c.authorization(r)}, func() (*Reply, error) {
		defer c.requests.Take()()
		return c.getAnew(ctx, r)
	})
}

// getAnew is [Client.Get] for a caller that has a slot, and wants no remembered reply.
func (c *Client) getAnew(ctx context.Context, r Request) (*Reply, error) {
	var body bytes.Buffer
	limit := limits{size: maxReplySize, silence: c.Timeout, total: 3 * c.Timeout, timeoutRetries: c.silentRetries}
	reply, err := c.fetch(ctx, r, &body, limit)
	if err == nil {
		reply.Body = body.Bytes()
	}
	return reply, err
}

// GetJSON is [Client.Get] for a JSON document. Like the engines, it reads no further than the first value.
func GetJSON[T any](ctx context.Context, c *Client, r Request, into *T) (*Reply, error) {
	reply, err := c.Get(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case isHTML(reply.Body):
		return nil, diag.Unanswered.Errorf(checkGateway, "%s sent HTML in place of JSON", r.hostName())
	case reply.Status != http.StatusOK:
		return nil, r.statusError(reply.Status)
	case !DecodeJSON(reply, into):
		return nil, r.Malformed()
	}
	return reply, nil
}

// DecodeJSON reads the first JSON value of a reply, and reports whether that could be done.
func DecodeJSON[T any](reply *Reply, into *T) bool {
	return json.NewDecoder(bytes.NewReader(reply.Body)).Decode(into) == nil
}

func isHTML(start []byte) bool { return strings.HasPrefix(http.DetectContentType(start), "text/html") }

// RejectHTML fails if a file starts as HTML does, so that a proxy's sign-in page is not reported as a forged file.
func (r Request) RejectHTML(start []byte) error {
	if isHTML(start) {
		return diag.Unanswered.Errorf(checkGateway, "%s sent HTML in place of a file", r.hostName())
	}
	return nil
}

// Malformed returns the error for an answer that does not follow its protocol.
func (r Request) Malformed() *diag.Diagnostic {
	return diag.Unanswered.Errorf(HintTellOwner, "%s sent something else than the JSON for %s", r.hostName(), r.What)
}
