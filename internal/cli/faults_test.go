package cli

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

var online = []string{"--online", "--engine-version=1.15.5"}

// newFaultSite has three sound roots, which make every kind of request between them.
func newFaultSite(t *testing.T) *site {
	s := newSite(t)
	s.setenv("TF_REGISTRY_DISCOVERY_RETRY=1")
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": ""})
	for _, root := range []string{"a", "b", "c"} {
		s.write(root+"/main.tf",
			"@need private.example.com/acme/null\n@call net \"private.example.com/acme/net/aws\"; version = \"1.0.0\"")
		s.write(root+"/"+lockfile.Name, "@lock private.example.com/acme/null 1.0.0")
	}
	return s
}

func TestEachFaultIsToldOnceAndIsNeverGreen(t *testing.T) {
	t.Parallel()
	reply := registrytest.Reply
	page := reply(http.StatusOK, "\n<!DOCTYPE html><title>Sign in</title>", "Content-Type", "text/html")
	tests := []struct {
		name, paths    string
		fault          registrytest.Fault
		reason, remedy string
	}{
		{"401", "^/v1/", reply(401, ""), "wants credentials (HTTP 401)", "set TF_TOKEN_private_example_com"},
		{
			"403 in discovery", "well-known", reply(403, ""), "wants credentials (HTTP 403)",
			"terraform login private.example.com",
		},
		{"401 for a package", `\.zip`, reply(401, ""), "wants credentials", "in .netrc"},
		{
			"no provider service", "well-known", reply(200, `{"modules.v1": "/v1/modules/"}`),
			"offers no providers.v1 service", "check the host's name",
		},
		{
			"404 for a package", `\.zip`, reply(404, ""),
			"does not have acme/null 1.0.0 for " + string(platform.Host) + " (HTTP 404)", "check the address",
		},
		{
			"404 for the sums", "SUMS$", reply(404, ""), "does not have the SHA256SUMS of acme/null 1.0.0",
			"check the address",
		},
		{
			"404 for a module's archive", `\.tar\.gz`, reply(404, ""), "does not have acme/net/aws 1.0.0 (HTTP 404)",
			"check the address",
		},
		{"429", "^/v1/", reply(429, "", "Retry-After", "0"), "is limiting requests", "later"},
		{"503", "^/v1/", reply(503, ""), "is failing (HTTP 503)", "run it again"},
		{"timeout", "", registrytest.Hang, "timed out", "TF_REGISTRY_CLIENT_TIMEOUT"},
		{"hanging up", "", registrytest.HangUp, "hangs up", "firewall"},
		{"HTML for JSON", "versions$", page, "sent HTML in place of JSON", "sign-in page"},
		{"HTML for the sums", "SUMS$", page, "sent HTML in place of a file", "sign-in page"},
		{"HTML for packages", `\.zip|\.gz`, page, "sent HTML in place of a file", "sign-in page"},
		{
			"other JSON", "providers.*versions$", reply(200, `{"message": "hello"}`),
			"sent something else than the JSON for the versions of", "tell whoever",
		},
		{"cut package", `\.zip`, registrytest.Cut, "cut off the download of acme/null 1.0.0", "run it again"},
		{"cut module", `\.gz`, registrytest.Cut, "cut off the download of acme/net/aws 1.0.0", "run it again"},
		{
			"redirect to a blocked host", `\.zip`, reply(302, "", "Location", "https://"+registrytest.Blocked+"/"),
			"blocked.example.com, to which private.example.com leads, is refused by the proxy (HTTP 403)",
			"allow that host",
		},
		{
			"redirect loop", `\.zip`, reply(302, "", "Location", "/again.zip"),
			"private.example.com could not be asked: stopped after 10 redirects", "check the network",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newFaultSite(t)
			mend := s.registry.Inject(test.paths, test.fault)
			env := s.engine.env
			if test.name == "timeout" {
				s.setenv("TF_REGISTRY_CLIENT_TIMEOUT=1")
			}
			output := s.expect(ExitIncomplete, online...)
			s.shows(output, test.reason, test.remedy, registrytest.Private, "3 unknown")
			if strings.Count(output, "not checked") != 1 || strings.Contains(output, "error[") {
				t.Errorf("want one gap and no error:\n%s", output)
			}

			mend() // and nothing of the fault has stayed in the cache
			s.engine.env = env
			s.shows(s.expect(ExitClean, online...), "3 pass")
		})
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	s := newFaultSite(t)
	s.registry.Inject("well-known", registrytest.Fault(registrytest.HangUp).Times(1))
	s.registry.Inject("providers.*versions$", registrytest.Reply(429, "", "Retry-After", "0").Times(1))
	s.registry.Inject(`\.zip`, registrytest.Reply(502, "").Times(1))
	s.shows(s.expect(ExitClean, online...), "3 pass")
}

