package web

import (
	"context"
	"errors"
	"time"
)

// Watchdog cancels a context once nothing has been written to the watchdog for a while.
// That suits a download better than a deadline does, since its total time depends on its size and on the network's speed.
type Watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

// Watch starts a watchdog, which the caller must stop.
func Watch(ctx context.Context, patience time.Duration) (context.Context, *Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &Watchdog{ctx, cancel, time.AfterFunc(patience, func() { cancel(errStalled) }), patience}
}

func (w *Watchdog) Write(p []byte) (int, error) {
	w.Allow(0)
	return len(p), nil
}

// Allow restarts the wait and extends it by pause, a time in which lockaudit itself is idle, as between retries.
func (w *Watchdog) Allow(pause time.Duration) { w.timer.Reset(pause + w.patience) }

// Fired reports whether the watchdog has cancelled its context because nothing was written in time.
func (w *Watchdog) Fired() bool { return errors.Is(context.Cause(w.ctx), errStalled) }

// Stop releases the watchdog, and ends its context.
func (w *Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}
