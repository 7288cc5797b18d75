package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/drift"
	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/render"
)

type snapshotFlags struct {
	auditFlags
	output outputFlags
	label  string
}

func snapshotCommand() *cobra.Command {
	var f snapshotFlags
	cmd := &cobra.Command{
		Use:   "snapshot [PATH...]",
		Short: "Record what this machine has selected and installed, for drift to compare",
		Long: `Record, as JSON, each root's engine, locked and installed providers, and installed modules,
with what this machine adds to them: dev_overrides, TF_CLI_ARGS, and the files that git ignores.
Run it after init, on each machine, and give the files to "lockaudit drift".

It uses no network, and records no absolute path, credential, variable value or ignored file's content.`,
		Example: `  lockaudit snapshot --label ci --output ci.json
  lockaudit snapshot envs/prod > laptop.json`,
		PreRunE: func(*cobra.Command, []string) error { return f.output.parse([]format{jsonFormat}) },
		RunE:    f.snapshot,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.label, "label", "", "call this machine by this `name` (default: its host name)")
	flags.StringArrayVar(&f.output.files, "output", nil, "write to this `file` in place of stdout")
	flags.StringArrayVar(&f.output.asked, "format", nil, "json, as for the other commands; there is no other `format`")
	flags.Lookup("engine-version").Usage = "record this `version` of the engine, and run no binary " +
		"(default: ask it in each root)"
	return cmd
}

// snapshot runs the snapshot command. On a terminal it also says on stderr how much was recorded.
func (f *snapshotFlags) snapshot(cmd *cobra.Command, paths []string) error {
	// A snapshot is slow offline too: it runs the engine for every lock, and reads every package.
	terminal := stderrIfTerminal(cmd)
	g, err := f.open(cmd, paths, func(opts *gather.Options) {
		opts.ModuleLock = gather.LockUnread
		opts.Progress = terminal
	})
	if err != nil {
		return err
	}
	defer g.Close()
	if f.label == "" {
		f.label, err = os.Hostname()
		if err != nil {
			return fmt.Errorf("pass --label, since the host has no name: %w", err)
		}
	}
	s, err := snapshot.Take(cmd.Context(), g, f.destination(cmd))
	if err != nil {
		return err
	}
	s.Label = f.label
	s.Time = time.Now().UTC().Truncate(time.Second)
	err = f.output.write(cmd, func(w io.Writer, _ format, _ bool) error { return s.WriteJSON(w) })
	if err == nil && terminal != nil {
		cmd.PrintErrln(render.Line(drift.Describe(s)))
	}
	return err
}

// destination returns the file that the snapshot goes to, by --output or by a redirect, if it exists already.
func (f *snapshotFlags) destination(cmd *cobra.Command) (info fs.FileInfo) {
	if name := f.output.outputs[0].file; name != toStdout {
		info, _ = os.Stat(name)
	} else if stdout, ok := cmd.OutOrStdout().(*os.File); ok {
		info, _ = stdout.Stat()
	}
	return info
}
