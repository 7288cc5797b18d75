//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

const benchRootHCL = `locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
%s}

remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "state-${local.env.locals.name}", key = "${path_relative_to_include()}/terraform.tfstate" }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = "provider \"cloud\" {\n  region = \"${local.env.locals.name}\"\n}\n"
}
`

const benchUnit = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "${get_repo_root()}/modules/m%d"
}

%s
`

// unitShape writes what a repository of so many units has of its own, and returns the end of each unit's file.
type unitShape func(units int, put func(name, content string)) func(unit int) string

// dependingOn returns the blocks of a unit that reads the outputs of others.
func dependingOn(others ...int) string {
	var blocks, inputs strings.Builder
	for _, other := range others {
		fmt.Fprintf(&blocks, "dependency \"u%d\" {\n  config_path = \"../u%[1]d\"\n}\n", other)
		fmt.Fprintf(&inputs, "  id%d = dependency.u%[1]d.outputs.id\n", other)
	}
	return blocks.String() + "inputs = {\n" + inputs.String() + "}"
}

// graphShape is the shape of units that differ only in which others they depend on.
func graphShape(others func(unit, units int) []int) unitShape {
	return func(units int, _ func(name, content string)) func(int) string {
		return func(unit int) string { return dependingOn(others(unit, units)...) }
	}
}

var unitShapes = map[string]unitShape{
	"layers": graphShape(func(unit, units int) (others []int) {
		if width := units / 10; unit >= width {
			for _, step := range []int{0, 1, width / 2} {
				others = append(others, (unit/width-1)*width+(7*unit+step)%width)
			}
		}
		return others
	}),
	"chain": graphShape(func(unit, _ int) []int { return []int{unit - 1}[:min(unit, 1)] }),
	"star": graphShape(func(unit, units int) (others []int) {
		for other := 1; unit == 0 && other < units; other++ {
			others = append(others, other)
		}
		return others
	}),
	// Each unit takes its own row of a table that has one for every unit.
	"table": func(units int, put func(name, content string)) func(int) string {
		var rows strings.Builder
		for unit := range units {
			fmt.Fprintf(&rows, "u%d:\n  size: %[1]d\n  zones: [a, b]\n", unit)
		}
		put("live/units.yaml", rows.String())
		return func(int) string {
			return "locals {\n  units = yamldecode(file(\"../units.yaml\"))\n}\n" +
				"inputs = local.units[basename(get_terragrunt_dir())]"
		}
	},
	"large-parent": func(_ int, put func(name, content string)) func(int) string {
		var locals strings.Builder
		for i := range 200 {
			fmt.Fprintf(&locals, "  v%d = merge({ name = \"${local.env.locals.name}-%[1]d\" }, { size = %[1]d })\n", i)
		}
		put("root.hcl", fmt.Sprintf(benchRootHCL, locals.String()))
		return func(int) string { return "" }
	},
}

// generateUnits writes units of one shape, which take ten modules as their sources and lock acme/cloud 1.0.0.
func generateUnits(b *testing.B, shape unitShape, units int) string {
	dir := b.TempDir()
	put := func(name, content string) { clitest.WriteFile(b, filepath.Join(dir, name), content) }
	put(".lockaudit.hcl", "engine = \"terraform\"\nengine_version = \"1.9.8\"\nplatforms = [\"linux_amd64\"]\n")
	put("root.hcl", fmt.Sprintf(benchRootHCL, ""))
	put("live/env.hcl", "locals {\n  name = \"prod\"\n}\n")
	for m := range 10 {
		put(fmt.Sprintf("modules/m%d/main.tf", m), clitest.Need("acme/cloud ~> 1.0"))
	}
	lock := strings.Replace(clitest.Expand(b, "@lock acme/cloud 1.0.0\n", "terraform"),
		`"1.0.0"`, "\"1.0.0\"\n  constraints = \"~> 1.0\"", 1)
	endOf := shape(units, put)
	for unit := range units {
		put(fmt.Sprintf("live/u%d/terragrunt.hcl", unit), fmt.Sprintf(benchUnit, unit%10, endOf(unit)))
		put(fmt.Sprintf("live/u%d/%s", unit, lockfile.Name), lock)
	}
	commitAll(b, dir)
	return dir
}

// editAll adds a comment to the files that fit a pattern.
func editAll(b *testing.B, dir, pattern string) {
	names, _ := filepath.Glob(filepath.Join(dir, pattern))
	for _, name := range names {
		clitest.WriteFile(b, name, clitest.ReadFile(b, name)+"# edited\n")
	}
}

// undoEdits takes the files back to the commit.
func undoEdits(b *testing.B, dir string) { program(b, dir, "git", "checkout", "-q", ".")() }

func BenchmarkAuditOfTenTimesTheUnits(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(unitShapes)) {
		b.Run(name, func(b *testing.B) {
			var audits []func() float64
			for _, units := range []int{100, 1000, 10_000} {
				audits = append(audits, auditing(b, generateUnits(b, unitShapes[name], units), false, "--strict"))
			}
			for b.Loop() {
				costs := alternate(3, audits...)
				b.ReportMetric(costs[1].cpu/costs[0].cpu, "times-the-CPU-at-1000")
				b.ReportMetric(costs[2].cpu/costs[1].cpu, "times-the-CPU-at-10000")
				b.Logf("100 units, 1,000, 10,000: %.2f", costs)
			}
		})
	}
}

// BenchmarkReviewsAgainstAnAudit times the commands that compare with a commit, for changes that reach one root, a
// tenth of them, and all.
func BenchmarkReviewsAgainstAnAudit(b *testing.B) {
	units, roots := generateUnits(b, unitShapes["layers"], 1000), generate(b, 1000)
	commitAll(b, roots)
	for _, c := range []struct{ name, dir, edited string }{
		{"units/leaf", units, "live/u999/terragrunt.hcl"},
		{"units/bottom-layer", units, "live/u??/terragrunt.hcl"},
		{"units/module", units, "modules/m0/main.tf"},
		{"units/parent", units, "root.hcl"},
		{"roots/one", roots, "teams/t0/r0/main.tf"},
		{"roots/module-of-all", roots, "modules/m0/main.tf"},
	} {
		b.Run(c.name, func(b *testing.B) {
			editAll(b, c.dir, c.edited)
			defer undoEdits(b, c.dir)
			run := func(args ...string) func() float64 { return auditing(b, c.dir, true, args...) }
			affected := program(b, c.dir, built(b), "affected", "--base=HEAD")
			for b.Loop() {
				costs := alternate(7, run(), affected, run("--base=HEAD", "--only-changed"), run("--base=HEAD"))
				b.ReportMetric(costs[1].cpu/costs[0].cpu, "affected/audit")
				b.ReportMetric(costs[2].cpu/costs[0].cpu, "only-changed/audit")
				b.ReportMetric(costs[2].cpu/costs[3].cpu, "only-changed/full-gate")
			}
		})
	}
}

// BenchmarkUpgradeOfUnitsAgainstAnAudit takes 1,000 units across a major, with the packages' hashes in the cache.
func BenchmarkUpgradeOfUnitsAgainstAnAudit(b *testing.B) {
	dir, lockaudit, registry := generateUnits(b, unitShapes["layers"], 1000), built(b), registrytest.Start(b)
	registry.Publish("acme/cloud", "1.0.0", "2.0.0")
	run := func(args ...string) func() float64 { return online(b, registry.Env(), dir, lockaudit, args...) }
	undo := func() float64 {
		undoEdits(b, dir)
		return 0
	}
	for b.Loop() {
		costs := alternate(5, run(), run("upgrade", "cloud"), undo)
		b.ReportMetric(costs[1].cpu/costs[0].cpu, "times-the-CPU")
		b.Logf("audit, upgrade: %.2f", costs[:2])
	}
}
