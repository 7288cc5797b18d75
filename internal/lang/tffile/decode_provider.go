package tffile

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var (
	providerSchema = &hcl.BodySchema{Attributes: attributes("alias", "version", "for_each")}
	resourceSchema = &hcl.BodySchema{Attributes: attributes("provider")}
	importSchema   = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "to", Required: true}, {Name: "provider"}}}
)

func decodeProvider(d *decoder, b *hcl.Block) {
	name := b.Labels[0]
	if !d.localName(name, b.LabelRanges[0]) {
		return
	}
	p := Provider{Declaration: declare("provider."+name, b), Name: name, Mock: b.Type == "mock_provider"}
	content, rest, diags := b.Body.PartialContent(providerSchema)
	d.report(diags)
	attrs := content.Attributes
	_, others := rest.Content(&hcl.BodySchema{})
	p.Empty = !others.HasErrors() && attrs["version"] == nil
	if attr := attrs["alias"]; attr != nil {
		alias, ok := d.text(attr.Expr, "an alias")
		if ok && !hclsyntax.ValidIdentifier(alias) {
			d.fault(diag.InvalidConfig, attr.Expr.Range(), fmt.Sprintf("%q is not a valid alias", alias), "")
		}
		p.Address, p.Aliased = p.Address+"."+alias, true
	}
	if attr := attrs["version"]; attr != nil {
		p.Version, _ = d.constraint(attr.Expr, "a provider's version", constraint.Provider)
	}
	if attr := attrs["for_each"]; attr != nil {
		d.use(feature.ProviderForEach, "for_each on a provider", attr.NameRange)
	}
	d.Providers = append(d.Providers, p)
}

func decodeResource(d *decoder, b *hcl.Block) {
	address := b.Labels[0] + "." + b.Labels[1]
	if b.Type != "resource" {
		address = b.Type + "." + address
	}
	if provider, ok := providerArgument(d, d.content(b.Body, resourceSchema)); ok {
		d.Resources = append(d.Resources, Resource{declare(address, b), b.Labels[0], provider})
	}
}

func providerArgument(d *decoder, content *hcl.BodyContent) (string, bool) {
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
		d.use(feature.ProviderForEach, "an index on a provider", attr.Expr.Range())
	}
	return names[0], d.localName(names[0], attr.Expr.Range())
}

// passedProviders reads a call's providers argument. It returns nil if any entry cannot be made out, which is left for the engine to judge.
func passedProviders(expr hcl.Expression) []PassedProvider {
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		return nil
	}
	passed := make([]PassedProvider, len(pairs))
	for i, pair := range pairs {
		if key, ok := pair.Key.(*hclsyntax.ObjectConsKeyExpr); ok {
			pair.Key = key.Wrapped
		}
		inChild, _ := steps(pair.Key)
		inParent, _ := steps(pair.Value)
		if len(inChild) == 0 || len(inParent) == 0 {
			return nil
		}
		passed[i] = PassedProvider{syntax.SpanOf(pair.Key.Range()), strings.Join(inChild, "."), strings.Join(inParent, ".")}
	}
	return passed
}

func decodeImport(d *decoder, b *hcl.Block) {
	content := d.content(b.Body, importSchema)
	provider, ok := providerArgument(d, content)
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
		d.fault(diag.InvalidConfig, to.Expr.Range(), "an import must go to the address of a resource", "")
		return
	}
	d.Imports = append(d.Imports, Import{syntax.SpanOf(b.DefRange), strings.Join(names, "."), inChild, provider})
}
