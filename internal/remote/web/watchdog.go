package web

import (
	"context"
	"errors"
	"time"
)

// Watchdog ends a context once nothing has been written to it for a while.
// That suits a download, whose whole time depends on its size and the line.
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

// Allow starts the wait again, after a pause of our own.
func (w *Watchdog) Allow(pause time.Duration) { w.timer.Reset(pause + w.patience) }

// Fired reports whether the silence went on for too long.
func (w *Watchdog) Fired() bool { return errors.Is(context.Cause(w.ctx), errStalled) }

// Stop releases the watchdog, and ends its context.
func (w *Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}
