package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// An engine's program may have a version or an ending after its name, as in terraform_1.5.7 or tofu.exe.
var engineProgram = lazyregexp.New(`^(terraform|tofu)([-_.]?v?\d[\d.]*)?(\.exe)?$`)

// NamedEngine returns the engine that Terragrunt is told to run in the folder, or "".
// The variable TG_TF_PATH wins over the unit's terraform_binary.
func (f *Folder) NamedEngine() lockfile.Engine {
	if f.unit == nil {
		return ""
	}
	for _, name := range []string{"TG_TF_PATH", "TERRAGRUNT_TFPATH"} {
		if program := os.Getenv(name); program != "" {
			if match := engineProgram.FindStringSubmatch(filepath.Base(program)); match != nil {
				return lockfile.Engine(match[1])
			}
			return "" // a wrapper, which may run either
		}
	}
	return f.unit.Engine
}

// SuggestsTofu reports whether a folder has files that only OpenTofu reads, or a source that names OpenTofu's registry.
func (f *Finder) SuggestsTofu(folder *Folder) bool {
	files := f.loader.Files()
	isForTofu := func(ref tffile.Ref) bool {
		return ref.Tofu || slices.ContainsFunc(sourcesIn(files.Read(ref)), namesTofuRegistry)
	}
	hasFileForTofu := func(dir string) bool { return slices.ContainsFunc(files.List(dir, filename.Config), isForTofu) }
	dirs := []string{folder.Dir}
	if u := folder.unit; u != nil && u.Source != nil {
		dirs = append(dirs, u.Source.Folders...)
		if namesTofuRegistry(u.Source.Written) {
			return true
		}
	}
	return folder.Tofu || slices.ContainsFunc(dirs, hasFileForTofu)
}

func namesTofuRegistry(source string) bool {
	return strings.HasPrefix(strings.ToLower(source), lockfile.OpenTofu.Host()+"/")
}

// sourcesIn returns the sources of the providers that a file requires, and those of its module calls.
func sourcesIn(file *tffile.File) (sources []string) {
	for _, required := range file.Requirements {
		for _, entry := range required.Entries {
			sources = append(sources, entry.Source)
		}
	}
	for _, call := range file.Calls {
		if call.Source != nil {
			written, _ := call.Source.Literal()
			sources = append(sources, written)
		}
	}
	return sources
}

// RequiredVersion returns the constraints on the engine in an entry and in the modules that are at hand.
func (f *Finder) RequiredVersion(e Entry) (required constraint.Set) {
	// Terraform reads them here, since a newer OpenTofu passes over required_version in a .tf file.
	opts := modules.Options{Engine: lockfile.Terraform, DataDir: e.DataDir, Pipeline: f.Pipelines.For(e.Dir)}
	for _, m := range f.Graph(e.Dir, e.Kind, opts).Modules {
		for _, c := range m.RequiredVersion {
			required = append(required, constraint.Of(constraint.Engine, c.Text))
		}
	}
	return required
}
