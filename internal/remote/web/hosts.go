package web

import (
	"regexp"
	"sync"
	"time"
)

// Hosts remembers which hosts are down, so that each costs one wait however much is wanted from it.
// Its zero value is ready, and it is safe for concurrent use.
type Hosts struct {
	mu     sync.Mutex
	states map[string]*hostState
}

type hostState struct {
	answered time.Time
	down     *Failure
	failing  bool // retries have been in vain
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

// Down returns why a host is given up, or nil.
func (h *Hosts) Down(host string) (down *Failure) {
	h.with(host, func(s *hostState) { down = s.down })
	return down
}

// Answered notes a sign of life.
func (h *Hosts) Answered(host string) { h.with(host, func(s *hostState) { s.answered = time.Now() }) }

// GiveUp takes a host for down, unless it has answered something else since the failed request began.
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
