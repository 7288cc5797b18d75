package cli

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/view"
)

const (
	csvFormat       format = "csv"
	cycloneDXFormat format = "cyclonedx"
)

type listFlags struct {
	auditFlags
	output outputFlags
	show   []string
}

func listCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "List providers, remote modules and engines across roots, with their versions",
		Long: `List every provider, remote module and engine that the roots use, with the roots behind each version.
Offline, it sees inside a remote module only if that is installed or in the module lock.`,
		Example: `  lockaudit list
  lockaudit list --show hashicorp/aws   # every root behind each of its versions
  lockaudit list ../network ../apps     # several repositories, each by its own config file
  lockaudit list --online --format cyclonedx --output bom.json`,
		RunE: f.list,
	}
	f.register(cmd)
	f.network.registerOnline(cmd, "download remote modules, and list what they call and need as well")
	f.output.register(cmd, csvFormat, cycloneDXFormat)
	cmd.Flags().StringSliceVar(&f.show, "show", nil,
		"list only what has this `text` in its name, with every root; or all")
	completeFlag(cmd, "show", []string{"all"})
	return cmd
}

// list runs the list command. It prints what it has seen, even if a look-up has failed.
func (f *listFlags) list(cmd *cobra.Command, paths []string) error {
	roots, err := f.readRoots(cmd, paths)
	if err != nil {
		return err
	}
	inv, incomplete := view.InventoryOf(roots), reportIncompleteRoots(cmd, roots)
	if len(f.show) > 0 {
		inv.ShowAll()
	}
	if len(f.show) > 0 && !slices.Contains(f.show, "all") {
		if err := inv.Keep(f.show); err != nil {
			return cmp.Or(incomplete, err) // an unseen module may need it
		}
	}
	err = f.output.write(cmd, func(w io.Writer, as format, color bool) error {
		switch as {
		case csvFormat:
			return inv.WriteCSV(w)
		case cycloneDXFormat:
			return inv.WriteCycloneDX(w)
		default:
			return writeAs(w, inv, as, color)
		}
	})
	return cmp.Or(err, incomplete)
}
