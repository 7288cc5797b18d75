package syntax

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// maxDepth keeps the recursive parser far from the end of its stack, where Go cannot recover.
const maxDepth = 10_000

func tooDeep(name string, src []byte, isJSON bool) *Problem {
	if openers(src) <= maxDepth {
		return nil // nearly every file, and no need to scan it twice
	}
	depth := nativeDepth
	if isJSON {
		depth = jsonDepth
	}
	if depth(src) <= maxDepth {
		return nil
	}
	return &Problem{Pos: Start(name), Message: fmt.Sprintf("the file nests deeper than the limit of %d levels", maxDepth)}
}

// openers counts the bytes that could start a level, which bounds the depth.
func openers(src []byte) int {
	n := 0
	for _, b := range src {
		switch b {
		case '(', '[', '{', '!', '-', '?':
			n++
		}
	}
	return n
}

func jsonDepth(src []byte) int {
	depth, deepest, quoted := 0, 0, false
	for i := 0; i < len(src); i++ {
		switch b := src[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case !quoted && (b == '[' || b == '{'):
			depth++
			deepest = max(deepest, depth)
		case !quoted && (b == ']' || b == '}'):
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// nativeDepth counts brackets, and the operators that the parser also recurses on.
// An operator's level ends with the item that it is in.
func nativeDepth(src []byte) int {
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	type level struct {
		depth   int
		inBrace bool // a line end closes an item
	}
	levels := []level{{0, true}}
	depth, deepest := 0, 0
	for _, t := range tokens {
		current := levels[len(levels)-1]
		switch t.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			levels = append(levels, level{depth, t.Type == hclsyntax.TokenOBrace})
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			if len(levels) > 1 {
				depth, levels = current.depth-1, levels[:len(levels)-1]
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenComma:
			depth = current.depth
		case hclsyntax.TokenNewline:
			if current.inBrace {
				depth = current.depth
			}
		default:
		}
		if deepest = max(deepest, depth); deepest > maxDepth {
			break
		}
	}
	return deepest
}
