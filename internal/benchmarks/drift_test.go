package benchmarks

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

func driftHash(scheme string, of ...string) string {
	sum := sha256.Sum256(fmt.Append(nil, of))
	if scheme == "zh" {
		return fmt.Sprintf("zh:%x", sum)
	}
	return scheme + ":" + base64.StdEncoding.EncodeToString(sum[:])
}

var driftPlatforms = text.Strings(platform.Common())

// driftProvider has as many hashes as one from a public registry.
func driftProvider(name, version, on string) snapshot.Provider {
	p := snapshot.Provider{
		Address:   "registry.terraform.io/hashicorp/" + name,
		Locked:    version,
		Selected:  version,
		Installed: []string{version},
		Package: snapshot.Package{
			Version: version, Platform: on, Hash: lockfile.Hash(driftHash("h1", name, version, on)),
		},
	}
	for _, each := range driftPlatforms {
		p.Hashes = append(p.Hashes, lockfile.Hash(driftHash("h1", name, version, each)))
	}
	for n := range 12 {
		p.Hashes = append(p.Hashes, lockfile.Hash(driftHash("zh", name, version, fmt.Sprint(n))))
	}
	return p
}

// driftMachine has four providers and three modules in each root. Every tenth root has drift.
func driftMachine(machine, roots int) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Label: "runner", Platform: driftPlatforms[machine], Searched: []string{"."}}
	for n := range roots {
		r := snapshot.Root{
			Path:          fmt.Sprintf("teams/t%d/stack%d", n%25, n),
			Engine:        lockfile.Terraform,
			EngineVersion: "1.15.5",
			Lock:          snapshot.LockCommitted,
		}
		for _, name := range []string{"aws", "null", "random", "tls"} {
			r.Providers = append(r.Providers, driftProvider(name, fmt.Sprintf("5.%d.0", n%22), s.Platform))
		}
		for line, name := range []string{"dns", "eks", "net"} {
			version := "1.4.0"
			if name == "net" && n%10 == 0 && (machine+n/10)%5 == 0 {
				version = "1.0.0"
			}
			r.Modules = append(r.Modules, snapshot.Module{
				Call:       "module." + name,
				Kind:       source.Registry,
				Source:     "acme/" + name + "/aws",
				Constraint: "~> 1.0",
				Pin:        source.Range,
				File:       r.Path + "/main.tf",
				Line:       3 + 5*line,
				Installed:  true,
				Version:    version,
				Hash:       driftHash("m1", name, version),
			})
		}
		s.Roots = append(s.Roots, r)
	}
	return s
}

// BenchmarkDrift runs the whole command, from the files to three formats. If its time is linear, its MB/s stay level.
// peak-MB is all that the process has had from the system so far, so the sizes rise.
func BenchmarkDrift(b *testing.B) {
	for _, size := range []struct{ machines, roots int }{{5, 100}, {5, 1000}, {50, 100}, {50, 1000}} {
		b.Run(fmt.Sprintf("%dx%d", size.machines, size.roots), func(b *testing.B) {
			dir, total := b.TempDir(), 0
			for n := range driftPlatforms {
				var file bytes.Buffer
				clitest.Must(b, driftMachine(n, size.roots).WriteJSON(&file))
				for machine := n; machine < size.machines; machine += len(driftPlatforms) {
					clitest.WriteFile(b, filepath.Join(dir, fmt.Sprint(machine, ".json")), file.String())
					total += file.Len()
				}
			}
			b.SetBytes(int64(total))
			for b.Loop() {
				args := []string{"drift", dir, "--format", "json=-", "--format", "html=-"}
				if exit := cli.Run(b.Context(), args, io.Discard, io.Discard); exit != cli.ExitFound {
					b.Fatal(exit)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(total)/1e6, "input-MB")
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			if memory.Sys > 500e6 {
				b.Errorf("it took %d MB", memory.Sys/1e6)
			}
		})
	}
}
