package web

import (
	"context"
	"sync/atomic"
	"time"
)

// Watchdog cancels a context once nothing has been written to the watchdog for a while. That suits a download better
// than a deadline does, since its total time depends on its size and on the network's speed.
type Watchdog struct {
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout atomic.Int64
}

// Watch starts a watchdog, which the caller must stop.
func Watch(ctx context.Context, timeout time.Duration) (context.Context, *Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &Watchdog{cancel: cancel, timer: time.AfterFunc(timeout, func() { cancel(errStalled) })}
	w.timeout.Store(int64(timeout))
	return ctx, w
}

// Write restarts the wait.
func (w *Watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(w.Timeout())
	return len(p), nil
}

// Timeout returns how long the watchdog waits for the next write.
func (w *Watchdog) Timeout() time.Duration { return time.Duration(w.timeout.Load()) }

// SetTimeout changes how long the watchdog waits, and restarts the wait.
func (w *Watchdog) SetTimeout(timeout time.Duration) {
	w.timeout.Store(int64(timeout))
	w.timer.Reset(timeout)
}

// Stop releases the watchdog, and ends its context.
func (w *Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}
