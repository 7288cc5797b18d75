package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// lockRepository takes the lock that lets one run at a time write to the repositories which hold some paths, and waits
// for it if need be. The caller must release it. A command takes it before reading any file, so as to see what an
// earlier run has written.
//
// It fails at once if an output cannot be written, so that no file is changed by a run whose result would be lost.
func (f *auditFlags) lockRepository(cmd *cobra.Command, paths []string, output *outputFlags) (*safewrite.Tree, error) {
	if err := output.checkWritable(); err != nil {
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

// currentWorkspace returns the disk as it is seen from the working directory, with the links in that path followed.
func currentWorkspace() (*workspace.Workspace, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return workspace.At(workspace.DiskOf(workDir), workDir)
}
