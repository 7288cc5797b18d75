package tffile

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
)

var (
	configSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		block("terraform"), block("language"), block("provider", "name"),
		block("resource", "type", "name"), block("data", "type", "name"),
		block("ephemeral", "type", "name"), block("action", "type", "name"),
		block("check", "name"), block("import"),
		block("module", "name"), block("variable", "name"), block("locals"), block("output", "name"),
	}}
	checkSchema    = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{block("data", "type", "name")}}
	variableSchema = &hcl.BodySchema{
		Attributes: attributes("default", "type", "const", "sensitive", "ephemeral", "nullable"),
		Blocks:     []hcl.BlockHeaderSchema{block("validation")},
	}
	validationSchema = &hcl.BodySchema{Attributes: attributes("condition")}
	testSchema       = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		block("run", "name"), block("provider", "name"), block("mock_provider", "name"),
	}}
	runSchema = &hcl.BodySchema{
		Attributes: attributes("providers"),
		Blocks:     []hcl.BlockHeaderSchema{block("module"), block("variables")},
	}
	callSchema = &hcl.BodySchema{
		Attributes: attributes("source", "version"),
		Blocks:     []hcl.BlockHeaderSchema{block("lifecycle"), block("_")},
	}
	lifecycleSchema = &hcl.BodySchema{Attributes: attributes("enabled")}
)

// decodeConfig reads the blocks of a .tf or .tofu file.
func decodeConfig(d *decoder, body hcl.Body) {
	blocks := d.content(body, configSchema).Blocks
	// A file's facts are kept for long, so the lists that can be long get no spare room.
	d.Variables = slices.Grow(d.Variables, countBlocks(blocks, "variable"))
	d.Outputs = slices.Grow(d.Outputs, countBlocks(blocks, "output"))
	d.Calls = slices.Grow(d.Calls, countBlocks(blocks, "module"))
	for _, b := range blocks {
		decodeBlock(d, b)
	}
	d.Resources = packResources(d.resources)
}

func countBlocks(blocks hcl.Blocks, types ...string) (n int) {
	for _, b := range blocks {
		if slices.Contains(types, b.Type) {
			n++
		}
	}
	return n
}

func decodeBlock(d *decoder, b *hcl.Block) {
	switch b.Type {
	case "terraform":
		decodeTerraform(d, b)
	case "language":
		decodeLanguage(d, b)
	case "provider":
		decodeProvider(d, b)
	case "resource", "data", "ephemeral", "action":
		decodeResource(d, b)
	case "check":
		d.Others = append(d.Others, declarationOf("check."+b.Labels[0], b))
		for _, data := range d.content(b.Body, checkSchema).Blocks {
			decodeResource(d, data)
		}
	case "import":
		decodeImport(d, b)
	case "module":
		decodeCall(d, "module", b, b.Body)
	case "variable":
		decodeVariable(d, b)
	case "locals":
		decodeValues(d, "local.", b.Body)
	case "output":
		d.Outputs = append(d.Outputs, declarationOf("output."+b.Labels[0], b))
	}
}

// decodeTest reads the run and provider blocks of a test file.
func decodeTest(d *decoder, body hcl.Body) {
	for _, b := range d.content(body, testSchema).Blocks {
		if b.Type == "run" {
			decodeRun(d, b)
		} else {
			decodeProvider(d, b)
		}
	}
}

func decodeRun(d *decoder, b *hcl.Block) {
	run := Run{Declaration: declarationOf("run."+b.Labels[0], b), Call: -1}
	content := d.content(b.Body, runSchema)
	for _, module := range content.Blocks.OfType("module") {
		run.Call = len(d.Calls)
		decodeCall(d, "run", b, module.Body)
		d.Calls[run.Call].RunVariables = runVariables(d, content.Blocks.OfType("variables"))
	}
	if attr := content.Attributes["providers"]; attr != nil {
		run.Providers = passedProviders(attr.Expr)
		run.PassesUnknown = run.Providers == nil
	}
	d.Runs = append(d.Runs, run)
}

// runVariables returns the arguments of a run's variables block.
func runVariables(d *decoder, blocks hcl.Blocks) map[string]*Expression {
	values := map[string]*Expression{}
	for _, b := range blocks {
		for _, attr := range justAttributes(b.Body) {
			values[attr.Name] = d.expression(attr)
		}
	}
	return values
}

// decodeCall reads a module block. b gives the call its name and place, and is the run block around it in a test.
func decodeCall(d *decoder, kind string, b *hcl.Block, body hcl.Body) {
	name := b.Labels[0]
	content, rest, _ := body.PartialContent(callSchema)
	arguments, _ := rest.JustAttributes()
	call := Call{
		Declaration: declarationOf(kind+"."+name, b),
		Name:        name,
		Source:      d.expression(content.Attributes["source"]),
		Version:     d.expression(content.Attributes["version"]),
		Arguments:   make(map[string]*Expression, len(arguments)),
	}
	for name, attr := range arguments {
		call.Arguments[name] = d.expression(attr)
	}
	for _, inner := range content.Blocks {
		decodeCallBlock(d, &call, inner)
	}
	if attr := arguments["providers"]; attr != nil {
		call.Providers = passedProviders(attr.Expr)
		call.PassesUnknown = call.Providers == nil
	}
	d.Calls = append(d.Calls, call)
}

// decodeCallBlock reads a block that is nested in a module block: lifecycle, or the one named _.
func decodeCallBlock(d *decoder, call *Call, b *hcl.Block) {
	if b.Type == "lifecycle" {
		call.Enabled = d.expression(d.content(b.Body, lifecycleSchema).Attributes["enabled"])
		return
	}
	// A block named _ holds inputs whose names a later release might take for itself.
	for _, attr := range justAttributes(b.Body) {
		if !shape.IsMetaArgument(attr.Name) {
			call.Arguments[attr.Name] = d.expression(attr)
		}
	}
}

func decodeVariable(d *decoder, b *hcl.Block) {
	content := d.content(b.Body, variableSchema)
	var conditions []*Expression
	for _, validation := range content.Blocks {
		if attr := d.content(validation.Body, validationSchema).Attributes["condition"]; attr != nil {
			conditions = append(conditions, d.expression(attr))
		}
	}
	attrs := content.Attributes
	d.Variables = append(d.Variables, Variable{
		Declaration: declarationOf("var."+b.Labels[0], b),
		Default:     d.expression(attrs["default"]),
		Type:        d.expression(attrs["type"]),
		Const:       d.expression(attrs["const"]),
		Sensitive:   d.expression(attrs["sensitive"]),
		Ephemeral:   d.expression(attrs["ephemeral"]),
		Nullable:    d.expression(attrs["nullable"]),
		Conditions:  conditions,
	})
}

// decodeValuesFile reads a variables file, which may hold no blocks.
func decodeValuesFile(d *decoder, body hcl.Body) {
	_, diags := body.JustAttributes()
	d.addParserErrors(diags)
	decodeValues(d, "var.", body)
}

// decodeValues keeps each argument of a body as a named value, with prefix before its name.
func decodeValues(d *decoder, prefix string, body hcl.Body) {
	for _, attr := range justAttributes(body) {
		declaration := Declaration{prefix + attr.Name, diag.SpanOf(attr.NameRange)}
		d.Values = append(d.Values, NamedValue{declaration, d.expression(attr)})
	}
}
