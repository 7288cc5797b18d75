package computed

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// functionsFor returns the functions that e may call. A function that lockaudit does not have gives an unknown value,
// and is reported to lacking. An error in its place would send try() down a branch that the engine does not take.
func functionsFor(e *tffile.Expression, lacking func(name string)) map[string]function.Function {
	table := map[string]function.Function{}
	for _, name := range e.Functions() {
		f, ok := eval.Functions[strings.TrimPrefix(name, "core::")]
		if !ok {
			f = eval.Variadic(func([]cty.Value) (cty.Value, error) {
				lacking(name)
				return cty.DynamicVal, nil
			})
		}
		table[name] = f
	}
	return table
}
