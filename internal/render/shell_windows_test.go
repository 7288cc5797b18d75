package render

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestQuotingSurvivesCmd(t *testing.T) {
	if os.Getenv("ECHO_ARGUMENTS") != "" {
		fmt.Printf("%q\n", os.Args[3:])
		return
	}
	words := []string{"plain/path", "", "a b", "it's", "a&b|c", "(a)<b>", "a^b", "a,b;c=d", `C:\a b\`, "-a.b"}
	line := appendArgs(Windows.Word(os.Args[0])+" -test.run=TestQuotingSurvivesCmd --", words)
	cmd := exec.CommandContext(t.Context(), "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /s /c "` + line + `"`}
	cmd.Env = append(os.Environ(), "ECHO_ARGUMENTS=1")
	if echoed, err := cmd.Output(); err != nil || !strings.HasPrefix(string(echoed), fmt.Sprintf("%q\n", words)) {
		t.Errorf("cmd.exe reads %s as %s (%v)", line, echoed, err)
	}
}
