package registrytest

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"
)

// site holds what has been published, and answers requests for it as a healthy server would.
// [Server] adds what a test controls: the faults, the latency and the log of requests.
type site struct {
	routes *http.ServeMux

	mu        sync.Mutex
	providers map[string][]*release
	modules   map[string][]string
	files     map[string][]byte
	dates     map[string]time.Time // by name and version, with a space between them
	blobs     map[digest.Digest]blob
	tags      map[string]map[string]digest.Digest // by repository
}

func newSite() *site {
	s := &site{
		routes:    http.NewServeMux(),
		providers: map[string][]*release{},
		modules:   map[string][]string{},
		files:     map[string][]byte{},
		dates:     map[string]time.Time{},
		blobs:     map[digest.Digest]blob{},
		tags:      map[string]map[string]digest.Digest{},
	}
	s.routes.HandleFunc("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, object{"providers.v1": "/v1/providers/", "modules.v1": "/v1/modules/"})
	})
	s.routes.HandleFunc("/", s.serveFile)
	s.routeProviders()
	s.routeModules()
	s.routeDates()
	s.routeOCI()
	return s
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	content, ok := s.files[r.URL.Path]
	s.mu.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
