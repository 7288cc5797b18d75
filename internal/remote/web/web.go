// Package web makes all of lockaudit's HTTP requests, with time limits, retries, and errors that tell the user what to do.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/progress"
)

const (
	requestsAtOnce  = 16
	downloadsAtOnce = 6
	longestWait     = 5 * time.Second // the longest pause between tries, whatever Retry-After asks for
	maxReplySize    = 64 << 20
)

// Client makes the requests of one run, and is safe for concurrent use. It remembers every reply and failure of [Client.Get],
// so it must not be reused for a later run. A nil Client stands for an offline run: Get fails with [ErrOffline].
type Client struct {
	// Patience is how long a server may send nothing. A download gets twice as long, since a proxy may fetch the whole file first.
	Patience time.Duration

	http                *http.Client
	retries             int
	bar                 *progress.Bar
	netrcLogins         func() map[string]string // by machine; each client reads .netrc once, so a later run sees changes
	hosts               Hosts
	requests, downloads parallel.Slots
	replies             once.ErrMap[replyKey, *Reply]
}

type replyKey struct{ url, authorization string }

// NewClient returns a client that takes its limits and proxies from the same environment variables as Terraform and OpenTofu.
// net/http reads the proxy variables only once in a process.
func NewClient(bar *progress.Bar) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = requestsAtOnce
	transport.TLSHandshakeTimeout = 0 // the watchdog times the handshake instead, and the host is then marked as down
	transport.OnProxyConnectResponse = checkTunnel
	return &Client{
		Patience:    time.Duration(setting("TF_REGISTRY_CLIENT_TIMEOUT", 10)) * time.Second,
		http:        &http.Client{Transport: transport},
		retries:     setting("TF_REGISTRY_DISCOVERY_RETRY", 3),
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

// at makes messages name the host that a redirect has led to, since that is the host which the user must allow or repair.
func (r Request) at(last *url.URL) Request {
	if last.Host != "" && last.Host != r.URL.Host {
		r.Host = last.Host + ", to which " + r.name() + " leads,"
	}
	return r
}

// Reply is a successful answer.
type Reply struct {
	URL    *url.URL // after redirects
	Header http.Header
	Body   []byte
}

// Resolve makes a module source from the reply absolute. A source is relative only if it starts with "/", "./" or "../".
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
		return nil, ErrOffline
	}
	return c.replies.Get(replyKey{r.URL.String(), c.authorization(r)}, func() (*Reply, error) {
		defer c.requests.Take()()
		var body bytes.Buffer
		reply, err := c.fetch(ctx, r, &body, limits{maxReplySize, c.Patience, 12 * c.Patience})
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
		return nil, Failf(checkGateway, "%s sent HTML in place of JSON", r.name())
	case json.Unmarshal(reply.Body, into) != nil:
		return nil, r.Malformed()
	}
	return reply.URL, nil
}

func isPage(start []byte) bool { return strings.HasPrefix(http.DetectContentType(start), "text/html") }

// RefusePage fails if a file's first bytes are HTML. Otherwise a proxy's sign-in page would be reported as a forged file.
func (r Request) RefusePage(start []byte) error {
	if isPage(start) {
		return Failf(checkGateway, "%s sent HTML in place of a file", r.name())
	}
	return nil
}

// Malformed is the failure for an answer that does not follow its protocol.
func (r Request) Malformed() *Failure {
	return Failf(TellOwner, "%s sent something else than the JSON for %s", r.name(), r.What)
}

type limits struct {
	size           int64
	silence, total time.Duration
}

func (c *Client) fetch(ctx context.Context, r Request, into io.Writer, limit limits) (*Reply, error) {
	if down := c.hosts.Down(r.URL.Host); down != nil {
		return nil, down
	}
	r.Authorization = c.authorization(r)
	ctx, cancel := context.WithTimeout(ctx, limit.total)
	defer cancel()
	ctx, watch := Watch(ctx, limit.silence)
	defer watch.Stop()
	began := time.Now()
	response, err := c.send(ctx, r, watch)
	if err != nil {
		return nil, c.broke(ctx, r, err, began, limit)
	}
	defer func() { _ = response.Body.Close() }() // the body was only read
	c.hosts.Answered(r.URL.Host)
	if r = r.at(response.Request.URL); response.StatusCode/100 != 2 {
		return nil, r.refusal(response.StatusCode)
	}
	began = time.Now()
	switch size, err := io.Copy(io.MultiWriter(into, watch, c.bar), io.LimitReader(response.Body, limit.size+1)); {
	case size > limit.size:
		return nil, Failf("check the address", "%s sent more than the limit of %d MiB for %s", r.name(), limit.size>>20, r.What)
	case err != nil:
		return nil, c.broke(ctx, r, err, began, limit)
	}
	return &Reply{URL: response.Request.URL, Header: response.Header}, nil
}

// broke turns a connection error into a Failure. All requests to a host that is down get the same Failure,
// because the system's own messages vary, and the outage should be reported only once.
func (c *Client) broke(ctx context.Context, r Request, err error, began time.Time, limit limits) *Failure {
	failure, hostWide := r.breakdown(ctx, err, limit.silence)
	if hostWide {
		c.hosts.GiveUp(r.URL.Host, began, failure)
		return cmp.Or(c.hosts.Down(r.URL.Host), failure)
	}
	return failure
}

// send retries only if the server hangs up, or says that it is busy or broken. A request that times out is not retried.
func (c *Client) send(ctx context.Context, r Request, watch *Watchdog) (*http.Response, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, r.URL.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "lockaudit")
	if r.Authorization != "" {
		request.Header.Set("Authorization", r.Authorization)
	}
	if r.byteRange != "" {
		request.Header.Set("Range", "bytes="+r.byteRange)
	}
	client := &retryablehttp.Client{
		HTTPClient: c.http, RetryMax: c.retries, RetryWaitMin: 250 * time.Millisecond, RetryWaitMax: longestWait,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		CheckRetry: func(_ context.Context, response *http.Response, err error) (again bool, _ error) {
			c.hosts.with(r.URL.Host, func(s *hostState) { again = passing(response, err) && !s.failing })
			return again, nil
		},
		Backoff: func(least, most time.Duration, try int, response *http.Response) time.Duration {
			wait := min(retryablehttp.DefaultBackoff(least, most, try, response), most)
			watch.Allow(wait)
			return wait
		},
	}
	response, err := client.Do(request)
	if passing(response, err) {
		c.hosts.with(r.URL.Host, func(s *hostState) { s.failing = true })
	}
	return response, err
}

// passing reports whether a fault is of a kind that often goes away by itself.
func passing(response *http.Response, err error) bool {
	if err != nil {
		return hungUp(err)
	}
	status := response.StatusCode
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}
