package setup

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

func TestTheGitLabJobFitsThePipeline(t *testing.T) {
	t.Setenv("PATH", "") // so no engine is asked for its version
	const (
		plan     = "plan: {script: [x]}\n"
		requests = "workflow: {rules: [{if: $CI_MERGE_REQUEST_IID}]}\n"
		remote   = "include: {component: example.com/a/b@1}\n"
	)
	for _, c := range []struct{ pipeline, job, condition, says string }{
		{plan, "lockaudit test []", onBranch, "  include:\n"},
		{"stages: [check, plan]\n" + plan, "lockaudit check []", onBranch, "none for merge requests"},
		{"apply: {only: [main]}\n", "lockaudit test []", onBranch, ""},
		{requests + plan, "lockaudit test []", inMergeRequest, ""},
		{requests + "plan: {rules: [{changes: ['*.tf']}]}\n", "lockaudit test []", inMergeRequest, ""},
		{plan + "lint: {only: [merge_requests]}\n", "lockaudit test []", inMergeRequest, ""},
		{
			plan + "docs: {only: {refs: [merge_requests], changes: [docs/*]}}\n",
			"lockaudit .post []", inEither, "starts no pipeline",
		},
		{remote + "stages: [test]\n" + plan, "lockaudit .post []", inEither, "Not read: the component example.com"},
		{remote + requests, "lockaudit .post []", inMergeRequest, "add this to its include"},
		{"stages: [\n", "lockaudit .post []", inEither, "Not read: .gitlab-ci.yml (line 1: "},
		{"workflow: {rules: [{if: $CI_COMMIT_TAG}]}\n" + plan, "lockaudit test []", inMergeRequest, "add this to them"},
		{"lockaudit: {script: [x]}\n", "lockaudit-2 test []", onBranch, ""},
		{"plan: {tags: [docker, 'a, b']}\n", "lockaudit test [a, b docker]", onBranch, ""},
		{"a: {tags: [x]}\nb: {tags: [y]}\n", "lockaudit test []", onBranch, "Every other job has tags"},
		{`stages: ["a: #\n\e REVISION FOLDER"]`, "lockaudit a: #\n\x1b REVISION FOLDER []", onBranch, ""},
	} {
		files := gathertest.Files{"a/main.tf": backend, ".lockaudit.hcl": "", pipeline.GitLabPipeline: c.pipeline}
		g := files.Open(t, gather.Options{WorkDir: gathertest.Top})
		p, err := NewPlan(t.Context(), g, Options{Forge: GitLab, Source: Source{Path: "acme/lockaudit"}})
		if err != nil {
			t.Fatal(err)
		}
		var jobs map[string]struct {
			Stage string
			Tags  []string
			Rules []struct{ If string }
		}
		if err := yaml.Unmarshal(p.edits[0].New, &jobs); err != nil || len(jobs) != 1 {
			t.Fatalf("%s: %v in\n%s", path.Base(p.edits[0].Path), err, p.edits[0].New)
		}
		for name, job := range jobs {
			got := fmt.Sprint(name, " ", job.Stage, " ", job.Tags)
			if got != c.job || len(job.Rules) != 1 || job.Rules[0].If != c.condition {
				t.Errorf("got %q with %q, want %q with %q for\n%s", got, job.Rules, c.job, c.condition, c.pipeline)
			}
		}
		said := strings.Join(slices.Concat(p.result.Files[1].Remarks, p.result.Files[2].Remarks), "\n")
		if !strings.Contains(said, c.says) {
			t.Errorf("no %q in\n%s", c.says, said)
		}
	}
}

// GitLab's parser reads these as booleans and numbers, which it refuses for a stage.
func TestYAMLStringQuotesWhatIsNoString(t *testing.T) {
	for _, word := range []string{"on", "No", "null", "1", ".inf", ""} {
		if yamlString(word) == word {
			t.Errorf("%q is not quoted", word)
		}
	}
}
