package lockmodules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

const backend = "terraform {\n  backend \"local\" {}\n}\n"

// useRegistry starts an empty registry, and makes it the only server that this process can reach.
func useRegistry(t *testing.T) *registrytest.Server {
	server := registrytest.Start(t)
	server.Setenv("PATH=")
	return server
}

// Each step starts from the module lock that the steps before it have left.
func TestTheModuleLockFollowsTheCalls(t *testing.T) {
	server, dir := useRegistry(t), t.TempDir()
	for _, step := range []struct {
		name, publish, module string
		use                   gather.ModuleLockUse
		want                  string
	}{
		{"a new call", "1.0.0", "net", gather.LockFirst, `
recorded registry.terraform.io/acme/net/aws ~> 1.0 as 1.0.0

Wrote .lockaudit.modules.hcl, with 1 remote call.`},
		{"a newer release", "1.1.0", "net", gather.LockFirst, `
.lockaudit.modules.hcl is unchanged, with 1 remote call.`},
		{"an upgrade", "1.1.0", "net", gather.LockLast, `
moved registry.terraform.io/acme/net/aws ~> 1.0 from 1.0.0 to 1.1.0

Wrote .lockaudit.modules.hcl, with 1 remote call.`},
		{"a module that does not exist", "1.1.0", "typo", gather.LockFirst, `
not recorded: module.m (acme/typo/aws): its registry has no such module
  main.tf:5
  remedy: correct the source, or supply a token that can see it

.lockaudit.modules.hcl is unchanged, with 1 remote call.`},
		{"another module", "1.1.0", "db", gather.LockFirst, `
recorded registry.terraform.io/acme/db/aws ~> 1.0 as 1.1.0
dropped registry.terraform.io/acme/net/aws ~> 1.0, which no root uses

Wrote .lockaudit.modules.hcl, with 1 remote call.`},
	} {
		for _, module := range []string{"acme/net/aws", "acme/db/aws"} {
			server.PublishModule(module, step.publish, map[string]string{"main.tf": "# " + step.publish})
		}
		config := backend + gathertest.Call("m", "acme/"+step.module+"/aws", `version = "~> 1.0"`)
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := run(t, dir, step.use); got != step.want {
			t.Errorf("%s: got:%s\nwant:%s", step.name, got, step.want)
		}
	}
}

// run returns what the command prints, after a line break.
func run(t *testing.T, dir string, use gather.ModuleLockUse) string {
	g, err := gather.Open(t.Context(),
		gather.Options{WorkDir: dir, Engine: "terraform", EngineVersion: "1.15.0", Online: true, ModuleLock: use})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	plan, err := NewPlan(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	// The folder has opened, and ctx has not ended.
	tree, _ := edit.LockRepositories(t.Context(), dir, g.Request, func() {})
	defer tree.Unlock()
	result, err := plan.Write(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	page := new(screen.Page)
	result.Draw(page)
	return "\n" + strings.TrimSpace(page.String())
}
