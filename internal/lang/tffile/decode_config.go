package tffile

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var (
	configSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		block("terraform"), block("language"), block("required_providers"), block("provider", "name"),
		block("resource", "type", "name"), block("data", "type", "name"),
		block("ephemeral", "type", "name"), block("action", "type", "name"),
		block("check", "name"), block("import"),
		block("module", "name"), block("variable", "name"), block("locals"),
	}}
	checkSchema    = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{block("data", "type", "name")}}
	variableSchema = &hcl.BodySchema{Attributes: attributes("default", "type", "const", "sensitive", "ephemeral", "nullable")}
	testSchema     = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		block("run", "name"), block("provider", "name"), block("mock_provider", "name"),
	}}
	runSchema  = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{block("module")}}
	callSchema = &hcl.BodySchema{Attributes: attributes("source", "version")}
)

func decodeConfig(d *decoder, body hcl.Body) {
	if !d.isJSON { // in JSON, a block cannot be told from an argument
		attrs, _ := body.JustAttributes() // the diagnostics only say that there are blocks too
		for _, attr := range syntax.InOrder(attrs) {
			d.fault(diag.InvalidConfig, attr.NameRange, fmt.Sprintf("the argument %s is outside any block", attr.Name), "")
		}
	}
	for _, b := range d.content(body, configSchema).Blocks {
		decodeBlock(d, b)
	}
}

func decodeBlock(d *decoder, b *hcl.Block) {
	switch b.Type {
	case "terraform":
		decodeTerraform(d, b)
	case "language":
		decodeLanguage(d, b)
	case "required_providers":
		d.fault(diag.InvalidConfig, b.DefRange, "required_providers is outside a terraform block", "wrap it in terraform { }")
	case "provider":
		decodeProvider(d, b)
	case "resource", "data":
		decodeResource(d, b)
	case "ephemeral":
		d.use(feature.EphemeralBlocks, "an ephemeral block", b.DefRange)
		decodeResource(d, b)
	case "action":
		d.use(feature.ActionBlocks, "an action block", b.DefRange)
		decodeResource(d, b)
	case "check":
		d.use(feature.CheckBlocks, "a check block", b.DefRange)
		for _, data := range d.content(b.Body, checkSchema).Blocks {
			decodeResource(d, data)
		}
	case "import":
		d.use(feature.ImportBlocks, "an import block", b.DefRange)
		decodeImport(d, b)
	case "module":
		decodeCall(d, "module", b, b.Body)
	case "variable":
		decodeVariable(d, b)
	case "locals":
		decodeValues(d, "local.", b.Body)
	}
}

func decodeTest(d *decoder, body hcl.Body) {
	for _, b := range d.content(body, testSchema).Blocks {
		if b.Type != "run" {
			decodeProvider(d, b)
			continue
		}
		d.Runs = append(d.Runs, declare("run."+b.Labels[0], b))
		for _, module := range d.content(b.Body, runSchema).Blocks {
			decodeCall(d, "run", b, module.Body)
		}
	}
}

func decodeCall(d *decoder, kind string, b *hcl.Block, body hcl.Body) {
	name := b.Labels[0]
	if !hclsyntax.ValidIdentifier(name) {
		d.fault(diag.InvalidConfig, b.LabelRanges[0], fmt.Sprintf("%q is not a valid name for a %s block", name, kind),
			"start it with a letter, and use only letters, digits, _ and -")
	}
	content, rest, diags := body.PartialContent(callSchema)
	d.report(diags)
	arguments, _ := rest.JustAttributes() // nested blocks are for the engine to judge
	call := Call{
		Declaration: declare(kind+"."+name, b),
		Name:        name,
		Source:      d.keep(content.Attributes["source"]),
		Version:     d.keep(content.Attributes["version"]),
		Arguments:   make(map[string]*Expression, len(arguments)),
	}
	for name, attr := range arguments {
		call.Arguments[name] = d.keep(attr)
	}
	if attr := arguments["providers"]; attr != nil {
		call.Providers = passedProviders(attr.Expr)
		call.PassesUnknown = call.Providers == nil
	}
	d.Calls = append(d.Calls, call)
}

func decodeVariable(d *decoder, b *hcl.Block) {
	attrs := d.content(b.Body, variableSchema).Attributes
	if attr := attrs["const"]; attr != nil {
		d.use(feature.ConstArguments, "const on a variable", attr.NameRange)
	}
	d.Variables = append(d.Variables, Variable{
		Declaration: declare("var."+b.Labels[0], b),
		Default:     d.keep(attrs["default"]),
		Type:        d.keep(attrs["type"]),
		Const:       d.keep(attrs["const"]),
		Sensitive:   d.keep(attrs["sensitive"]),
		Ephemeral:   d.keep(attrs["ephemeral"]),
		Nullable:    d.keep(attrs["nullable"]),
	})
}

func decodeValues(d *decoder, prefix string, body hcl.Body) {
	for _, attr := range d.justAttributes(body) {
		d.Values = append(d.Values, NamedValue{Declaration{prefix + attr.Name, syntax.SpanOf(attr.NameRange)}, d.keep(attr)})
	}
}
