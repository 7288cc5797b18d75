package modules

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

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

type callBlock struct {
	declaration
	name            string
	source, version *expression
	arguments       map[string]*expression
	providers       []passedProvider
	passesUnknown   bool // it has a providers argument that cannot be made out
	recorded        bool // it is from the module lock, which holds no arguments
}

type variableBlock struct {
	declaration
	fallback, typ                           *expression
	isConst, sensitive, ephemeral, nullable *expression
}

type namedValue struct {
	declaration
	value *expression
}

func (d *decoder) config(body hcl.Body) {
	if !d.ref.asJSON { // where a block looks like an argument
		attrs, _ := body.JustAttributes() // it complains of the blocks
		for _, attr := range syntax.InOrder(attrs) {
			d.fault(InvalidConfig, attr.NameRange, fmt.Sprintf("the argument %s is outside any block", attr.Name), "")
		}
	}
	for _, b := range d.content(body, configSchema).Blocks {
		d.configBlock(b)
	}
}

func (d *decoder) configBlock(b *hcl.Block) {
	switch b.Type {
	case "terraform":
		d.terraform(b)
	case "language":
		d.language(b)
	case "required_providers":
		d.fault(InvalidConfig, b.DefRange, "required_providers is outside a terraform block", "wrap it in terraform { }")
	case "provider":
		d.provider(b)
	case "resource", "data":
		d.resource(b)
	case "ephemeral":
		d.use(ephemeralBlocks, "an ephemeral block", b.DefRange)
		d.resource(b)
	case "action":
		d.use(actionBlocks, "an action block", b.DefRange)
		d.resource(b)
	case "check":
		d.use(checkBlocks, "a check block", b.DefRange)
		for _, data := range d.content(b.Body, checkSchema).Blocks {
			d.resource(data)
		}
	case "import":
		d.use(importBlocks, "an import block", b.DefRange)
		d.importBlock(b)
	case "module":
		d.call("module", b, b.Body)
	case "variable":
		d.variable(b)
	case "locals":
		d.namedValues("local.", b.Body)
	}
}

func (d *decoder) test(body hcl.Body) {
	for _, b := range d.content(body, testSchema).Blocks {
		if b.Type != "run" {
			d.provider(b)
			continue
		}
		d.runs = append(d.runs, declare("run."+b.Labels[0], b))
		for _, module := range d.content(b.Body, runSchema).Blocks {
			d.call("run", b, module.Body)
		}
	}
}

func (d *decoder) call(kind string, b *hcl.Block, body hcl.Body) {
	name := b.Labels[0]
	if !hclsyntax.ValidIdentifier(name) {
		d.fault(InvalidConfig, b.LabelRanges[0], fmt.Sprintf("%q is not a valid name for a %s block", name, kind),
			"start it with a letter, and use only letters, digits, _ and -")
	}
	content, rest, diags := body.PartialContent(callSchema)
	d.report(diags)
	arguments, _ := rest.JustAttributes() // nested blocks are for the engine to judge
	call := callBlock{
		declaration: declare(kind+"."+name, b),
		name:        name,
		source:      d.keep(content.Attributes["source"]),
		version:     d.keep(content.Attributes["version"]),
		arguments:   make(map[string]*expression, len(arguments)),
	}
	for name, attr := range arguments {
		call.arguments[name] = d.keep(attr)
	}
	if attr := arguments["providers"]; attr != nil {
		call.providers = passedProviders(attr.Expr)
		call.passesUnknown = call.providers == nil
	}
	d.calls = append(d.calls, call)
}

func (d *decoder) variable(b *hcl.Block) {
	attrs := d.content(b.Body, variableSchema).Attributes
	if attr := attrs["const"]; attr != nil {
		d.use(constArguments, "const on a variable", attr.NameRange)
	}
	d.variables = append(d.variables, variableBlock{
		declaration: declare("var."+b.Labels[0], b),
		fallback:    d.keep(attrs["default"]),
		typ:         d.keep(attrs["type"]),
		isConst:     d.keep(attrs["const"]),
		sensitive:   d.keep(attrs["sensitive"]),
		ephemeral:   d.keep(attrs["ephemeral"]),
		nullable:    d.keep(attrs["nullable"]),
	})
}

func (d *decoder) namedValues(prefix string, body hcl.Body) {
	for _, attr := range d.justAttributes(body) {
		d.values = append(d.values, namedValue{declaration{prefix + attr.Name, syntax.Pos(attr.NameRange)}, d.keep(attr)})
	}
}

func (d *decoder) justAttributes(body hcl.Body) []*hcl.Attribute {
	attrs, diags := body.JustAttributes()
	d.report(diags)
	return syntax.InOrder(attrs)
}
