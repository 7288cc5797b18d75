package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ParseTemplate reads text that may hold ${...} and %{...}.
func ParseTemplate(name string, src []byte) (hclsyntax.Expression, *Problem) {
	// A template's quotes and comments are plain text, so only the count of what could nest is a safe bound.
	if openers(src) > maxDepth {
		return nil, &Problem{Pos: Start(name), Message: "the template is too large"}
	}
	expr, diags := hclsyntax.ParseTemplate(src, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, &Problems(name, diags)[0]
	}
	return expr, nil
}
