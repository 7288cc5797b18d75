package discover

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// Getenv returns a variable of the environment that init gets.
func (f *Finder) Getenv(name string) (string, bool) { return f.guide.Getenv(name) }

// Inputs returns what the settings say that the pipeline gives the root in dir.
func (f *Finder) Inputs(dir string) pipeline.Inputs { return f.guide.Inputs(dir) }

// Pipeline returns what init gets in the root in dir. It leaves out a variables file that lies outside the repository.
func (f *Finder) Pipeline(dir string) modules.Pipeline {
	inputs := f.guide.Inputs(dir)
	p := modules.Pipeline{StandIns: inputs.StandIns, Args: f.guide.Args}
	for _, name := range inputs.VarFiles {
		target, standsIn := inputs.StandIns[path.Clean(filepath.ToSlash(name))]
		if !standsIn {
			target, _ = config.Inside(f.ws.Tree, f.ws.Top(dir), workspace.Join(dir, name))
		}
		p.VarFiles = append(p.VarFiles, modules.VarFile{Name: name, Target: target})
	}
	return p
}

// PipelineFiles returns the stand-ins and the variables files of the root in dir, which may lie anywhere in the
// repository.
func (f *Finder) PipelineFiles(dir string) []string {
	p := f.Pipeline(dir)
	files := slices.Collect(maps.Values(p.StandIns))
	for _, v := range p.Args.Vars {
		if v.File != "" {
			files = append(files, workspace.Join(dir, v.File))
		}
	}
	for _, named := range p.VarFiles {
		if named.Target != "" {
			files = append(files, named.Target)
		}
	}
	return files
}

// survey reads a folder's own code and tests.
// Tests alone make a configuration only where init has been run on them, since most lie in the tests folder of a
// module.
func (f *Finder) survey(folder *Folder) {
	code := f.loader.Files().List(folder.Dir, filename.Config)
	if len(code) == 0 && !f.isDeployed(folder) {
		return
	}
	tests := modules.Pipeline{Args: f.guide.Args}.Tests(f.loader.Files().List, folder.Dir)
	folder.Survey, folder.configured = f.surveyFiles(folder.Dir, code, tests), len(code)+len(tests) > 0
	folder.testsOnly = len(code) == 0 && len(tests) > 0
	if len(f.guide.StandIns) > 0 {
		f.setAsideStandIns(folder, code)
		f.addStandIns(folder)
	}
}

func (f *Finder) surveyFiles(dir string, code, tests []tffile.Ref) tfdir.Survey {
	read := f.loader.Files().Read
	if f.guide.FewRoots {
		read = f.loader.Files().Glance
	}
	return tfdir.SurveyFiles(f.ws.Tree, read, dir, code, tests)
}

// isDeployed reports whether init is run in a folder that has no code of its own.
// A role alone does not show that, since its pattern may match the folders between roots too.
func (f *Finder) isDeployed(folder *Folder) bool {
	dir := folder.Dir
	return folder.locked || f.guide.Role(dir) == pipeline.Root && !f.hasCode(path.Dir(dir)) &&
		(len(f.loader.Files().List(dir, filename.Values)) > 0 ||
			len(f.loader.Files().List(path.Join(dir, filename.TestDir), filename.Test)) > 0)
}

func (f *Finder) hasCode(dir string) bool {
	return len(f.loader.Files().List(dir, filename.Config)) > 0
}

// setAsideStandIns keeps the files that stand in for others from making a root of the folder that they are kept in.
// Files that are kept beside them are likely to be copied too, so only a backend among those counts.
func (f *Finder) setAsideStandIns(folder *Folder, code []tffile.Ref) {
	others := slices.DeleteFunc(slices.Clone(code), func(ref tffile.Ref) bool {
		return slices.Contains(f.guide.StandIns, path.Join(ref.Dir, ref.Base))
	})
	if len(others) < len(code) && !folder.locked {
		folder.Backend, folder.Providers = f.surveyFiles(folder.Dir, others, nil).Backend, false
		folder.standInsOnly = len(others) == 0
	}
}

// addStandIns counts what the pipeline copies into a folder.
// A backend among that is no surer a sign of a root than a provider is, since the setting may match modules too.
func (f *Finder) addStandIns(folder *Folder) {
	none := func(string, filename.Kind) []tffile.Ref { return nil }
	code := modules.Pipeline{StandIns: f.guide.Inputs(folder.Dir).StandIns}.Lister(none, folder.Dir)(folder.Dir,
		filename.Config)
	if len(code) == 0 || slices.ContainsFunc(f.guide.StandIns, func(file string) bool {
		return path.Dir(file) == folder.Dir
	}) {
		return
	}
	added := f.surveyFiles(folder.Dir, code, nil)
	folder.configured, folder.testsOnly = true, false
	folder.Providers, folder.Tofu = folder.Providers || added.Providers || added.Backend, folder.Tofu || added.Tofu
	// Only a root makes those calls, and so its graph has to show them.
	folder.Computed = folder.Computed || added.Computed || len(added.Calls) > 0
}
