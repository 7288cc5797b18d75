//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

// team is 40 locked roots, each of which calls two of 20 modules from git. Half of them have a later release of each.
type team struct {
	forge
	dir   string
	roots []string
}

// searchedRepositories is how many of a team's modules keep the provider from its next major, for 20 more releases.
const searchedRepositories = 3

func newTeam(b *testing.B) team {
	const roots, repositories, releases = 40, 20, 40
	t := team{forge: startForge(b), dir: b.TempDir()}
	t.Publish("acme/cloud", "1.0.0", "2.0.0")
	for n := range repositories {
		t.publish(fmt.Sprint("m", n), releases, func(release int) string {
			if n < searchedRepositories && release < 35 {
				return "~> 1.0"
			}
			return ">= 1.0"
		})
	}
	for n := range roots {
		call := func(m int) string {
			const block = "module \"m%d\" {\n  source  = \"acme/m%[1]d/cloud\"\n  version = \"1.%d.0\"\n}\n"
			return fmt.Sprintf(block, m%repositories, 12+3*(n/repositories))
		}
		code := clitest.Backend + call(n) + call(n+7) + clitest.Need("acme/cloud ~> 1.0")
		t.roots = append(t.roots, filepath.Join(t.dir, fmt.Sprint("r", n)))
		clitest.WriteFile(b, filepath.Join(t.roots[n], "main.tf"), code)
	}
	online(b, t.env(), t.dir, built(b), "fix", "--no-cache")()
	return t
}

// BenchmarkOnlineAgainstInit sets an online audit beside init in each root of a new checkout, with a plugin cache.
// After the audit, upgrade moves the provider across a major, which takes a search of the releases of some modules.
func BenchmarkOnlineAgainstInit(b *testing.B) {
	terraform, err := exec.LookPath("terraform")
	if err != nil {
		b.Skip(err)
	}
	t := newTeam(b)
	engine := func() float64 {
		env := append(t.env(), "TF_PLUGIN_CACHE_DIR="+b.TempDir())
		for _, root := range t.roots {
			online(b, env, root, terraform, "init", "-lockfile=readonly", "-backend=false")()
			clitest.Must(b, os.RemoveAll(filepath.Join(root, ".terraform")))
		}
		return 0
	}
	var cache string
	running := func(args ...string) func() float64 {
		return func() float64 { return online(b, t.env(), t.dir, built(b), append(args, "--cache-dir", cache)...)() }
	}
	warm, upgrade := running("--online", "--strict"), []string{"upgrade", "cloud", "--dry-run"}
	cold := func() float64 {
		cache = b.TempDir()
		return warm()
	}
	for b.Loop() {
		costs := alternate(3, engine, cold, warm, running(upgrade...))
		for i, name := range []string{"cold", "warm", "upgrade"} {
			b.ReportMetric(costs[0].cpu/costs[i+1].cpu, "times-as-fast-"+name)
		}
		cold()
		transfers := t.transfers(t.dir, append(upgrade, "--cache-dir", cache)...)
		b.ReportMetric(transfers/searchedRepositories, "upgrade-transfers-for-a-repository")
		b.Logf("init, cold, warm, upgrade: %.2f", costs)
	}
}

// BenchmarkTagsOfOneRepository audits 100 roots with an empty cache, each on another tag, against a shallow clone of
// each of those tags.
func BenchmarkTagsOfOneRepository(b *testing.B) {
	const tags = 100
	f, dir := startForge(b), b.TempDir()
	f.Publish("acme/cloud", "1.0.0")
	f.publish("m", tags, func(int) string { return ">= 1.0" })
	for n := range tags {
		code := fmt.Sprintf("module \"m\" {\n  source = \"git::%s/m?ref=v1.%d.0\"\n}\n", f.url, n)
		clitest.WriteFile(b, filepath.Join(dir, fmt.Sprint("r", n), "main.tf"), clitest.Backend+code)
	}
	online(b, f.env(), dir, built(b), "fix", "--no-cache")()
	args := []string{"--online", "--strict", "--no-cache"}
	cloning := func() float64 {
		for n := range tags {
			online(b, f.env(), dir, "git", "clone", "--depth=1", fmt.Sprintf("-bv1.%d.0", n), f.url+"/m", b.TempDir())()
		}
		return 0
	}
	for b.Loop() {
		costs := alternate(3, online(b, f.env(), dir, built(b), args...), cloning)
		b.ReportMetric(costs[1].cpu/costs[0].cpu, "times-as-fast")
		b.ReportMetric(f.transfers(dir, args...), "transfers")
		b.Logf("audit, clones: %.2f", costs)
	}
}
