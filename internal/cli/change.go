package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// changeFlags are shared by the commands that edit the user's code.
type changeFlags struct {
	auditFlags
	output outputFlags
	dryRun bool

	runsEngine bool // the command has the engine run on its result, and so installs modules
}

// drafter plans the edits of one command, and writes nothing.
type drafter func(context.Context, *gather.Gatherer) (*change.Draft, error)

func (f *changeFlags) register(cmd *cobra.Command) {
	f.network.online = true
	f.auditFlags.register(cmd)
	f.registerLockFlags(cmd)
	f.output.register(cmd, markdownFormat)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print a patch for git apply, and write nothing")
}

// run runs a command that edits code: it plans the edits, writes or previews them, prints the result, and returns
// the exit status.
func (f *changeFlags) run(cmd *cobra.Command, paths []string, plan drafter) error {
	result, err := f.planAndWrite(cmd, paths, plan)
	if err != nil {
		return err
	}
	err = f.output.write(cmd, func(w io.Writer, as format, color bool) error {
		switch {
		case as == markdownFormat:
			return result.WriteMarkdown(w)
		case as == tableFormat && f.dryRun:
			// The summary goes to stderr, so that the output is a patch and nothing else.
			page := &screen.Page{Color: color}
			page.Patch(result.Diff)
			return cmp.Or(page.Flush(w), writeAs(cmd.ErrOrStderr(), result, as, wantsColor(cmd.ErrOrStderr())))
		}
		return writeAs(w, result, as, color)
	})
	return cmp.Or(err, exitStatusOf(result.Has))
}

// planAndWrite plans the edits, and writes them unless this is a dry run. It releases the repository's lock before the
// result is printed, since a pager could keep the next run waiting.
func (f *changeFlags) planAndWrite(cmd *cobra.Command, paths []string, plan drafter) (_ *change.Result, err error) {
	var tree *safewrite.Tree
	if !f.dryRun {
		tree, err = f.lockRepository(cmd, paths, &f.output)
		if err != nil {
			return nil, err
		}
		defer tree.Unlock()
	}
	g, err := f.open(cmd, paths, func(o *gather.Options) {
		o.ModuleLock, o.KeepsPackages = gather.LockRenewed, f.runsEngine
	})
	if err != nil {
		return nil, err
	}
	defer g.Close()
	draft, err := plan(cmd.Context(), g)
	switch {
	case err != nil:
		return nil, err
	case f.dryRun:
		return draft.Preview(), nil
	}
	return draft.Write(cmd.Context(), tree)
}
