// Package process starts other programs so that they can neither prompt nor outlive their time limit.
package process

import (
	"context"
	"os/exec"
	"time"
)

// Command is [exec.CommandContext] for a program with no terminal. When ctx ends, so do the programs that it has started.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second // a child that stays behind, as a shared ssh connection does, may hold the output open
	detach(cmd)
	return cmd
}
