package scan

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Skimmer builds each file's body in the memory of the one before, since those nodes would be most of an audit's
// garbage. Its zero value is ready to use. It is not safe for concurrent use.
type Skimmer struct {
	blocks    once.Pool[blockNode]
	arguments once.Pool[argumentNode]
	names     []uint64 // hashes of the arguments' names, in the bodies that are open

	// Namespaced is the offset of the first :: in a function's name in the last file, or 0 if there is none.
	Namespaced int
}

// blockNode is a block with all that it points to.
type blockNode struct {
	hclsyntax.Block
	body        hclsyntax.Body
	labels      [2]string
	labelRanges [2]hcl.Range
}

type argumentNode struct {
	hclsyntax.Attribute
	value deferred
}

func (s *Skimmer) reset() {
	s.blocks.Reset()
	s.arguments.Reset()
	s.names = s.names[:0]
}

// newBlock returns a block with no labels and an empty body.
func (s *Skimmer) newBlock() *blockNode {
	b := s.blocks.Next()
	if len(b.body.Attributes) > 8 {
		b.body.Attributes = nil // a large map would slow every later block that got it
	}
	clear(b.body.Attributes)
	b.Labels, b.LabelRanges, b.Body, b.body.Blocks = nil, nil, &b.body, b.body.Blocks[:0]
	return b
}
