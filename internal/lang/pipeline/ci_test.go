package pipeline_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestRead(t *testing.T) {
	const workflow = ".github/workflows/plan.yaml"
	for _, c := range []struct{ file, content, want string }{
		{workflow, "with:\n  terraform_version: 1.9.8 # as in prod\n", "terraform 1.9.8 at 2:22, binding"},
		{workflow, "\ufeffwith:\r\n  tofu_version: '1.9.1'\r\n", "tofu 1.9.1 at 2:18, binding"},
		{
			workflow, "env:\n  TF: \"1.9.8\"\nwith:\n  terraform_version: ${{ env.TF }}\n",
			"terraform 1.9.8 at 2:8, binding",
		},
		{workflow, "a:\n  TF: 1.9.8\nb:\n  TF: 1.5.7\nterraform_version: ${{ env.TF }}\n", "terraform at 5:20"},
		{workflow, "terraform_version: ~1.9\n", "terraform 1.9 at 1:20"},
		{workflow, "# terraform_version: 1.9.8\n# image: hashicorp/terraform:1.9.8\n", ""},
		{workflow, "- uses: hashicorp/setup-terraform@v3\n", "terraform at 1:34"},
		{workflow, "terraform_version: 1.9.8\nrun: terraform fmt -check\n", ""},
		{".github/actions/tf/action.yml", "terraform_version: 1.9.x\n", "terraform 1.9 at 1:20"},
		{pipeline.GitLabPipeline, "image: hashicorp/terraform:1.9.8\n", "terraform 1.9.8 at 1:28, binding"},
		{pipeline.GitLabPipeline, "image: ghcr.io/opentofu/opentofu:latest\n", "tofu at 1:34"},
		{
			"atlantis.yaml", "projects:\n- terraform_version: v1.9.8\n  dir: ./a/\n",
			"terraform 1.9.8 at 2:22, repo/a, binding",
		},
		{"atlantis.yaml", "projects:\n- terraform_version: v1.9.8\n  dir: a/*\n", "terraform 1.9.8 at 2:22"},
		{"atlantis.yaml", "projects:\n- terraform_version: v1.9.8\n  dir: [\n", "terraform 1.9.8 at 2:22"},
		{
			"atlantis.yaml", "projects:\n- &a\n  dir: a\n  terraform_version: 1.9.8\n- <<: *a\n  dir: b\n- dir: c\n",
			"terraform 1.9.8 at 4:22, repo/a, repo/b, binding",
		},
		{
			"atlantis.yaml",
			"projects:\r\n- dir: a\r\n  terraform_distribution: opentofu\r\n  terraform_version: v1.9.1\r\n",
			"tofu 1.9.1 at 4:22, repo/a, binding",
		},
		{".github/workflows/notes.md", "terraform_version: 1.9.8\n", ""},
	} {
		tree := workspace.New(fstest.MapFS{"repo/" + c.file: {Data: []byte(c.content)}})
		installs := pipeline.ReadInstalls(tree, "repo")
		var got []string
		for _, in := range installs {
			what := strings.TrimSpace(string(in.Engine) + " " + in.VersionText())
			got = append(got, fmt.Sprintf("%s at %d:%d", what, in.Pos.Line, in.Pos.Column))
			got = append(got, in.Projects...)
		}
		if len(installs.CertainVersions()) > 0 {
			got = append(got, "binding")
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q: got %q, want %q", c.content, got, c.want)
		}
	}
}
