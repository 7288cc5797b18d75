//go:build linux || darwin

package benchmarks

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

// cost is the median times of some runs, and the most memory that one has taken.
type cost struct {
	seconds   float64 // on the clock
	cpu       float64 // in seconds, of the programs that a run starts and of theirs
	megabytes float64
}

// alternate takes turns between the rivals, so that a slow spell of the machine hits them all.
func alternate(rounds int, rivals ...func() (megabytes float64)) []cost {
	seconds, cpu, costs := make([][]float64, len(rivals)), make([][]float64, len(rivals)), make([]cost, len(rivals))
	for range rounds {
		for i, rival := range rivals {
			start, spent := time.Now(), cpuOf(syscall.RUSAGE_CHILDREN)
			costs[i].megabytes = max(costs[i].megabytes, rival())
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
			cpu[i] = append(cpu[i], cpuOf(syscall.RUSAGE_CHILDREN)-spent)
			costs[i].seconds, costs[i].cpu = median(seconds[i]), median(cpu[i])
		}
	}
	return costs
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// cpuOf returns the CPU time so far, in seconds, of this process or of its children that have ended.
func cpuOf(who int) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(who, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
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

// online is [program] with the environment of a registry.
func online(b *testing.B, env []string, dir, name string, args ...string) func() float64 {
	return func() float64 {
		if output, err := (clitest.Engine{Env: env}).Exec(dir, name, args...); err != nil {
			b.Fatalf("%s: %v\n%.2000s", name, err, output)
		}
		return 0
	}
}

func commitAll(b *testing.B, dir string) {
	program(b, dir, "sh", "-c",
		"git init -q && git add -A && git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm base")()
}

// binaries is a folder for what [built] builds.
var binaries string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "lockaudit-bench-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }() // a folder left in the system's own does no harm
	binaries = dir
	m.Run()
}

// built returns the command as users get it, and builds it on first use. A test binary is larger, and slower to start.
func built(b *testing.B) string {
	name := filepath.Join(binaries, "lockaudit")
	if !clitest.Exists(name) {
		program(b, ".", "env", "CGO_ENABLED=0", "go", "build", "-o", name, "../../cmd/lockaudit")()
	}
	return name
}
