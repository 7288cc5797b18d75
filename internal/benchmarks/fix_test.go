//go:build linux || darwin

package benchmarks

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// BenchmarkFixAgainstProvidersLock creates the same locks both ways, from nothing, and reports how many times as fast
// fix is.
func BenchmarkFixAgainstProvidersLock(b *testing.B) {
	const roots, atOnce, packageSize, latency = 50, 2, 4 << 20, 20 * time.Millisecond
	program, err := exec.LookPath("terraform")
	if err != nil {
		b.Skip(err)
	}
	lockaudit := built(b)
	registry, platforms := registrytest.Start(b), []platform.Platform{clitest.Linux, clitest.Mac, clitest.Windows}
	for _, provider := range []string{"acme/cloud", "acme/dns", "acme/keys"} {
		registry.PublishRelease(registrytest.Release{
			Provider: provider, Version: "1.0.0", Platforms: platforms, Build: registrytest.Build{Padding: packageSize},
		})
	}
	registry.SetLatency(latency)
	lockArgs := []string{"providers", "lock"}
	for _, on := range platforms {
		lockArgs = append(lockArgs, "-platform="+string(on))
	}
	run := func(dir, program string, args ...string) {
		if output, err := (clitest.Engine{Env: registry.Env()}).Exec(dir, program, args...); err != nil {
			b.Errorf("%v\n%s", err, output)
		}
	}
	// measure returns the time and the requests that it takes to lock a fresh repository, and the lock of one root.
	measure := func(lock func(top string)) (time.Duration, int, []byte) {
		top := b.TempDir()
		for i := range roots {
			clitest.WriteFile(b, filepath.Join(top, fmt.Sprint(i), "main.tf"),
				"terraform {\n  backend \"local\" {}\n}\n"+clitest.Need("acme/cloud ~> 1.0; acme/dns; acme/keys"))
		}
		registry.ForgetRequests()
		start := time.Now()
		lock(top)
		took := time.Since(start)
		content, err := os.ReadFile(filepath.Join(top, fmt.Sprint(roots-1), lockfile.Name))
		clitest.Must(b, err)
		return took, len(registry.Requests("")), content
	}

	for b.Loop() {
		ourTime, ourRequests, ours := measure(func(top string) {
			run(top, lockaudit, "fix", "--cache-dir", b.TempDir(), clitest.PlatformFlag(platforms...))
		})
		theirTime, theirRequests, theirs := measure(func(top string) {
			parallel.Each(atOnce, roots, func(i int) { run(filepath.Join(top, fmt.Sprint(i)), program, lockArgs...) })
		})
		if !bytes.Equal(ours, theirs) {
			b.Fatalf("fix wrote\n%s\nand the engine\n%s", ours, theirs)
		}
		b.ReportMetric(ourTime.Seconds(), "fix-s")
		b.ReportMetric(theirTime.Seconds(), "engine-s")
		b.ReportMetric(float64(ourRequests), "fix-requests")
		b.ReportMetric(float64(theirRequests), "engine-requests")
		b.ReportMetric(theirTime.Seconds()/ourTime.Seconds(), "times-as-fast")
	}
}
