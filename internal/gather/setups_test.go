package gather_test

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

func TestOpenTofuReadsTheCodeBesideAStack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		engine string
		files  gathertest.Files
		want   facts.Kind
	}{
		"nothing tells":        {"", gathertest.Files{"main.tf": ""}, facts.Stack},
		"Terraform is named":   {"terraform", gathertest.Files{"main.tf": ""}, facts.Stack},
		"OpenTofu is named":    {"tofu", gathertest.Files{"main.tf": ""}, facts.Kind{}},
		"it wrote the lock":    {"", gathertest.Files{"main.tf": "", ".terraform.lock.hcl": tofuLock}, facts.Kind{}},
		"there is no .tf file": {"tofu", gathertest.Files{}, facts.Stack},
	} {
		opts := gathertest.Options()
		opts.Engine, opts.EngineVersion, c.files["a.tfcomponent.hcl"] = c.engine, "1.11.5", ""
		if got := c.files.Run(t, opts).Roots[0].Kind; got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
