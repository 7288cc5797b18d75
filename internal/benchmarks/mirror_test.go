//go:build linux || darwin

package benchmarks

import (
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
)

// BenchmarkMirrorAgainstProvidersMirror fills a packed mirror for the same roots both ways, from nothing, and reports
// how many times as fast lockaudit is. It fails if a second run asks for anything.
func BenchmarkMirrorAgainstProvidersMirror(b *testing.B) {
	const roots, atOnce, packageSize, latency = 100, 2, 4 << 20, 20 * time.Millisecond
	program, err := exec.LookPath("terraform")
	if err != nil {
		b.Skip(err)
	}
	lockaudit, registry, top := built(b), registrytest.Start(b), b.TempDir()
	for _, provider := range []string{"acme/cloud", "acme/dns", "acme/keys"} {
		for _, version := range []string{"1.0.0", "2.0.0"} {
			registry.PublishRelease(registrytest.Release{
				Provider: provider, Version: version, Platforms: []platform.Platform{platform.Host},
				Build: registrytest.Build{Padding: packageSize},
			})
		}
	}
	run := func(dir, program string, args ...string) {
		if output, err := (clitest.Engine{Env: registry.Env()}).Exec(dir, program, args...); err != nil {
			b.Errorf("%v\n%s", err, output)
		}
	}
	for i := range roots {
		needs := fmt.Sprintf("acme/cloud ~> %d.0; acme/dns ~> %d.0; acme/keys ~> %[1]d.0", 1+i%2, 1+i/2%2)
		clitest.WriteFile(b, filepath.Join(top, fmt.Sprint(i), "main.tf"), clitest.Backend+clitest.Need(needs))
	}
	run(top, lockaudit, "fix", "--no-cache")
	registry.SetLatency(latency)
	measure := func(fill func()) (seconds float64, requests int) {
		registry.ForgetRequests()
		start := time.Now()
		fill()
		return time.Since(start).Seconds(), len(registry.Requests(""))
	}

	for b.Loop() {
		ours, theirs, cache := b.TempDir(), b.TempDir(), b.TempDir()
		mirror := func() { run(top, lockaudit, "mirror", ours, "--packed", "--cache-dir", cache) }
		ourTime, ourRequests := measure(mirror)
		secondTime, secondRequests := measure(mirror)
		theirTime, theirRequests := measure(func() {
			parallel.Each(atOnce, roots, func(i int) { // each into its own folder, or two would write one file
				into := filepath.Join(theirs, fmt.Sprint(i))
				run(filepath.Join(top, fmt.Sprint(i)), program, "providers", "mirror", into)
				clitest.Must(b, os.RemoveAll(into))
			})
		})
		if secondRequests > 0 {
			b.Errorf("a second run made %d requests", secondRequests)
		}
		b.ReportMetric(ourTime, "mirror-s")
		b.ReportMetric(secondTime, "second-run-s")
		b.ReportMetric(theirTime, "engine-s")
		b.ReportMetric(float64(ourRequests), "mirror-requests")
		b.ReportMetric(float64(theirRequests), "engine-requests")
		b.ReportMetric(theirTime/ourTime, "times-as-fast")
	}
}
