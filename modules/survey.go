package modules

import (
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Survey is what a folder shows before an engine is chosen for it.
type Survey struct {
	Backend   bool     // it has a backend or cloud block
	Providers bool     // it configures a provider
	Tofu      bool     // it has files that only OpenTofu reads
	Computed  bool     // a source is not a literal, so only a graph can tell where it leads
	Calls     []string // the folders that its literal local sources lead to, tests included
}

// Survey reads the files of both engines in dir, which has no link in its name.
// It reports false if there is no configuration.
func (l *Loader) Survey(dir string) (Survey, bool) {
	refs := l.list(dir, isConfig)
	if len(refs) == 0 {
		return Survey{}, false
	}
	var s Survey
	overridden := map[string]bool{}
	withTests := slices.Concat(refs, testsIn(l.list, dir))
	files := l.readAll(withTests)
	for i, ref := range refs {
		f := files[i]
		s.Backend = s.Backend || len(f.backends) > 0
		s.Providers = s.Providers || slices.ContainsFunc(f.providers, func(p providerBlock) bool { return !p.aliased || !p.empty })
		s.Tofu = s.Tofu || ref.tofu
		for _, call := range f.calls {
			overridden[call.address] = overridden[call.address] || ref.override() && call.source != nil
		}
	}
	for i, ref := range withTests {
		for _, call := range files[i].calls {
			if call.source != nil && (ref.override() || !overridden[call.address]) {
				l.surveyCall(&s, dir, call.source)
			}
		}
	}
	return s, true
}

func (l *Loader) surveyCall(s *Survey, dir string, expr *expression) {
	written, ok := expr.literal()
	if !ok {
		s.Computed = true
	} else if parsed, local := source.ParseLocal(written); local {
		if target, err := l.tree.Real(path.Join(dir, parsed.Address)); err == nil && target != dir {
			s.Calls = append(s.Calls, target)
		}
	}
}

var (
	backendText  = regexp.MustCompile(`(?m)^[^#\n]*\b(backend\s+"|cloud\s*\{|(backend|cloud)"\s*:)`)
	providerText = regexp.MustCompile(`(?m)^\W*provider(\s+"|"\s*:\s*[{\[])`)
	sourceText   = regexp.MustCompile(`\bsource"?\s*[=:]\s*("\.\.?/[^"\n]*")`)
)

const maxSalvaged = 1 << 20 // the patterns are slow

// salvage picks out of a broken file's text what a survey looks for.
// Otherwise one typing error would hide a root, and turn the modules that it calls into roots.
func (d *decoder) salvage(src []byte) {
	src = syntax.Decode(src[:min(len(src), maxSalvaged)])
	if backendText.Match(src) {
		d.backends = append(d.backends, syntax.Start(d.ref.target))
	}
	if providerText.Match(src) {
		d.providers = append(d.providers, providerBlock{})
	}
	for _, match := range sourceText.FindAllSubmatch(src, -1) {
		d.calls = append(d.calls, callBlock{source: &expression{text: string(match[1])}})
	}
}
