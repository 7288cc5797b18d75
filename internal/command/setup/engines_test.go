package setup

import (
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestEachRootGetsItsOwnProjectsVersion(t *testing.T) {
	const projects = "projects:\n- dir: a\n  terraform_version: v1.9.8\n- dir: b\n  terraform_version: v1.5.7\n"
	pipelines := pipeline.ReadInstalls(workspace.New(fstest.MapFS{"repo/atlantis.yaml": {Data: []byte(projects)}}),
		"repo")
	for dir, want := range map[string]string{"repo/a": "1.9.8", "repo/b": "1.5.7", "repo/c": ""} {
		c, got := stated(&facts.Root{Setup: facts.Setup{Dir: dir}}, lockfile.Terraform, "repo", pipelines), ""
		if c.known() {
			got = c.version.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}
