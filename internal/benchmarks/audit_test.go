//go:build linux || darwin

package benchmarks

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
)

// auditing audits dir with a cache that starts empty each time, or that is kept.
func auditing(b *testing.B, dir string, warm bool, args ...string) func() float64 {
	cache := b.TempDir()
	audit := program(b, dir, built(b), append(args, "--cache-dir", cache)...)
	if warm {
		audit()
		return audit
	}
	return func() float64 {
		clitest.Must(b, os.RemoveAll(cache))
		return audit()
	}
}

func BenchmarkAuditAgainstTflint(b *testing.B) {
	if _, err := exec.LookPath("tflint"); err != nil {
		b.Skip(err)
	}
	dir := generate(b, 100)
	tflint := program(b, dir, "tflint", "--recursive", "--force", "--only=terraform_required_version",
		"--only=terraform_required_providers",
		"--only=terraform_module_version", "--only=terraform_module_pinned_source")
	cold, warm := auditing(b, dir, false), auditing(b, dir, true)
	for b.Loop() {
		// An audit this short falls wholly into a fast or a slow spell, so a steady median takes more rounds.
		costs := alternate(11, tflint, cold, warm)
		b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-as-fast-cold")
		b.ReportMetric(costs[0].seconds/costs[2].seconds, "times-as-fast-warm")
		b.ReportMetric(costs[0].cpu/costs[1].cpu, "times-the-CPU-cold")
		b.Logf("tflint, cold, warm: %.3f", costs)
	}
}

// BenchmarkAuditAgainstReading sets an audit beside the least that one could cost: listing each folder and reading each
// file, on all cores.
func BenchmarkAuditAgainstReading(b *testing.B) {
	dir := generate(b, 1000)
	var folders []string
	clitest.Must(b, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, name)
		}
		return err
	}))
	reading := func() float64 {
		parallel.Each(parallel.Local(), len(folders), func(i int) {
			entries, err := os.ReadDir(folders[i])
			for _, entry := range entries {
				if err == nil && !entry.IsDir() {
					_, err = os.ReadFile(filepath.Join(folders[i], entry.Name()))
				}
			}
			if err != nil {
				b.Error(err)
			}
		})
		return 0
	}
	for b.Loop() {
		costs := alternate(11, auditing(b, dir, false), reading)
		b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-the-time")
		b.Logf("audit, reading: %.3f", costs)
	}
}

func BenchmarkAuditOfTenTimesTheRoots(b *testing.B) {
	small, large := generate(b, 1000), generate(b, 10_000)
	for b.Loop() {
		costs := alternate(5, auditing(b, small, false), auditing(b, large, false))
		b.ReportMetric(costs[1].seconds/costs[0].seconds, "times-the-time")
		b.ReportMetric(costs[1].megabytes, "peak-MB")
		b.Logf("1,000 roots, 10,000: %.2f", costs)
	}
}

// BenchmarkAuditOfAChange edits the module that every root reaches.
func BenchmarkAuditOfAChange(b *testing.B) {
	dir := generate(b, 1000)
	commitAll(b, dir)
	clitest.WriteFile(b, filepath.Join(dir, "modules/m0/versions.tf"), clitest.Need("hashicorp/aws >= 5.1"))
	for b.Loop() {
		for state, warm := range map[string]bool{"cold": false, "warm": true} {
			costs := alternate(3, auditing(b, dir, warm, "--base=HEAD"), auditing(b, dir, warm))
			b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-the-time-"+state)
			b.Logf("%s, with --base and without: %.2f", state, costs)
		}
	}
}
