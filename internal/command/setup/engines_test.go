package setup

import (
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestEachRootGetsItsOwnProjectsVersion(t *testing.T) {
	const projects = "projects:\n- dir: a\n  terraform_version: v1.9.8\n- dir: b\n  terraform_version: v1.5.7\n"
	tree := workspace.New(fstest.MapFS{"repo/atlantis.yaml": {Data: []byte(projects)}})
	pipelines := pipeline.ReadInstalls(tree, "repo")
	for dir, want := range map[string]string{"repo/a": "1.9.8", "repo/b": "1.5.7", "repo/c": ""} {
		c := statedVersion(&facts.Root{Setup: facts.Setup{Dir: dir}}, lockfile.Terraform, "repo", pipelines)
		got := ""
		if c.hasVersion() {
			got = c.version.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}

func TestChooseEngines(t *testing.T) {
	const atlantis = "projects:\n- dir: a\n  terraform_version: v1.9.8\n- dir: b\n  terraform_version: v1.9.8\n"
	onPath := facts.Engine{Version: constraint.Version{Major: 1, Minor: 12}, Source: facts.FromBinary}
	for _, test := range []struct {
		name     string
		engine   facts.Engine
		required map[string]string // the required_version of each root
		pipeline string
		want     string // for the last root
	}{
		{
			name:     "nothing shows a version",
			required: map[string]string{"a": ">= 1.0"},
			want:     "Terraform (nothing shows its version: add engine_version)",
		},
		{
			name:     "the flag before a pipeline",
			engine:   facts.Engine{Version: onPath.Version, Source: facts.FromFlag},
			required: map[string]string{"a": ">= 1.0"},
			pipeline: atlantis,
			want:     "Terraform 1.12.0 (from --engine-version)",
		},
		{
			name:     "a pipeline before the binary",
			engine:   onPath,
			required: map[string]string{"a": ">= 1.0"},
			pipeline: atlantis,
			want:     "Terraform 1.9.8 (from atlantis.yaml)",
		},
		{
			name:     "an exact required_version that excludes the pipeline's",
			required: map[string]string{"a": "1.5.7"},
			pipeline: atlantis,
			want:     "Terraform 1.5.7 (from required_version)",
		},
		{
			name:     "a range that excludes the pipeline's",
			engine:   onPath,
			required: map[string]string{"a": ">= 1.10"},
			pipeline: atlantis,
			want:     "Terraform (with no version, since required_version in a excludes the 1.9.8 of atlantis.yaml)",
		},
		{
			name:     "the majority",
			required: map[string]string{"a": "1.5.7", "b": "1.5.7", "c": ">= 1.0"},
			want:     "Terraform 1.5.7 (from the other roots)",
		},
		{
			name:     "half is no majority",
			engine:   onPath,
			required: map[string]string{"a": "1.5.7", "c": ">= 1.0"},
			want:     "Terraform 1.12.0 (from this machine's PATH: change it if CI uses another)",
		},
		{
			name:     "a binary that required_version excludes",
			engine:   onPath,
			required: map[string]string{"a": "< 1.6"},
			want:     "Terraform (nothing shows its version: add engine_version)",
		},
	} {
		files := gathertest.Files{"atlantis.yaml": test.pipeline}
		for dir, required := range test.required {
			files[dir+"/main.tf"] = requiring(required)
		}
		g := files.Open(t, gathertest.Options())
		roots, err := g.Roots(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range roots {
			r.Engine = test.engine
			r.Engine.Name = lockfile.Terraform
		}
		choices := chooseEngines(g.Workspace, "repo", roots)
		if got := choices[len(choices)-1].describe(); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}
