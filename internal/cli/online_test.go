package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

var online = []string{"--online", "--engine-version=1.15.5"}

func TestASilentHostCostsOneWait(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Export("TF_REGISTRY_CLIENT_TIMEOUT=1")
	for i := range 100 {
		s.Repo.Write(fmt.Sprint(i, "/main.tf"), fmt.Sprint("@need acme/p", i))
		s.Repo.Write(fmt.Sprint(i, "/", lockfile.Name), fmt.Sprintf("@lock acme/p%d 1.0.0", i))
	}
	s.Registry.Inject("", registrytest.Hang)
	for _, root := range s.Audit("--online").Roots {
		if root.Verdict != report.Unknown || !strings.Contains(root.Gaps[0].Reason, "timed out") {
			t.Fatalf("got %+v", root)
		}
	}
	// Two tries each, and two more requests may start before the third has timed out.
	if n := len(s.Registry.Requests("")); n > 2*(16+2) {
		t.Errorf("%d requests are more than can wait at one time", n)
	}
}

func TestNoURLIsAskedForTwice(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": clitest.Need("hashicorp/random")})
	for i := range 40 {
		s.Repo.Write(fmt.Sprint(i, "/main.tf"), "@need hashicorp/null\n@call net \"acme/net/aws\"; version = \"1.0.0\"")
		s.Repo.Write(fmt.Sprint(i, "/", lockfile.Name), "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0")
	}
	s.Shows(s.Expect(cli.ExitClean, "--online", "--engine-version=1.15.5"), "40 pass")
	seen := map[registrytest.Request]bool{}
	for _, r := range s.Registry.Requests("") {
		if seen[r] {
			t.Errorf("%s was asked for again", r.Path)
		}
		seen[r] = true
	}
}

func TestTheNearestVersionOfAModuleThatEndsAConflict(t *testing.T) {
	t.Parallel()
	// Of versions 1.0.0 to 1.99.0, each ten need the next major version of the provider.
	tests := []struct{ needs, called, want string }{
		{"~> 7.0", "1.5.0", "1.70.0"},
		{"~> 2.0", "1.95.0", "1.29.0"},
		{">= 1.0", "1.9.0", "1.40.0"}, // so that the provider need not go back
		{"!= 5.0.0", "1.52.0", "1.60.0"},
		{">= 10.0", "1.50.0", ""},
	}
	for _, test := range tests {
		t.Run(test.needs, func(t *testing.T) {
			t.Parallel()
			s := clitest.NewSite(t)
			for minor := range 100 {
				s.Registry.Publish("hashicorp/null", fmt.Sprintf("%d.0.0", minor/10))
				s.Registry.PublishModule("acme/net/aws", fmt.Sprintf("1.%d.0", minor),
					map[string]string{"main.tf": clitest.Need(fmt.Sprintf("hashicorp/null %d.0.0", minor/10))})
			}
			s.Repo.Write("main.tf", fmt.Sprintf("@need hashicorp/null %s\n@call net \"acme/net/aws\"; version = %q",
				test.needs, test.called))
			s.Repo.Write(lockfile.Name, "@lock hashicorp/null 3.2.1")
			remedy := s.Finds("empty-intersection", "--online").Findings[0].Remedy
			if test.want == "" && strings.Contains(remedy, "nearest") ||
				test.want != "" && !strings.Contains(remedy, `"`+test.want+`", the nearest`) {
				t.Errorf("want %s: %s", test.want, remedy)
			}
		})
	}
}
