package syntax

import (
	"bytes"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// swallowedCode matches a line that follows a lone CR, and is neither empty nor a comment.
var swallowedCode = regexp.MustCompile(`\r[ \t]*[^\s#/]`)

// Muted reports a file that parses only because a comment has swallowed code: the engines do not end a comment at a
// lone CR. A file with such line ends that starts with a comment is empty to them. Muted returns nil for any other
// file.
func Muted(name string, src []byte) *diag.Diagnostic {
	if !swallowedCode.Match(src) {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig(src, name, hcl.InitialPos) // the file has parsed
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment && !bytes.HasPrefix(token.Bytes, []byte("/*")) &&
			swallowedCode.Match(token.Bytes) {
			return &diag.Diagnostic{
				Pos: diag.At(name, TrimBOM(src), token.Range.Start.Byte-len(src)+len(TrimBOM(src))),
				Message: "the file's lines end in CR alone, so the engines take the code after this comment for a " +
					"part of it",
				Hint: "save it with LF or CRLF",
			}
		}
	}
	return nil
}
