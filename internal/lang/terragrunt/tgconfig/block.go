package tgconfig

// Block is a block whose arguments can be evaluated in the scope of its file.
type Block struct {
	*RawBlock
	scope *scope

	Autoincluded bool // an autoinclude has added it to its stack
}

// blocksIn binds blocks to the scope of their file.
func blocksIn(s *scope, raw []RawBlock) []Block {
	blocks := make([]Block, len(raw))
	for i := range raw {
		blocks[i] = Block{RawBlock: &raw[i], scope: s}
	}
	return blocks
}

// Setting evaluates an argument of the block.
func (b Block) Setting(name string) Setting { return b.scope.setting(*b.RawBlock, name) }

// Nested returns the blocks that lie directly in b.
func (b Block) Nested() []Block { return blocksIn(b.scope, b.Blocks) }
