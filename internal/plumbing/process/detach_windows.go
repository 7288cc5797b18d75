package process

import (
	"os/exec"
	"syscall"
)

const createNoWindow = 0x08000000

// detach starts the program without a console.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow} }