func TestAnErrorOutranksAFailedLookUp(t *testing.T) {
	t.Parallel()
	s := newFaultSite(t)
	s.write("d/main.tf", "@need hashicorp/null >= 3.2")
	s.write("d/"+lockfile.Name, "@lock hashicorp/null 3.1.0")
	s.registry.Inject("", registrytest.Reply(401, ""))
	s.shows(s.expect(ExitFound, online...), "stale-selection", "private.example.com wants credentials",
		"registry.terraform.io wants credentials")
	s.expect(ExitIncomplete, append(online, "--fail-on=never")...)
}

func TestASilentHostCostsOneWait(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.setenv("TF_REGISTRY_CLIENT_TIMEOUT=1")
	for i := range 100 {
		s.write(fmt.Sprint(i, "/main.tf"), fmt.Sprint("@need acme/p", i))
		s.write(fmt.Sprint(i, "/", lockfile.Name), fmt.Sprintf("@lock acme/p%d 1.0.0", i))
	}
	s.registry.Inject("", registrytest.Hang)
	for _, root := range s.audit("--online").Roots {
		if root.Verdict != report.Unknown || !strings.Contains(root.Gaps[0].Reason, "timed out") {
			t.Fatalf("got %+v", root)
		}
	}
	// Two tries each, and two more requests may start before the third has timed out.
	if n := len(s.registry.Requests("")); n > 2*(16+2) {
		t.Errorf("%d requests are more than can wait at one time", n)
	}
}

func TestAGitHostIsOneCauseForAllItsRepositories(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]string{
		registrytest.Blocked: "blocked.example.com cannot be reached by git",
		registrytest.Private: "git cannot log in to private.example.com",
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.setenv("GIT_ALLOW_PROTOCOL=https", "GIT_SSL_CAINFO="+filepath.Join(s.registry.Home(), "certificate.pem"))
			s.registry.Inject("", registrytest.Reply(401, "", "WWW-Authenticate", "Basic"))
			for i := range 3 {
				s.write(fmt.Sprint(i, ".tf"), fmt.Sprintf(`@call m%d "git::https://%s/%[1]d.git?ref=v1.0.0"`, i, host))
			}
			s.write(lockfile.Name, "")
			output := s.expect(ExitIncomplete, online...)
			s.shows(output, want)
			if strings.Count(output, "not checked") != 1 {
				t.Error(output)
			}
		})
	}
}

func TestFaultsOfTheSetUp(t *testing.T) {
	t.Parallel()
	mirror := func(body string) func(*site) {
		return func(s *site) { s.registry.Configure("provider_installation {\n" + body + "\n}") }
	}
	tests := []struct {
		name  string
		setUp func(*site)
		want  Status
		says  string
	}{
		{"unknown authority", func(s *site) {
			s.setenv("SSL_CERT_FILE=/dev/null")
		}, ExitIncomplete, "private.example.com is not trusted"},
		{"no proxy there", func(s *site) {
			s.setenv("HTTPS_PROXY=http://me:secret@127.0.0.1:1")
		}, ExitIncomplete, "private.example.com cannot be reached: proxyconnect"},
		{"no room", func(s *site) { s.setenv("TMPDIR=" + s.dir + "/none") }, ExitIncomplete, "set TMPDIR"},
		{
			"mirror without TLS", mirror(`network_mirror { url = "http://127.0.0.1:1/" }`), ExitIncomplete,
			"not an https URL",
		},
		{"mirror that is not there", mirror(`filesystem_mirror { path = "none" }`), ExitIncomplete, "is not a folder"},
		{
			"OCI mirror", mirror(`oci_mirror { repository_template = "example.com/x" }`), ExitIncomplete,
			"cannot read an oci_mirror",
		},
		{
			"no method", mirror(`direct { exclude = ["private.example.com/*/*"] }`), ExitFound,
			"no method in provider_installation covers",
		},
		{"broken config", func(s *site) {
			s.registry.Configure(`credentials "x" { token = secret }`)
		}, ExitCannotRun, "cli.tfrc: it is not a valid CLI config file: see line 13"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newFaultSite(t)
			test.setUp(s)
			output := s.expect(test.want, online...)
			s.shows(output, test.says)
			if strings.Count(output, "not checked") > 1 || strings.Contains(output, "secret") {
				t.Error(output)
			}
		})
	}
}
