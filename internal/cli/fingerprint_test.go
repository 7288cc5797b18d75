package cli_test

import (
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

func TestFingerprintsOutlastMovedLines(t *testing.T) {
	t.Parallel()
	const calls = "@call x \"acme/net/aws\"\n@call y \"acme/net/aws\"\nprovider \"tls\" {}\n"
	s := clitest.NewSite(t)
	s.Use("envs")
	s.Repo.Write("envs/a/x.tf", calls)
	s.Repo.Write("envs/b/x.tf", calls)
	s.Commit()
	prints := func(args ...string) (all []string) {
		for _, f := range s.Audit(args...).Findings {
			all = append(all, f.Fingerprint)
		}
		return slices.Sorted(slices.Values(all))
	}
	before := prints()
	s.Repo.Write("envs/a/x.tf", "\n\n"+calls)
	s.Repo.Dir += "/envs"
	if after := prints(".."); !slices.Equal(before, after) || len(slices.Compact(after)) != len(before) {
		t.Errorf("before %v, after %v", before, after)
	}
}
