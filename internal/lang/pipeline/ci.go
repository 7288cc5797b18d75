package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline/gitlab"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// The files that define pipelines, from the top of a repository.
const (
	GitHubWorkflows = ".github/workflows"
	GitLabPipeline  = gitlab.File
	gitHubActions   = ".github/actions"
	atlantis        = "atlantis.yaml"
)

// Install is a line of a pipeline that names a version of an engine.
type Install struct {
	Engine  lockfile.Engine
	Version constraint.Version // zero for a range, a list, or a value that cannot be worked out
	Pos     diag.Span          // where the version is written

	Projects []string // the folders of the Atlantis projects that it is for; nil if it may be for any root
	Partial  bool     // it is for some of the roots only, and which is not known

	Series string // such as "1.9", where the line takes the newest patch of that
	Digest bool   // an image's digest follows the version, and wins over it
}

// Installs is the lines of one repository that install an engine.
type Installs []Install

var (
	// The set-up actions of both engines, Atlantis, and most hand-written pipelines name the version under such a key.
	versionKey = lazyregexp.New(`(?im)^[ \t-]*(terraform|(?:open)?tofu)[_-]version:[ \t]*["']?([^"'#\r\n]*)`)
	image      = lazyregexp.New(`(?m)^[^#\n]*(?:hashicorp/(terraform)|opentofu/(opentofu)):([^\s"'@]+)`)
	variable   = lazyregexp.New(`^\$(?:\{\{\s*env\.(\w+)\s*\}\}|\{?(\w+)\}?)$`)
	setUpStep  = lazyregexp.New(
		`(?m)^[^#\n]*uses:[ \t"']*(?:hashicorp/setup-(terraform)|opentofu/setup-opentofu)\b`)
	usesVersionFile = lazyregexp.New(
		`\.(?:terraform|opentofu)-version\b|\.tool-versions\b|\b(?:tfenv|tofuenv|tenv|asdf|mise)\b`)
	formats   = lazyregexp.New(`\bfmt\b`)
	runsRoots = lazyregexp.New(`\b(init|validate|plan|apply|test)\b`)
	series    = lazyregexp.New(`^[v~]?(\d+\.\d+)(?:\.[x*])?$`)
	exact     = lazyregexp.New(`^v?\d+\.\d+\.\d+$`)
)

// DefinitionFiles returns the files that may define the pipelines of the repository at top, with its own actions and
// what GitLab includes. Some of them may not exist.
func DefinitionFiles(t *workspace.Tree, top string) []string {
	files := gitlab.IncludedFiles(t, top)
	folders := []string{path.Join(top, GitHubWorkflows)}
	actions, _ := t.List(path.Join(top, gitHubActions))
	for _, action := range actions {
		folders = append(folders, action.Path)
	}
	for _, folder := range folders {
		listing, _ := t.List(folder)
		for _, entry := range listing {
			files = append(files, entry.Path)
		}
	}
	isOther := func(name string) bool { return path.Ext(name) != ".yml" && path.Ext(name) != ".yaml" }
	main := []string{path.Join(top, GitLabPipeline), path.Join(top, atlantis)}
	return append(main, slices.DeleteFunc(files, isOther)...)
}

// ReadInstalls returns the engines that the pipelines of the repository at top install.
// It passes over a pipeline that only checks the code's format.
func ReadInstalls(t *workspace.Tree, top string) (found Installs) {
	for _, name := range DefinitionFiles(t, top) {
		src, _ := t.Read(name) // a file that cannot be read installs nothing
		src = syntax.TrimBOM(src)
		switch {
		case name == path.Join(top, atlantis):
			found = append(found, withProjects(installsIn(name, src), top, src)...)
		case !formats.Match(src) || runsRoots.Match(src):
			found = append(found, installsIn(name, src)...)
		}
	}
	return found
}

// ReadOwnInstalls is [ReadInstalls] for pipelines that choose versions without the version files. It returns none if
// any pipeline names such a file, or a version manager.
func ReadOwnInstalls(t *workspace.Tree, top string) Installs {
	for _, name := range DefinitionFiles(t, top) {
		if src, _ := t.Read(name); usesVersionFile.Match(src) {
			return nil
		}
	}
	return ReadInstalls(t, top)
}

