package enginetest

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/report"
)

// checkAgainstInit demands that the audit of a root gives the real engine's verdict, and returns that.
// With mayBeGap, it need only not pass where the engine fails.
func checkAgainstInit(s *clitest.Site, dir string, mayBeGap bool) report.Verdict {
	s.Helper()
	result := s.Audit("--online", "--no-cache", "--root", dir)
	observed, output := observe(s.Engine, s.Repo.Path(dir), true)
	predicted := result.Roots[0].Verdict
	if predicted != observed && (!mayBeGap || predicted != report.Unknown || observed != report.Fail) {
		s.Errorf("predicted %s, observed %s\n%v %v\n%s",
			predicted, observed, result.Findings, result.Roots[0].Gaps, output)
	}
	clitest.Must(s, os.RemoveAll(s.Repo.Path(dir+"/.terraform")))
	return observed
}

// redirects sends a request round so many times before it is answered.
func redirects(n int) registrytest.Fault {
	return func(healthy http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if done, _ := strconv.Atoi(r.URL.Query().Get("hop")); done < n {
				http.Redirect(w, r, fmt.Sprintf("%s?hop=%d", r.URL.Path, done+1), http.StatusFound)
			} else {
				healthy.ServeHTTP(w, r)
			}
		}
	}
}

func TestRepliesAboutProvidersAgreeWithRealEngines(t *testing.T) {
	asJSON := func(body string) registrytest.Fault {
		return registrytest.Reply(200, body, "Content-Type", "application/json; charset=utf-8")
	}
	const services = `{"providers.v1": "/v1/providers/"}`
	own := clitest.Widget.Package(platform.Host)
	archives := func(hashes string) registrytest.Fault {
		const format = `{"archives": {%q: {"url": "/files/acme/widget/1.0.0/%s", "hashes": [%s]}}}`
		return asJSON(fmt.Sprintf(format, platform.Host, own.FileName(), hashes))
	}
	tests := []struct {
		name, paths string
		fault       registrytest.Fault
		mirrored    bool
	}{
		{"services as text", "well-known", registrytest.Reply(200, services, "Content-Type", "text/plain"), false},
		{"services with a charset", "well-known", asJSON(services), false},
		{"a service with no slash", "well-known", asJSON(`{"providers.v1": "/v1/providers"}`), false},
		{"a service with a query", "well-known", asJSON(`{"providers.v1": "/v1/providers/?a=b"}`), false},
		{"a login", "well-known", asJSON(`{"providers.v1": "https://a:b@example.com/v1/providers/"}`), false},
		{"an object among the services", "well-known", asJSON(`{"modules.v1": {}, ` + services[1:]), false},
		{"three redirects to the services", "well-known", redirects(3), false},
		{"four redirects to the services", "well-known", redirects(4), false},
		{"versions as text", "versions", registrytest.Reply(200, `{"versions": [{"version": "1.0.0"}]} ok`), false},
		{"only a v", "versions", asJSON(`{"versions": [{"version": "v1.0.0"}]}`), false},
		{"another with a v", "versions", asJSON(`{"versions": [{"version": "1.0.0"}, {"version": "v2.0.0"}]}`), false},
		{"two numbers", "versions", asJSON(`{"versions": [{"version": "1.0"}]}`), false},
		{"odd fields", "versions", asJSON(`{"id": 1, "versions": [{"version": "1.0.0", "platforms": ["x"]}]}`), false},
		{"no sums", "SUMS$", registrytest.Reply(404, ""), false},
		{"no signature", "sig$", registrytest.Reply(404, ""), false},
		{"no zip", "zip$", registrytest.Reply(410, ""), false},
		{"an index as bytes", "index.json", registrytest.Reply(200, `{"versions": {"1.0.0": {}}}`), true},
		{"an index with a v", "index.json", asJSON(`{"versions": {"v1.0.0": {}}}`), true},
		{"an index with another v", "index.json", asJSON(`{"versions": {"1.0.0": {}, "v2.0.0": {}}}`), true},
		{"five redirects to an index", "index.json", redirects(5), true},
		{"six redirects to an index", "index.json", redirects(6), true},
		{"no hashes", "1.0.0.json", archives(""), true},
		{"a hash with no scheme", "1.0.0.json", archives(strconv.Quote(string(own.ZH())[3:])), true},
		{"a hash of another scheme", "1.0.0.json", archives(`"sha256:00"`), true},
		{"and a known hash", "1.0.0.json", archives(`"sha256:00", ` + strconv.Quote(string(own.H1()))), true},
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				s.Registry.PublishRelease(clitest.Widget)
				if test.mirrored {
					s.Registry.UseMirror()
				}
				address := registrytest.Private + "/acme/widget"
				s.Repo.Write("main.tf", "@need "+address)
				const entry = "provider %q {\nversion = \"1.0.0\"\nhashes = [%q]\n}\n"
				s.Repo.WriteLock(".", fmt.Sprintf(entry, address, own.H1()))
				s.Registry.Inject(test.paths, test.fault)
				t.Log(checkAgainstInit(s, ".", false))
			})
		}
	})
}

func TestAPackageWithNoProgramAgreesWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		r := clitest.Widget
		r.Nested = true
		for _, origin := range []string{"registry", "network mirror", "packed mirror", "unpacked mirror"} {
			s := clitest.NewSiteFor(t, e)
			s.Registry.PublishRelease(r)
			if origin == "network mirror" {
				s.Registry.UseMirror()
			} else if origin != "registry" {
				useFolder(s, r, origin == "packed mirror")
			}
			s.Repo.WriteLocked(r, r.Package(platform.Host).H1(), r.Package(platform.Host).ZH())
			s.Shows(fmt.Sprint(agrees(s, ".", "version-unavailable").Findings), "no file terraform-provider-widget")
		}
	})
}

func TestRepliesAboutModulesAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, files := clitest.NewSiteFor(t, e), map[string]string{"main.tf": fitting}
		zip := s.Registry.Serve("/m.zip", registrytest.Zip(files))
		s.Registry.Serve("/elsewhere/only.zip", registrytest.Zip(files))
		meta := fmt.Sprintf(`<meta name="terraform-get" content=%q>`, zip)
		calls := []string{
			s.Registry.Serve("/empty.zip", registrytest.Zip(nil)),
			s.Registry.Serve("/windows.zip", registrytest.Zip(map[string]string{
				"main.tf": `module "a" { source = "./a" }`, `a\main.tf`: fitting,
			})),
			s.Registry.Serve("/in-head", []byte("<!DOCTYPE html><HTML><head><link href=a>"+meta)),
			s.Registry.Serve("/in-body", []byte("<html><body>"+meta)),
			s.Registry.Serve("/after-script", []byte("<html><head><script>if (a < b) {}</script>"+meta)),
		}
		for i, location := range []string{"./m.zip", "/m.zip", "github.com/acme/net"} {
			s.Registry.Inject(fmt.Sprint("^/page", i), registrytest.Reply(200, "", "X-Terraform-Get", location))
			calls = append(calls, fmt.Sprint(s.Registry.URL, "/page", i))
		}
		s.Registry.Inject("^/elsewhere/$", registrytest.Reply(204, "", "X-Terraform-Get", "./only.zip"))
		for name, answer := range map[string]registrytest.Fault{
			"gone":       registrytest.Reply(404, ""),
			"deleted":    registrytest.Reply(204, "", "X-Terraform-Get", "/none.zip"),
			"created":    registrytest.Reply(201, "", "X-Terraform-Get", zip),
			"redirected": registrytest.Reply(302, "", "Location", "/elsewhere/"),
		} {
			s.Registry.PublishModule("acme/"+name+"/aws", "1.0.0", nil)
			s.Registry.Inject(name+"/aws/1.0.0/download", answer)
			calls = append(calls, "acme/"+name+"/aws")
		}
		for i, call := range calls {
			t.Run(strings.TrimPrefix(call, s.Registry.URL), func(t *testing.T) {
				dir := fmt.Sprint("r", i)
				s.Repo.Write(dir+"/main.tf", "@call m "+strconv.Quote(call))
				s.Repo.WriteLock(dir, "@lock hashicorp/null 3.1.0")
				t.Log(checkAgainstInit(s.In(t, s.Repo.Dir), dir, true))
			})
		}
	})
}

func TestAUnitsVersionAgreesWithTerragrunt(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Registry.PublishModule("acme/net/aws", "1.2.0", map[string]string{"main.tf": "locals {}"})
		s.Registry.PublishModule("acme/net/aws", "v1.3.0", map[string]string{"main.tf": "locals {}"})
		for i, query := range []string{"1.2.0", "1.2", "v1.2.0", "1.3.0", "v1.3.0", "~>1.2", "1.2.0&version=1.2.0"} {
			dir, source := fmt.Sprint("u", i), "tfr://"+registrytest.Private+"/acme/net/aws?version="+query
			s.Repo.Write(dir+"/terragrunt.hcl", fmt.Sprintf("terraform {\n  source = %q\n}\n", source))
			predicted := s.Audit("--online", dir).Roots[0].Verdict
			output, err := s.Engine.Exec(s.Repo.Path(dir), "terragrunt", "run", "--tf-path", e.Program, "--", "init")
			if (err == nil) != (predicted == report.Pass) || predicted == report.Unknown {
				t.Errorf("%s: predicted %s, and Terragrunt gives %v\n%s", source, predicted, err, output)
			}
		}
	})
}
