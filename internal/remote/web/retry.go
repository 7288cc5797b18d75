package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// limits bound one try of a request.
type limits struct {
	size           int64
	silence, total time.Duration // silence counts once the request is sent: until then, [Client.Patience] does
	stalls         int           // how often a try that has timed out is repeated
}

// sink takes a body. A try that is repeated starts it afresh.
type sink interface {
	io.Writer
	Reset()
}

// trouble is the kind of a failed try, which decides whether another one is made.
type trouble int

const (
	final       trouble = iota // another try would end the same way
	flaky                      // the server hung up, or says that it is broken
	limited                    // the server says that it gets too many requests
	timedOut                   // the server was silent, or too slow
	unreachable                // other requests to the host would fail too
)

// setback is a failed try.
type setback struct {
	*diag.Diagnostic
	trouble    trouble
	status     int // of the reply, or 0 if there was none
	retryAfter string
}

func (s *setback) Unwrap() error { return s.Diagnostic }

// maxTries ends a request that a host always answers with 429, while it lets others through.
const maxTries = 20

// fetch makes a request, and repeats it for as long as that may help.
func (c *Client) fetch(ctx context.Context, r Request, into sink, limit limits) (*Reply, error) {
	host, seen := r.URL.Host, map[trouble]int{}
	for {
		if down := c.hosts.Down(host); down != nil {
			return nil, down
		}
		c.hosts.awaitTurn(ctx, host)
		began := time.Now()
		into.Reset()
		reply, failed := c.try(ctx, r, into, limit)
		if failed == nil || failed.status == http.StatusNotFound {
			c.hosts.with(host, func(s *hostState) { s.failing = false; s.quicken() })
		}
		if failed == nil {
			return reply, nil
		}
		seen[failed.trouble]++
		switch tries := seen[failed.trouble]; {
		case ctx.Err() != nil, failed.trouble == final:
			return nil, failed
		case failed.trouble == unreachable:
			return nil, c.hosts.Unreachable(host, began, failed.Diagnostic)
		case failed.trouble == timedOut:
			if tries > limit.stalls {
				return nil, c.hosts.Stalled(host, began, failed.Diagnostic)
			}
		case !c.backOff(ctx, host, failed, began, tries):
			return nil, failed.Diagnostic
		}
	}
}

// backOff reports whether to try again after a host has been flaky or has limited requests, and waits as long as that
// takes.
func (c *Client) backOff(ctx context.Context, host string, failed *setback, began time.Time, tries int) (again bool) {
	var own time.Duration
	c.hosts.with(host, func(s *hostState) {
		spent := tries > c.retries
		if failed.trouble == limited {
			wait, named := pause(failed.retryAfter, s.rounds, 6*c.Patience)
			s.slow(began, wait)
			spent = tries >= maxTries || named && s.rounds > c.retries || s.rounds > c.retries+blindRounds
		} else {
			own, _ = pause(failed.retryAfter, tries-1, 6*c.Patience)
		}
		s.failing = s.failing || spent
		if s.failing && failed.trouble == limited {
			s.pace = pace{}
		}
		again = !s.failing
	})
	if again {
		sleep(ctx, own)
	}
	return again
}

func (c *Client) try(ctx context.Context, r Request, into io.Writer, limit limits) (*Reply, *setback) {
	ctx, cancel := context.WithTimeout(ctx, limit.total)
	defer cancel()
	ctx, watch := Watch(ctx, c.Patience)
	defer watch.Stop()
	sent := func(httptrace.WroteRequestInfo) { watch.Bear(limit.silence) }

	r.Authorization = c.authorization(r)
	response, err := c.send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: sent}), r)
	if err != nil {
		return nil, r.breakdown(ctx, err, watch.Patience())
	}
	defer func() { _ = response.Body.Close() }() // the body was only read
	c.hosts.Answered(r.URL.Host)
	r = r.at(response.Request.URL)
	if response.StatusCode/100 != 2 {
		return nil, &setback{
			r.refusal(response.StatusCode), troubleOf(response.StatusCode), response.StatusCode,
			response.Header.Get("Retry-After"),
		}
	}
	watch.Bear(limit.silence)
	switch size, err := io.Copy(io.MultiWriter(into, watch, c.bar), io.LimitReader(response.Body, limit.size+1)); {
	case size > limit.size:
		return nil, &setback{
			Diagnostic: diag.Unanswered.Errorf("check the address", "%s sent more than the limit of %d MiB for %s",
				r.name(), limit.size>>20, r.What),
		}
	case err != nil:
		return nil, r.breakdown(ctx, err, limit.silence)
	}
	return &Reply{URL: response.Request.URL, Status: response.StatusCode, Header: response.Header}, nil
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
	return c.http.Do(request)
}

func troubleOf(status int) trouble {
	switch {
	case status == http.StatusTooManyRequests:
		return limited
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return flaky
	}
	return final
}
