package tgeval

import (
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Decoder remembers the results of jsondecode and yamldecode, because all the units below a parent decode the same
// files. Its zero value is ready to use, and it is safe for concurrent use.
type Decoder struct {
	results once.ErrMap[decodeKey, decoded]
}

// lineInError matches the position in an error of the YAML library.
var lineInError = regexp.MustCompile(`on line \d+`)

type decodeKey struct{ function, text string }

type decoded struct {
	value cty.Value
	cost  int // what each unit that uses the value pays
}

// decode returns the result of the function called name, jsondecode or yamldecode, for a text.
func (d *Decoder) decode(name, text string) (decoded, error) {
	return d.results.Get(decodeKey{name, text}, func() (decoded, error) {
		v, err := pureFunctions[name].Call([]cty.Value{cty.StringVal(text)})
		if err != nil {
			// The rest of the error may quote a secret.
			line := lineInError.FindString(err.Error())
			return decoded{}, CallError{Message: strings.TrimSpace("does not decode " + line)}
		}
		return decoded{v, eval.SizeOf(v)}, nil
	})
}

// decode evaluates a call of jsondecode or yamldecode. from is the mark of the text: if it shows that the text is the
// content of another file, an error names that file.
func (n *node) decode(e *hclsyntax.FunctionCallExpr, text string, from Text) (cty.Value, error) {
	meter := n.ev.meter
	if !meter.Spend(len(text) * (8 + bracketDepth(text))) {
		return n.ev.overLimit(e), nil
	}
	result, err := meter.decoder.decode(e.Name, text)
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
