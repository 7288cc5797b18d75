package web

import (
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Hosts remembers which hosts are down, so that a run waits for each such host once, however many requests it has for
// it. Its zero value is ready, and it is safe for concurrent use.
type Hosts struct {
	mu     sync.Mutex
	states map[string]*hostState
}

type hostState struct {
	answered time.Time
	down     *diag.Diagnostic
	stalls   int  // requests that have timed out since the last answer
	failing  bool // retries have not helped, so requests get a single try until one succeeds
	pace
}

// stallsToGiveUp is more than one, since a single path or repository can hang on a healthy host.
const stallsToGiveUp = 3

// update calls use with the state of a host, under the lock.
func (h *Hosts) update(host string, use func(*hostState)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.states == nil {
		h.states = map[string]*hostState{}
	}
	if h.states[host] == nil {
		h.states[host] = new(hostState)
	}
	use(h.states[host])
}

// Down returns the reason why a host was marked as down, or nil if it was not.
func (h *Hosts) Down(host string) (down *diag.Diagnostic) {
	h.update(host, func(s *hostState) { down = s.down })
	return down
}

// AnyDown reports whether some host was marked as down.
func (h *Hosts) AnyDown() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.states {
		if s.down != nil {
			return true
		}
	}
	return false
}

// MarkAnswered records that a host has just answered a request.
func (h *Hosts) MarkAnswered(host string) {
	h.update(host, func(s *hostState) { s.answered, s.stalls = time.Now(), 0 })
}

// MarkUnreachable marks a host as down, unless it has answered another request since the failed one began.
// It returns the diagnostic to report, which is the same for all requests to a host that is down, so that
// the outage is reported once.
func (h *Hosts) MarkUnreachable(host string, began time.Time, why *diag.Diagnostic) *diag.Diagnostic {
	h.update(host, func(s *hostState) {
		if s.down == nil && !s.answered.After(began) {
			s.down = why
		}
		if s.down != nil {
			why = s.down
		}
	})
	return why
}

// MarkStalled is [Hosts.MarkUnreachable] for a request that has timed out. It takes several of those to mark a host.
func (h *Hosts) MarkStalled(host string, began time.Time, why *diag.Diagnostic) *diag.Diagnostic {
	enough := false
	h.update(host, func(s *hostState) {
		s.stalls++
		enough = s.stalls >= stallsToGiveUp
	})
	if enough {
		return h.MarkUnreachable(host, began, why)
	}
	return why
}
