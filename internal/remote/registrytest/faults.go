package registrytest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
)

// Fault makes the server misbehave. It wraps healthy, the handler that would have given the right answer.
type Fault func(healthy http.Handler) http.HandlerFunc

type injected struct {
	paths *regexp.Regexp
	fault Fault
}

// Inject applies a fault to the paths that match a regular expression, until mend is called.
func (s *Server) Inject(paths string, fault Fault) (mend func()) {
	added := &injected{regexp.MustCompile(paths), fault}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults = slices.DeleteFunc(s.faults, func(f *injected) bool { return f == added })
	}
}

// Reply answers with a status, a body, and headers as pairs of name and value.
func Reply(status int, body string, headers ...string) Fault {
	return func(http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for pair := range slices.Chunk(headers, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body) // a client may hang up
		}
	}
}

// Hang sends nothing until the client gives up.
func Hang(http.Handler) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
}

// Together answers no request until n have come, and so holds up a client that waits for each answer in turn.
func Together(n int) Fault {
	var arrived atomic.Int64
	complete := make(chan struct{})
	return func(healthy http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if arrived.Add(1) == int64(n) {
				close(complete)
			}
			select {
			case <-complete:
				healthy.ServeHTTP(w, r)
			case <-r.Context().Done():
			}
		}
	}
}

// HangUp ends the connection without an answer.
func HangUp(http.Handler) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
}

// Cut promises the whole body, and ends the connection after half of it.
func Cut(healthy http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		healthy.ServeHTTP(whole, r)
		w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2]) // a client may hang up
	}
}

// RequireToken answers 401 to a request without this bearer token.
func RequireToken(token string) Fault {
	return Reply(http.StatusUnauthorized, "").when(func(r *http.Request) bool {
		return r.Header.Get("Authorization") != "Bearer "+token
	})
}

// Times limits the fault to the first n requests.
func (f Fault) Times(n int64) Fault {
	var seen atomic.Int64
	return f.when(func(*http.Request) bool { return seen.Add(1) <= n })
}

func (f Fault) when(applies func(*http.Request) bool) Fault {
	return func(healthy http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if applies(r) {
				f(healthy)(w, r)
			} else {
				healthy.ServeHTTP(w, r)
			}
		}
	}
}
