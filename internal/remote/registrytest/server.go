// Package registrytest gives tests a registry of providers and modules, a network mirror and a proxy, all on the
// loopback address. Terraform and OpenTofu can install from it. Its providers satisfy init, but cannot be run.
//
// Every host name reaches the same content:
//
//	/.well-known/terraform.json
//	/v1/providers/NS/TYPE/versions, .../VERSION/download/OS/ARCH
//	/v1/modules/NS/NAME/SYSTEM/versions, .../VERSION/download
//	/mirror/HOST/NS/TYPE/index.json, .../VERSION.json
//	/files/NS/TYPE/VERSION/SHA256SUMS, .../SHA256SUMS.sig, .../terraform-provider-TYPE_VERSION_OS_ARCH.zip
//	/archives/NS/NAME/SYSTEM/VERSION.tar.gz
//	/v2/providers/NS/TYPE, /v2/modules/NS/NAME/SYSTEM and /registry/docs/.../index.json, for the dates of releases
//	/v2/oci/NS/NAME/..., for what has been pushed to the OCI registry
//	/git/REPOSITORY, after [Server.ServeGit]
package registrytest

import (
	"crypto/tls"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Server is the test registry. It is safe for concurrent use, so a test can change it while a client runs.
type Server struct {
	URL       string // plain HTTP
	SecureURL string // the same over TLS

	t    testing.TB
	home string
	site *site

	mu       sync.Mutex
	faults   []*injected
	latency  time.Duration
	requests []Request
}

// Request records a request that a client has made.
type Request struct{ Host, Path, Authorization, Range string }

// Start starts an empty registry, which ends with the test.
func Start(t testing.TB) *Server {
	s := &Server{t: t, home: t.TempDir(), site: newSite()}

	secure := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	// Some tests distrust the certificate.
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	pair, err := tls.X509KeyPair(Certificate())
	check(err)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	secure.StartTLS()
	plain := httptest.NewServer(s.proxy(secure.Listener.Addr().String()))
	t.Cleanup(func() {
		for _, server := range []*httptest.Server{plain, secure} {
			server.CloseClientConnections()
			server.Close()
		}
	})
	s.URL, s.SecureURL = plain.URL, secure.URL
	setUpHome(s)
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Host, r.URL.Path, r.Header.Get("Authorization"), r.Header.Get("Range")})
	latency, faults := s.latency, slices.Clone(s.faults)
	s.mu.Unlock()

	time.Sleep(latency)
	var handler http.Handler = s.site.routes
	for _, f := range faults {
		if f.paths.MatchString(r.URL.Path) {
			handler = f.fault(handler)
		}
	}
	handler.ServeHTTP(w, r)
}

// SecureHost is the host and the port of [Server.SecureURL].
func (s *Server) SecureHost() string { return strings.TrimPrefix(s.SecureURL, "https://") }

// Serve publishes any file, and returns its URL.
func (s *Server) Serve(path string, content []byte) string {
	s.site.mu.Lock()
	defer s.site.mu.Unlock()
	s.site.files[path] = content
	return s.URL + path
}

// SetLatency delays every answer.
func (s *Server) SetLatency(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = d
}

// Requests returns the requests so far whose path matches a regular expression. The empty expression matches all.
func (s *Server) Requests(paths string) []Request {
	wanted := regexp.MustCompile(paths)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !wanted.MatchString(r.Path) })
}

// ForgetRequests empties the list of requests.
func (s *Server) ForgetRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

type object map[string]any

func writeJSON(w http.ResponseWriter, document object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(document) // a client may hang up
}

// check panics on an error. It is for work in memory, which fails only through a bug in this package.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
