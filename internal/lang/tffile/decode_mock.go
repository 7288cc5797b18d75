package tffile

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/shape"
)

var (
	mockProviderSchema = &hcl.BodySchema{Attributes: attributes("source")}
	overrideSchema     = &hcl.BodySchema{Attributes: attributes("target")}
	mockSchema         = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		block("mock_resource", "type"), block("mock_data", "type"), block("override_resource"), block("override_data"),
	}}
)

// decodeMock notes what a file of mock data declares, since its folder may declare each thing only once.
func decodeMock(d *decoder, body hcl.Body) {
	for _, b := range d.content(body, mockSchema).Blocks {
		if len(b.Labels) > 0 {
			d.Others = append(d.Others, declarationOf(b.Type+"."+b.Labels[0], b))
		} else if attr := d.content(b.Body, overrideSchema).Attributes["target"]; attr != nil {
			if target, _ := shape.AddressOf(attr.Expr); target.Text != "" {
				d.Others = append(d.Others, declarationOf("the override of "+target.Text, b))
			}
		}
	}
}

// MockSource returns the folder that a mock_provider takes its data from, relative to the root, or "".
func (p Provider) MockSource() string {
	if p.MockDir == nil {
		return ""
	}
	written, _ := p.MockDir.Literal()
	return written
}
