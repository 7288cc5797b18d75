package enginetest

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

const giteaSettings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = %s
HTTP_PORT = %s
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[repository]
ENABLE_PUSH_CREATE_USER = true
DEFAULT_PUSH_CREATE_PRIVATE = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

func TestRealServerGit(t *testing.T) {
	program := serverProgram(t, "gitea")
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		server := newRealServer(s)
		s.Export("GIT_ALLOW_PROTOCOL=http", "NO_PROXY=127.0.0.1", "USER=tester", "GITEA_WORK_DIR="+server.dir)
		host, port, _ := net.SplitHostPort(server.address)
		settings := server.write("app.ini", fmt.Sprintf(giteaSettings, host, port))
		said := strings.Fields(s.Sh(fmt.Sprintf(`gitea() { %q --config %q "$@"; }; gitea migrate
			gitea admin user create --username acme --email acme@example.com --random-password \
				--must-change-password=false
			gitea admin user generate-access-token --username acme --scopes write:repository --raw`,
			program, settings)))
		token := said[len(said)-1]
		server.start(program, "--config", settings, "web")

		url := "http://" + server.address + "/acme/net.git"
		withToken := strings.Replace(url, "//", "//acme:"+token+"@", 1)
		s.Registry.WriteHome("net/main.tf", fitting)
		s.Registry.WriteHome("new", tooNew)
		commit := s.Sh(`cd ~/net; git init -qb main; git add -A; git commit -qm 1; git tag -am 1 v1.0.0
			git rev-parse HEAD; cp ../new main.tf; git commit -qam 2; git tag v1.1.0
			git push -q ` + withToken + ` main --tags 2>/dev/null`)

		s.Repo.Write("r/main.tf", fmt.Sprintf("@backend local\n@call m \"git::%s?ref=v1.0.0\"", url))
		online := append(e.Flags(), "--online")
		s.Shows(s.Expect(cli.ExitIncomplete, online...), "git cannot log in to "+server.address)

		s.Repo.Write("r/main.tf", fmt.Sprintf("@backend local\n@call m \"git::%s?ref=v9\"", withToken))
		if output := s.Expect(cli.ExitFound, online...); strings.Contains(output, token) {
			t.Errorf("the token is in\n%s", output)
		}

		s.Registry.WriteHome(".git-credentials", withToken+"\n")
		s.Sh("git config --global credential.helper store")
		agreesOnSources(s, map[string]string{
			"git::" + url + "?ref=v1.0.0":         "pass",
			"git::" + url + "?ref=" + commit:      "pass",
			"git::" + url + "?ref=v1.1.0&depth=1": "stale-selection",
			"git::" + url + "?ref=v9":             "version-unavailable",
			"git::" + url:                         "stale-selection module-unlocked",
		})

		s.Repo.Write("r/main.tf", fmt.Sprintf("@backend local\n@call m \"git::%s?ref=v1.0.0\"", url))
		s.Shows(s.Expect(cli.ExitClean, append(e.Flags(), "upgrade", "net")...), "v1.1.0")
		agrees(s, "r", "pass")
	})
}

func TestRealServerMercurial(t *testing.T) {
	program := serverProgram(t, "hg")
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := siteForEngineSources(t, e)
		s.Export("HGUSER=tester", "NO_PROXY=127.0.0.1")
		server := newRealServer(s)
		server.write("net/main.tf", fitting)
		server.write("new", tooNew)
		// A hook of a repository on this machine must not run, whether a source names that or a subrepository does.
		server.write("hooked/main.tf", fitting)
		s.Sh(fmt.Sprintf(`cd %q/hooked; hg init; hg commit -qAm 1
			cd ../net; hg init; hg commit -qAm 1; hg tag v1.0.0; cp ../new main.tf; hg commit -qm 2; hg tag v1.1.0
			hg clone -q ../hooked sub; echo "sub = $PWD/../hooked" >.hgsub; hg commit -qAm 3
			printf '[hooks]\npreoutgoing = touch ../ran\n' >../hooked/.hg/hgrc`, server.dir))
		host, port, _ := net.SplitHostPort(server.address)
		server.start(program, "serve", "--repository", "net", "--address", host, "--port", port)

		source := "hg::http://" + server.address + "/"
		agreesOnSources(s, map[string]string{
			source + "?rev=v1.0.0": "pass",
			source + "?rev=v1.1.0": "stale-selection",
			source + "?rev=v9.0.0": "version-unavailable",
		})
		hooked := server.dir + "/hooked"
		for _, unsafe := range []string{source, "hg::file://" + hooked, "hg::" + hooked} {
			s.Repo.Write("r/main.tf", fmt.Sprintf("@call m %q", unsafe))
			s.Finds("unknown module-unlocked", "--online", "--root", "r")
		}
		if clitest.Exists(server.dir + "/ran") {
			t.Error("a hook has run")
		}
	})
}
