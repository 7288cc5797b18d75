package enginetest

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// These tests are of the sources that lockaudit has the engine download.

// twoModules is a package whose top is [fitting], and whose folder new is [tooNew].
var twoModules = map[string]string{"main.tf": fitting, "new/main.tf": tooNew}

// siteForEngineSources returns a site on which lockaudit finds the engine, and the clouds' SDKs find static keys.
// Without those, they would look for the metadata service of a cloud's machine.
func siteForEngineSources(t *testing.T, e clitest.Engine) *clitest.Site {
	s := clitest.NewSiteFor(t, e)
	putFirstOnPath(s)
	s.Export("AWS_ACCESS_KEY_ID=tester", "AWS_SECRET_ACCESS_KEY=not-a-secret", "GOOGLE_OAUTH_ACCESS_TOKEN=none",
		"STORAGE_EMULATOR_HOST="+s.Registry.URL, "GCE_METADATA_HOST="+clitest.ClosedAddress(t))
	return s
}

// s3Source returns the source of an object on a server of the test's. Older engines ask Amazon instead, unless the keys
// are in the source.
func s3Source(server, object string) string {
	return "s3::" + server + "/" + object + "?aws_access_key_id=tester&aws_access_key_secret=not-a-secret"
}

// agreesOnSources gives each source a root, and demands an outcome of it and the same verdict of the real engine.
func agreesOnSources(s *clitest.Site, outcomes map[string]string) {
	s.Helper()
	for source, want := range outcomes {
		s.Repo.Write("r/main.tf", "@call m "+strconv.Quote(source))
		s.Repo.WriteLock("r", "@lock hashicorp/null 3.1.0")
		s.Log(source)
		agrees(s, "r", want)
	}
}

func TestBucketsAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, zip := siteForEngineSources(t, e), registrytest.Zip(twoModules)
		s.Registry.Serve("/bucket/m.zip", zip)
		s.Registry.Inject("^/bucket/none", registrytest.Reply(404, "<Error><Code>NoSuchKey</Code></Error>"))
		s3, gcs := s3Source(s.Registry.SecureURL, "bucket/m.zip"), "gcs::https://www.googleapis.com/storage/v1/bucket/"
		s.Registry.PublishModule("acme/bucket/aws", "1.0.0", nil)
		s.Registry.Inject("bucket/aws/1.0.0", registrytest.Reply(204, "", "X-Terraform-Get", s3))
		agreesOnSources(s, map[string]string{
			s3: "pass module-unlocked",
			s3 + fmt.Sprintf("&checksum=sha256:%x", sha256.Sum256(zip)): "pass",
			s3 + "&checksum=md5:" + strings.Repeat("0", 32):             "hash-mismatch",
			s3Source(s.Registry.SecureURL, "bucket/m.zip//new"):         "stale-selection module-unlocked",
			s3Source(s.Registry.SecureURL, "bucket/m.zip//old"):         "version-unavailable module-unlocked",
			s3Source(s.Registry.SecureURL, "bucket/none.zip"):           "version-unavailable module-unlocked",
			"acme/bucket/aws//new":                                      "stale-selection module-unlocked",
		})
		if !e.Matches(t, "terraform < 1.6") { // it wants real credentials even for an emulator
			agreesOnSources(s, map[string]string{
				gcs + "m.zip//new": "stale-selection module-unlocked",
				gcs + "none.zip":   "version-unavailable module-unlocked",
			})
		}
	})
}

func TestOCIModulesAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := siteForEngineSources(t, e)
		digest := s.Registry.PushModule("acme/net", "v1", twoModules)
		source := "oci://" + s.Registry.SecureHost() + "/oci/acme/net"
		outcomes := map[string]string{
			source + "?tag=v1":                  "pass",
			source + "?digest=" + digest:        "pass",
			source + "//new?tag=v1":             "stale-selection",
			source + "?tag=v2":                  "version-unavailable",
			source + "?ref=v1":                  "invalid-module-source",
			source + ":v1":                      "invalid-module-source",
			source + "?tag=":                    "invalid-module-source",
			source + "?tag=v1&digest=" + digest: "invalid-module-source",
		}
		if !e.Matches(t, "tofu >= 1.10") {
			outcomes = map[string]string{source + "?tag=v1": "invalid-module-source"}
		}
		agreesOnSources(s, outcomes)
	})
}

func TestTheEngineFetchesOnlyWhatThePolicyHasSeen(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := siteForEngineSources(t, e)
		inner := s.Registry.Serve("/inner.zip", registrytest.Zip(twoModules))
		s.Registry.Serve("/bucket/m.zip", registrytest.Zip(map[string]string{
			"main.tf": fmt.Sprintf("module \"inner\" { source = %q }", inner),
		}))
		source := s3Source(s.Registry.SecureURL, "bucket/m.zip")
		s.Repo.Write("main.tf", "@backend local\n@call m "+strconv.Quote(source))
		for allowed, downloads := range map[string]int{"example.com/*": 0, s.Registry.SecureHost() + "/bucket/*": 1} {
			s.Repo.Write(config.Name, fmt.Sprintf("policy {\n  allow_modules = [%q]\n}\n", allowed))
			s.Shows(s.Expect(cli.ExitFound, append(e.Flags(), "--online")...), "source-not-allowed")
			if asked := s.Registry.Requests("inner"); len(asked) > 0 || s.Registry.Downloads() != downloads {
				t.Errorf("with %s allowed: the wrong downloads, %v among them", allowed, asked)
			}
		}
	})
}

func TestTheEngineEvaluatesNothingInASource(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := siteForEngineSources(t, e)
		s.Registry.Serve("/bucket/${1+1}.zip", registrytest.Zip(twoModules))
		agreesOnSources(s, map[string]string{
			s3Source(s.Registry.SecureURL, "bucket/$${1+1}.zip"): "pass module-unlocked",
		})
	})
}

func TestARecordStandsInWhereTheEngineHasNoCredentials(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := siteForEngineSources(t, e)
		s.Registry.Serve("/bucket/m.zip", registrytest.Zip(map[string]string{"main.tf": "locals {}"}))
		for _, dir := range []string{"a", "b"} {
			source := strconv.Quote(s3Source(s.Registry.SecureURL, "bucket/m.zip"))
			s.Repo.Write(dir+"/main.tf", "@backend local\n@call m "+source)
		}
		online := append(e.Flags(), "--online")
		deny := registrytest.Reply(403, "<Error><Code>AccessDenied</Code></Error>")
		mend := s.Registry.Inject("^/bucket", deny)
		output := s.Expect(cli.ExitIncomplete, online...)
		s.Shows(output, "get has no valid credentials", "2 unknown")
		if strings.Contains(output, "not-a-secret") {
			t.Errorf("the key is in\n%s", output)
		}

		mend()
		s.Registry.ForgetRequests()
		s.LockModules(cli.ExitClean)
		if downloads := s.Registry.Downloads(); downloads != 1 {
			t.Errorf("%d downloads for two calls to one package", downloads)
		}
		s.Registry.Inject("^/bucket", deny)
		s.Shows(s.Expect(cli.ExitClean, online...), "2 pass", "was read from the module lock")
		s.Expect(cli.ExitIncomplete, append(online, "--strict")...)

		// A fault of the package itself is not hidden by its record.
		s.Registry.Inject("^/bucket", registrytest.Reply(200, "text"))
		s.Shows(s.Expect(cli.ExitFound, online...), "is no package of a module")
	})
}
