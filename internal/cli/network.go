package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/render"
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
	cmd.Flags().StringVar(&f.cacheDir, "cache-dir", "",
		"keep the cache in this `folder` (default: lockaudit in the user's cache folder)")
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

// begin readies a command for going online. It returns where to draw a progress bar, or nil offline and where nobody is
// watching.
func (f *networkFlags) begin(cmd *cobra.Command) io.Writer {
	if !f.online {
		return nil
	}
	catchInterrupts(cmd)
	return terminal(cmd)
}

// terminal returns stderr if a person is watching it, and otherwise nil.
func terminal(cmd *cobra.Command) io.Writer {
	if isTerminal(cmd.ErrOrStderr()) {
		return cmd.ErrOrStderr()
	}
	return nil
}

var errInterrupted = errors.New("interrupted")

// catchInterrupts lets a command that has scratch files or other programs running end them first. A second Ctrl-C does
// not wait.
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

// unanswered says on stderr that a look-up has failed, and returns the status for that. Any other error is returned as
// it is.
func unanswered(cmd *cobra.Command, err error) error {
	failure, ok := errors.AsType[*diag.Diagnostic](err)
	if cause := context.Cause(cmd.Context()); !ok || cause != nil {
		return cmp.Or(cause, err)
	}
	cmd.PrintErrln("lockaudit:", render.Line(failure.Message+": "+failure.Hint))
	return ExitIncomplete
}

// unfinished returns the status for the failed look-ups and passed limits among some gaps, or nil if there are none.
// It says each on stderr, unless the command's answer has shown it.
func unfinished(cmd *cobra.Command, shown, unshown []report.Gap) (status error) {
	said := map[string]bool{}
	for i, gap := range slices.Concat(shown, unshown) {
		if !facts.Unfinished(gap) {
			continue
		}
		if gap.BeyondLimit {
			gap.Reason = gap.Location.File + ": " + gap.Reason
		}
		status = ExitIncomplete
		if i >= len(shown) && !said[gap.Reason] {
			status = unanswered(cmd, &diag.Diagnostic{Kind: diag.Unanswered, Message: gap.Reason, Hint: gap.Remedy})
		}
		said[gap.Reason] = true
	}
	return status
}

// unfinishedIn is [unfinished] for a command whose answer shows no gaps.
func unfinishedIn(cmd *cobra.Command, roots []*facts.Root) error {
	var gaps []report.Gap
	for _, r := range roots {
		gaps = append(gaps, r.Gaps()...)
	}
	return unfinished(cmd, nil, gaps)
}
