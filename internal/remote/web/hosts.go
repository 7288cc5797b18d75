package web

import (
	"regexp"
	"sync"
	"time"
)

// Hosts remembers which hosts are down, so that a run waits for each such host once, however many requests it has for it.
// Its zero value is ready, and it is safe for concurrent use.
type Hosts struct {
	mu     sync.Mutex
	states map[string]*hostState
}

type hostState struct {
	answered time.Time
	down     *Failure
	failing  bool // retries have not helped, so later requests get a single try
}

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
func (h *Hosts) Down(host string) (down *Failure) {
	h.with(host, func(s *hostState) { down = s.down })
	return down
}

// Answered records that a host has just answered a request.
func (h *Hosts) Answered(host string) { h.with(host, func(s *hostState) { s.answered = time.Now() }) }

// GiveUp marks a host as down, unless the host has answered another request since the failed one began.
func (h *Hosts) GiveUp(host string, began time.Time, why *Failure) {
	h.with(host, func(s *hostState) {
		if s.down == nil && !s.answered.After(began) {
			s.down = why
		}
	})
}

var secrets = regexp.MustCompile(`(://)[^/\s]*@|(\?)[^\s'"]+`)

// Scrub hides the credentials and queries of the URLs in another program's message.
func Scrub(message string) string { return secrets.ReplaceAllString(message, "$1$2") }
