package gitlab

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

type valueKind int

const (
	scalar valueKind = iota
	list
	mapping
	reference // a !reference tag, whose items are the keys that lead to another value
	opaque    // it comes from an input, or from a file that was not read
)

// value is a part of a configuration, with its anchors expanded. It is nil for null and for an absent key.
// Values are shared, so nothing may change one.
type value struct {
	kind   valueKind
	text   string
	items  []*value
	fields map[string]*value
}

var unknown = &value{kind: opaque}

func (v *value) is(kind valueKind) bool { return v != nil && v.kind == kind }

// get returns the value under a key. Every key of an opaque value is opaque.
func (v *value) get(key string) *value {
	if v == nil || v.kind == opaque {
		return v
	}
	return v.fields[key]
}

// equals reports whether v is a scalar with a text.
func (v *value) equals(text string) bool { return v.is(scalar) && v.text == text }

// mergeDepth reaches a job's only.refs, which is the deepest key that is read.
const mergeDepth = 3

// merge lays one value over another as include and extends do: mappings are joined, and all else is replaced.
func merge(under, over *value, depth int) *value {
	if depth == 0 || !under.is(mapping) || !over.is(mapping) {
		return over
	}
	fields := maps.Clone(under.fields)
	for key, field := range over.fields {
		fields[key] = merge(fields[key], field, depth-1)
	}
	return &value{kind: mapping, fields: fields}
}

func emptyMapping() *value { return &value{kind: mapping, fields: map[string]*value{}} }

// parse returns the configuration in a file, which follows the spec header if there is one.
func parse(src []byte) (*value, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(syntax.TrimBOM(src)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return emptyMapping(), nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		switch v := (converter{}).convert(document.Content[0]); {
		case v == nil:
		case !v.is(mapping):
			return nil, errors.New("it is not a YAML mapping")
		case v.get("spec") == nil || len(v.fields) > 1 || v.get("spec").get("script") != nil:
			return v, nil
		}
	}
}

// converter remembers each node's value, so that an anchor costs the same however often it is used.
type converter map[*yaml.Node]*value

func (c converter) convert(n *yaml.Node) *value {
	if v, done := c[n]; done {
		return v
	}
	c[n] = unknown // for an anchor that holds an alias of itself
	var v *value
	switch {
	case n.Kind == yaml.AliasNode:
		v = c.convert(n.Alias)
	case n.Kind == yaml.MappingNode:
		v = c.convertMapping(n)
	case n.Kind == yaml.SequenceNode:
		v = &value{kind: list}
		if n.Tag == "!reference" {
			v.kind = reference
		}
		for _, item := range n.Content {
			v.items = append(v.items, c.convert(item))
		}
	case strings.Contains(n.Value, "$[["):
		v = unknown
	case n.ShortTag() != "!!null":
		v = &value{kind: scalar, text: n.Value}
	}
	c[n] = v
	return v
}

// convertMapping follows Ruby's parser, in which a later key replaces an earlier one, even if << brings it.
func (c converter) convertMapping(n *yaml.Node) *value {
	v := emptyMapping()
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, field := n.Content[i], c.convert(n.Content[i+1])
		switch {
		case key.ShortTag() != "!!merge":
			v.fields[key.Value] = field
		case field.is(mapping):
			maps.Copy(v.fields, field.fields)
		case field.is(list):
			for _, item := range slices.Backward(field.items) { // the first of several wins
				if item.is(mapping) {
					maps.Copy(v.fields, item.fields)
				}
			}
		}
	}
	return v
}
