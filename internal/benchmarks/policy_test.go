//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
)

// BenchmarkAuditWithAPolicy audits offline with the sample policy, and with an empty config file.
// Each root also gets two remote calls. No date is in the cache, so each release is a gap, which is the most work that
// a policy can make.
func BenchmarkAuditWithAPolicy(b *testing.B) {
	const calls = `@call vpc "terraform-aws-modules/vpc/aws"; version = "5.%d.0"
@call net "git@git.example.com:platform/network.git?ref=v2.%[1]d.0"
`
	dir := generate(b, 1000)
	roots, _ := filepath.Glob(filepath.Join(dir, "teams", "*", "*"))
	for i, root := range roots {
		clitest.WriteFile(b, filepath.Join(root, "remote.tf"), clitest.Expand(b, fmt.Sprintf(calls, i%20), "terraform"))
	}
	clitest.WriteFile(b, filepath.Join(dir, config.Name), "")
	policy, err := filepath.Abs("../../testdata/config/format-1-policy.hcl")
	clitest.Must(b, err)
	for b.Loop() {
		for state, warm := range map[string]bool{"cold": false, "warm": true} {
			costs := alternate(31, auditing(b, dir, warm, "--engine-version=1.15.5", "--config", policy),
				auditing(b, dir, warm, "--engine-version=1.15.5"))
			b.ReportMetric(costs[0].seconds/costs[1].seconds, "times-the-time-"+state)
			b.Logf("%s, with the policy and without: %.3f", state, costs)
		}
	}
}
