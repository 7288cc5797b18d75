package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"
)

func await(t *testing.T, done <-chan struct{}, complaint string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(10 * time.Second):
		t.Fatal(complaint)
	}
}

func TestCloseOfANilClient(*testing.T) {
	var c *Client
	c.Close()
}

func TestCloseEndsAnIdleConnection(t *testing.T) {
	closed := make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	server.Start()
	defer server.Close()

	c := NewClient(nil)
	r := Request{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}}
	if _, err := c.Get(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	c.Close()
	await(t, closed, "the connection is still open")
}

// net/http goes on with a handshake after its request has ended, and the client sets no time limit for handshakes.
func TestCloseEndsAnAbandonedHandshake(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	ctx, abandon := context.WithCancel(t.Context())
	defer abandon()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		if conn, err := listener.Accept(); err == nil {
			abandon()
			_, _ = io.Copy(io.Discard, conn) // returns when the client hangs up
			_ = conn.Close()
		}
	}()

	c := NewClient(nil)
	if _, err := c.Get(ctx, Request{URL: &url.URL{Scheme: "https", Host: listener.Addr().String()}}); err == nil {
		t.Fatal("a server that sends nothing has answered")
	}
	c.Close()
	await(t, closed, "the handshake is still waiting")
}
