//go:build unix

package cli_test

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestCtrlCLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ config, slow, command string }{
		"package": {"@need hashicorp/null", `\.zip$`, "--online"},
		"clone":   {`@call m "git::http://git.example.com/net.git"`, "/info/refs", "--online"},
		"upgrade": {"@need hashicorp/null 3.2.1", `\.zip$`, "upgrade null@3.1.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, scratch := clitest.NewSite(t), t.TempDir()
			s.Export("TMPDIR="+scratch, "GIT_ALLOW_PROTOCOL=http", "http_proxy="+s.Registry.URL,
				"TF_REGISTRY_CLIENT_TIMEOUT=600")
			s.Repo.Write("main.tf", test.config)
			s.Repo.Write(lockfile.Name, "@lock hashicorp/null 3.2.1")
			var output bytes.Buffer
			before, cmd := s.Repo.Contents(), s.Command(append(strings.Fields(test.command), "--output=report.txt")...)
			cmd.Stdout, cmd.Stderr = &output, &output
			asked, left := make(chan struct{}), make(chan struct{})
			s.Registry.Inject(test.slow, registrytest.Fault(func(http.Handler) http.HandlerFunc {
				return func(_ http.ResponseWriter, r *http.Request) {
					close(asked)
					<-r.Context().Done()
					close(left)
				}
			}).Times(1))
			clitest.Must(t, cmd.Start())
			ended := make(chan error)
			go func() { ended <- cmd.Wait() }()
			select {
			case err := <-ended:
				t.Fatalf("%v\n%s", err, &output)
			case <-asked:
			}
			clitest.Must(t, cmd.Process.Signal(os.Interrupt))
			<-ended
			<-left // so no git lives on

			exit := cli.Status(cmd.ProcessState.ExitCode())
			if exit != cli.ExitCannotRun || output.String() != "lockaudit: interrupted\n" {
				t.Errorf("%v\n%s", cmd.ProcessState, &output)
			}
			files, _ := filepath.Glob(filepath.Join(scratch, "*"))
			if !maps.Equal(s.Repo.Contents(), before) || len(files) > 0 {
				t.Errorf("it has changed the repository, or left %v", files)
			}
		})
	}
}
