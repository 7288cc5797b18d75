package setup

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Forge is a host of repositories, for whose CI this command can write a job.
type Forge string

// The forges.
const (
	GitHub Forge = "github"
	GitLab Forge = "gitlab"
)

// Forges lists the forges.
var Forges = []Forge{GitHub, GitLab}

//go:embed github.yml
var githubTemplate string

// Source is the repository that CI builds lockaudit from.
type Source struct {
	Host     string // empty for the forge's own
	Path     string
	Revision string // empty if none is known
}

// sourceForm matches [HOST/]OWNER/NAME[@REVISION]. Nothing that it admits has a meaning in YAML or in a shell.
var sourceForm = lazyregexp.New(
	`^(?:https://)?(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?(\w[\w.-]*(?:/\w[\w.-]*?)+?)(?:\.git)?(?:@(\w[\w./-]*))?$`)

// ParseSource reads [HOST/]OWNER/NAME[@REVISION]. It fails for a repository that the forge's CI could not use.
func ParseSource(written, defaultRevision string, forge Forge) (Source, error) {
	match := sourceForm.FindStringSubmatch(written)
	if match == nil {
		return Source{}, fmt.Errorf("%q is not a repository such as acme/lockaudit or acme/lockaudit@v1.0.0", written)
	}
	s := Source{Host: match[1], Path: match[2], Revision: cmp.Or(match[3], defaultRevision)}
	onGitHub := (s.Host == "" || s.Host == "github.com") && strings.Count(s.Path, "/") == 1
	if forge == GitHub && !onGitHub {
		const message = "a GitHub workflow takes its actions from its own server, so name %s as OWNER/NAME"
		return Source{}, fmt.Errorf(message, written)
	}
	return s, nil
}

// defaultBranch is what CI builds where neither the user nor this binary names a revision.
const defaultBranch = "main"

// ref returns the revision that CI checks out.
func (s Source) ref() string { return cmp.Or(s.Revision, defaultBranch) }

var fullCommit = lazyregexp.New(`^[0-9a-f]{40}$`)

// remarks tells the user where the job gets lockaudit, and what to check about that.
func (s Source) remarks(forge Forge) []string {
	from := path.Join(s.Host, s.Path) + "@" + s.ref()
	remarks := []string{"The job audits what each change brings, with lockaudit built from " + from + "."}
	switch {
	case s.Revision == "":
		remarks = append(remarks, "Pin it: put a full commit in place of "+defaultBranch+".")
	case forge == GitHub && !fullCommit.MatchString(s.Revision):
		remarks = append(remarks, "Where actions must be pinned, put a full commit in place of "+s.Revision+".")
	}
	remarks = append(remarks,
		"CI must be able to read that repository. If your copy of lockaudit is elsewhere, name it in the file.")
	if forge == GitHub {
		remarks = append(remarks, "If it is private, share it there under Settings > Actions > General > Access.")
	}
	return remarks
}

// cloneURL returns the address that a GitLab job clones. With no host, that is on the job's own server.
func (s Source) cloneURL() string {
	if s.Host == "" {
		return "$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN/" + s.Path + ".git"
	}
	return "https://" + s.Host + "/" + s.Path + ".git"
}

var (
	plainPath  = lazyregexp.New(`^[\w.][\w./-]*$`)
	folderLine = lazyregexp.New(`(?m)^.*FOLDER.*\n`)
)

// addJob plans the files of a CI job that runs lockaudit in dir.
func (p *Plan) addJob(forge Forge, from Source, dir string) {
	remarks := from.remarks(forge)
	if !plainPath.MatchString(dir) { // a forge would expand ${{ }} or $NAME in it, however it is quoted
		remarks = append(remarks, "Make the job run in "+dir+", where the config file is.")
		dir = "."
	}
	if forge == GitHub {
		p.add(path.Join(pipeline.GitHubWorkflows, "lockaudit.yml"), fillTemplate(githubTemplate, from, dir), remarks...)
		return
	}
	p.addGitLabJob(from, dir, remarks)
}

// fillTemplate returns the text of a job. One that runs at the top has no line for its folder.
// more holds further placeholders, each followed by its value.
func fillTemplate(template string, from Source, dir string, more ...string) string {
	if dir == "." {
		template = folderLine.ReplaceAllString(template, "")
	}
	return strings.NewReplacer(append(more,
		"REPOSITORY", from.Path,
		"CLONE_URL", from.cloneURL(),
		"REVISION", from.ref(),
		"FOLDER", dir,
	)...).Replace(template)
}
