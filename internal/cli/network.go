package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
)

// networkFlags say whether a command may use the network, and where it keeps what it learns.
type networkFlags struct {
	online, noCache bool
	cacheDir        string
}

// registerOnline adds --online to a command. gain is the end of its help, which says what the network adds.
func (f *networkFlags) registerOnline(cmd *cobra.Command, gain string) {
	cmd.Flags().BoolVar(&f.online, "online", false, "use the network, as the engine is set up to: "+gain)
}

// registerCache adds --cache-dir and --no-cache to a command.
func (f *networkFlags) registerCache(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cacheDir, "cache-dir", "",
		"keep the cache in this `folder` (default: lockaudit in the user's cache folder)")
	cmd.Flags().BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
	_ = cmd.MarkFlagDirname("cache-dir") // fails only for a flag that does not exist
}

// cache returns the folder of the cache, or "" with --no-cache.
func (f *networkFlags) cache() cache.Dir {
	switch {
	case f.noCache:
		return ""
	case f.cacheDir != "":
		return cache.Dir(f.cacheDir)
	}
	return cache.Default()
}

// prepare makes an online command catch interrupts, and returns where to draw its progress bar. That is nil offline,
// and if stderr is no terminal.
func (f *networkFlags) prepare(cmd *cobra.Command) io.Writer {
	if !f.online {
		return nil
	}
	catchInterrupts(cmd)
	return stderrIfTerminal(cmd)
}

// stderrIfTerminal returns stderr if it is a terminal, and otherwise nil.
func stderrIfTerminal(cmd *cobra.Command) io.Writer {
	if isTerminal(cmd.ErrOrStderr()) {
		return cmd.ErrOrStderr()
	}
	return nil
}

var errInterrupted = errors.New("interrupted")

// catchInterrupts makes Ctrl-C and its like cancel the command's context, so that the command can first remove its
// scratch files and end the programs that it runs. A second Ctrl-C does not wait.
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
