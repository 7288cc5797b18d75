package web

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second // unless Retry-After asks for more

	firstGap   = 25 * time.Millisecond
	longestGap = time.Second

	// extraRounds is how many more retries a host gets that limits requests and does not say for how long.
	extraRounds = 4
)

// pace spaces out the requests to a host that has answered 429. A rate limit is on the client as a whole,
// so retrying each request by itself would only keep the host over it. The zero value delays nothing.
type pace struct {
	next   time.Time     // no request starts before this
	gap    time.Duration // between the starts of two requests
	slowed time.Time     // when the pace was last slowed
	rounds int           // how often the pace was slowed since the host last let a request through
}

// slowDown pauses all requests and doubles their gap, after a 429 to a request that started at began. Requests that
// were under way together count as one round.
func (p *pace) slowDown(began time.Time, pause time.Duration) {
	if began.Before(p.slowed) {
		return
	}
	p.rounds++
	p.slowed = time.Now()
	p.next = p.slowed.Add(pause)
	p.gap = min(max(2*p.gap, firstGap), longestGap)
}

// speedUp narrows the gap a little, after a request that was let through.
func (p *pace) speedUp() {
	p.rounds = 0
	p.gap -= p.gap / 16
}

// awaitTurn returns when a request to the host may start, or ctx has ended.
func (h *Hosts) awaitTurn(ctx context.Context, host string) {
	for ctx.Err() == nil {
		var wait time.Duration
		h.update(host, func(s *hostState) {
			wait = time.Until(s.next)
			if wait <= 0 {
				s.next = time.Now().Add(s.gap)
			}
		})
		if wait <= 0 {
			return
		}
		sleep(ctx, wait)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// retryDelay returns how long to wait after so many earlier retries, and whether the server has named a time.
// A time beyond longest is not waited for in full.
func retryDelay(retryAfter string, retries int, longest time.Duration) (wait time.Duration, named bool) {
	if seconds, err := strconv.ParseUint(retryAfter, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		wait = time.Until(at)
	} else {
		return min(firstPause<<min(retries, 8), longestPause), false
	}
	if wait > longest {
		wait = longestPause
	}
	return wait, true
}
