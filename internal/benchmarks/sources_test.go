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

// BenchmarkOCIAgainstInit has fix and OpenTofu's init each write the lock files of roots whose modules and providers
// are all in an OCI registry. The engine downloads the modules for lockaudit too, so one root is the hardest case.
func BenchmarkOCIAgainstInit(b *testing.B) {
	const packages, calls, atOnce, packageSize, latency = 12, 4, 2, 4 << 20, 20 * time.Millisecond
	tofu, err := exec.LookPath("tofu")
	if err != nil {
		b.Skip(err)
	}
	lockaudit, registry := built(b), registrytest.Start(b)
	registry.Configure(registrytest.OCIMirror(registry.SecureHost(), ""))
	for i := range packages {
		provider := fmt.Sprint("acme/p", i%3)
		registry.PushRelease(registrytest.Release{
			Provider: provider, Version: "1.0.0", Platforms: []platform.Platform{platform.Host},
			Build: registrytest.Build{Padding: packageSize},
		})
		registry.PushModule(fmt.Sprint("acme/m", i), "v1", map[string]string{"main.tf": clitest.Need(provider)})
	}
	registry.SetLatency(latency)
	run := func(dir, program string, args ...string) {
		if output, err := (clitest.Engine{Env: registry.Env()}).Exec(dir, program, args...); err != nil {
			b.Errorf("%v\n%s", err, output)
		}
	}
	for _, roots := range []int{1, 50} {
		b.Run(fmt.Sprint(roots, "-roots"), func(b *testing.B) {
			generate := func() string {
				top := b.TempDir()
				for i := range roots {
					text := []byte(clitest.Backend)
					for n := range calls {
						const call = "module \"m%d\" { source = \"oci://%s/oci/acme/m%d?tag=v1\" }\n"
						text = fmt.Appendf(text, call, n, registry.SecureHost(), (i+n)%packages)
					}
					clitest.WriteFile(b, filepath.Join(top, fmt.Sprint(i), "main.tf"), string(text))
				}
				return top
			}
			for b.Loop() {
				costs := alternate(3, func() float64 {
					run(generate(), lockaudit, "fix", "--no-cache", "--engine=tofu")
					return 0
				}, func() float64 {
					top := generate()
					parallel.Each(atOnce, roots, func(i int) {
						run(filepath.Join(top, fmt.Sprint(i)), tofu, "init", "-backend=false")
					})
					clitest.Must(b, os.RemoveAll(top))
					return 0
				})
				b.ReportMetric(costs[0].seconds, "fix-s")
				b.ReportMetric(costs[1].seconds/costs[0].seconds, "times-as-fast")
			}
		})
	}
}
