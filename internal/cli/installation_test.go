package cli

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

func TestSignaturesAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s, r := newSiteFor(t, e), widget
		s.pin(r, r.Package(platform.Host).H1())
		for r.Flaw = registrytest.OtherDocument; r.Flaw <= registrytest.UnreadableKey; r.Flaw++ {
			s.registry.PublishRelease(r)
			result := s.audit("--online")
			if observed, output := s.engine.observe(s.dir, true); observed != result.Roots[0].Verdict {
				t.Errorf("flaw %d: predicted %v, observed %s\n%s", r.Flaw, outcome(result), observed, output)
			}
			s.sh("rm -rf .terraform")
		}
	})
}

func TestAForgedReleaseIsAnError(t *testing.T) {
	t.Parallel()
	s := newFaultSite(t)
	for paths, says := range map[string]string{
		`\.sig$`: "has a bad signature", `\.zip$`: "does not match its published checksum",
	} {
		mend := s.registry.Inject(paths, registrytest.Reply(200, "forged"))
		s.shows(s.expect(ExitFound, online...), says, "tell its publisher", "3 fail. 1 error")
		mend()
	}
	s.expect(ExitClean, online...)
}

func TestAPluginDirTakesThePlaceOfTheRegistry(t *testing.T) {
	t.Parallel()
	s, rebuilt := newSite(t), widget
	rebuilt.Padding = 1
	s.registry.PublishRelease(widget)
	s.setenv("TF_CLI_ARGS_init=-plugin-dir=plugins")
	s.pin(widget, rebuilt.Package(platform.Host).H1())
	s.shows(s.expect(ExitIncomplete, online...), "the -plugin-dir plugins is not a folder")
	s.unpack(filepath.Join(s.dir, "plugins"), rebuilt.Package(platform.Host))
	s.finds("pass", "--online")
	s.pin(widget, widget.Package(platform.Host).H1())
	s.shows(s.finds("hash-mismatch", "--online").Findings[0].Message, "the -plugin-dir plugins")
	if asked := s.registry.Requests(""); len(asked) > 0 {
		t.Errorf("the registry was asked: %v", asked)
	}
}

func TestADevelopersOwnBuildIsAGap(t *testing.T) {
	t.Parallel()
	for setting, setUp := range map[string]func(*site){
		"dev_overrides": func(s *site) {
			s.registry.Configure(`provider_installation { dev_overrides { "acme/widget" = "/builds" } direct {} }`)
		},
		"TF_REATTACH_PROVIDERS": func(s *site) { s.setenv(`TF_REATTACH_PROVIDERS={"acme/widget": {"Pid": 1}}`) },
	} {
		s := newSite(t)
		setUp(s)
		s.write("main.tf", "@need acme/widget")
		s.write(lockfile.Name, "")
		s.shows(s.expect(ExitIncomplete, online...), "since "+setting+" names a build of it", "1 unknown")
		s.pin(widget, widget.Package(platform.Host).H1())
		s.shows(s.expect(ExitIncomplete, online...), "run it without "+setting, "1 unknown")
	}
}

func TestTheNewestReleaseWithEveryPlatformIsNamed(t *testing.T) {
	t.Parallel()
	s, narrow := newSite(t), widget
	narrow.Version, narrow.Platforms = "2.0.0", widget.Platforms[:1]
	s.registry.PublishRelease(widget)
	s.registry.PublishRelease(narrow)
	both := fmt.Sprintf("--platform=%s,%s", platform.Host, elsewhere)

	s.pin(narrow, narrow.Package(platform.Host).H1())
	s.shows(s.finds("platform-unavailable", "--online", both).Findings[0].Remedy, "move to 1.0.0", `"<= 1.0.0"`)
	s.write("main.tf", "@need acme/widget >= 2.0")
	s.shows(s.finds("platform-unavailable", "--online", both).Findings[0].Remedy, "allow 1.0.0")

	s.pin(widget, widget.Package(platform.Host).H1(), widget.Package(elsewhere).H1())
	s.shows(s.expect(ExitClean, append(online, both, "--show=upgrade-available")...),
		"to 2.0.0, which lacks a required platform")
}

// The test proxy fails the test if localterraform.com itself is asked.
func TestTheGenericHostStandsForTheBackends(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.setenv("TF_TOKEN_private_example_com=hush", "TF_CLOUD_HOSTNAME="+registrytest.Private)
	s.registry.Inject("^/v1/", registrytest.RequireToken("hush"))
	s.registry.PublishModule("acme/net/aws", "1.0.0",
		map[string]string{"main.tf": needBlock("localterraform.com/acme/null")})
	backends := map[string]string{
		"cloud":   `cloud {}`,
		"remote":  `backend "remote" { hostname = "` + registrytest.Private + `" }`,
		"partial": `backend "remote" {}`,
		"none":    "",
	}
	for dir, backend := range backends {
		s.write(dir+"/main.tf",
			"terraform {\n"+backend+"\n}\n"+`@call net "localterraform.com/acme/net/aws"; version = "1.0.0"`)
		s.write(dir+"/"+lockfile.Name, "@lock localterraform.com/acme/null 1.0.0")
	}
	verdicts := map[string]report.Verdict{}
	for _, root := range s.audit("--online").Roots {
		verdicts[root.Path] = root.Verdict
	}
	if got := fmt.Sprint(verdicts); got != "map[cloud:pass none:unknown partial:unknown remote:pass]" {
		t.Errorf("got %s", got)
	}
}
