package modules

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var (
	providerSchema = &hcl.BodySchema{Attributes: attributes("alias", "version", "for_each")}
	resourceSchema = &hcl.BodySchema{Attributes: attributes("provider")}
	importSchema   = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "to", Required: true}, {Name: "provider"}}}
)

type providerBlock struct {
	declaration
	name    string
	version Constraint
	aliased bool
	mock    bool
	empty   bool // it holds at most an alias: the old way for a child to ask its caller for one
}

// resourceBlock is a resource, data, ephemeral or action block.
type resourceBlock struct {
	declaration
	typ      string
	provider string // the local name in its provider argument, if it has one
}

// passedProvider is an entry of a call's providers argument. Each side is NAME or NAME.ALIAS.
type passedProvider struct {
	pos               token.Position
	inChild, inParent string
}

type importBlock struct {
	pos      token.Position
	target   string // TYPE.NAME
	inChild  bool
	provider string
}

func (d *decoder) provider(b *hcl.Block) {
	name := b.Labels[0]
	if !d.localName(name, b.LabelRanges[0]) {
		return
	}
	p := providerBlock{declaration: declare("provider."+name, b), name: name, mock: b.Type == "mock_provider"}
	content, rest, diags := b.Body.PartialContent(providerSchema)
	d.report(diags)
	attrs := content.Attributes
	_, others := rest.Content(&hcl.BodySchema{})
	p.empty = !others.HasErrors() && attrs["version"] == nil
	if attr := attrs["alias"]; attr != nil {
		alias, ok := d.text(attr.Expr, "an alias")
		if ok && !hclsyntax.ValidIdentifier(alias) {
			d.fault(InvalidConfig, attr.Expr.Range(), fmt.Sprintf("%q is not a valid alias", alias), "")
		}
		p.address, p.aliased = p.address+"."+alias, true
	}
	if attr := attrs["version"]; attr != nil {
		p.version, _ = d.constraint(attr.Expr, "a provider's version", constraint.Provider)
	}
	if attr := attrs["for_each"]; attr != nil {
		d.use(providerForEach, "for_each on a provider", attr.NameRange)
	}
	d.providers = append(d.providers, p)
}

// localName checks the name by which a module refers to a provider.
func (d *decoder) localName(name string, at hcl.Range) bool {
	normal, err := tfaddr.ParseProviderPart(name)
	switch {
	case err != nil:
		d.fault(InvalidConfig, at, fmt.Sprintf("%q is not a valid provider name: %v", name, err), "")
	case normal != name:
		d.fault(InvalidConfig, at, fmt.Sprintf("the provider name %q is not in normal form", name), "write "+normal)
	default:
		return true
	}
	return false
}

func (d *decoder) resource(b *hcl.Block) {
	address := b.Labels[0] + "." + b.Labels[1]
	if b.Type != "resource" {
		address = b.Type + "." + address
	}
	if provider, ok := d.providerArgument(d.content(b.Body, resourceSchema)); ok {
		d.resources = append(d.resources, resourceBlock{declare(address, b), b.Labels[0], provider})
	}
}

func (d *decoder) providerArgument(content *hcl.BodyContent) (string, bool) {
	attr := content.Attributes["provider"]
	if attr == nil {
		return "", true
	}
	names, indexed := steps(attr.Expr)
	if len(names) == 0 || len(names) > 2 {
		d.wrongValue(attr.Expr, "the provider argument", "NAME or NAME.ALIAS")
		return "", false
	}
	if indexed {
		d.use(providerForEach, "an index on a provider", attr.Expr.Range())
	}
	return names[0], d.localName(names[0], attr.Expr.Range())
}

// passedProviders returns nil if any entry cannot be made out, and leaves that for the engine to judge.
func passedProviders(expr hcl.Expression) []passedProvider {
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		return nil
	}
	passed := make([]passedProvider, len(pairs))
	for i, pair := range pairs {
		if key, ok := pair.Key.(*hclsyntax.ObjectConsKeyExpr); ok {
			pair.Key = key.Wrapped
		}
		inChild, _ := steps(pair.Key)
		inParent, _ := steps(pair.Value)
		if len(inChild) == 0 || len(inParent) == 0 {
			return nil
		}
		passed[i] = passedProvider{syntax.Pos(pair.Key.Range()), strings.Join(inChild, "."), strings.Join(inParent, ".")}
	}
	return passed
}

func (d *decoder) importBlock(b *hcl.Block) {
	content := d.content(b.Body, importSchema)
	provider, ok := d.providerArgument(content)
	to := content.Attributes["to"]
	if !ok || to == nil {
		return
	}
	names, _ := steps(to.Expr)
	inChild := false
	for len(names) > 2 && names[0] == "module" {
		names, inChild = names[2:], true
	}
	if len(names) == 3 && names[0] == "resource" {
		names = names[1:]
	}
	if len(names) != 2 || names[0] == "module" {
		d.fault(InvalidConfig, to.Expr.Range(), "an import must go to the address of a resource", "")
		return
	}
	d.imports = append(d.imports, importBlock{syntax.Pos(b.DefRange), strings.Join(names, "."), inChild, provider})
}
