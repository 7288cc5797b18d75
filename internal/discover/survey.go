package discover

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// surveyor reads a folder's own code and tests, and the files that the pipeline copies into it.
type surveyor struct {
	tree     *workspace.Tree
	files    *tffile.Reader
	settings *Settings
}

// survey returns what the engine's files in a folder show. Tests alone make a configuration only where init has been
// run on them, since most lie in the tests folder of a module.
func (s surveyor) survey(dir string, locked bool) *Folder {
	folder := &Folder{Dir: dir, tree: s.tree, hasLock: locked}
	code := s.files.List(dir, filename.Config)
	if len(code) == 0 && !locked && !s.isStatedRoot(dir) {
		return folder
	}
	tests := modules.Pipeline{Args: s.settings.Args}.Tests(s.files.List, dir)
	folder.Survey = s.surveyFiles(dir, code, tests)
	folder.hasConfig = len(code)+len(tests) > 0
	folder.testsOnly = len(code) == 0 && len(tests) > 0
	if len(s.settings.StandIns) > 0 {
		s.discountStandIns(folder, code)
		s.addStandIns(folder)
	}
	return folder
}

// surveyFiles returns whether some files have a backend or a provider block, and which folders they call.
func (s surveyor) surveyFiles(dir string, code, tests []tffile.Ref) tfdir.Survey {
	read := s.files.Read
	if s.settings.ParseLazily {
		read = s.files.ReadForSurvey
	}
	return tfdir.SurveyFiles(s.tree, read, dir, code, tests)
}

// isStatedRoot reports whether the config file makes a root of a folder that has no code of its own. The role alone
// does not show that, since its pattern may match the folders between roots too. The folder also needs variables files
// or tests, and must not be a part of a module above it.
func (s surveyor) isStatedRoot(dir string) bool {
	has := func(dir string, kind filename.Kind) bool { return len(s.files.List(dir, kind)) > 0 }
	return s.settings.Role(dir) == pipeline.Root && !has(path.Dir(dir), filename.Config) &&
		(has(dir, filename.Values) || has(path.Join(dir, filename.TestDir), filename.Test))
}

// discountStandIns keeps the files that stand in for others from making a root of the folder that they are kept in.
// Files that are kept beside them are likely to be copied too, so only a backend among those counts.
func (s surveyor) discountStandIns(folder *Folder, code []tffile.Ref) {
	isStandIn := func(ref tffile.Ref) bool { return slices.Contains(s.settings.StandIns, path.Join(ref.Dir, ref.Base)) }
	others := slices.DeleteFunc(slices.Clone(code), isStandIn)
	if len(others) < len(code) && !folder.hasLock {
		folder.Backend = s.surveyFiles(folder.Dir, others, nil).Backend
		folder.Providers = false
		folder.standInsOnly = len(others) == 0
	}
}

// addStandIns adds to a folder's survey the code that the config file says CI generates there.
// A backend among that is no surer a sign of a root than a provider is, since the setting may match modules too.
func (s surveyor) addStandIns(folder *Folder) {
	noFiles := func(string, filename.Kind) []tffile.Ref { return nil }
	given := modules.Pipeline{StandIns: s.settings.Inputs(folder.Dir).StandIns}
	code := given.Lister(noFiles, folder.Dir)(folder.Dir, filename.Config)
	isKeptHere := func(file string) bool { return path.Dir(file) == folder.Dir }
	if len(code) == 0 || slices.ContainsFunc(s.settings.StandIns, isKeptHere) {
		return
	}
	added := s.surveyFiles(folder.Dir, code, nil)
	folder.hasConfig = true
	folder.testsOnly = false
	folder.Providers = folder.Providers || added.Providers || added.Backend
	folder.Tofu = folder.Tofu || added.Tofu
	// Only a root makes those calls, and so its graph has to show them.
	folder.Computed = folder.Computed || added.Computed || len(added.Calls) > 0
}
