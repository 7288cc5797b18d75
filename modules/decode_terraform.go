package modules

import (
	"fmt"
	"go/token"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

var (
	terraformSchema = &hcl.BodySchema{
		Attributes: attributes("required_version"),
		Blocks:     []hcl.BlockHeaderSchema{block("required_providers"), block("backend", "type"), block("cloud")},
	}
	languageSchema   = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{block("compatible_with")}}
	compatibleSchema = &hcl.BodySchema{Attributes: attributes("opentofu")}
)

type requirementsBlock struct {
	pos     token.Position
	entries []requirementEntry
}

type requirementEntry struct {
	declaration // the address is the local name
	source      string
	version     Constraint
	aliases     []string // NAME.ALIAS, each of which a caller must pass
	unusable    bool     // which provider it means is not known
}

func (d *decoder) terraform(b *hcl.Block) {
	content, rest, diags := b.Body.PartialContent(terraformSchema)
	d.report(diags)
	d.misspellings(rest)
	if attr := content.Attributes["required_version"]; attr != nil {
		if c, ok := d.constraint(attr.Expr, attr.Name, constraint.Engine); ok {
			d.requiredVersion = append(d.requiredVersion, c)
		}
	}
	for _, inner := range content.Blocks {
		if inner.Type != "required_providers" {
			d.backends = append(d.backends, syntax.Pos(inner.DefRange))
			continue
		}
		required := requirementsBlock{pos: syntax.Pos(inner.DefRange)}
		for _, attr := range d.justAttributes(inner.Body) {
			required.entries = append(required.entries, d.requirement(attr))
		}
		d.requirements = append(d.requirements, required)
	}
}

// misspellings reports near misses of the two settings that matter here.
// Any other name may be a feature of a later release.
func (d *decoder) misspellings(rest hcl.Body) {
	spellings := map[string]string{"required_version": `required_version = "..."`, "required_providers": "required_providers { ... }"}
	check := func(kind, name string, at hcl.Range) {
		if meant, near := text.Nearest(name, []string{"required_version", "required_providers"}); near {
			d.fault(InvalidConfig, at, fmt.Sprintf("the terraform block has no %s %s", kind, name), "write "+spellings[meant])
		}
	}
	attrs, _ := rest.JustAttributes() // it complains of any block, and those are next
	for _, attr := range syntax.InOrder(attrs) {
		check("argument", attr.Name, attr.NameRange)
	}
	if native, ok := rest.(*hclsyntax.Body); ok {
		for _, inner := range native.Blocks {
			if inner.Type != "required_providers" {
				check("block", inner.Type, inner.TypeRange)
			}
		}
	}
}

func (d *decoder) language(b *hcl.Block) {
	d.use(languageBlocks, "a language block", b.DefRange)
	for _, inner := range d.content(b.Body, languageSchema).Blocks {
		if attr := d.content(inner.Body, compatibleSchema).Attributes["opentofu"]; attr != nil {
			if c, ok := d.constraint(attr.Expr, attr.Name, constraint.Engine); ok {
				d.compatibleWith = append(d.compatibleWith, c)
			}
		}
	}
}

// constraint checks what the engines check in every file. The dialect's own rules wait until overrides are applied.
func (d *decoder) constraint(expr hcl.Expression, what string, dialect constraint.Dialect) (Constraint, bool) {
	if value, diags := eval.Evaluate(expr, nil); !diags.HasErrors() && value.IsNull() {
		d.use(nullConstraints, "null for "+what, expr.Range())
	}
	written, ok := d.text(expr, what)
	if !ok {
		return Constraint{}, false
	}
	c := Constraint{written, syntax.Pos(expr.Range())}
	if err := constraint.Readable(written); err != nil {
		d.faults = append(d.faults, constraintFault(c, dialect, err))
		return Constraint{}, false
	}
	return c, true
}

func constraintFault(c Constraint, dialect constraint.Dialect, err error) Fault {
	fault := Fault{Kind: InvalidConstraint, Pos: c.Pos, Message: fmt.Sprintf("the constraint %q is invalid: %v", constraint.Brief(c.Text), err)}
	if right := constraint.Respell(dialect, c.Text); right != "" && right == constraint.Brief(right) {
		fault.Hint = fmt.Sprintf("write %q", right)
	}
	return fault
}

func (d *decoder) requirement(attr *hcl.Attribute) requirementEntry {
	entry := requirementEntry{declaration: declaration{attr.Name, syntax.Pos(attr.NameRange)}}
	entry.unusable = !d.localName(attr.Name, attr.NameRange)
	what := "the requirement for " + attr.Name
	if value, diags := eval.Evaluate(attr.Expr, nil); !diags.HasErrors() && value.Type().IsPrimitiveType() {
		entry.version, _ = d.constraint(attr.Expr, what, constraint.Provider) // the form of Terraform 0.12
		return entry
	}
	pairs, diags := hcl.ExprMap(attr.Expr)
	if diags.HasErrors() {
		d.wrongValue(attr.Expr, what, "an object with source and version")
		entry.unusable = true
	}
	for _, pair := range pairs {
		d.requirementField(&entry, pair)
	}
	return entry
}

func (d *decoder) requirementField(entry *requirementEntry, pair hcl.KeyValuePair) {
	key, ok := d.strictText(pair.Key, "a key of "+entry.address)
	what := fmt.Sprintf("the %s of %s", key, entry.address)
	switch {
	case !ok:
		entry.unusable = true
	case key == "version":
		if _, ok := d.strictText(pair.Value, what); ok {
			entry.version, _ = d.constraint(pair.Value, what, constraint.Provider)
		}
	case key == "source":
		entry.source, ok = d.strictText(pair.Value, what)
		if _, err := lockfile.ParseAddress(entry.source, lockfile.Terraform); err != nil {
			entry.unusable = true
			if ok {
				d.fault(InvalidConfig, pair.Value.Range(), fmt.Sprintf("%q is not a provider source: %v", entry.source, err), "write NAMESPACE/TYPE, as in hashicorp/aws")
			}
		}
	case key == "configuration_aliases":
		entry.aliases = d.aliases(entry.address, pair.Value)
	default:
		entry.unusable = true
		_, err := text.Choose("key", key, []string{"source", "version", "configuration_aliases"})
		d.fault(InvalidConfig, pair.Key.Range(), fmt.Sprintf("the requirement for %s has an %v", entry.address, err), "")
	}
}

// strictText is [decoder.text] for the places that take neither a number nor null.
func (d *decoder) strictText(expr hcl.Expression, what string) (string, bool) {
	if value, _ := eval.Evaluate(expr, nil); value.Type() != cty.String || value.IsNull() {
		d.wrongValue(expr, what, "a string")
		return "", false
	}
	return d.text(expr, what)
}

func (d *decoder) aliases(name string, list hcl.Expression) []string {
	items, diags := hcl.ExprList(list)
	valid := !diags.HasErrors()
	var aliases []string
	for _, item := range items {
		ref, diags := hcl.AbsTraversalForExpr(item)
		if valid = valid && !diags.HasErrors() && len(ref) <= 2 && ref.RootName() == name; valid && len(ref) == 2 {
			aliases = append(aliases, refName(ref))
		}
	}
	if !valid {
		d.fault(InvalidConfig, list.Range(), fmt.Sprintf("configuration_aliases must be a list such as [%s.other]", name), "")
	}
	return aliases
}
