//go:build linux || darwin

package benchmarks

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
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
	put := func(name, content string) { clitest.WriteFile(b, filepath.Join(dir, name), content) }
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
		put(fmt.Sprintf("modules/m%d/versions.tf", n), clitest.Need("hashicorp/aws >= 5.0"))
		// Each hundred is a tree of its own, so that a root reaches as many modules at every size.
		if rank := n % 100; rank > 0 {
			put(fmt.Sprintf("modules/m%d/calls.tf", n), call("../", n-rank+rank/2))
		}
	}
	lock := clitest.Expand(b, "@lock hashicorp/aws 5.31.0\n@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0\n",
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
		put(root+"versions.tf", clitest.Need("hashicorp/aws ~> 5.0; hashicorp/null ~> 3.2; hashicorp/random ~> 3.5"))
		put(root+".terraform.lock.hcl", "# "+root+"\n"+lock)
		for part := range 5 {
			put(fmt.Sprintf("%spart%d.tf", root, part), resources(7))
		}
	}
	return dir
}
