package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// server answers in place of the network. It returns a status, or 0 to be silent.
type server func(r *http.Request, response *http.Response) int

func (s server) RoundTrip(r *http.Request) (*http.Response, error) {
	httptrace.ContextClientTrace(r.Context()).WroteRequest(httptrace.WroteRequestInfo{})
	response := &http.Response{Header: http.Header{}, Body: http.NoBody, Request: r}
	response.StatusCode = s(r, response)
	if response.StatusCode == 0 {
		<-r.Context().Done()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return response, nil
}

// against runs a test in a synctest bubble. Its clock is not the real one, so waits are exact and take no time.
func against(t *testing.T, s server, test func(t *testing.T, c *Client)) {
	t.Setenv("TF_REGISTRY_DISCOVERY_RETRY", "")
	t.Setenv("TF_REGISTRY_CLIENT_TIMEOUT", "")
	synctest.Test(t, func(t *testing.T) {
		c := NewClient(nil)
		c.http.Transport = s
		test(t, c)
	})
}

func at(path string) Request {
	return Request{URL: &url.URL{Scheme: "https", Host: "example.com", Path: "/" + path}}
}

func TestWaitsBetweenTries(t *testing.T) {
	tests := []struct {
		status     int
		retryAfter string
		tries      int
		waits      time.Duration
	}{
		{http.StatusTooManyRequests, "2", 4, 6 * time.Second},
		{http.StatusTooManyRequests, "60", 4, 3 * time.Minute},
		{http.StatusTooManyRequests, "86400", 4, 3 * longestPause},
		{http.StatusTooManyRequests, "", 8, 17750 * time.Millisecond},
		{http.StatusServiceUnavailable, "Fri, 01 Jan 2100 00:00:00 GMT", 4, 3 * longestPause},
		{http.StatusInternalServerError, "", 4, 1750 * time.Millisecond},
		{http.StatusNotImplemented, "", 1, 0},
		{http.StatusUnauthorized, "2", 1, 0},
	}
	for _, test := range tests {
		tries := 0
		refuser := func(_ *http.Request, response *http.Response) int {
			tries++
			response.Header.Set("Retry-After", test.retryAfter)
			return test.status
		}
		against(t, refuser, func(t *testing.T, c *Client) {
			began := time.Now()
			// The second gets one try, as retries did not help the first.
			for _, path := range []string{"first", "second"} {
				if _, err := c.Get(t.Context(), at(path)); err == nil ||
					!strings.Contains(err.Error(), fmt.Sprint("HTTP ", test.status)) {
					t.Errorf("%+v: %v", test, err)
				}
			}
			if waits := time.Since(began); tries != test.tries+1 || waits != test.waits {
				t.Errorf("%+v: %d tries in %v", test, tries, waits)
			}
		})
	}
}

// getMany asks for so many documents at once, and returns how many could not be had.
func getMany(t *testing.T, c *Client, count int) (failures int) {
	var all sync.WaitGroup
	errs := make(chan error, count)
	for i := range count {
		all.Go(func() {
			if _, err := c.Get(t.Context(), at(fmt.Sprint(i))); err != nil {
				errs <- err
			}
		})
	}
	all.Wait()
	return len(errs)
}

func TestARateLimitSlowsTheRunDown(t *testing.T) {
	const documents = 300
	for _, limit := range []struct {
		requests int
		window   time.Duration
	}{{15, time.Second}, {1, time.Second}, {50, 10 * time.Second}} {
		var mu sync.Mutex
		counts := map[time.Time]int{}
		limiter := func(*http.Request, *http.Response) int {
			time.Sleep(20 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			now := time.Now().Truncate(limit.window)
			counts[now]++
			if counts[now] > limit.requests {
				return http.StatusTooManyRequests
			}
			return http.StatusOK
		}
		against(t, limiter, func(t *testing.T, c *Client) {
			began, least := time.Now(), limit.window*documents/time.Duration(limit.requests)
			if failures := getMany(t, c, documents); failures > 0 || time.Since(began) > 2*least {
				t.Errorf("%v: %d failures in %v, and it takes at least %v", limit, failures, time.Since(began), least)
			}
		})
	}
}

func TestAHostThatNeverAnswersWellIsSoonGivenUp(t *testing.T) {
	for _, status := range []int{0, http.StatusTooManyRequests, http.StatusBadGateway} {
		against(t, func(*http.Request, *http.Response) int { return status }, func(t *testing.T, c *Client) {
			began := time.Now()
			if failures := getMany(t, c, 300); failures != 300 || time.Since(began) > 45*time.Second {
				t.Errorf("HTTP %d: %d failures in %v", status, failures, time.Since(began))
			}
		})
	}
}

func TestAStallCostsNeitherTheRequestNorTheHost(t *testing.T) {
	tries := map[string]int{}
	staller := func(r *http.Request, _ *http.Response) int {
		tries[r.URL.Path]++
		if r.URL.Path == "/always" || tries[r.URL.Path] == 1 {
			return 0
		}
		return http.StatusOK
	}
	against(t, staller, func(t *testing.T, c *Client) {
		if _, err := c.Get(t.Context(), at("always")); err == nil ||
			!strings.Contains(err.Error(), "sent nothing for 10s") {
			t.Errorf("got %v", err)
		}
		if _, err := c.Get(t.Context(), at("once")); err != nil {
			t.Error(err)
		}
	})
}

// dripper sends a byte at each interval, without end.
type dripper struct {
	interval time.Duration
	ctx      context.Context
}

func (d dripper) Read([]byte) (int, error) {
	select {
	case <-d.ctx.Done():
		return 0, d.ctx.Err()
	case <-time.After(d.interval):
		return 1, nil
	}
}

func dripping(interval time.Duration) server {
	return func(r *http.Request, response *http.Response) int {
		response.Body = io.NopCloser(dripper{interval, r.Context()})
		return http.StatusOK
	}
}

func TestADocumentThatTricklesIsGivenUp(t *testing.T) {
	against(t, dripping(time.Second), func(t *testing.T, c *Client) {
		began := time.Now()
		if _, err := c.Get(t.Context(), at("")); err == nil || !strings.Contains(err.Error(), "too slow") ||
			time.Since(began) != time.Minute {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}

func TestADownloadHasLimits(t *testing.T) {
	for interval, want := range map[time.Duration]string{
		10 * time.Minute: "it sent nothing for 5m0s", 4 * time.Minute: "too slow", time.Second: "more than the limit",
	} {
		against(t, dripping(interval), func(t *testing.T, c *Client) {
			if err := c.Download(t.Context(), at(""), 1000, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a byte every %v: %v", interval, err)
			}
		})
	}
}

func TestAProxyThatScansAFileIsWaitedFor(t *testing.T) {
	scanner := func(*http.Request, *http.Response) int {
		time.Sleep(4 * time.Minute)
		return http.StatusOK
	}
	against(t, scanner, func(t *testing.T, c *Client) {
		if err := c.Download(t.Context(), at(""), 1000, func(*io.SectionReader) error { return nil }); err != nil {
			t.Error(err)
		}
	})
}

func TestABadRedirectIsNotQuoted(t *testing.T) {
	redirect := func(_ *http.Request, response *http.Response) int {
		response.Header.Set("Location", "https://ci:hush/x@example.com/")
		return http.StatusFound
	}
	against(t, redirect, func(t *testing.T, c *Client) {
		if _, err := c.Get(t.Context(), at("")); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v", err)
		}
	})
}

// refusing fails its first requests as a closed port does, and then passes them on.
type refusing struct {
	times int
	then  http.RoundTripper
}

func (r *refusing) RoundTrip(request *http.Request) (*http.Response, error) {
	r.times--
	if r.times >= 0 {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	return r.then.RoundTrip(request)
}

func TestARefusedConnectionIsTriedOnceMore(t *testing.T) {
	for times, wantDown := range map[int]bool{1: false, 2: true} {
		against(t, func(*http.Request, *http.Response) int { return http.StatusOK }, func(t *testing.T, c *Client) {
			c.http.Transport = &refusing{times, c.http.Transport}
			began := time.Now()
			for _, path := range []string{"first", "second"} {
				if _, err := c.Get(t.Context(), at(path)); (err != nil) != wantDown {
					t.Errorf("refused %d times, %s gives %v", times, path, err)
				}
			}
			if waited := time.Since(began); waited != reconnectPause {
				t.Errorf("refused %d times, it waited %v", times, waited)
			}
		})
	}
}

func TestOnlySomeSystemsAreToldOfSSLCertFile(t *testing.T) {
	for system, want := range map[string]bool{"linux": true, "freebsd": true, "darwin": false, "windows": false} {
		if hint := hintTrust(system); strings.Contains(hint, "SSL_CERT_FILE") != want {
			t.Errorf("%s: %s", system, hint)
		}
	}
}
