package pipeline

import (
	"bytes"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

var (
	// An init that is written out, Terragrunt, which runs one unasked, or an action that does.
	runsInit = lazyregexp.New(`(?m)^[^#\n]*?(\b(?:terraform|tofu)(?:[ \t]+-chdir=.*?)?[ \t]+init\b|` +
		`\bterragrunt[ \t]+(?:run|init|validate|plan|apply|["$-])|` +
		`\bdflook/(?:terraform|tofu)-(?:validate|check|plan|apply)\b|\bgruntwork-io/terragrunt-action\b)`)
	prints       = lazyregexp.New(`(?i)\b(echo|printf|write-host)\b[^;&|]*$`) // what follows is only shown
	readOnlyFlag = lazyregexp.New(`-lockfile[= ]["']?readonly`)

	// The files in which a team keeps the commands that it runs, or the arguments that Terragrunt adds to them.
	script = lazyregexp.New(`(?i)(\.(sh|bash|ps1|mk|ya?ml|toml|hcl)|^(make|just|jenkins)file)$`)
)

// PlainInit returns a line that runs init, from the pipelines of the repository at top or else from the scripts in some
// of its folders. It reports false if there is none, or if any of those files names -lockfile=readonly.
func PlainInit(t *workspace.Tree, top string, dirs []string) (at diag.Span, found bool) {
	for _, name := range slices.Concat(DefinitionFiles(t, top), scriptsIn(t, dirs)) {
		src, err := t.Read(name)
		switch {
		case !script.MatchString(path.Base(name)) && !bytes.HasPrefix(src, []byte("#!")):
		case bytes.Contains(src, []byte("readonly")) && readOnlyFlag.Match(src):
			return diag.Span{}, false
		case at.IsValid() || err != nil:
		case name == path.Join(top, atlantis): // its default workflow
			at = diag.Start(name)
		case bytes.Contains(src, []byte("terra")) || bytes.Contains(src, []byte("tofu")):
			at = initIn(name, src)
		}
	}
	return at, at.IsValid()
}

// initIn returns where a file first runs init, or the zero span.
func initIn(name string, src []byte) diag.Span {
	for _, match := range runsInit.FindAllSubmatchIndex(src, -1) {
		if !prints.Match(src[match[0]:match[2]]) {
			return diag.At(name, src, match[2])
		}
	}
	return diag.Span{}
}

// scriptsIn returns the regular files in some folders that may hold commands. One with no extension may be a script.
func scriptsIn(t *workspace.Tree, dirs []string) (names []string) {
	for _, dir := range dirs {
		listing, _ := t.List(dir)
		for _, entry := range listing {
			mayBeScript := script.MatchString(entry.Name) && entry.Name != filename.Lock || path.Ext(entry.Name) == ""
			if entry.Type.IsRegular() && mayBeScript {
				names = append(names, entry.Path)
			}
		}
	}
	return names
}
