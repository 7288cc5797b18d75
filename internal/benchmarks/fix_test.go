//go:build linux || darwin

package benchmarks

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/flate"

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

// BenchmarkFixOfALargePackage locks one root on three platforms, whose provider is a large Go program: the engine's own
// binary. It also times the least that this could take, which is to inflate and hash packages that are in memory.
func BenchmarkFixOfALargePackage(b *testing.B) {
	terraform, err := exec.LookPath("terraform")
	if err != nil {
		b.Skip(err)
	}
	payload, err := os.ReadFile(terraform)
	clitest.Must(b, err)
	registry, platforms := registrytest.Start(b), []platform.Platform{clitest.Linux, clitest.Mac, clitest.Windows}
	release := registrytest.Release{
		Provider: "acme/cloud", Version: "1.0.0", Platforms: platforms,
		Build: registrytest.Build{Payload: string(payload)},
	}
	registry.PublishRelease(release)
	dir, lockArgs := b.TempDir(), []string{"providers", "lock"}
	clitest.WriteFile(b, filepath.Join(dir, "main.tf"), clitest.Backend+clitest.Need("acme/cloud"))
	for _, on := range platforms {
		lockArgs = append(lockArgs, "-platform="+string(on))
	}
	locking := func(name string, args ...string) func() float64 {
		return func() float64 {
			clitest.Must(b, os.RemoveAll(filepath.Join(dir, lockfile.Name)))
			return online(b, registry.Env(), dir, name, args...)()
		}
	}
	fix := locking(built(b), "fix", "--no-cache", clitest.PlatformFlag(platforms...))
	packed := release.Package(clitest.Linux).Zip()
	for b.Loop() {
		var floors []float64
		costs := alternate(5, fix, locking(terraform, lockArgs...), func() float64 {
			floors = append(floors, float64(len(platforms))*hashingTime(b, packed))
			return 0
		})
		b.ReportMetric(costs[1].cpu/costs[0].cpu, "times-as-fast")
		b.ReportMetric(costs[1].cpu/median(floors), "times-as-fast-at-best")
		b.Logf("fix, providers lock: %.2f", costs[:2])
	}
}

// hashingTime returns the CPU time for the zh and the h1 of a zip.
func hashingTime(b *testing.B, packed []byte) float64 {
	before := cpuOf(syscall.RUSAGE_SELF)
	sha256.Sum256(packed)
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	clitest.Must(b, err)
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	_, _, err = lockfile.HashZip(archive)
	clitest.Must(b, err)
	return cpuOf(syscall.RUSAGE_SELF) - before
}
