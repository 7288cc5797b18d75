package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestASourceRunsNoProgram(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Registry.WriteHome("run", "#!/bin/sh\ntouch ~/ran\n")
	s.Export("GIT_ALLOW_PROTOCOL=file:ext") // so that nothing but lockaudit stands in the way
	s.Registry.WriteHome("sub.git/.gitmodules", s.Expand("[submodule \"x\"]\n  path = x\n  url = ext::@HOME/run\n"))
	s.Registry.WriteHome("net.git/main.tf", "")
	s.Sh(`cd ~/net.git; git init -qb main; git add -A; git commit -qm 1; commit=$(git rev-parse HEAD)
		cd ~/sub.git; git init -q; git add -A; git update-index --add --cacheinfo 160000,$commit,x; git commit -qm 1`)
	s.Repo.Write(lockfile.Name, "")
	for _, source := range []string{
		"git::ext::@HOME/run", "ext::@HOME/run", "git::--upload-pack=@HOME/run", "git::ssh://-oProxyCommand=run/x",
		"git::file://@HOME/net.git?ref=--upload-pack=@HOME/run", "git::file://@HOME/net.git?ref=main:refs/heads/x",
		"git::file://@HOME/sub.git",
	} {
		s.Repo.Write("main.tf", fmt.Sprintf("@call m %q", s.Expand(source)))
		if got := s.Run(online...); got.Status != cli.ExitFound && got.Status != cli.ExitIncomplete {
			t.Errorf("%s: %+v", source, got)
		}
		if os.Remove(filepath.Join(s.Registry.Home(), "ran")) == nil {
			t.Errorf("%s has run a program", source)
		}
	}
}

func TestADownloadedModuleReadsNothingOfThisMachine(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Registry.WriteHome("own/main.tf", clitest.Need("private/thing"))
	s.Sh(`mkdir ~/links.git; cd ~/links.git; git init -q
		ln -s ~/own/main.tf absolute.tf; ln -s ../../../../../../..$HOME/own/main.tf relative.tf
		ln -s ~/own folder; echo 'module "x" { source = "./folder" }' > main.tf; git add -A; git commit -qm 1`)
	s.Registry.PublishModule("acme/local/aws", "1.0.0", nil)
	s.Registry.Inject("local/aws/1.0.0",
		registrytest.Reply(204, "", "X-Terraform-Get", s.Expand("file://@HOME/own")))
	s.Registry.Serve("/net.zip", registrytest.Zip(map[string]string{"main.tf": ""}))
	s.Registry.Inject("^/loop", registrytest.Reply(200, "", "X-Terraform-Get", "/loop"))
	s.Repo.Write(lockfile.Name, "")
	for _, source := range []string{
		"git::file://@HOME/links.git", "acme/local/aws", "@URL/loop", "@URL/net.zip//../own",
	} {
		s.Repo.Write("main.tf", fmt.Sprintf("@call m %q", s.Expand(source)))
		if got := s.Run(online...); got.Status == cli.ExitClean || strings.Contains(got.Stdout, "private/thing") {
			t.Errorf("%s: %+v", source, got)
		}
	}
}
