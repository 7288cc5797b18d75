package setup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

const backend = "terraform {\n  backend \"local\" {}\n}\n"

// requiring returns a root with a required_version.
func requiring(constraint string) string {
	return backend + fmt.Sprintf("terraform {\n  required_version = %q\n}\n", constraint)
}

func TestNewPlan(t *testing.T) {
	t.Setenv("PATH", "") // so no engine is asked for its version
	for _, test := range []struct {
		name       string
		files      gathertest.Files
		forge      Forge
		want       []string // the status and path of each file
		has, lacks string   // in the remarks and the patch
	}{
		{
			name:  "a new config file",
			files: gathertest.Files{"a/main.tf": requiring("1.9.8"), "b/main.tf": requiring(">= 1.6")},
			want:  []string{"written .lockaudit.hcl"},
			has:   "+engine_version = \"1.9.8\"\n",
		},
		{
			name:  "a version that another root fails with",
			files: gathertest.Files{"a/main.tf": requiring("1.9.8"), "b/main.tf": requiring("< 1.6")},
			want:  []string{"written .lockaudit.hcl"},
			has:   "+root \"a\" {\n+  engine_version = \"1.9.8\"\n",
			lacks: "+engine_version",
		},
		{
			name: "a gap that a setting would close",
			files: gathertest.Files{
				"a/terragrunt.hcl": "terraform {\n  source = get_env(\"SOURCE\")\n}\n",
			},
			want: []string{"written .lockaudit.hcl"},
			has:  `or put env = { SOURCE = "VALUE" } here.`,
		},
		{
			name:  "a job at the top",
			files: gathertest.Files{"a/main.tf": backend, ".lockaudit.hcl": ""},
			forge: GitHub,
			want:  []string{"left .lockaudit.hcl", "written .github/workflows/lockaudit.yml"},
			has:   "uses: acme/lockaudit@main\n",
			lacks: "working-directory",
		},
		{
			name:  "a job beside the only config file",
			files: gathertest.Files{"infra/a/main.tf": backend, "infra/.lockaudit.hcl": ""},
			forge: GitHub,
			want:  []string{"left infra/.lockaudit.hcl", "written .github/workflows/lockaudit.yml"},
			has:   `working-directory: "infra"`,
		},
		{
			name:  "a config file that does not cover every root",
			files: gathertest.Files{"infra/a/main.tf": backend, "infra/.lockaudit.hcl": "", "b/main.tf": backend},
			forge: GitHub,
			want:  []string{"left infra/.lockaudit.hcl", "written .github/workflows/lockaudit.yml"},
			lacks: "working-directory",
		},
		{
			name:  "a folder that the forge would expand",
			files: gathertest.Files{"$x/a/main.tf": backend, "$x/.lockaudit.hcl": ""},
			forge: GitHub,
			want:  []string{"left $x/.lockaudit.hcl", "written .github/workflows/lockaudit.yml"},
			has:   "Make the job run in $x, where the config file is.",
			lacks: "working-directory",
		},
		{
			name:  "a new pipeline",
			files: gathertest.Files{"a/main.tf": backend},
			forge: GitLab,
			want:  []string{"written .lockaudit.hcl", "written .gitlab/lockaudit.yml", "written .gitlab-ci.yml"},
			has:   "+  - local: .gitlab/lockaudit.yml\n",
		},
		{
			name:  "a pipeline without the job",
			files: gathertest.Files{"a/main.tf": backend, ".gitlab-ci.yml": "stages: [test]\n"},
			forge: GitLab,
			want:  []string{"written .lockaudit.hcl", "written .gitlab/lockaudit.yml", "left .gitlab-ci.yml"},
			has:   "The job runs only once you add this to it:",
		},
		{
			name:  "a pipeline with the job",
			files: gathertest.Files{"a/main.tf": backend, ".gitlab-ci.yml": gitlabPipeline},
			forge: GitLab,
			want:  []string{"written .lockaudit.hcl", "written .gitlab/lockaudit.yml", "left .gitlab-ci.yml"},
			lacks: "The job runs only once",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			opts := Options{
				Forge:     test.forge,
				Source:    Source{Path: "acme/lockaudit"},
				Platforms: []platform.Platform{ciPlatform},
			}
			plan, err := NewPlan(t.Context(), test.files.Open(t, gather.Options{WorkDir: gathertest.Top}), opts)
			if err != nil {
				t.Fatal(err)
			}
			var got, texts []string
			for _, f := range plan.Preview().Files {
				got = append(got, string(f.Status)+" "+f.Path)
				texts = append(texts, f.Diff, strings.Join(f.Remarks, "\n"))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			all := strings.Join(texts, "\n")
			if !strings.Contains(all, test.has) || test.lacks != "" && strings.Contains(all, test.lacks) {
				t.Errorf("want %q and no %q in:\n%s", test.has, test.lacks, all)
			}
		})
	}
}
