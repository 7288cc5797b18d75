package tgeval

import (
	"path"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Decoder remembers the results of jsondecode and yamldecode, because all the units below a parent decode the same
// files. Its zero value is ready to use, and it is safe for concurrent use.
type Decoder struct {
	texts once.Map[decodeKey, encoded]
}

// lineInError matches the position in an error of the YAML library.
var lineInError = lazyregexp.New(`on line \d+`)

type decodeKey struct{ function, text string }

// encoded is a text that is decoded once a budget has covered that.
type encoded struct {
	cost   int // of decoding
	decode func() (decoded, error)
}

type decoded struct {
	value cty.Value
	cost  int // what each unit that uses the value pays
}

// prepare returns a text as the input of the function called name, jsondecode or yamldecode.
func (d *Decoder) prepare(name, text string) encoded {
	return d.texts.Get(decodeKey{name, text}, func() encoded {
		return encoded{
			cost:   len(text) * (8 + bracketDepth(text)),
			decode: sync.OnceValues(func() (decoded, error) { return decodeText(name, text) }),
		}
	})
}

// decodeText calls the function called name on a text.
func decodeText(name, text string) (decoded, error) {
	v, err := pureFunctions[name].Call([]cty.Value{cty.StringVal(text)})
	if err != nil {
		// The rest of the error may quote a secret.
		line := lineInError.FindString(err.Error())
		return decoded{}, CallError{Message: strings.TrimSpace("does not decode " + line)}
	}
	size := eval.SizeOf(v)
	if size <= int(eval.FullBudget) {
		v = Summarize(v)
	}
	return decoded{v, size}, nil
}

// decode evaluates a call of jsondecode or yamldecode. from is the mark of the text: if it shows that the text is the
// content of another file, an error names that file.
func (n *node) decode(e *hclsyntax.FunctionCallExpr, text string, from Text) (cty.Value, error) {
	meter := n.ev.meter
	input := meter.decoder.prepare(e.Name, text)
	if !meter.Spend(input.cost) {
		return n.ev.overLimit(e), nil
	}
	result, err := input.decode()
	n.prepaid = true
	if !meter.Spend(result.cost) {
		return n.ev.overLimit(e), nil
	}
	if err == nil {
		return result.value, nil
	}
	if len(from) == 1 && from[0].Verbatim && from[0].Pos.Filename != n.ev.filename {
		file := path.Base(from[0].Pos.Filename)
		return cty.NilVal, CallError{Message: file + " " + err.Error(), Hint: "correct " + file}
	}
	return cty.NilVal, CallError{Message: "its text " + err.Error()}
}

// bracketDepth returns how deeply the brackets of a text nest. Brackets inside strings count too.
func bracketDepth(text string) (deepest int) {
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
