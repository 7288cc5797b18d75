package download

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func saying(word string) map[string]string { return map[string]string{"main.tf": word} }

// serve publishes a zip, and returns a source that names its checksum.
func (u *user) serve(name, word string) string {
	zip := registrytest.Zip(saying(word))
	return fmt.Sprintf("%s?checksum=sha256:%x", u.server.Serve(name, zip), sha256.Sum256(zip))
}

func TestOnlyAnArchiveWithAChecksumIsCached(t *testing.T) {
	u := newUser(t)
	pinned := u.serve("/m.zip", "old")
	floating, _, _ := strings.Cut(pinned, "?")
	u.gets("old", pinned, "")
	u.gets("old", floating, "")

	u.newRun()
	u.serve("/m.zip", "new")
	u.gets("old", pinned, "")
	u.gets("new", floating, "")
	if downloads := u.server.Requests(""); len(downloads) != 1 {
		t.Errorf("got %v", downloads)
	}
}

func TestAModuleWithCredentialsIsNotCached(t *testing.T) {
	u := newUser(t)
	const config = `module "m" { source = "git::https://ci:hush@example.com/m.git" }`
	u.gets(config, u.serve("/m.zip", config), "")
	if stored, _ := fs.Glob(os.DirFS(string(cache.Default())), "*/*"); len(stored) > 0 {
		t.Errorf("the cache holds %v", stored)
	}
}

func TestTheEnginesTakeNoPlainTarForASource(t *testing.T) {
	u := newUser(t)
	url := u.server.Serve("/m.tar", registrytest.Tar(saying("plain")))
	u.gets("refused: archive of that format", url, "")
	u.server.Inject("^/page", registrytest.Reply(200, "", "X-Terraform-Get", url))
	u.gets("plain", u.server.URL+"/page", "")
	u.caller.Terragrunt = true
	u.gets("plain", url, "")
}

func TestVersionsThatDifferOnlyInMetadata(t *testing.T) {
	u := newUser(t)
	for _, build := range []string{"b", "a", "c"} {
		u.server.PublishModule("acme/m/aws", "1.0.0+"+build, saying(build))
	}
	u.gets("b", "acme/m/aws", "1.0.0+a")
	u.caller.Terragrunt, u.caller.VersionAsWritten = true, true
	u.gets("a", u.server.SecureHost()+"/acme/m/aws", "1.0.0+a")
}

func TestTerragruntsTokenIsForItsOwnDownloads(t *testing.T) {
	u := newUser(t)
	t.Setenv("TG_TF_REGISTRY_TOKEN", "hush")
	u.server.PublishModule("acme/m/aws", "1.0.0", saying("private"))
	u.server.Inject("^/v1/", registrytest.RequireToken("hush"))
	u.gets("gap: wants credentials", "acme/m/aws", "1.0.0")
	u.caller.Terragrunt = true
	u.gets("private", u.server.SecureHost()+"/acme/m/aws", "1.0.0")
}

func TestABareLocationIsForOpenTofu112(t *testing.T) {
	u := newUser(t)
	t.Setenv("TF_TOKEN_registry_opentofu_org", "hush")
	for version, withToken := range map[string]bool{"1.0.0": true, "2.0.0": false} {
		u.newRun()
		at := "/v1/modules/acme/m/aws/" + version
		u.server.PublishModule("acme/m/aws", version, nil)
		u.server.Serve(at+"/package", registrytest.TarGz(saying("bare")))
		u.server.Inject(at+"/download",
			registrytest.Reply(200, fmt.Sprintf(`{"location": "package", "use_registry_credentials": %v}`, withToken)))

		u.release(lockfile.Terraform, "1.15.5")
		u.gets("refused: only OpenTofu reads", "acme/m/aws", version)
		u.release(lockfile.OpenTofu, "1.11.5")
		u.gets("refused: no remote source", "acme/m/aws", version)
		u.release(lockfile.OpenTofu, "1.12.0")
		u.gets("bare", "acme/m/aws", version)
		if got := u.server.Requests(at + "/package"); len(got) != 1 || (got[0].Authorization != "") != withToken {
			t.Errorf("with use_registry_credentials %v: %v", withToken, got)
		}
	}
}
