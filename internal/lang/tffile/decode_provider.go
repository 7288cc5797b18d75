package tffile

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var (
	providerSchema = &hcl.BodySchema{Attributes: attributes("alias", "version", "for_each")}
	resourceSchema = &hcl.BodySchema{Attributes: attributes("provider")}
	importSchema   = &hcl.BodySchema{Attributes: attributes("to", "provider")}
)

func decodeProvider(d *decoder, b *hcl.Block) {
	name := b.Labels[0]
	if !d.checkLocalName(name, b.LabelRanges[0]) {
		return
	}
	p := Provider{Declaration: declarationOf("provider."+name, b), Name: name, Mock: b.Type == "mock_provider"}
	content, rest, _ := b.Body.PartialContent(providerSchema)
	attrs := content.Attributes
	_, others := rest.Content(&hcl.BodySchema{})
	p.Empty = !others.HasErrors() && attrs["version"] == nil
	if attr := attrs["alias"]; attr != nil {
		alias, ok := d.constantString(attr.Expr, "an alias")
		if ok && !syntax.ValidName(alias) {
			d.addFault(diag.InvalidConfig, attr.Expr.Range(), fmt.Sprintf("%q is not a valid alias", alias), "")
		}
		p.Address, p.Aliased = p.Address+"."+alias, true
	}
	if attr := attrs["version"]; attr != nil {
		p.Version, _ = d.constraint(attr.Expr, "a provider's version", constraint.Provider)
	}
	if p.Mock {
		p.MockDir = d.expression(d.content(b.Body, mockProviderSchema).Attributes["source"])
	}
	p.ForEach = d.expression(attrs["for_each"])
	d.Providers = append(d.Providers, p)
}

func decodeResource(d *decoder, b *hcl.Block) {
	prefix := ""
	if b.Type != "resource" {
		prefix = b.Type + "."
	}
	address := prefix + b.Labels[0] + "." + b.Labels[1]
	if provider, ok := providerArgument(d, d.content(b.Body, resourceSchema)); ok {
		r := Resource{declarationOf(address, b), b.Labels[0], provider.Name, provider.Alias, provider.Keyed}
		d.resources = append(d.resources, r)
	}
}

// providerArgument reads the provider argument of a resource or an import, which is zero if there is none.
// It reports false after it has added a fault.
func providerArgument(d *decoder, content *hcl.BodyContent) (shape.ProviderRef, bool) {
	attr := content.Attributes["provider"]
	if attr == nil {
		return shape.ProviderRef{}, true
	}
	ref, ok := shape.ProviderRefOf(attr.Expr)
	if !ok {
		d.reportWrongValue(attr.Expr, "the provider argument", "NAME or NAME.ALIAS")
		return ref, false
	}
	if ref.Keyed {
		d.addUse(feature.ProviderForEach, "an index on a provider", attr.Expr.Range())
	}
	return ref, d.checkLocalName(ref.Name, attr.Expr.Range())
}

// passedProviders reads the providers argument of a call or a run.
// It returns nil if any entry cannot be made out, which package shape reports.
func passedProviders(expr hcl.Expression) []PassedProvider {
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		return nil
	}
	passed := make([]PassedProvider, len(pairs))
	for i, pair := range pairs {
		inChild, keyFits := shape.ProviderRefOf(pair.Key)
		inParent, valueFits := shape.ProviderRefOf(pair.Value)
		if !keyFits || !valueFits {
			return nil
		}
		passed[i] = PassedProvider{diag.SpanOf(pair.Key.Range()), inChild.String(), inParent.String(), inParent.Keyed}
	}
	return passed
}

func decodeImport(d *decoder, b *hcl.Block) {
	content := d.content(b.Body, importSchema)
	provider, ok := providerArgument(d, content)
	attr := content.Attributes["to"]
	if !ok || attr == nil {
		return
	}
	to, _ := shape.AddressOf(attr.Expr)
	if to.Resource == "" {
		return
	}
	d.Imports = append(d.Imports, Import{
		Pos:      diag.SpanOf(b.DefRange),
		Target:   to.Resource,
		InChild:  to.InChild,
		Keyed:    to.Keyed(),
		Provider: provider.Name,
		Alias:    provider.Alias,
	})
	if to.Text != "" {
		d.Others = append(d.Others, declarationOf("the import of "+to.Text, b))
	}
}
