package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// ParseTemplate reads text that may hold ${...} and %{...}.
func ParseTemplate(name string, src []byte) (hclsyntax.Expression, *diag.Diagnostic) {
	if fault := checkLimits(name, src, template); fault != nil {
		return nil, fault
	}
	expr, diags := hclsyntax.ParseTemplate(src, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, firstDiagnostic(name, diags)
	}
	return expr, nil
}
