package cli

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestListOnlineSeesInsideRemoteModules(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.PublishModule("acme/app/aws", "1.4.0",
		map[string]string{"main.tf": `module "net" { source = "acme/net/aws" }`})
	s.registry.PublishModule("acme/net/aws", "2.0.0", map[string]string{"main.tf": "\n"})
	s.write("main.tf", `@call app "acme/app/aws"; version = "~> 1.0"`)
	s.write(lockfile.Name, "")
	list := []string{"list", "--format=csv", "--engine-version=1.15.5", "--no-cache"}

	s.shows(s.expect(ExitClean, list...), "acme/app/aws,~> 1.0,floating,.")
	if asked := s.registry.Requests(""); len(asked) > 0 {
		t.Errorf("offline, it asked for %v", asked)
	}
	list = append(list, "--online")
	s.shows(s.expect(ExitClean, list...), "acme/app/aws,1.4.0,resolved,.", "acme/net/aws,2.0.0,resolved,.")

	s.registry.Inject("", registrytest.Reply(401, ""))
	s.shows(s.expect(ExitIncomplete, list...), "acme/app/aws,~> 1.0,floating,.", "wants credentials")
	s.shows(s.expect(ExitIncomplete, append(list, "--show=acme/net")...), "wants credentials")
}
