package computed

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// functionsFor returns the functions that e may call. One that has no result at hand tells result why.
func (s *Scope) functionsFor(e *tffile.Expression, result *evaluation) map[string]function.Function {
	table := map[string]function.Function{}
	for _, name := range e.Functions() {
		table[name] = s.function(name, result)
	}
	return table
}

var errNoProvider = errors.New("no provider runs during init")

// lacksProvider reports whether a diagnostic is that of a call to a provider's function.
func lacksProvider(d *hcl.Diagnostic) bool {
	call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d)
	return ok && errors.Is(call.FunctionCallError(), errNoProvider)
}

// function returns one function. One that lockaudit does not have gives an unknown value, since an error would send
// try() down a branch that the engine does not take.
func (s *Scope) function(name string, result *evaluation) function.Function {
	const hint = "write the source without that function"
	release, plain := s.folder.Release, strings.TrimPrefix(name, "core::")
	if f, ok := eval.Functions[plain]; ok {
		return f
	}
	if plain == "convert" && !release.Refuses(feature.ConvertFunction) {
		return eval.Convert(func() { result.inherit(unavailable("a value that is too large to convert", hint)) })
	}
	return eval.Variadic(func([]cty.Value) (cty.Value, error) {
		if strings.HasPrefix(name, "provider::") && release.In(feature.Listed) {
			result.inherit(dynamic(name + "()"))
			return cty.NilVal, errNoProvider
		}
		result.inherit(unavailable(name+"(), which lockaudit does not evaluate", hint))
		return cty.DynamicVal, nil
	})
}

// refusedCall returns why the release refuses an expression for a function that it names, even in a branch that is not
// taken. It reports false if there is no such function.
func (s *Scope) refusedCall(expr hcl.Expression) (evaluation, bool) {
	release := s.folder.Release
	if !release.Has(feature.EagerReferences) || !release.In(feature.Listed) {
		return evaluation{}, false
	}
	for _, name := range eval.Calls(expr) {
		switch {
		case strings.HasPrefix(name, "provider::"):
			return dynamic(name + "()"), true
		case strings.TrimPrefix(name, "core::") == "convert" && release.Refuses(feature.ConvertFunction):
			return invalid("convert() needs " + release.Needs(feature.ConvertFunction)), true
		}
	}
	return evaluation{}, false
}
