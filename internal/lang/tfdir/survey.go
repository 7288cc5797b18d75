package tfdir

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Survey is what a folder shows before an engine is chosen for it.
type Survey struct {
	Backend   bool     // it has a backend or cloud block
	Providers bool     // it configures a provider
	Tofu      bool     // it has files that only OpenTofu reads
	Computed  bool     // a source is not a literal, so only a graph can tell where it leads
	Calls     []string // the folders that its literal local sources lead to, tests included
	Tested    []string // those of them that only its tests call
	Missing   []string // the folders that such sources name, and that are not there
}

// SurveyOf reads the files of both engines in dir, whose name must not lead through a link.
// It reports false if there is no configuration.
func SurveyOf(reader *tffile.Reader, dir string) (Survey, bool) {
	refs := reader.List(dir, filename.Config)
	if len(refs) == 0 {
		return Survey{}, false
	}
	return SurveyFiles(reader.Tree(), reader.Read, dir, refs, tffile.Lister(reader.List).Tests(dir)), true
}

// SurveyFiles is [SurveyOf] for a folder whose code and tests are the files given.
func SurveyFiles(
	tree *workspace.Tree, read func(tffile.Ref) *tffile.File, dir string, refs, tests []tffile.Ref,
) Survey {
	var s Survey
	overridden := map[string]bool{}
	withTests := slices.Concat(refs, tests)
	files := make([]*tffile.File, len(withTests))
	for i, ref := range withTests {
		files[i] = read(ref)
	}
	for i, ref := range refs {
		f := files[i]
		s.Backend = s.Backend || len(f.Backends) > 0
		s.Providers = s.Providers || slices.ContainsFunc(f.Providers, isConfiguration)
		s.Tofu = s.Tofu || ref.Tofu
		for _, call := range f.Calls {
			overridden[call.Address] = overridden[call.Address] || ref.Override() && call.Source != nil
		}
	}
	byCode := 0 // how many of the calls the code makes, which come first
	for i, ref := range withTests {
		for _, call := range files[i].Calls {
			if call.Source != nil && (ref.Override() || !overridden[call.Address]) {
				s.addCall(tree, dir, call.Source)
			}
		}
		if i < len(refs) {
			byCode = len(s.Calls)
		}
	}
	for _, called := range s.Calls[byCode:] {
		if !slices.Contains(s.Calls[:byCode], called) {
			s.Tested = append(s.Tested, called)
		}
	}
	return s
}

// isConfiguration is false for a provider block with only an alias, which asks the caller for a provider.
func isConfiguration(p tffile.Provider) bool { return !p.Aliased || !p.Empty }

// addCall notes the folder that a literal local source leads to, or that a source is computed.
func (s *Survey) addCall(t *workspace.Tree, dir string, expr *tffile.Expression) {
	written, ok := expr.Literal()
	if !ok {
		s.Computed = true
	} else if parsed, local := source.ParseLocal(written); local {
		named := path.Join(dir, parsed.Address)
		if target, err := t.Real(named); err != nil {
			s.Missing = append(s.Missing, named)
		} else if target != dir {
			s.Calls = append(s.Calls, target)
		}
	}
}
