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
	"github.com/lockaudit/lockaudit/lockfile"
)

// BenchmarkUpgradeAgainstTheEngine takes 100 roots across a major both ways, and reports how many times as fast upgrade
// is. The engine gets the edits for nothing. upgrade starts with an empty cache.
func BenchmarkUpgradeAgainstTheEngine(b *testing.B) {
	const roots, shared, atOnce, packageSize, latency = 100, 5, 2, 4 << 20, 20 * time.Millisecond
	program, err := exec.LookPath("terraform")
	if err != nil {
		b.Skip(err)
	}
	lockaudit := built(b)
	registry, platforms := registrytest.Start(b), []platform.Platform{platform.Host, clitest.Mac, clitest.Windows}
	for _, version := range []string{"1.0.0", "2.0.0"} {
		registry.PublishRelease(registrytest.Release{
			Provider:  "acme/cloud",
			Version:   version,
			Platforms: platforms,
			Build:     registrytest.Build{Padding: packageSize},
		})
	}
	lockArgs := []string{"providers", "lock"}
	for _, on := range platforms {
		lockArgs = append(lockArgs, "-platform="+string(on))
	}
	engine := clitest.Engine{Env: registry.Env()}
	run := func(dir, program string, args ...string) {
		if output, err := engine.Exec(dir, program, args...); err != nil {
			b.Errorf("%v\n%s", err, output)
		}
	}
	writeCode := func(top, allowed string) {
		for i := range roots {
			code := fmt.Sprintf(
				"terraform {\n  backend \"local\" {}\n}\nmodule \"m\" {\n  source = \"../modules/%d\"\n}\n", i%shared)
			clitest.WriteFile(b, filepath.Join(top, fmt.Sprint(i), "main.tf"), code+clitest.Need("acme/cloud "+allowed))
			clitest.WriteFile(b, filepath.Join(top, "modules", fmt.Sprint(i%shared), "main.tf"),
				clitest.Need("acme/cloud "+allowed))
		}
	}
	// measure returns the time and the downloads that it takes to move a repository, and the lock file of one root
	// afterwards.
	measure := func(allowed string, move func(top string)) (time.Duration, []registrytest.Request, string) {
		top := b.TempDir()
		registry.SetLatency(0)
		writeCode(top, "~> 1.0")
		run(top, lockaudit, "fix", "--no-cache", clitest.PlatformFlag(platforms...))
		writeCode(top, allowed)
		registry.SetLatency(latency)
		registry.ForgetRequests()
		start := time.Now()
		move(top)
		took := time.Since(start)
		lock, err := os.ReadFile(filepath.Join(top, fmt.Sprint(roots-1), lockfile.Name))
		clitest.Must(b, err)
		return took, registry.Requests(`\.zip$`), string(lock)
	}

	for b.Loop() {
		ourTime, ourDownloads, ours := measure("~> 1.0", func(top string) {
			run(top, lockaudit, "upgrade", "cloud", "--cache-dir", b.TempDir())
		})
		theirTime, theirDownloads, theirs := measure("~> 2.0", func(top string) {
			parallel.Each(atOnce, roots, func(i int) {
				run(filepath.Join(top, fmt.Sprint(i)), program, "init", "-upgrade", "-backend=false")
				run(filepath.Join(top, fmt.Sprint(i)), program, lockArgs...)
			})
		})
		fetched := map[string]int{}
		for _, request := range ourDownloads {
			fetched[request.Path]++
			if fetched[request.Path] > 1 {
				b.Errorf("%s was downloaded twice", request.Path)
			}
		}
		if ours != theirs {
			b.Fatalf("upgrade wrote\n%s\nand the engine\n%s", ours, theirs)
		}
		b.ReportMetric(ourTime.Seconds(), "upgrade-s")
		b.ReportMetric(theirTime.Seconds(), "engine-s")
		b.ReportMetric(float64(len(ourDownloads)), "upgrade-downloads")
		b.ReportMetric(float64(len(theirDownloads)), "engine-downloads")
		b.ReportMetric(theirTime.Seconds()/ourTime.Seconds(), "times-as-fast")
	}
}
