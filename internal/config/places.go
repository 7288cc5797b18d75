package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// placesIn returns where the file at name has each top-level key, and each block, which is named as in "rule
// no-hashes".
func placesIn(body *hclsyntax.Body, name string) map[string]diag.Span {
	places := map[string]diag.Span{}
	for key, attr := range body.Attributes {
		places[key] = diag.SpanOf(attr.SrcRange)
	}
	for _, block := range body.Blocks {
		places[strings.Join(append([]string{block.Type}, block.Labels...), " ")] = diag.SpanOf(block.DefRange())
	}
	for key, pos := range places {
		pos.Filename = name
		places[key] = pos
	}
	return places
}
