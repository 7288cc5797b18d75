package tgconfig

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
)

// Block is a block whose arguments can be evaluated in the scope of its file.
type Block struct {
	Kind, Label string
	Pos         diag.Span

	body  *tgfile.Block
	scope *scope
}

func blocksIn(s *scope, parsed []tgfile.Block) []Block {
	blocks := make([]Block, len(parsed))
	for i, b := range parsed {
		blocks[i] = Block{b.Kind, b.Label, b.Pos, &parsed[i], s}
	}
	return blocks
}

// Setting evaluates an argument of the block.
func (b Block) Setting(name string) Setting { return b.scope.setting(*b.body, name) }

// Blocks returns the blocks that lie directly in b.
func (b Block) Blocks() []Block { return blocksIn(b.scope, b.body.Blocks) }

// Body returns the block as it was parsed.
func (b Block) Body() *tgfile.Block { return b.body }
