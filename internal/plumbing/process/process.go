// Package process starts other programs so that they can neither prompt nor outlive their time limit.
package process

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// Command is [exec.CommandContext] for a program with no terminal. On Unix, the end of ctx also kills its children.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second // a child that stays behind, as a shared ssh connection does, may hold the output open
	detach(cmd)
	return cmd
}

// Variables returns an environment as terraform-exec takes it. Of two entries for one variable, the last counts.
func Variables(entries []string) map[string]string {
	env := map[string]string{}
	for _, entry := range entries {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return env
}

// NoUpdates holds the environment variables that keep Terraform or OpenTofu from looking for a newer release,
// and a version manager's shim from installing a release.
var NoUpdates = []string{
	"CHECKPOINT_DISABLE=1",
	"AQUA_DISABLE_LAZY_INSTALL=true",
	"MISE_AUTO_INSTALL=false",
	"MISE_EXEC_AUTO_INSTALL=false",
	"MISE_NOT_FOUND_AUTO_INSTALL=false",
	"PROTO_AUTO_INSTALL=false",
	"TENV_AUTO_INSTALL=false",
	"TFENV_AUTO_INSTALL=false",
	"TOFUENV_AUTO_INSTALL=false",
}
