package cli

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/change"
)

// A run that is killed between two renames has written its first files, and none of the rest.
func TestTheNextRunFinishesOneThatWasKilled(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"upgrade acme/cloud", "upgrade acme/cloud@2.0.0", "upgrade acme/net/aws", "upgrade acme/app/aws@2.0.0 c",
		"upgrade engine@1.10.2", "pin",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := newMovingSite(t)
			s.write("modules/m/main.tf", "@need acme/cloud ~> 1.0\n"+`terraform { required_version = "< 1.10" }`)
			s.write("a/main.tf",
				backend+"@need acme/cloud 1.0.0\n"+callShared+"\n"+`@call net "acme/net/aws"; version = "~> 1.0"`)
			s.write("b/main.tf", backend+callShared+"\n"+`@call net "acme/net/aws"; version = "~> 1.0.0"`)
			s.write("c/main.tf", backend+`@call app "acme/app/aws"; version = "~> 1.0"`)
			s.write("c/versions.tf", "@need acme/cloud ~> 1.0; acme/keys ~> 1.0")
			s.write(".terraform-version", "1.9.8\n")
			s.write(configFile, `engine_version = "1.9.8"`)
			s.write(planWorkflow, installing("1.9.8"))
			s.expect(ExitClean, "fix")
			s.expect(ExitClean, "lock-modules")

			args, before := append(strings.Fields(command), "--format=json"), s.contents()
			var account change.Result
			must(t, json.Unmarshal([]byte(s.expect(ExitClean, args...)), &account))
			if len(account.Files) < 3 {
				t.Fatalf("only %v have changed", account.Files)
			}
			finished := s.contents()
			for written := 1; written < len(account.Files); written++ {
				for _, name := range account.Files[written:] {
					write(t, filepath.Join(s.dir, name), []byte(before[name]))
				}
				if said := s.expect(ExitClean, args...); !maps.Equal(s.contents(), finished) {
					t.Fatalf("after %v, the next run has not finished the job: %s", account.Files[:written], said)
				}
			}
		})
	}
}
