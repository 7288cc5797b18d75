package cli_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/command/change"
)

func TestFixKilledHalfWayLeavesEveryLockWhole(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	const needs = "hashicorp/null ~> 3.2"
	old, want := s.MakeLock("hashicorp/null 3.1.0", clitest.Linux), s.MakeLock(needs, clitest.Linux)
	dirs := manyRoots(s, 100, needs, old)
	run := s.Command("fix", "--engine-version", s.Engine.Version, clitest.PlatformFlag(clitest.Linux))
	clitest.Must(t, run.Start())
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	for s.Repo.Lock(dirs[0]) == old && len(ended) == 0 {
		time.Sleep(time.Millisecond) // until it has begun to write
	}
	_ = run.Process.Kill() // it may have been quicker
	<-ended
	for _, dir := range dirs {
		if got := s.Repo.Lock(dir); got != want && (got != old || dir == dirs[0]) {
			t.Fatalf("%s holds\n%s", dir, got)
		}
	}
	s.Fix(cli.ExitClean)
	s.Repo.CheckLock(dirs[len(dirs)-1], "hashicorp/null", "3.2.1", clitest.Linux)
}

// A run that is killed between two renames has written its first files, and none of the rest.
func TestTheNextRunFinishesOneThatWasKilled(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"upgrade acme/cloud", "upgrade acme/cloud@2.0.0", "upgrade acme/net/aws", "upgrade acme/app/aws@2.0.0 c",
		"upgrade engine@1.10.2", "pin",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := clitest.NewSite(t)
			s.Use("moving")
			s.Use("everything-behind")
			s.Expect(cli.ExitClean, "fix")
			s.Expect(cli.ExitClean, "lock-modules")

			args, before := append(strings.Fields(command), "--format=json"), s.Repo.Contents()
			var account change.Result
			clitest.Must(t, json.Unmarshal([]byte(s.Expect(cli.ExitClean, args...)), &account))
			if len(account.Files) < 3 {
				t.Fatalf("only %v have changed", account.Files)
			}
			finished := s.Repo.Contents()
			for written := 1; written < len(account.Files); written++ {
				for _, name := range account.Files[written:] {
					clitest.WriteFile(t, s.Repo.Path(name), before[name])
				}
				if said := s.Expect(cli.ExitClean, args...); !maps.Equal(s.Repo.Contents(), finished) {
					t.Fatalf("after %v, the next run has not finished the job: %s", account.Files[:written], said)
				}
			}
		})
	}
}
