//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// shapeFolder is a repository that a benchmark writes.
type shapeFolder struct {
	b   *testing.B
	dir string
}

func (f shapeFolder) put(name, content string) {
	clitest.WriteFile(f.b, filepath.Join(f.dir, name), clitest.Expand(f.b, content, lockfile.Terraform))
}

// root writes a root that passes, with more code.
func (f shapeFolder) root(dir, code string) {
	f.put(dir+"/main.tf", clitest.Backend+clitest.Need("hashicorp/null ~> 3.2")+code)
	f.put(dir+"/"+lockfile.Name, "@lock hashicorp/null 3.2.1\n")
}

// roots writes r0, r1 and so on, each with the same code.
func (f shapeFolder) roots(n int, code string) {
	for i := range n {
		f.root(fmt.Sprint("r", i), code)
	}
}

// numbered repeats a text, with the numbers from 0 in the place of its %[1]d.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// floatingCall has a finding of its own wherever it stands.
const floatingCall = "module \"m%[1]d\" {\n  source  = \"acme/m/null\"\n  version = \"~> 1.0\"\n}\n"

// filesWithFindings writes one root with a finding in each of n files.
func filesWithFindings(f shapeFolder, n int) {
	f.root(".", "")
	for i := range n {
		f.put(fmt.Sprintf("f%d.tf", i), fmt.Sprintf(floatingCall, i))
	}
}

// useLocalRegistry starts a registry with what the shapes use, for every program that the benchmark runs.
func useLocalRegistry(b *testing.B) {
	built(b) // while go still finds its cache
	registry := registrytest.Start(b)
	registry.Publish("hashicorp/null", "3.2.1", "3.2.2")
	registry.PublishModule("acme/m/null", "1.0.0", map[string]string{"main.tf": ""})
	registry.Setenv()
}

func BenchmarkFormatsAgainstTheTable(b *testing.B) {
	f := shapeFolder{b, b.TempDir()}
	filesWithFindings(f, 3000)
	formats := []string{"table", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"}
	var runs []func() float64
	for _, format := range formats {
		runs = append(runs, auditing(b, f.dir, true, "--engine-version=1.15.5", "--format", format))
	}
	for b.Loop() {
		costs := alternate(15, runs...)
		for i, format := range formats[1:] {
			b.ReportMetric(costs[i+1].cpu/costs[0].cpu, "times-the-CPU-"+format)
		}
		b.Logf("%s: %.3f", formats, costs)
	}
}

func BenchmarkParityAmongOtherFiles(b *testing.B) {
	for _, program := range []string{"terragrunt", "terraform"} {
		if _, err := exec.LookPath(program); err != nil {
			b.Skip(err)
		}
	}
	useLocalRegistry(b)
	among := func(files int) func() float64 {
		f := shapeFolder{b, b.TempDir()}
		f.put("root.hcl", `inputs = { a = file("data.txt") }`)
		f.put("data.txt", "")
		f.put("modules/app/main.tf", "@need hashicorp/null ~> 3.2\n")
		f.put("live/app/"+lockfile.Name, "@lock hashicorp/null 3.2.1\n")
		f.put("live/app/terragrunt.hcl", `include { path = find_in_parent_folders("root.hcl") }
			terraform { source = "../../modules/app" }`)
		commitAll(b, f.dir)
		for i := range files {
			clitest.WriteFile(b, filepath.Join(f.dir, fmt.Sprintf("src/d%d/f%d.txt", i/100, i)), "")
		}
		return auditing(b, f.dir, true, "parity", "--run-terragrunt", "--engine=terraform")
	}
	small, large := among(0), among(200_000)
	for b.Loop() {
		costs := alternate(5, small, large)
		b.ReportMetric(costs[1].cpu/costs[0].cpu, "times-the-CPU")
		b.Logf("alone, among 200,000 files: %.2f", costs)
	}
}

// answeringEngine stands in for an engine that takes no time, so that what is timed is the work around it.
const answeringEngine = `#!/bin/sh
case $1 in
version) echo '{"terraform_version": "1.15.5"}' ;;
validate) echo '{"format_version": "1.0", "valid": true}' ;;
esac
`

// shapes are inputs in which one command's work could grow with the product of two things that each grow with n.
var shapes = []struct {
	name    string
	n       int
	command string
	write   func(f shapeFolder, n int)
}{
	{"files-junit", 300, "--format=junit", filesWithFindings},
	{"files-pin", 300, "pin --dry-run", filesWithFindings},
	{"calls-in-one-line-pin", 300, "pin --dry-run", func(f shapeFolder, n int) {
		f.root(".", "")
		calls := numbered(n, `"m%[1]d": {"source": "acme/m/null", "version": "~> 1.0"},`)
		f.put("calls.tf.json", `{"module": {`+strings.TrimSuffix(calls, ",")+`}}`)
	}},
	{"roots-why", 300, "why null", func(f shapeFolder, n int) { f.roots(n, "") }},
	{"roots-parity", 50, "parity --fail-on=never", func(f shapeFolder, n int) { f.roots(n, "") }},
	{"roots-validate", 50, "upgrade null --dry-run --validate", func(f shapeFolder, n int) { f.roots(n, "") }},
	{"comments", 200, "check", func(f shapeFolder, n int) {
		f.roots(n, "# lockaudit:ignore module-unlocked,stale-selection why\n"+fmt.Sprintf(floatingCall, 0))
	}},
	{"ignore-blocks-upgrade", 200, "upgrade null --dry-run", func(f shapeFolder, n int) {
		f.roots(n, "")
		f.put(".lockaudit.hcl", numbered(n, "ignore \"stale-selection\" {\npaths = [\"r%[1]d\"]\nreason = \"a\"\n}\n"))
	}},
	{"root-blocks", 200, "check", func(f shapeFolder, n int) {
		f.roots(n, "")
		f.put(".lockaudit.hcl", "exclude = ["+numbered(n, `"x%[1]d/**",`)+"]\n"+
			numbered(n, "root \"r%[1]d\" { engine_version = \"1.9.0\" }\n"))
	}},
	{"gitignore", 200, "check", func(f shapeFolder, n int) {
		f.roots(n, "")
		f.put(".gitignore", numbered(n, "r%[1]d/out\n*.x%[1]d\nbuild%[1]d/\n"))
	}},
}

func BenchmarkTenTimesTheShape(b *testing.B) {
	useLocalRegistry(b)
	bin := b.TempDir()
	clitest.Must(b, os.WriteFile(filepath.Join(bin, "terraform"), []byte(answeringEngine), 0o755))
	b.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			ofSize := func(n int) func() float64 {
				f := shapeFolder{b, b.TempDir()}
				shape.write(f, n)
				commitAll(b, f.dir)
				return auditing(b, f.dir, true, strings.Fields(shape.command)...)
			}
			small, large := ofSize(shape.n), ofSize(10*shape.n)
			for b.Loop() {
				costs := alternate(3, small, large)
				b.ReportMetric(costs[1].cpu/costs[0].cpu, "times-the-CPU")
				b.ReportMetric(costs[1].cpu, "cpu-s")
			}
		})
	}
}
