package terragrunt

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
)

const maxDepth = 2_000 // of expressions, with the locals and files that they lead to

// Weigh implements [eval.Mark].
func (t trace) Weigh(b *eval.Budget) bool {
	for _, p := range t {
		if !b.Spend(eval.ValueCost + len(p.text)) {
			return false
		}
		for _, branch := range p.branches {
			if !branch.Weigh(b) {
				return false
			}
		}
	}
	return true
}

// weighed is a value that units share, with what it costs each of them.
type weighed struct {
	value cty.Value
	cost  int
}

// nesting counts brackets, whether or not they are in a string.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}
