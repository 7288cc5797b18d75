// Package gitlab reads a project's GitLab CI configuration, as far as it decides which stages and which kinds of
// pipeline the project has. What depends on a file that cannot be read, or on the change at hand, is [Maybe].
package gitlab

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// File is the name of a project's configuration, at the top of its repository.
const File = ".gitlab-ci.yml"

// PostStage is a stage that every configuration has. GitLab creates no pipeline that has jobs only there or in .pre.
const PostStage = ".post"

// Config is a project's .gitlab-ci.yml, merged with the files of the repository that it includes.
type Config struct {
	Unread     []string // the parts that could not be read, each with the cause
	HasInclude bool     // .gitlab-ci.yml has the key include
	Includes   bool     // it includes the file that [Read] was told to skip

	resolver
}

// Read reads the configuration of the repository at top, without the file skip, which is named from the top.
func Read(t *workspace.Tree, top, skip string) *Config {
	l := newLoader(t, top, skip)
	root := l.load(File)
	return &Config{text.Distinct(l.unread), root.get("include") != nil, l.named[skip], resolver{root: root}}
}

// IncludedFiles returns the files of the repository at top that its configuration includes, and those of its child
// pipelines. Some of them may not exist.
func IncludedFiles(t *workspace.Tree, top string) (names []string) {
	l := newLoader(t, top, "")
	c := Config{resolver: resolver{root: l.load(File)}}
	for _, job := range c.jobs() {
		for _, entry := range c.flatten(c.follow(job.get("trigger")).get("include")) {
			l.include(entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.named)) {
		if name != File {
			names = append(names, path.Join(top, name))
		}
	}
	return names
}

// Defines reports whether a job, or any other top-level key, has a name.
func (c *Config) Defines(name string) bool { return c.root.get(name) != nil }

// Stages returns the stages that the project is sure to have, in order, without .pre and .post.
func (c *Config) Stages() (stages []string) {
	if c.root.get("stages") == nil {
		return []string{"build", "test", "deploy"}
	}
	for _, stage := range c.flatten(c.root.get("stages")) {
		if stage.is(scalar) && !isEdgeStage(stage) {
			stages = append(stages, stage.text)
		}
	}
	return stages
}

func isEdgeStage(stage *value) bool { return stage.equals(".pre") || stage.equals(PostStage) }

// RunnerTags reports whether every job names its runners with tags of its own, where a new job would inherit none.
// It returns those tags if all jobs have the same.
func (c *Config) RunnerTags() (tags []string, needed bool) {
	if c.job("default").get("tags") != nil {
		return nil, false
	}
	same := true
	for _, job := range c.jobs() {
		if job.is(opaque) || job.get("trigger") != nil { // a trigger needs no runner
			continue
		}
		var own []string
		for _, tag := range c.flatten(job.get("tags")) {
			if !tag.is(scalar) {
				return nil, false
			}
			own = append(own, tag.text)
		}
		if own == nil {
			return nil, false
		}
		own = text.Distinct(own)
		same = same && (!needed || slices.Equal(tags, own))
		tags, needed = own, true
	}
	if !same {
		return nil, true
	}
	return tags, needed
}

// keywords are the top-level keys that are not jobs.
var keywords = []string{
	"after_script", "before_script", "cache", "default", "image", "include", "services", "stages", "variables",
	"workflow",
}

func (c *Config) jobs() (jobs []*value) {
	for _, name := range slices.Sorted(maps.Keys(c.root.fields)) {
		if strings.HasPrefix(name, ".") || slices.Contains(keywords, name) {
			continue
		}
		if job := c.job(name); job.is(mapping) || job.is(opaque) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// Admits says whether the rules of the workflow let a kind of pipeline start.
func (c *Config) Admits(kind Kind) Answer {
	if rules := c.workflowRules(); rules != nil {
		return c.matchRules(rules, kind)
	}
	return Yes
}

func (c *Config) workflowRules() *value { return c.job("workflow").get("rules") }

// Runs says whether a push to the branch of a merge request starts a kind of pipeline.
func (c *Config) Runs(kind Kind) Answer {
	hasJob := No
	for _, job := range c.jobs() {
		if !isEdgeStage(c.follow(job.get("stage"))) {
			hasJob = max(hasJob, c.jobRuns(job, kind))
		}
	}
	return min(c.Admits(kind), hasJob)
}

// jobRuns says whether a job is in a pipeline that the workflow has admitted.
func (c *Config) jobRuns(job *value, kind Kind) Answer {
	if rules := job.get("rules"); rules != nil {
		return c.matchRules(rules, kind)
	}
	only, except := c.follow(job.get("only")), c.follow(job.get("except"))
	runs := Yes
	if only != nil || c.workflowRules() == nil { // the rules of a workflow lift the default of only
		refs := only
		if only.is(mapping) {
			refs = only.get("refs")
		}
		runs = c.matchRefs(cmp.Or(refs, &value{kind: scalar, text: "branches"}), kind)
	}
	for _, condition := range c.conditions(only, kind) {
		runs = min(runs, condition)
	}
	for _, condition := range c.conditions(except, kind) {
		runs = min(runs, condition.not())
	}
	if len(c.Unread) > 0 { // an include may give a job of the same name its rules
		return Maybe
	}
	return runs
}
