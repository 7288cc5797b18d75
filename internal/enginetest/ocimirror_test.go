package enginetest

import (
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestAnOCIMirrorAgreesWithRealEngines(t *testing.T) {
	own, other := clitest.Widget.Package(platform.Host), clitest.Widget.Package(clitest.Elsewhere)
	both := []lockfile.Hash{own.H1(), own.ZH()}
	sound := func(*ocispec.Index) {}
	tests := []struct {
		name   string
		hashes []lockfile.Hash
		edit   func(*ocispec.Index) // nil if the release is not pushed
	}{
		{"h1 and zh", both, sound},
		{"h1", both[:1], sound},
		{"zh", both[1:], sound},
		{"another platform's", []lockfile.Hash{other.H1(), other.ZH()}, sound},
		{"not pushed", both, nil},
		{"no artifact type", both, func(index *ocispec.Index) { index.ArtifactType = "" }},
		{"a container image", both, func(index *ocispec.Index) { index.Manifests[0].ArtifactType = "" }},
		{"no platform", both, func(index *ocispec.Index) { index.Manifests[1].Platform = nil }},
		{"only another platform", both, func(index *ocispec.Index) { index.Manifests = index.Manifests[1:] }},
		{"twice", both, func(index *ocispec.Index) { index.Manifests[1] = index.Manifests[0] }},
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				s.Registry.PublishRelease(clitest.Widget)
				if test.edit != nil {
					s.Registry.PushRelease(clitest.Widget, test.edit)
				}
				s.Registry.Configure(registrytest.OCIMirror(s.Registry.SecureHost(), "direct {}"))
				s.Repo.WriteLocked(clitest.Widget, test.hashes...)
				t.Log(checkAgainstInit(s, ".", false))
			})
		}
	})
}

// skipWithoutOCI skips a test for an engine that reads no OCI registry.
func skipWithoutOCI(t *testing.T, e clitest.Engine) {
	if !e.Matches(t, "tofu >= 1.10") {
		t.Skip("it reads no OCI registry")
	}
}

func TestFixBehindAnOCIMirrorWritesWhatInitWould(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		skipWithoutOCI(t, e)
		s := clitest.NewSiteFor(t, e)
		for _, version := range []string{"1.0.0", "1.1.0+a", "2.0.0"} {
			s.Registry.PushRelease(registrytest.Release{Provider: "acme/widget", Version: version})
		}
		s.Registry.Configure(registrytest.OCIMirror(s.Registry.SecureHost(), ""))
		s.Repo.WriteRoot(".", "acme/widget ~> 1.0")
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host))
		ours := s.Repo.Lock(".")
		s.Sh("rm " + lockfile.Name + "; $ENGINE init")
		if theirs := s.Repo.Lock("."); ours != theirs {
			t.Errorf("fix wrote\n%s\nand init\n%s", ours, theirs)
		}
	})
}
