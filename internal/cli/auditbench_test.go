//go:build linux || darwin

package cli

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
)

const benchResource = `resource "aws_sqs_queue" "q%[1]d" {
  for_each      = { for name, queue in var.queues : name => queue if queue.weight > %[2]d }
  name          = "${var.prefix}-${each.key}-%[1]d"
  delay_seconds = each.value.weight > 50 ? 0 : %[2]d
  tags          = merge(var.tags, { Queue = "q%[1]d", Owner = lookup(each.value, "owner", "platform") })

  dynamic "timeouts" {
    for_each = try(each.value.timeouts, [])
    content {
      create = timeouts.value.create
    }
  }

  redrive_policy = <<-EOT
    { "deadLetterTargetArn": "arn:aws:sqs:${var.region}:*:dead-%[1]d", "maxReceiveCount": %[2]d }
  EOT
}

`

// generate writes roots of 20 KB, each calling three of a tenth as many modules. No two files of resources, and no two
// locks, are alike.
func generate(b *testing.B, roots int) string {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 2))
	put := func(name, content string) { write(b, filepath.Join(dir, name), []byte(content)) }
	resources := func(count int) (text string) {
		for range count {
			text += fmt.Sprintf(benchResource, random.Uint64(), random.IntN(100))
		}
		return text
	}
	call := func(up string, n int) string {
		return fmt.Sprintf("module \"m%d\" {\n  source = \"%sm%[1]d\"\n}\n", n, up)
	}
	for n := range roots / 10 {
		put(fmt.Sprintf("modules/m%d/main.tf", n), resources(20))
		put(fmt.Sprintf("modules/m%d/versions.tf", n), needBlock("hashicorp/aws >= 5.0"))
		// Each hundred is a tree of its own, so that a root reaches as many modules at every size.
		if rank := n % 100; rank > 0 {
			put(fmt.Sprintf("modules/m%d/calls.tf", n), call("../", n-rank+rank/2))
		}
	}
	lock := expand(b, "@lock hashicorp/aws 5.31.0\n@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0\n",
		"terraform")
	// As init records them.
	for version, constraints := range map[string]string{
		"5.31.0": ">= 5.0.0, ~> 5.0", "3.2.1": "~> 3.2", "3.6.0": "~> 3.5",
	} {
		lock = strings.Replace(lock, `"`+version+`"`, fmt.Sprintf("%q\n  constraints = %q", version, constraints), 1)
	}
	for n := range roots {
		root, calls := fmt.Sprintf("teams/t%d/r%d/", n%25, n), ""
		for _, m := range random.Perm(roots / 10)[:3] {
			calls += call("../../../modules/", m)
		}
		put(root+"main.tf", calls)
		put(root+"backend.tf",
			fmt.Sprintf("terraform {\n  required_version = \"~> 1.5\"\n  backend \"s3\" { key = %q }\n}\n", root))
		put(root+"versions.tf", needBlock("hashicorp/aws ~> 5.0; hashicorp/null ~> 3.2; hashicorp/random ~> 3.5"))
		put(root+".terraform.lock.hcl", "# "+root+"\n"+lock)
		for part := range 5 {
			put(fmt.Sprintf("%spart%d.tf", root, part), resources(7))
		}
	}
	return dir
}

// cost is the median time of some runs, and the most memory that one has taken.
type cost struct{ seconds, megabytes float64 }

// alternate takes turns between the rivals, so that a slow spell of the machine hits them all.
func alternate(rounds int, rivals ...func() (megabytes float64)) []cost {
	seconds, costs := make([][]float64, len(rivals)), make([]cost, len(rivals))
	for range rounds {
		for i, rival := range rivals {
			start := time.Now()
			costs[i].megabytes = max(costs[i].megabytes, rival())
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
			costs[i].seconds = slices.Sorted(slices.Values(seconds[i]))[len(seconds[i])/2]
		}
	}
	return costs
}

// program runs a command in dir, which must succeed.
func program(b *testing.B, dir, name string, args ...string) func() float64 {
	return func() float64 {
		cmd := exec.CommandContext(b.Context(), name, args...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%.2000s", name, err, output)
		}
		unit := map[string]float64{"linux": 1e3, "darwin": 1e6}[runtime.GOOS]
		return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / unit
	}
}

// built builds the command as users get it. The test's own program is larger, and slower to start.
func built(b *testing.B) string {
	name := filepath.Join(b.TempDir(), "lockaudit")
	program(b, ".", "env", "CGO_ENABLED=0", "go", "build", "-o", name, "../../cmd/lockaudit")()
	return name
}

func commitAll(b *testing.B, dir string) {
	program(b, dir, "sh", "-c",
		"git init -q && git add -A && git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm base")()
}

// auditing audits dir with a cache that starts empty each time, or that is kept.
func auditing(b *testing.B, dir string, warm bool, args ...string) func() float64 {
	cache := b.TempDir()
	audit := program(b, dir, built(b), append(args, "--cache-dir", cache)...)
	if warm {
		audit()
		return audit
	}
	return func() float64 {
		must(b, os.RemoveAll(cache))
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
		b.Logf("tflint, cold, warm: %.3f", costs)
	}
}

// BenchmarkAuditAgainstReading sets an audit beside the least that one could cost: listing each folder and reading each
// file, on all cores.
func BenchmarkAuditAgainstReading(b *testing.B) {
	dir := generate(b, 1000)
	var folders []string
	must(b, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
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
	write(b, filepath.Join(dir, "modules/m0/versions.tf"), []byte(needBlock("hashicorp/aws >= 5.1")))
	for b.Loop() {
		for state, warm := range map[string]bool{"cold": false, "warm": true} {
			costs := alternate(3, auditing(b, dir, warm, "--base=HEAD"), auditing(b, dir, warm))
			b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-the-time-"+state)
			b.Logf("%s, with --base and without: %.2f", state, costs)
		}
	}
}
