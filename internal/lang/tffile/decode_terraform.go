package tffile

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

var (
	terraformSchema = &hcl.BodySchema{
		Attributes: attributes("required_version"),
		Blocks: []hcl.BlockHeaderSchema{
			block("required_providers"), block("backend", "type"), block("cloud"), block("encryption"),
			block("provider_meta", "provider"),
		},
	}
	languageSchema   = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{block("compatible_with")}}
	compatibleSchema = &hcl.BodySchema{Attributes: attributes("opentofu")}
)

func decodeTerraform(d *decoder, b *hcl.Block) {
	content := d.content(b.Body, terraformSchema)
	if attr := content.Attributes["required_version"]; attr != nil {
		decodeRequiredVersion(d, attr)
	}
	for _, inner := range content.Blocks {
		switch inner.Type {
		case "backend", "cloud":
			decodeBackend(d, inner)
		case "encryption":
			d.Others = append(d.Others, declarationOf("the encryption block", inner))
		case "provider_meta":
			d.checkLocalName(inner.Labels[0], inner.LabelRanges[0])
			d.Others = append(d.Others, declarationOf("provider_meta."+inner.Labels[0], inner))
		default:
			required := RequiredProviders{Pos: diag.SpanOf(inner.DefRange)}
			for _, attr := range justAttributes(inner.Body) {
				required.Entries = append(required.Entries, decodeRequirement(d, attr))
			}
			d.Requirements = append(d.Requirements, required)
		}
	}
}

// decodeRequiredVersion reads required_version, and keeps its faults apart from the file's others.
func decodeRequiredVersion(d *decoder, attr *hcl.Attribute) {
	others := len(d.Faults)
	if c, ok := d.constraint(attr.Expr, attr.Name, constraint.Engine); ok {
		d.RequiredVersion = append(d.RequiredVersion, c)
	}
	d.VersionFaults, d.Faults = append(d.VersionFaults, d.Faults[others:]...), d.Faults[:others]
}

func decodeBackend(d *decoder, b *hcl.Block) {
	d.Backends = append(d.Backends, diag.SpanOf(b.DefRange))
	if b.Type == "backend" {
		d.BackendType = Declaration{b.Labels[0], diag.SpanOf(b.LabelRanges[0])}
	}
}

func decodeLanguage(d *decoder, b *hcl.Block) {
	for _, inner := range d.content(b.Body, languageSchema).Blocks {
		if attr := d.content(inner.Body, compatibleSchema).Attributes["opentofu"]; attr != nil {
			if c, ok := d.constraint(attr.Expr, attr.Name, constraint.Engine); ok {
				d.CompatibleWith = append(d.CompatibleWith, c)
			}
		}
	}
}

// ConstraintFault returns the fault of a constraint that does not parse, with the right spelling if that is known.
func ConstraintFault(c Constraint, dialect constraint.Dialect, err error) diag.Diagnostic {
	fault := diag.Diagnostic{
		Kind:    diag.InvalidConstraint,
		Pos:     c.Pos,
		Message: fmt.Sprintf("the constraint %q is invalid: %v", constraint.Abbreviate(redactAddress(c.Text)), err),
	}
	if right := constraint.SuggestValid(dialect, c.Text); right != "" && right == constraint.Abbreviate(right) {
		fault.Hint = fmt.Sprintf("write %q", right)
	}
	return fault
}

// redactAddress hides the credentials in a source that was written where a constraint belongs.
// It goes by the slash, which no constraint has.
func redactAddress(written string) string {
	if strings.Contains(written, "/") {
		return source.Redact(written)
	}
	return written
}

// decodeRequirement reads an entry of required_providers.
func decodeRequirement(d *decoder, attr *hcl.Attribute) ProviderEntry {
	entry := ProviderEntry{Declaration: Declaration{attr.Name, diag.SpanOf(attr.NameRange)}}
	entry.Unusable = !d.checkLocalName(attr.Name, attr.NameRange)
	what := "the requirement for " + attr.Name
	pairs, diags := hcl.ExprMap(attr.Expr)
	if diags.HasErrors() {
		if value, diags := eval.Evaluate(attr.Expr, nil); !diags.HasErrors() && value.Type().IsPrimitiveType() {
			entry.Version, _ = d.constraint(attr.Expr, what, constraint.Provider) // the form of Terraform 0.12
			return entry
		}
		d.reportWrongValue(attr.Expr, what, "an object with source and version")
		entry.Unusable = true
	}
	for _, pair := range pairs {
		decodeRequirementField(d, &entry, pair)
	}
	return entry
}

// decodeRequirementField reads one key of an entry of required_providers into entry.
func decodeRequirementField(d *decoder, entry *ProviderEntry, pair hcl.KeyValuePair) {
	key, ok := d.strictString(pair.Key, "a key of "+entry.Address)
	what := "the " + key + " of " + entry.Address
	switch {
	case !ok:
		entry.Unusable = true
	case key == "version":
		if _, ok := d.strictString(pair.Value, what); ok {
			entry.Version, _ = d.constraint(pair.Value, what, constraint.Provider)
		}
	case key == "source":
		entry.Source, ok = d.strictString(pair.Value, what)
		// A valid one has nothing to hide, and the rest is quoted in a message.
		entry.Source = source.Redact(entry.Source)
		entry.Unusable = !ok || !checkSource(d, entry.Source, pair.Value.Range()) || entry.Unusable
	case key == "configuration_aliases":
		entry.Aliases = decodeAliases(d, entry.Address, pair.Value)
	default:
		entry.Unusable = true
		_, err := text.Choose("key", key, []string{"source", "version", "configuration_aliases"})
		message := fmt.Sprintf("the requirement for %s has an %v", entry.Address, err)
		d.addFault(diag.InvalidConfig, pair.Key.Range(), message, "")
	}
}

// checkSource reports whether a provider's source is valid, and adds a fault if it is not.
func checkSource(d *decoder, written string, at hcl.Range) bool {
	address, err := lockfile.ParseAddress(written, lockfile.Terraform)
	if err != nil {
		message := fmt.Sprintf("%q is not a provider source: %v", written, err)
		d.addFault(diag.InvalidConfig, at, message, "write NAMESPACE/TYPE, as in hashicorp/aws")
	} else if strings.Contains(address.Namespace, "_") {
		fault := diag.Diagnostic{
			Pos:     diag.SpanOf(at),
			Message: fmt.Sprintf("the namespace of %q has an underscore", written),
			Hint:    "publish the provider under another namespace, or use Terraform 1.16 or later",
		}
		inSome := shape.Diagnostic{Diagnostic: fault, Releases: feature.PlainNamespaces}
		d.ReleaseFaults = append(d.ReleaseFaults, inSome)
	}
	return err == nil
}

// decodeAliases reads the configuration_aliases of the provider with a local name, as NAME.ALIAS.
func decodeAliases(d *decoder, name string, list hcl.Expression) []string {
	items, diags := hcl.ExprList(list)
	valid := !diags.HasErrors()
	var aliases []string
	for _, item := range items {
		ref, diags := hcl.AbsTraversalForExpr(item)
		valid = valid && !diags.HasErrors() && len(ref) <= 2 && ref.RootName() == name
		if valid && len(ref) == 2 {
			aliases = append(aliases, shape.RefName(ref))
		}
	}
	if !valid {
		message := fmt.Sprintf("configuration_aliases must be a list such as [%s.other]", name)
		d.addFault(diag.InvalidConfig, list.Range(), message, "")
	}
	return aliases
}
