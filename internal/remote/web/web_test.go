package web

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestNetrc(t *testing.T) {
	logins := parseNetrc(`# a comment with machine x
machine a.example login me password machine
macdef init
machine b.example login inside password macro

machine a.example login second password entry
default login any password one
`)
	want := map[string]string{"a.example": "Basic bWU6bWFjaGluZQ==", anyMachine: "Basic YW55Om9uZQ=="}
	if !maps.Equal(logins, want) {
		t.Errorf("got %v", logins)
	}
}

func TestEachClientReadsNetrcAnew(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w, password)
	}))
	defer server.Close()
	netrc := filepath.Join(t.TempDir(), "netrc")
	t.Setenv("NETRC", netrc)
	for _, password := range []string{"old", "new"} {
		if err := os.WriteFile(netrc, []byte("default login me password "+password), 0o600); err != nil {
			t.Fatal(err)
		}
		c, r := NewClient(nil), Request{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}}
		if reply, err := c.Get(t.Context(), r.WithNetrc()); err != nil || string(reply.Body) != password {
			t.Errorf("with the password %s: %v, %v", password, reply, err)
		}
		if reply, err := c.Get(t.Context(), r); err != nil || len(reply.Body) > 0 {
			t.Errorf("without .netrc: %v, %v", reply, err)
		}
		c.Close()
	}
}

func TestScrub(t *testing.T) {
	const said = `unable to access 'https://me:p@ss@host/x.git?key=1': see "http://token@other/"`
	if got, want := Scrub(said), `unable to access 'https://host/x.git?': see "http://other/"`; got != want {
		t.Errorf("got %s", got)
	}
}

// The clock in a synctest bubble is not the real one, so these waits are exact and take no time.
func TestWaitsBetweenTries(t *testing.T) {
	tests := []struct {
		status     int
		retryAfter string
		tries      int
		waits      time.Duration
	}{
		{http.StatusTooManyRequests, "2", 4, 6 * time.Second},
		{http.StatusTooManyRequests, "86400", 4, 3 * longestWait},
		{http.StatusServiceUnavailable, "Fri, 01 Jan 2100 00:00:00 GMT", 4, 3 * longestWait},
		{http.StatusInternalServerError, "", 4, 1750 * time.Millisecond},
		{http.StatusNotImplemented, "", 1, 0},
		{http.StatusUnauthorized, "2", 1, 0},
	}
	t.Setenv("TF_REGISTRY_DISCOVERY_RETRY", "")
	for _, test := range tests {
		synctest.Test(t, func(t *testing.T) {
			server := &refuser{status: test.status, retryAfter: test.retryAfter}
			c, began := NewClient(nil), time.Now()
			c.http.Transport = server
			for _, path := range []string{"/first", "/second"} { // /second gets one try, as retries did not help /first
				if _, err := c.Get(t.Context(), Request{URL: &url.URL{Scheme: "https", Host: "example.com", Path: path}}); err == nil || Explain(err).Status != test.status {
					t.Errorf("%+v: %v", test, err)
				}
			}
			if waits := time.Since(began); server.tries != test.tries+1 || waits != test.waits {
				t.Errorf("%+v: %d tries in %v", test, server.tries, waits)
			}
		})
	}
}

type refuser struct {
	status, tries int
	retryAfter    string
}

func (s *refuser) RoundTrip(r *http.Request) (*http.Response, error) {
	s.tries++
	return &http.Response{StatusCode: s.status, Header: http.Header{"Retry-After": {s.retryAfter}}, Body: http.NoBody, Request: r}, nil
}

// dripper sends a byte at each interval, without end.
type dripper struct {
	interval time.Duration
	ctx      context.Context
}

func (d dripper) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(dripper{d.interval, r.Context()}), Request: r}, nil
}

func (d dripper) Read([]byte) (int, error) {
	select {
	case <-d.ctx.Done():
		return 0, d.ctx.Err()
	case <-time.After(d.interval):
		return 1, nil
	}
}

func TestADownloadHasLimits(t *testing.T) {
	t.Setenv("TF_REGISTRY_CLIENT_TIMEOUT", "")
	for interval, want := range map[time.Duration]string{
		time.Minute: "it sent nothing for 20s", 19 * time.Second: "too slow", time.Second: "more than the limit",
	} {
		synctest.Test(t, func(t *testing.T) {
			c := NewClient(nil)
			c.http.Transport = dripper{interval: interval}
			err := c.Download(t.Context(), Request{URL: &url.URL{Scheme: "https", Host: "example.com"}}, 1000, nil)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a byte every %v: %v", interval, err)
			}
		})
	}
}
