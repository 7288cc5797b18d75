package pipeline

import (
	"path"
	"regexp"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

var (
	// An init that is written out, a Terragrunt command that runs one unasked, or an action that does.
	runsInit = regexp.MustCompile(`(?m)^[^#\n]*?(\b(?:terraform|tofu)(?:[ \t]+-chdir=.*?)?[ \t]+init\b|` +
		`\bterragrunt[ \t][^#\n]*\b(?:init|validate|plan|apply)\b|` +
		`\bdflook/(?:terraform|tofu)-(?:validate|check|plan|apply)\b|\bgruntwork-io/terragrunt-action\b)`)
	readOnlyFlag = regexp.MustCompile(`-lockfile[= ]["']?readonly`)
)

// PlainInit returns the first line in the pipelines of the repository at top that runs init. It reports false if there
// is none, or if any of their files, or of some others that may add arguments, names -lockfile=readonly.
func PlainInit(t *workspace.Tree, top string, others []string) (at diag.Span, found bool) {
	for _, name := range others {
		if src, _ := t.Read(name); readOnlyFlag.Match(src) {
			return diag.Span{}, false
		}
	}
	for _, name := range DefinitionFiles(t, top) {
		src, err := t.Read(name)
		switch match := runsInit.FindSubmatchIndex(src); {
		case readOnlyFlag.Match(src):
			return diag.Span{}, false
		case at.IsValid():
		case match != nil:
			at = diag.At(name, src, match[2])
		case err == nil && name == path.Join(top, atlantis): // its default workflow
			at = diag.Start(name)
		}
	}
	return at, at.IsValid()
}
