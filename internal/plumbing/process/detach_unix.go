//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// detach starts the program in a session of its own, which has no terminal and can be killed as a whole.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
