package terragrunt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// holeSite is the place of a hole in the syntax tree of a file.
type holeSite struct {
	file     *hclsyntax.Body
	path     []string             // the block types, labels and argument name that lead to the hole
	outer    *hclsyntax.Block     // the top-level block around the hole, or nil
	argument *hclsyntax.Attribute // the argument around the hole, or nil
	inHeader bool                 // the hole is in a block's type or labels
}

// siteAt returns the site of the hole at an offset in a file.
func siteAt(file *hclsyntax.Body, offset int) holeSite {
	s := holeSite{file: file}
	for body := file; ; {
		for name, attr := range body.Attributes {
			if attr.SrcRange.ContainsOffset(offset) {
				s.path, s.argument = append(s.path, name), attr
				return s
			}
		}
		i, found := slices.BinarySearchFunc(body.Blocks, offset, func(b *hclsyntax.Block, offset int) int {
			if b.Range().ContainsOffset(offset) {
				return 0
			}
			return cmp.Compare(b.TypeRange.Start.Byte, offset)
		})
		if !found {
			return s
		}
		b := body.Blocks[i]
		s.outer = cmp.Or(s.outer, b)
		s.inHeader = offset < b.OpenBraceRange.Start.Byte
		body = b.Body
		for _, word := range append([]string{b.Type}, b.Labels...) {
			if strings.Contains(word, placeholder) && s.inHeader {
				return s
			}
			s.path = append(s.path, word)
		}
	}
}
