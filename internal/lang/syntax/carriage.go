package syntax

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// swallowedCode matches a line that follows a lone CR, and is neither empty nor a comment.
var swallowedCode = lazyregexp.New(`\r[ \t]*[^\s#/]`)

// SwallowedByComment returns a fault if a comment has swallowed code, and otherwise nil.
// The engines do not end a comment at a lone CR, so a file with such line ends that starts
// with a comment is empty to them.
func SwallowedByComment(name string, src []byte) *diag.Diagnostic {
	if !swallowedCode.Match(src) {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig(src, name, hcl.InitialPos) // the file has parsed
	for _, token := range tokens {
		isLineComment := token.Type == hclsyntax.TokenComment && !bytes.HasPrefix(token.Bytes, []byte("/*"))
		if !isLineComment || !swallowedCode.Match(token.Bytes) {
			continue
		}
		text := TrimBOM(src)
		offset := token.Range.Start.Byte - (len(src) - len(text))
		const message = "the file's lines end in CR alone, " +
			"so the engines take the code after this comment for a part of it"
		return &diag.Diagnostic{Pos: diag.At(name, text, offset), Message: message, Hint: "save it with LF or CRLF"}
	}
	return nil
}
