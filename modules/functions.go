package modules

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
)

// functionsFor returns the functions that e may call. Any that is not ours gives an unknown value and
// tells lacking, since a plain error would send try() down a branch that the engine does not take.
func functionsFor(e *expression, lacking func(name string)) map[string]function.Function {
	table := map[string]function.Function{}
	for _, name := range e.functions() {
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
