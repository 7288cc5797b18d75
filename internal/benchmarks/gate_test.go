//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// BenchmarkOnlyChangedAgainstTheFullGate moves one root's lock to another version, and gates that change online with an
// empty cache. An audit of that root alone, with no git and no search, shows the best that any gate could do.
func BenchmarkOnlyChangedAgainstTheFullGate(b *testing.B) {
	const versions, packageSize, latency = 20, 4 << 20, 20 * time.Millisecond
	const address = "registry.terraform.io/hashicorp/aws"
	registry, platforms := registrytest.Start(b), []platform.Platform{clitest.Linux, clitest.Mac, clitest.Windows}
	locks := make([]string, versions)
	for i := range locks {
		release := registrytest.Release{
			Provider:  "hashicorp/aws",
			Version:   fmt.Sprintf("5.%d.0", i),
			Platforms: platforms,
			Build:     registrytest.Build{Padding: packageSize},
		}
		registry.PublishRelease(release)
		hashes := release.Signed()
		for _, on := range platforms {
			hashes = append(hashes, release.Package(on).H1())
		}
		locks[i] = fmt.Sprintf("provider %q {\n  version = %q\n  hashes = [\n", address, release.Version)
		for _, hash := range hashes {
			locks[i] += fmt.Sprintf("    %q,\n", hash)
		}
		locks[i] += "  ]\n}\n"
	}
	dir, lockaudit := generate(b, 1000), built(b)
	names, _ := filepath.Glob(filepath.Join(dir, "teams", "*", "*", lockfile.Name))
	for i, name := range names {
		clitest.WriteFile(b, name, locks[i%versions])
		clitest.WriteFile(b, filepath.Join(filepath.Dir(name), "versions.tf"), clitest.Need("hashicorp/aws ~> 5.0"))
	}
	commitAll(b, dir)
	clitest.WriteFile(b, names[0], locks[1])
	registry.SetLatency(latency)
	gate := func(flags ...string) func() float64 {
		args := append([]string{"--online", "--strict", "--no-cache", clitest.PlatformFlag(platforms...)}, flags...)
		return online(b, registry.Env(), dir, lockaudit, args...)
	}
	for b.Loop() {
		full, onlyChanged := gate("--base=HEAD"), gate("--base=HEAD", "--only-changed")
		costs := alternate(5, full, onlyChanged, gate("--root", filepath.Dir(names[0])))
		b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-as-fast")
		b.ReportMetric(costs[0].seconds/costs[2].seconds, "times-as-fast-at-best")
		for name, run := range map[string]func() float64{"full": full, "only-changed": onlyChanged} {
			registry.ForgetRequests()
			run()
			b.ReportMetric(float64(len(registry.Requests(`\.zip$`))), name+"-downloads")
		}
		b.Logf("full, only changed, that root alone: %.2f", costs)
	}
}
