package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/cache"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/progress"
	"github.com/lockaudit/lockaudit/internal/registry"
	"github.com/lockaudit/lockaudit/internal/web"
	"github.com/lockaudit/lockaudit/report"
)

// networkFlags say whether a command may use the network, and where it keeps what it learns.
type networkFlags struct {
	online, noCache bool
	cacheDir        string
}

func (f *networkFlags) registerOnline(cmd *cobra.Command, gain string) {
	cmd.Flags().BoolVar(&f.online, "online", false, "use the network, as the engine is set up to: "+gain)
}

func (f *networkFlags) registerCache(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cacheDir, "cache-dir", "", "keep the cache in this `folder` (default: lockaudit in the user's cache folder)")
	cmd.Flags().BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
	_ = cmd.MarkFlagDirname("cache-dir") // fails only for a flag that does not exist
}

func (f *networkFlags) cache() cache.Dir {
	switch {
	case f.noCache:
		return ""
	case f.cacheDir != "":
		return cache.Dir(f.cacheDir)
	}
	return cache.Default()
}

// connect returns nothing offline. The bar is nil too unless a person is watching.
func (f *networkFlags) connect(cmd *cobra.Command) (session *registry.Session, bar *progress.Bar) {
	if !f.online {
		return nil, nil
	}
	catchInterrupts(cmd)
	if isTerminal(cmd.ErrOrStderr()) {
		bar = progress.New(cmd.ErrOrStderr())
	}
	return &registry.Session{Web: web.NewClient(bar), Cache: f.cache()}, bar
}

var errInterrupted = errors.New("interrupted")

// catchInterrupts lets a command that has scratch files or other programs running end them first. A second Ctrl-C does not wait.
func catchInterrupts(cmd *cobra.Command) {
	ctx, cancel := context.WithCancelCause(cmd.Context())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer signal.Stop(signals)
		select {
		case <-signals:
			cancel(errInterrupted)
		case <-ctx.Done():
		}
	}()
	cmd.SetContext(ctx)
}

// lookUps returns the status for an answer in which some look-up has failed.
func lookUps(roots []*facts.Root) error {
	for _, r := range roots {
		if slices.ContainsFunc(r.Gaps(), func(g report.Gap) bool { return g.Kind == report.LookupFailed }) {
			return incomplete
		}
	}
	return nil
}
