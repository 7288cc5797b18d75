package filename

import (
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// IsConfig reports whether a file has the ending of a module's code.
func IsConfig(file string) bool { return Of(file).Kind == Config }

// IsComponents reports whether a file is a part of a Terraform Stack's component configuration.
// A Stack's deployment files are not read.
func IsComponents(file string) bool {
	return strings.HasSuffix(file, ".tfcomponent.hcl") || strings.HasSuffix(file, ".tfcomponent.json")
}

// IsBetaComponents is [IsComponents] for the endings that Stacks had in their beta.
func IsBetaComponents(file string) bool {
	return strings.HasSuffix(file, ".tfstack.hcl") || strings.HasSuffix(file, ".tfstack.json")
}

// IsCode reports whether a file is the code of a module, a Terragrunt unit or a Terraform Stack.
func IsCode(file string) bool {
	return IsConfig(file) || strings.HasPrefix(path.Base(file), Unit) || IsComponents(file) || IsBetaComponents(file)
}

// CodePatterns returns patterns for git that match at least the code and the lock files.
func CodePatterns() []string {
	patterns := []string{"*.hcl"}
	for _, ending := range endings {
		if ending.name.Kind == Config {
			patterns = append(patterns, "*"+ending.text)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// ReadByEngine reports whether init would read a file that it found in a root.
func ReadByEngine(file string) bool {
	base := path.Base(file)
	return Of(base).Kind != Other || base == Lock || base == State
}

// MayBeParsed reports whether a file is in the configuration language, in either syntax.
func MayBeParsed(file string) bool {
	return Of(file).Kind != Other || isHCL(strings.TrimSuffix(file, ".json"))
}

// MustNotBeOverwritten reports whether a file is a configuration, a lock or a state,
// which no report may be written over. On Windows and macOS, a name in any letter case would do that.
func MustNotBeOverwritten(file string) bool {
	file = strings.ToLower(file)
	return isSource(file) || path.Ext(strings.TrimSuffix(file, ".json")) == path.Ext(State)
}

// MayChangeSelection reports whether a new file could change what init selects. A plan or a snapshot could not.
func MayChangeSelection(file string) bool {
	return (isSource(file) || isVersionFile(path.Ext(file))) && !InSkipped(file)
}

// TakesComments reports whether a comment in a file can ignore a finding.
func TakesComments(file string) bool {
	n := Of(file)
	commentable := n.Kind != Other && !n.JSON || isHCL(file) || path.Ext(file) == GitIgnore
	return commentable && path.Base(file) != Settings
}

// AffectsOtherFolders reports whether a file that takes comments can affect a root in another folder,
// as a .gitignore and Terragrunt's parent configurations do.
func AffectsOtherFolders(file string) bool {
	return path.Base(file) == GitIgnore || isHCL(file) && path.Base(file) != Lock
}

// IsSkipped reports whether a folder is one that a program fills, so that no root of the user's own lies in it.
func IsSkipped(folder string) bool {
	return slices.Contains([]string{GitDir, DataDir, UnitCache, StackDir, "node_modules"}, folder)
}

// InSkipped reports whether a path leads through a folder for which [IsSkipped] holds.
func InSkipped(file string) bool { return slices.ContainsFunc(strings.Split(file, "/"), IsSkipped) }

// TopMarks are the files and folders that are usually found at the top of a repository.
var TopMarks = []string{Settings, GitIgnore, ".github"}

// LeadsToVersionFile reports whether an entry of a folder is a version file, or a folder in which mise looks for one.
func LeadsToVersionFile(entry string) bool {
	if entry == TerraformVersion || entry == TofuVersion || entry == ToolVersions {
		return true
	}
	return slices.ContainsFunc(MiseFiles, func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		return first == entry
	})
}

// SettingsScope returns the folder below which a settings file applies: lockaudit's, a .gitignore or a version file. It
// reports false for any other file.
func SettingsScope(file string) (dir string, governs bool) {
	dir, name := path.Dir(file), path.Base(file)
	for slices.Contains([]string{"mise", ".mise", ".config"}, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return dir, name == Settings || name == GitIgnore || isVersionFile(name) || miseSettings.MatchString(name)
}

var (
	versionFile  = lazyregexp.New(`^\.\w+-versions?$`)
	miseSettings = lazyregexp.New(`^(\.?mise.*|config)\.toml$`)
)

func isVersionFile(name string) bool { return versionFile.MatchString(name) }

func isHCL(file string) bool { return path.Ext(file) == ".hcl" }

// isSource reports whether a file is configuration, variable values or any other HCL.
func isSource(file string) bool {
	kind := Of(file).Kind
	return kind == Config || kind == Values || isHCL(file) || IsComponents(file) || IsBetaComponents(file)
}

// IsData reports whether a file may hold a secret: it is not code, a test, a lock file or one of lockaudit's own.
func IsData(file string) bool {
	own := []string{Lock, Settings, ModuleLock, UnitStack}
	return !IsCode(file) && Of(file).Kind != Test && !slices.Contains(own, path.Base(file))
}