// installsIn finds the version keys, set-up steps and images in one pipeline's file.
func installsIn(name string, src []byte) (found Installs) {
	for _, match := range versionKey.FindAllSubmatchIndex(src, -1) {
		isTerraform := strings.EqualFold(string(src[match[2]:match[3]]), string(lockfile.Terraform))
		found = append(found, installAt(name, src, match[4], match[5], isTerraform))
	}
	// A set-up step with no version takes the newest. Only the counts of steps and versions show that there is one.
	if steps := setUpStep.FindAllSubmatchIndex(src, -1); len(steps) > len(found) {
		last := steps[len(steps)-1]
		found = append(found, installAt(name, src, last[1], last[1], last[2] >= 0))
	}
	for _, match := range image.FindAllSubmatchIndex(src, -1) {
		in := installAt(name, src, match[6], match[7], match[2] >= 0)
		in.Digest = bytes.HasPrefix(src[match[7]:], []byte("@"))
		found = append(found, in)
	}
	return found
}

// installAt reads the version between two offsets. It follows a variable that the same file sets once.
func installAt(name string, src []byte, start, end int, isTerraform bool) Install {
	value := strings.TrimSpace(string(src[start:end]))
	if named := variable.FindStringSubmatch(value); named != nil {
		setting := regexp.MustCompile(`(?m)^[ \t]*` + cmp.Or(named[1], named[2]) + `:[ \t]*["']?([^\s"'#]+)`)
		if all := setting.FindAllSubmatchIndex(src, 2); len(all) == 1 {
			start, value = all[0][2], string(src[all[0][2]:all[0][3]])
		}
	}
	pos := diag.CharacterAt(name, src, start)
	in := Install{Engine: lockfile.OpenTofu, Pos: pos, Partial: path.Base(name) == atlantis}
	if isTerraform {
		in.Engine = lockfile.Terraform
	}
	if exact.MatchString(value) {
		in.Version, _ = constraint.ParseVersion(value) // a number that is too large leaves it zero
	} else if match := series.FindStringSubmatch(value); match != nil {
		in.Series = match[1]
	}
	return in
}

// IsExact reports whether the line names one release.
func (in Install) IsExact() bool { return in.Version != constraint.Version{} }

// Matches reports whether the line names a version, or its series.
func (in Install) Matches(v constraint.Version) bool {
	return in.IsExact() && in.Version == v || in.Series == fmt.Sprint(v.Major, ".", v.Minor)
}

// MayApplyTo reports whether the line may install the engine for the root in a folder.
func (in Install) MayApplyTo(dir string) bool {
	return in.Projects == nil || slices.Contains(in.Projects, dir)
}

// VersionText returns the version or the series that the line names, or "".
func (in Install) VersionText() string {
	if in.IsExact() {
		return in.Version.String()
	}
	return in.Series
}

// Of returns the lines about one engine.
func (all Installs) Of(engine lockfile.Engine) Installs {
	return slices.DeleteFunc(slices.Clone(all), func(in Install) bool { return in.Engine != engine })
}

// For returns the lines that may install the engine for the root in a folder.
func (all Installs) For(dir string) (lines Installs) {
	for _, in := range all {
		if in.MayApplyTo(dir) {
			lines = append(lines, in)
		}
	}
	return lines
}

// Versions returns one line for each release that is named, the most frequent first.
func (all Installs) Versions() (distinct Installs) {
	counts := map[constraint.Version]int{}
	for _, in := range all {
		if in.IsExact() && counts[in.Version] == 0 {
			distinct = append(distinct, in)
		}
		counts[in.Version]++
	}
	slices.SortStableFunc(distinct, func(a, b Install) int { return cmp.Compare(counts[b.Version], counts[a.Version]) })
	return distinct
}

// CertainVersions returns the [Installs.Versions] of which a root is sure to be run with one, or nil if any line is not
// exact or not for every root. If some lines name the root as an Atlantis project, only those count.
func (all Installs) CertainVersions() Installs {
	if own := slices.DeleteFunc(slices.Clone(all), func(in Install) bool { return in.Projects == nil }); len(own) > 0 {
		all = own
	}
	if slices.ContainsFunc(all, func(in Install) bool { return !in.IsExact() || in.Partial }) {
		return nil
	}
	return all.Versions()
}

// Find returns the first line that names a version.
func (all Installs) Find(v constraint.Version) (Install, bool) {
	if i := slices.IndexFunc(all, func(in Install) bool { return in.Version == v }); i >= 0 {
		return all[i], true
	}
	return Install{}, false
}

// OnlyEngine returns the engine that all the lines are about, or "".
func (all Installs) OnlyEngine() lockfile.Engine {
	if len(all) == 0 || len(all.Of(all[0].Engine)) < len(all) {
		return ""
	}
	return all[0].Engine
}
