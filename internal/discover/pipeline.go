package discover

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// Pipelines tells what CI gives each root beside its committed files, as the settings describe it.
type Pipelines struct {
	ws     *workspace.Workspace
	inputs func(dir string) pipeline.Inputs
	args   pipeline.InitArgs
}

// Inputs returns the settings for the root in dir, as they are written.
func (p Pipelines) Inputs(dir string) pipeline.Inputs { return p.inputs(dir) }

// Upgrades reports whether init gets -upgrade in an entry, from the environment or from Terragrunt.
func (p Pipelines) Upgrades(e Entry) bool {
	return p.args.Upgrade || e.unit != nil && e.unit.InitUpgrades
}

// For returns what init gets in the root in dir. A variables file that lies outside the repository has no target.
func (p Pipelines) For(dir string) modules.Pipeline {
	inputs := p.inputs(dir)
	given := modules.Pipeline{StandIns: inputs.StandIns, Args: p.args}
	for _, name := range inputs.VarFiles {
		target, standsIn := inputs.StandIns[path.Clean(filepath.ToSlash(name))]
		if !standsIn {
			target, _ = config.Inside(p.ws.Tree, p.ws.Top(dir), workspace.Join(dir, name))
		}
		given.VarFiles = append(given.VarFiles, modules.VarFile{Name: name, Target: target})
	}
	return given
}

// Files returns the stand-ins and the variables files of the root in dir, which may lie anywhere in the repository.
func (p Pipelines) Files(dir string) []string {
	given := p.For(dir)
	files := slices.Collect(maps.Values(given.StandIns))
	for _, v := range given.Args.Vars {
		if v.File != "" {
			files = append(files, workspace.Join(dir, v.File))
		}
	}
	for _, named := range given.VarFiles {
		if named.Target != "" {
			files = append(files, named.Target)
		}
	}
	return files
}

// NamedFiles is [Pipelines.Files] with the variables files that the settings name and that are gone.
func (p Pipelines) NamedFiles(dir string) []string {
	names := p.Files(dir)
	for _, name := range p.inputs(dir).VarFiles {
		names = append(names, workspace.Join(dir, name))
	}
	return names
}
