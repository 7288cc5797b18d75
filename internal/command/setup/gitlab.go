package setup

import (
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline/gitlab"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

//go:embed gitlab.yml
var gitlabTemplate string

const (
	gitlabJobFile = ".gitlab/lockaudit.yml"

	// gitlabPipeline is for a project that has none.
	gitlabPipeline = `# These rules put a job that you add in a merge request's pipeline, which decides the merge.
workflow:
  rules:
    - if: ` + inMergeRequest + `
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

include:
  - local: ` + gitlabJobFile + "\n"

	inMergeRequest = `$CI_PIPELINE_SOURCE == "merge_request_event"`
	onBranch       = `$CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH`
	inEither       = inMergeRequest + " || (" + onBranch + ")"
)

// gitlabJob is what differs in the job from one project to another.
type gitlabJob struct {
	name, stage, condition string
	tags                   []string
}

// addGitLabJob plans the job, and a pipeline file that includes it. If there is such a file already, the job is fitted
// to it, and the result tells the user what to add to it.
func (p *Plan) addGitLabJob(from Source, dir string, remarks []string) {
	job := gitlabJob{name: "lockaudit", stage: "test", condition: inMergeRequest}
	if !p.ws.Has(p.top, pipeline.GitLabPipeline) {
		p.add(gitlabJobFile, job.fill(from, dir), remarks...)
		p.add(pipeline.GitLabPipeline, gitlabPipeline,
			"It takes the place of Auto DevOps. If the project's settings name another file, include the job there.")
		return
	}
	config := gitlab.Read(p.ws.Tree, p.top, gitlabJobFile)
	for n := 2; config.Defines(job.name); n++ { // GitLab would merge two jobs of one name
		job.name = "lockaudit-" + strconv.Itoa(n)
	}
	remarks = append(remarks, job.place(config)...)
	tags, needsTags := config.RunnerTags()
	job.tags = tags
	if needsTags && tags == nil {
		remarks = append(remarks, "Every other job has tags. If no runner takes a job without them, give it some.")
	}
	p.add(gitlabJobFile, job.fill(from, dir), remarks...)
	name := p.ws.Show(path.Join(p.top, pipeline.GitLabPipeline))
	left := File{Path: name, Status: Left, Remarks: includeAdvice(config), foreign: true}
	p.result.Files = append(p.result.Files, left)
}

// place chooses the job's stage and pipelines, and says what it chose. Where a merge request has both kinds of
// pipeline, GitLab lets its own alone decide the merge. So the job must not start one beside a branch pipeline.
func (j *gitlabJob) place(config *gitlab.Config) (remarks []string) {
	if len(config.Unread) > 0 {
		remarks = append(remarks, "Not read: "+text.Some(config.Unread, 3)+".")
	}
	requests, branches := config.Runs(gitlab.MergeRequest), config.Runs(gitlab.Branch)
	where := "merge request pipelines"
	switch {
	case requests == gitlab.Maybe && branches != gitlab.No:
		j.condition, where = inEither, "the merge request and branch pipelines that your workflow and jobs start"
	case requests != gitlab.No:
	case config.Admits(gitlab.Branch) != gitlab.No:
		j.condition, where = onBranch, "branch pipelines, since the project has none for merge requests"
	case config.Admits(gitlab.MergeRequest) == gitlab.No:
		remarks = append(remarks, "The workflow's rules start no pipeline for a merge request or its branch. "+
			"The job runs only once you add this to them:", "  - if: "+inMergeRequest)
	}
	j.stage = chooseStage(config.Stages())
	if j.condition == inEither {
		j.stage = gitlab.PostStage
	}
	remarks = append(remarks, "It is in the stage "+j.stage+" of "+where+".")
	if j.stage == gitlab.PostStage {
		remarks = append(remarks, "A job in that stage starts no pipeline, so a change that has none is not audited.")
	}
	if j.condition != inMergeRequest {
		remarks = append(remarks, "In a branch pipeline, the base is the default branch.")
	}
	return remarks
}

// chooseStage returns the stage for checks, among those that a project is known to have.
func chooseStage(stages []string) string {
	switch {
	case slices.Contains(stages, "test"):
		return "test"
	case len(stages) > 0:
		return stages[0]
	}
	return gitlab.PostStage
}

// includeAdvice says how to include the job. A second key include would silently replace the first.
func includeAdvice(config *gitlab.Config) []string {
	const entry = "    - local: " + gitlabJobFile
	switch {
	case config.Includes:
		return nil
	case config.HasInclude:
		return []string{"The job runs only once you add this to its include, which must then be a list:", entry}
	}
	return []string{"The job runs only once you add this to it:", "  include:", entry}
}

// fill returns the text of the job's file.
func (j *gitlabJob) fill(from Source, dir string) string {
	template, tags := gitlabTemplate, make([]string, len(j.tags))
	for i, tag := range j.tags {
		tags[i] = yamlString(tag)
	}
	if len(tags) == 0 {
		template = strings.Replace(template, "  tags: RUNNER_TAGS\n", "", 1)
	}
	return fillTemplate(template, from, dir,
		"JOB_NAME", j.name,
		"STAGE_NAME", yamlString(j.stage),
		"CONDITION", j.condition,
		"RUNNER_TAGS", "["+strings.Join(tags, ", ")+"]",
	)
}

var (
	yamlWord    = lazyregexp.New(`^(\.post|[A-Za-z][\w-]*)$`)
	yamlKeyword = lazyregexp.New(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// yamlString writes a text so that YAML reads it back as that string. Every escape of Go's is one of YAML's too.
func yamlString(s string) string {
	if yamlWord.MatchString(s) && !yamlKeyword.MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}
