package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// limits bound one try of a request.
type limits struct {
	size           int64         // of the body
	silence        time.Duration // between two bytes, once the request is sent; until then [Client.Timeout] applies
	total          time.Duration
	timeoutRetries int // how often a try that has timed out is repeated
}

// sink receives the body of a reply. It is reset before each try.
type sink interface {
	io.Writer
	Reset()
}

// retryClass says how a try has failed, which decides whether another one is made.
type retryClass int

const (
	permanent   retryClass = iota // another try would end the same way
	transient                     // the server hung up, or says that it is broken
	rateLimited                   // the server says that it gets too many requests
	timedOut                      // the server was silent, or too slow
	unconnected                   // no connection was made, as happens while a server restarts
	unreachable                   // other requests to the host would fail too
)

// failedTry is the diagnostic of one try, with what is needed to decide on a retry.
type failedTry struct {
	*diag.Diagnostic
	class      retryClass
	status     int    // of the reply, or 0 if there was none
	retryAfter string // the Retry-After header
	body       []byte // the start of the reply
}

func (f *failedTry) Unwrap() error { return f.Diagnostic }

// maxTries ends a request that a host always answers with 429, while it lets others through.
const maxTries = 20

// reconnectPause is as long as the engines wait before they try a connection again.
const reconnectPause = time.Second

// fetch makes a request, and makes it once more with a new link if its own may have expired.
func (c *Client) fetch(ctx context.Context, r Request, into sink, limit limits) (*Reply, error) {
	reply, err := c.persist(ctx, r, into, limit)
	if failed, ok := errors.AsType[*failedTry](err); ok {
		if link := c.renewLink(ctx, r, failed); link != nil {
			r.URL = link
			return c.persist(ctx, r, into, limit)
		}
	}
	return reply, err
}

// persist makes a request, and repeats it for as long as that may help.
func (c *Client) persist(ctx context.Context, r Request, into sink, limit limits) (*Reply, error) {
	host := r.URL.Host
	failures := map[retryClass]int{}
	for {
		if down := c.hosts.Down(host); down != nil {
			return nil, down
		}
		c.hosts.awaitTurn(ctx, host)
		began := time.Now()
		into.Reset()
		reply, failed := c.try(ctx, r, into, limit)
		if failed == nil || failed.status == http.StatusNotFound {
			c.hosts.update(host, func(s *hostState) {
				s.failing = false
				s.speedUp()
			})
		}
		if failed == nil {
			return reply, nil
		}
		failures[failed.class]++
		switch tries := failures[failed.class]; {
		case ctx.Err() != nil, failed.class == permanent:
			return nil, failed
		case failed.class == unconnected && tries <= c.silentRetries:
			sleep(ctx, reconnectPause)
		case failed.class == unconnected, failed.class == unreachable:
			return nil, c.hosts.MarkUnreachable(host, began, failed.Diagnostic)
		case failed.class == timedOut:
			if tries > limit.timeoutRetries {
				return nil, c.hosts.MarkStalled(host, began, failed.Diagnostic)
			}
		case !c.backOff(ctx, host, failed, began, tries):
			return nil, failed.Diagnostic
		}
	}
}

// backOff records a transient failure or a 429, and reports whether to try again. It sleeps after a transient failure.
// After a 429 it slows the pace of the whole host, which the next try waits for.
func (c *Client) backOff(ctx context.Context, host string, failed *failedTry, began time.Time, tries int) (again bool) {
	var delay time.Duration
	c.hosts.update(host, func(s *hostState) {
		exhausted := tries > c.retries
		if failed.class == rateLimited {
			wait, named := retryDelay(failed.retryAfter, s.rounds, 6*c.Timeout)
			s.slowDown(began, wait)
			maxRounds := c.retries
			if !named {
				maxRounds += extraRounds
			}
			exhausted = tries >= maxTries || s.rounds > maxRounds
		} else {
			delay, _ = retryDelay(failed.retryAfter, tries-1, 6*c.Timeout)
		}
		s.failing = s.failing || exhausted
		if s.failing && failed.class == rateLimited {
			s.pace = pace{}
		}
		again = !s.failing
	})
	if again {
		sleep(ctx, delay)
	}
	return again
}

// try sends a request once, and copies the body of a successful reply to into.
func (c *Client) try(ctx context.Context, r Request, into io.Writer, limit limits) (*Reply, *failedTry) {
	ctx, cancel := context.WithTimeout(ctx, limit.total)
	defer cancel()
	ctx, watch := Watch(ctx, c.Timeout)
	defer watch.Stop()
	sent := func(httptrace.WroteRequestInfo) { watch.SetTimeout(limit.silence) }

	r.Authorization = c.authorization(r)
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: sent})
	response, err := c.send(traced, r)
	if err != nil {
		return nil, r.connectionError(ctx, err, watch.Timeout())
	}
	defer func() { _ = response.Body.Close() }() // the body was only read
	c.hosts.MarkAnswered(r.URL.Host)
	r = r.redirectedTo(response.Request.URL)
	if response.StatusCode/100 != 2 {
		start, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalSize)) // the status says enough without it
		return nil, &failedTry{
			Diagnostic: r.statusError(response.StatusCode),
			class:      classOfStatus(response.StatusCode),
			status:     response.StatusCode,
			retryAfter: response.Header.Get("Retry-After"),
			body:       start,
		}
	}
	watch.SetTimeout(limit.silence)
	body := io.LimitReader(response.Body, limit.size+1)
	switch size, err := io.Copy(io.MultiWriter(into, watch, c.progress), body); {
	case size > limit.size:
		tooLarge := diag.Unanswered.Errorf("check the address",
			"%s sent more than the limit of %d MiB for %s", r.hostName(), limit.size>>20, r.What)
		return nil, &failedTry{Diagnostic: tooLarge, class: permanent}
	case err != nil:
		return nil, r.connectionError(ctx, err, limit.silence)
	}
	reply := &Reply{URL: response.Request.URL, Status: response.StatusCode, Header: response.Header}
	for earlier := response.Request.Response; earlier != nil; earlier = earlier.Request.Response {
		reply.Redirects++
	}
	return reply, nil
}

func (c *Client) send(ctx context.Context, r Request) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL.String(), nil)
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
	if r.Accept != "" {
		request.Header.Set("Accept", r.Accept)
	}
	if r.Sender != nil {
		return r.Sender.Do(request)
	}
	return c.http.Do(request)
}

func classOfStatus(status int) retryClass {
	switch {
	case status == http.StatusTooManyRequests:
		return rateLimited
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return transient
	}
	return permanent
}
