package web

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// Watchdog cancels a context once nothing has been written to the watchdog for a while.
// That suits a download better than a deadline does, since its total time depends on its size and on the network's
// speed.
type Watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience atomic.Int64
}

// Watch starts a watchdog, which the caller must stop.
func Watch(ctx context.Context, patience time.Duration) (context.Context, *Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &Watchdog{ctx: ctx, cancel: cancel, timer: time.AfterFunc(patience, func() { cancel(errStalled) })}
	w.patience.Store(int64(patience))
	return ctx, w
}

func (w *Watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(w.Patience())
	return len(p), nil
}

// Patience returns how long a silence the watchdog bears.
func (w *Watchdog) Patience() time.Duration { return time.Duration(w.patience.Load()) }

// Bear changes the watchdog's patience, and restarts the wait.
func (w *Watchdog) Bear(patience time.Duration) {
	w.patience.Store(int64(patience))
	w.timer.Reset(patience)
}

// Fired reports whether the watchdog has cancelled its context because nothing was written in time.
func (w *Watchdog) Fired() bool { return errors.Is(context.Cause(w.ctx), errStalled) }

// Stop releases the watchdog, and ends its context.
func (w *Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}
