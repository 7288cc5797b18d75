package interp

import (
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Decoder remembers the results of jsondecode and yamldecode, because all the units below a parent decode the same
// files. Its zero value is ready to use, and it is safe for concurrent use.
type Decoder struct {
	results once.ErrMap[encoded, decoded]
}

var lineInError = regexp.MustCompile(`on line \d+`)

type encoded struct{ function, text string }

type decoded struct {
	value cty.Value
	cost  int // what each unit that uses the value pays
}

func (d *Decoder) decode(name, text string) (decoded, error) {
	return d.results.Get(encoded{name, text}, func() (decoded, error) {
		v, err := pureFunctions[name].Call([]cty.Value{cty.StringVal(text)})
		if err != nil {
			// The rest of the error may quote a secret.
			return decoded{}, Refusal{
				Message: strings.TrimSpace("does not decode " + lineInError.FindString(err.Error())),
			}
		}
		return decoded{v, eval.SizeOf(v)}, nil
	})
}

// decode evaluates a call of jsondecode or yamldecode.
func (n *node) decode(e *hclsyntax.FunctionCallExpr, text string, from trace.Text) (cty.Value, error) {
	meter := n.in.meter
	if !meter.Spend(len(text) * (8 + nesting(text))) {
		return n.in.beyondLimit(e), nil
	}
	result, err := meter.decoder.decode(e.Name, text)
	n.settled = true
	if !meter.Spend(result.cost) {
		return n.in.beyondLimit(e), nil
	}
	if err == nil {
		return result.value, nil
	} else if len(from) == 1 && from[0].Flows && from[0].Pos.Filename != n.in.file.Name {
		file := path.Base(from[0].Pos.Filename)
		return cty.NilVal, Refusal{Message: file + " " + err.Error(), Hint: "correct " + file}
	}
	return cty.NilVal, Refusal{Message: "its text " + err.Error()}
}

// nesting returns how deeply the brackets of a text nest. Brackets inside strings count too.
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
