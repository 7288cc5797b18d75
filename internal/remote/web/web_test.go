package web

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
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

func TestAHostProgramMayReplaceTheDefaultTransport(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	usual := http.DefaultTransport
	defer func() { http.DefaultTransport = usual }()
	http.DefaultTransport = http.NewFileTransport(http.Dir(t.TempDir()))

	c := NewClient(nil)
	defer c.Close()
	r := Request{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}}
	if _, err := c.Get(t.Context(), r); err != nil {
		t.Error(err)
	}
}
