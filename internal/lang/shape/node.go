package shape

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// node is a block as written, sorted by its row into what is known and what is not. It reads the same in both syntaxes.
type node struct {
	hcl.Block
	row        *Block
	args       []*hcl.Attribute
	blocks     []*node
	unknown    []unknownItem
	jsonErrors hcl.Diagnostics // of JSON that does not have the form of a block
}

// unknownItem is an argument or a block that the row does not name.
type unknownItem struct {
	name  string
	at    hcl.Range
	value hcl.Expression // nil for a block
	json  bool           // it may be either, since JSON does not show which
}

// isBlock and isArgument are both false for a key in JSON.
func (s unknownItem) isBlock() bool    { return s.value == nil }
func (s unknownItem) isArgument() bool { return s.value != nil && !s.json }

// noun names the item's kind for a message.
func (s unknownItem) noun() string {
	switch {
	case s.isBlock():
		return "block"
	case s.isArgument():
		return "argument"
	}
	return "key"
}

// reader builds the nodes of one file in the memory of an earlier file. No finding points into them.
type reader struct {
	nodes     once.Pool[node]
	arguments once.Pool[hcl.Attribute]
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func (r *reader) release() {
	r.nodes.Reset()
	r.arguments.Reset()
	readers.Put(r)
}

// read sorts the content of a block, and of each block in it, by its row.
func (r *reader) read(row *Block, block hcl.Block) *node {
	n := r.nodes.Next()
	*n = node{Block: block, row: row, args: n.args[:0], blocks: n.blocks[:0], unknown: n.unknown[:0]}
	if native, ok := block.Body.(*hclsyntax.Body); ok {
		r.readNative(n, native)
	} else {
		r.readJSON(n)
	}
	slices.SortFunc(n.args, func(a, b *hcl.Attribute) int {
		return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte)
	})
	slices.SortFunc(n.unknown, func(a, b unknownItem) int { return cmp.Compare(a.at.Start.Byte, b.at.Start.Byte) })
	return n
}

func (r *reader) readNative(n *node, body *hclsyntax.Body) {
	for name, attr := range body.Attributes {
		if n.row.argument(name) != nil {
			n.args = append(n.args, r.arguments.Put(*attr.AsHCLAttribute()))
		} else if n.row.rest == nothing || n.row.otherArgs != nil {
			n.unknown = append(n.unknown, unknownItem{name: name, at: attr.NameRange, value: attr.Expr})
		}
	}
	for _, block := range body.Blocks {
		if row := n.row.inner(block.Type); row != nil {
			n.blocks = append(n.blocks, r.read(row, *block.AsHCLBlock()))
		} else {
			n.unknown = append(n.unknown, unknownItem{name: block.Type, at: block.TypeRange})
		}
	}
}

func (r *reader) readJSON(n *node) {
	schema := new(hcl.BodySchema)
	for _, arg := range n.row.args {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: arg.name})
	}
	for _, row := range n.row.blocks {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: row.name, LabelNames: row.labelNames()})
	}
	content, rest, damage := n.Body.PartialContent(schema)
	others, repeated := rest.JustAttributes()
	n.jsonErrors = damage
	if n.row.rest == anyArguments { // anywhere else, a key that is repeated may be two blocks
		n.jsonErrors = repeated
	}
	n.args = syntax.InOrder(content.Attributes)
	for _, block := range content.Blocks {
		n.blocks = append(n.blocks, r.read(n.row.inner(block.Type), *block))
	}
	for name, attr := range others {
		n.unknown = append(n.unknown, unknownItem{name, attr.NameRange, attr.Expr, true})
	}
}

// arg returns the argument of a name, or nil.
func (n *node) arg(name string) *hcl.Attribute {
	if i := slices.IndexFunc(n.args, func(a *hcl.Attribute) bool { return a.Name == name }); i >= 0 {
		return n.args[i]
	}
	return nil
}

// value returns the expression of an argument, or nil.
func (n *node) value(name string) hcl.Expression {
	if attr := n.arg(name); attr != nil {
		return syntax.Tree(attr.Expr)
	}
	return nil
}

// inner returns the blocks of some types.
func (n *node) inner(types ...string) (blocks []*node) {
	for _, block := range n.blocks {
		if slices.Contains(types, block.Type) && block.hasRightLabels() {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// hasRightLabels reports whether the block has as many labels as it should. A rule sees no other block.
func (n *node) hasRightLabels() bool { return len(n.Labels) == len(n.row.labels) }

// title names the block for a message.
func (n *node) title() string {
	if n.Type == "" {
		return "the file"
	}
	return "the " + n.Type + " block"
}
