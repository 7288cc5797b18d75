package syntax

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// NamespacedCall returns the offset of the first :: in a function's name, as in provider::aws::arn_parse(), or 0.
// The parser of an older engine stops there. body is what [Parse] has made of src.
func NamespacedCall(body hcl.Body, src []byte) (offset int) {
	native, ok := body.(*hclsyntax.Body)
	if !ok || !bytes.Contains(src, []byte("::")) {
		return 0
	}
	_ = hclsyntax.VisitAll(native, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, isCall := n.(*hclsyntax.FunctionCallExpr); isCall {
			i := bytes.Index(call.NameRange.SliceBytes(src), []byte("::"))
			if at := call.NameRange.Start.Byte + i; i >= 0 && (offset == 0 || at < offset) {
				offset = at
			}
		}
		return nil
	})
	return offset
}

// NamespacedCall is the function [NamespacedCall] for the file that was skimmed last.
func (s *Skimmer) NamespacedCall() int { return s.nodes.Namespaced }
