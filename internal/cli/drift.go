package cli

import (
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/drift"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

type driftFlags struct {
	output outputFlags
	show   string
	strict bool
}

func driftCommand() *cobra.Command {
	var f driftFlags
	cmd := &cobra.Command{
		Use:   "drift SNAPSHOT...",
		Short: "Compare machines by their snapshots",
		Long: `Show what differs between machines, with the likely cause and the remedy.
Each SNAPSHOT is a file from "lockaudit snapshot", or a folder that is searched for *.json.

Exit status: 0 no drift, 1 drift, 2 could not run, 3 something was not seen, under --strict.`,
		Example: `  lockaudit drift ci.json laptop.json
  lockaudit drift snapshots --format html=drift.html  # the table, and a page as well`,
		Args: argCount(1, math.MaxInt),
		RunE: f.drift,
	}
	f.output.register(cmd, markdownFormat, htmlFormat)
	cmd.Flags().StringVar(&f.show, "show", "", "with `all`, fold nothing")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 3 if anything was not seen on some machine")
	completeFlag(cmd, "show", []string{"all"})
	return cmd
}

// drift compares the snapshots that args name, writes the report, and returns the exit status.
func (f *driftFlags) drift(cmd *cobra.Command, args []string) error {
	if f.show != "" {
		if _, err := text.Choose("value for --show", f.show, []string{"all"}); err != nil {
			return err
		}
	}
	fleet, err := readFleet(args, f.output.outputs)
	if err != nil {
		return err
	}
	result, err := fleet.Compare()
	if err != nil {
		return err
	}
	result.Unfolded = f.show != ""
	err = f.output.write(cmd, func(w io.Writer, as format, color bool) error {
		switch as {
		case markdownFormat:
			return result.WriteMarkdown(w)
		case htmlFormat:
			return result.WriteHTML(w)
		default:
			return writeAs(w, result, as, color)
		}
	})
	switch {
	case err != nil:
		return err
	case len(result.Differences) > 0:
		return ExitFound
	case f.strict && len(result.NotSeen) > 0:
		return ExitIncomplete
	}
	return nil
}

// readFleet reads the snapshots in the files and folders that args name. It fails if an output would overwrite
// one of them.
func readFleet(args []string, outputs []output) (*drift.Fleet, error) {
	files, err := snapshotFiles(args)
	if err != nil {
		return nil, err
	}
	fleet := new(drift.Fleet)
	for _, name := range files {
		s, err := readSnapshot(name)
		if err != nil {
			return nil, err
		}
		if err := refuseOverwrite(name, outputs); err != nil {
			return nil, err
		}
		fleet.Add(name, s)
	}
	return fleet, nil
}
