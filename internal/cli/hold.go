package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
)

// hold takes the right to write to the repositories that a command is about. The caller must release it.
// It comes before [auditFlags.open], so that the command reads what an earlier run has written.
// It first tries the outputs, so that no file is changed by a run whose account would be lost.
func (f *auditFlags) hold(cmd *cobra.Command, paths []string, output *outputFlags) (*safewrite.Tree, error) {
	if err := output.try(); err != nil {
		return nil, err
	}
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return edit.LockRepositories(cmd.Context(), workDir, discover.Request{Paths: paths, Roots: f.roots}, func() {
		cmd.PrintErrln("lockaudit: waiting for another run that writes to this repository")
	})
}
