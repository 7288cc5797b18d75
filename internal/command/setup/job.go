package setup

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

// Forge is a host of repositories whose CI setup can write a job for.
type Forge string

// The forges.
const (
	GitHub Forge = "github"
	GitLab Forge = "gitlab"
)

// Forges lists the forges.
var Forges = []Forge{GitHub, GitLab}

const (
	gitlabJob     = ".gitlab/lockaudit.yml"
	gitlabInclude = "include:\n  - local: " + gitlabJob + "\n"
)

var (
	//go:embed github.yml
	githubTemplate string
	//go:embed gitlab.yml
	gitlabTemplate string
)

// Source is the repository that CI builds lockaudit from.
type Source struct {
	Host     string // empty for the forge's own
	Path     string
	Revision string // empty if none is known
}

// Nothing that the pattern admits has a meaning of its own in YAML or in a shell.
var sourceForm = regexp.MustCompile(
	`^(?:https://)?(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?(\w[\w.-]*(?:/\w[\w.-]*?)+?)(?:\.git)?(?:@(\w[\w./-]*))?$`)

// ParseSource reads [HOST/]OWNER/NAME[@REVISION]. Without a revision, it takes the one given.
func ParseSource(written, revision string, forge Forge) (Source, error) {
	match := sourceForm.FindStringSubmatch(written)
	if match == nil {
		return Source{}, fmt.Errorf("%q is not a repository such as acme/lockaudit or acme/lockaudit@v1.0.0", written)
	}
	s := Source{match[1], match[2], cmp.Or(match[3], revision)}
	if forge == GitHub && (s.Host != "" && s.Host != "github.com" || strings.Count(s.Path, "/") > 1) {
		return Source{}, fmt.Errorf("a GitHub workflow takes its actions from its own server, so name %s as OWNER/NAME",
			written)
	}
	return s, nil
}

// unpinned stands in where neither the user nor the build names a revision.
const unpinned = "main"

func (s Source) remarks() []string {
	remarks := []string{
		"The job audits what each change brings, with lockaudit built from " + path.Join(s.Host, s.Path) + "@" +
			cmp.Or(s.Revision, unpinned) + ".",
	}
	if s.Revision == "" {
		remarks = append(remarks, "Pin it: put a commit in place of "+unpinned+".")
	}
	return append(remarks,
		"CI must be able to read that repository. If your copy of lockaudit is elsewhere, name it in the file.")
}

func (s Source) cloneURL() string {
	if s.Host == "" {
		return "$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN/" + s.Path + ".git"
	}
	return "https://" + s.Host + "/" + s.Path + ".git"
}

var plainPath = regexp.MustCompile(`^[\w.][\w./-]*$`)

// addJob plans the files of a CI job that runs lockaudit in dir.
func (p *Plan) addJob(forge Forge, from Source, dir string) {
	remarks := from.remarks()
	if !plainPath.MatchString(dir) { // a forge would expand ${{ }} or $NAME in it, however it is quoted
		remarks, dir = append(remarks, "Make the job run in "+dir+", where the config file is."), "."
	}
	fill := strings.NewReplacer("REPOSITORY", from.Path, "CLONE_URL", from.cloneURL(), "REVISION",
		cmp.Or(from.Revision, unpinned), "FOLDER", dir)
	template := map[Forge]string{GitHub: githubTemplate, GitLab: gitlabTemplate}[forge]
	if dir == "." {
		template = folderLine.ReplaceAllString(template, "")
	}
	if forge == GitHub {
		p.add(path.Join(pipeline.GitHubWorkflows, "lockaudit.yml"), fill.Replace(template), remarks...)
		return
	}
	p.add(gitlabJob, fill.Replace(template), remarks...)
	existing, _ := p.ws.Read(path.Join(p.top, pipeline.GitLabPipeline))
	if !p.add(pipeline.GitLabPipeline, gitlabInclude) && !bytes.Contains(existing, []byte(gitlabJob)) {
		left := &p.result.Files[len(p.result.Files)-1]
		left.Remarks = []string{"The job runs only once you add this to it:", "  include:", "    - local: " + gitlabJob}
	}
}

var folderLine = regexp.MustCompile(`(?m)^.*FOLDER.*\n`)
