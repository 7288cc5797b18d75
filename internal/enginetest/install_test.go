package enginetest

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/report"
)

// listing returns the name, mode and content of everything below a folder, without git's own files and the manifest.
func listing(t *testing.T, dir string) (lines []string) {
	files := os.DirFS(dir)
	clitest.Must(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "modules.json":
			return err
		case entry.Name() == ".git":
			return fs.SkipDir
		}
		info, err := entry.Info()
		content, _ := fs.ReadFile(files, name)
		lines = append(lines, fmt.Sprintf("%s %v %q", name, info.Mode(), content))
		return err
	}))
	return lines
}

func TestInitKeepsTheInstalledModules(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		places := publishModules(s)
		s.Sh(`cd ~/net.git; ln -s main.tf same.txt; chmod -x main.tf; git add -A; git commit -qm 3`)
		var calls strings.Builder
		for i, call := range []string{
			`"acme/net/aws//calls"; version = "< 1.1"`, `"acme/app/aws"`, `"acme/ingit/aws//new"; version = "1.0.0"`,
			`"URL/release.tgz//*"`, `"URL/header"`, `"github.com/acme/net"`,
			`"git@github.com:acme/net.git?ref=old&depth=1"`,
			`"git::https://bitbucket.org/acme/net.git//calls?ref=COMMIT"`, `"../local"`,
		} {
			fmt.Fprintf(&calls, "@call m%d %s\n", i, places.Replace(call))
		}
		s.Repo.Write("local/main.tf", `@call deep "acme/prefixed/aws"`)
		s.Registry.PublishModule("acme/setup/aws", "1.0.0", map[string]string{"main.tf": "locals {}"})
		for _, dir := range []string{"ours", "theirs"} {
			s.Repo.Write(dir+"/main.tf", clitest.Backend+calls.String())
			s.Repo.WriteLock(dir, "@lock hashicorp/null 3.2.1")
			s.Repo.Write(dir+"/tests/a.tftest.hcl", "run \"r\" {\n  module { source = \"acme/setup/aws\" }\n}\n")
		}
		s.LockModules(cli.ExitClean)
		s.Sh("$ENGINE -chdir=theirs init -lockfile=readonly -backend=false")

		s.Registry.PublishModule("acme/net/aws", "1.0.1", map[string]string{"main.tf": "nonsense"})
		s.Sh(`cd ~/net.git; echo nonsense >main.tf; git commit -qam 4; git branch -f old`)
		s.Expect(cli.ExitClean, append(e.Flags(), "install-modules", "ours")...)
		s.Expect(cli.ExitClean, "mirror", s.Registry.Home()+"/mirror", "--engine", string(e.Name))
		s.Sh("rm -rf ~/net.git")
		s.Registry.ForgetRequests()
		s.Sh("$ENGINE -chdir=ours init -lockfile=readonly -backend=false -plugin-dir=$HOME/mirror")
		if asked := s.Registry.Requests(""); len(asked) > 0 {
			t.Errorf("init has asked for %v", asked)
		}
		ours := listing(t, s.Repo.Path("ours/.terraform/modules"))
		theirs := listing(t, s.Repo.Path("theirs/.terraform/modules"))
		if !slices.Equal(ours, theirs) {
			t.Errorf("installed:\n%s\nand by init:\n%s", strings.Join(ours, "\n"), strings.Join(theirs, "\n"))
		}
		s.Shows(s.Expect(cli.ExitClean, append(e.Flags(), "install-modules", "ours")...), "1 unchanged")
	})
}

func TestInitTakesEitherFormOfMirror(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		widget := clitest.Widget
		widget.Folders = true
		s.Registry.PublishRelease(widget)
		s.Repo.WriteRoot(".", "acme/widget; hashicorp/null")
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
		unpacked, packed := filepath.Join(s.Registry.Home(), "unpacked"), filepath.Join(s.Registry.Home(), "packed")
		s.Expect(cli.ExitClean, "mirror", unpacked, "--no-cache")
		s.Expect(cli.ExitClean, "mirror", packed, "--packed")
		// This is what a run leaves that is killed while it unpacks.
		s.Registry.WriteHome("unpacked/.lockaudit-scratch-1/held", "")
		s.Registry.WriteHome("unpacked/.lockaudit-scratch-1/work/1/terraform-provider-null_v3.2.1", "half")

		s.Registry.Inject("^/served/", func(http.Handler) http.HandlerFunc {
			return http.StripPrefix("/served", http.FileServer(http.Dir(packed))).ServeHTTP
		})
		url := s.Registry.SecureURL + "/served/"
		s.Registry.Configure(fmt.Sprintf("provider_installation {\n  network_mirror { url = %q }\n}", url))
		for _, flags := range [][]string{{"-plugin-dir=" + unpacked}, {"-plugin-dir=" + packed}, nil} {
			s.Sh("rm -rf .terraform")
			flags = append(flags, "-lockfile=readonly")
			if verdict, output := observeInit(s.Engine, s.Repo.Dir, true, flags...); verdict != report.Pass {
				t.Errorf("%v: %s\n%s", flags, verdict, output)
			}
		}

		// The mirror can still grow, though it is all that init is set up to use.
		s.Repo.WriteRoot(".", "hashicorp/tls")
		s.Repo.WriteLock(".", "@lock hashicorp/tls 4.1.0")
		s.Shows(s.Expect(cli.ExitClean, "mirror", packed, "--packed", "--engine", string(e.Name)), "1 fetched")
		s.Commit()
		s.Expect(cli.ExitClean, "mirror", unpacked, "--prune", "--engine", string(e.Name))
		s.Sh("test ! -e ~/unpacked/.lockaudit-scratch-1")
	})
}

func TestParityDownloadsEachPackageOnce(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		putFirstOnPath(s)
		s.Registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": fitting})
		for _, dir := range []string{"a", "b", "c"} {
			s.Repo.Write(dir+"/main.tf", clitest.Backend+`@call m "acme/net/aws"; version = "1.0.0"`)
			s.Repo.WriteLock(dir, "@lock hashicorp/null 3.2.1")
		}
		for flag, want := range map[string]int{"--jobs=3": 1, "--engine-downloads": 4} {
			s.Registry.ForgetRequests()
			s.Expect(cli.ExitClean, "parity", "--no-cache", "--engine", string(e.Name), flag)
			providers, archives := len(s.Registry.Requests(`\.zip$`)), len(s.Registry.Requests(`\.tar\.gz$`))
			if providers != want || (archives == 1) != (want == 1) {
				t.Errorf("%s: the provider was asked for %d times, and the module %d times", flag, providers, archives)
			}
		}
	})
}
