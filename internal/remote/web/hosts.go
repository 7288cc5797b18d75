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

func (h *Hosts) with(host string, use func(*hostState)) {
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

// Down returns the failure for which a host was given up, or nil if the host is not known to be down.
func (h *Hosts) Down(host string) (down *diag.Diagnostic) {
	h.with(host, func(s *hostState) { down = s.down })
	return down
}

// Answered records that a host has just answered a request.
func (h *Hosts) Answered(host string) {
	h.with(host, func(s *hostState) { s.answered, s.stalls = time.Now(), 0 })
}

// Unreachable gives a host up, unless the host has answered another request since the failed one began.
// It returns the failure to report. That is the same for all requests to a host that is down, so that the outage is
// told once.
func (h *Hosts) Unreachable(host string, began time.Time, why *diag.Diagnostic) *diag.Diagnostic {
	h.with(host, func(s *hostState) {
		if s.down == nil && !s.answered.After(began) {
			s.down = why
		}
		if s.down != nil {
			why = s.down
		}
	})
	return why
}

// Stalled is [Hosts.Unreachable] for a request that has timed out. It takes several of those to give a host up.
func (h *Hosts) Stalled(host string, began time.Time, why *diag.Diagnostic) *diag.Diagnostic {
	enough := false
	h.with(host, func(s *hostState) {
		s.stalls++
		enough = s.stalls >= stallsToGiveUp
	})
	if enough {
		return h.Unreachable(host, began, why)
	}
	return why
}
