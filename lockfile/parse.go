package lockfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

var (
	fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "provider", LabelNames: []string{"address"}},
		{Type: "module", LabelNames: []string{"path"}}, // reserved by the engines, which skip it
	}}
	entrySchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{
		{Name: "version", Required: true}, {Name: "constraints"}, {Name: "hashes"},
	}}
	outline = &syntax.Outline{Blocks: map[string]*syntax.Outline{"provider": {}}}
)

// maxEntries is a hundred times the usual. Rules compare each entry with all the others.
const maxEntries = 1_000

// Parse reads a lock file; name is used in positions.
// With any fault the engines refuse the whole file, and File holds only what could be made out.
func Parse(name string, src []byte) (*File, []Fault) {
	if file := parseByBlocks(name, src); file != nil {
		return file, nil
	}
	return parseWhole(name, src)
}

// parseWhole is [Parse] without the cache of blocks.
func parseWhole(name string, src []byte) (*File, []Fault) {
	var invalid *diag.Diagnostic
	body, skimmed := syntax.Skim(name, src, outline)
	if !skimmed {
		body, invalid = syntax.Parse(name, src, false)
	}
	p := parser{name: name}
	p.read(body)
	p.file.Writer = detectWriter(src, p.file.Entries)
	if invalid != nil {
		return &p.file, []Fault{faultOf(*invalid)}
	}
	slices.SortStableFunc(p.faults, func(a, b Fault) int { return cmp.Compare(a.Pos.Line, b.Pos.Line) })
	return &p.file, p.faults
}

// parser collects the entries and the faults of one file.
type parser struct {
	name   string
	file   File
	faults []Fault

	lenient Engine // if set, whatever can be made out is an entry, as this engine would write it
}

// read adds each provider block of a file.
func (p *parser) read(body hcl.Body) {
	content, diags := body.Content(fileSchema)
	p.report(diags)
	entries := content.Blocks.OfType("provider")
	if len(entries) > maxEntries {
		p.fault(diag.Start(p.name), fmt.Sprintf("the file has more than the limit of %d providers", maxEntries), "")
		return
	}
	for _, block := range entries {
		p.entry(block)
	}
}

func (p *parser) fault(pos diag.Span, message, hint string) {
	p.faults = append(p.faults, faultOf(diag.Diagnostic{Pos: pos, Message: message, Hint: hint}))
}

// report adds the errors of the HCL library as faults.
func (p *parser) report(diags hcl.Diagnostics) {
	for _, invalid := range syntax.Diagnostics(p.name, diags) {
		p.faults = append(p.faults, faultOf(invalid))
	}
}

// entry adds the entry of a provider block, unless its address is invalid or locked already.
func (p *parser) entry(block *hcl.Block) {
	pos := diag.SpanOf(block.DefRange)
	provider, ok := p.address(block.Labels[0], pos)
	if !ok {
		return
	}
	if first := p.file.Entry(provider); first != nil && p.lenient == "" {
		key := provider.String() + " is locked twice"
		message := fmt.Sprintf("%s, first on line %d", key, first.Pos.Line)
		twice := diag.Diagnostic{Pos: pos, Message: message, Hint: "delete one of the two blocks", Key: key}
		p.faults = append(p.faults, faultOf(twice))
		return
	}
	e := Entry{Provider: provider, Pos: pos.Begin(), End: pos.End()}
	e.VersionPos, e.ConstraintsPos, e.HashesPos = e.Pos, e.Pos, e.Pos
	e.VersionEnd, e.ConstraintsEnd, e.HashesEnd = e.End, e.End, e.End
	content, diags := block.Body.Content(entrySchema)
	p.report(diags)
	if attr := content.Attributes["version"]; attr != nil {
		at := diag.SpanOf(attr.Range)
		e.VersionPos, e.VersionEnd = at.Begin(), at.End()
		e.Version = p.version(attr.Expr, at)
	}
	if attr := content.Attributes["constraints"]; attr != nil {
		at := diag.SpanOf(attr.Range)
		e.ConstraintsPos, e.ConstraintsEnd = at.Begin(), at.End()
		e.Constraints = p.constraints(attr.Expr, at)
	}
	if attr := content.Attributes["hashes"]; attr != nil {
		at := diag.SpanOf(attr.Range)
		e.HashesPos, e.HashesEnd = at.Begin(), at.End()
		e.Hashes = p.hashes(attr.Expr, at)
	}
	if p.lenient == "" || e.Version != (constraint.Version{}) {
		p.file.Entries = append(p.file.Entries, e)
	}
}

// address parses a block's label, which must be a provider's full address in normal form.
func (p *parser) address(label string, pos diag.Span) (Address, bool) {
	address, err := ParseAddress(label, cmp.Or(p.lenient, Terraform))
	switch {
	case err != nil && strings.ContainsAny(label, "@?"): // it may hold a login or a token, so it is not quoted
		p.fault(pos, fmt.Sprintf("the block's label is not a provider address: %v", err), "")
	case err != nil:
		p.fault(pos, fmt.Sprintf("%q is not a provider address: %v", label, err), "")
	case address.BuiltIn():
		p.fault(pos, label+" is built in, and cannot be locked", "delete this block")
	case p.lenient != "":
		return address, true
	case strings.Count(label, "/") < 2:
		p.fault(pos, fmt.Sprintf("the address %q has no host", label),
			fmt.Sprintf("write it in full, as in %q", address))
	case address.String() != label:
		p.fault(pos, fmt.Sprintf("the address %q is not in normal form", label),
			fmt.Sprintf("write provider %q", address))
	default:
		return address, true
	}
	return Address{}, false
}

// version parses the version argument, which must be in normal form.
func (p *parser) version(expr hcl.Expression, pos diag.Span) constraint.Version {
	text, ok := p.text(expr, "version")
	if !ok {
		return constraint.Version{}
	}
	v, err := constraint.ParseVersion(text)
	switch {
	case err != nil || strings.Contains(text, "~"): // go-version takes a tilde in a suffix; the lock's reader does not
		p.fault(pos, fmt.Sprintf("%q is not a version such as 1.2.3", text), "")
	case v.String() != text:
		p.fault(pos, fmt.Sprintf("the version %q is not in normal form", text), fmt.Sprintf("write version = %q", v))
	}
	return v
}

// constraints returns the constraints argument in normal form, and adds a fault if it is written otherwise.
func (p *parser) constraints(expr hcl.Expression, pos diag.Span) string {
	text, ok := p.text(expr, "constraints")
	if !ok || text == "" {
		return ""
	}
	c, err := constraint.Parse(constraint.Provider, text)
	message := fmt.Sprintf("the constraints %q are not in normal form", constraint.Abbreviate(text))
	if err != nil {
		message = fmt.Sprintf("the constraints %q are invalid: %v", constraint.Abbreviate(text), err)
		c, err = constraint.Parse(constraint.Provider, constraint.SuggestValid(constraint.Provider, text))
		if err != nil {
			p.fault(pos, message, "delete this line, which only informs people")
			return ""
		}
	}
	normal := constraint.Set{c}.Normal()
	if normal != text {
		p.fault(pos, message, fmt.Sprintf("write constraints = %q", normal))
	}
	return normal
}

// hashes returns the hashes argument, sorted and each once.
func (p *parser) hashes(expr hcl.Expression, pos diag.Span) []Hash {
	items, diags := hcl.ExprList(expr)
	if diags.HasErrors() || len(items) == 0 {
		p.fault(pos, "hashes must be a list of at least one hash", "delete this argument")
	}
	var hashes []Hash
	for _, item := range items {
		text, ok := p.text(item, "a hash")
		if ok && strings.Index(text, ":") < 1 {
			p.fault(diag.SpanOf(item.Range()), fmt.Sprintf("the hash %q has no scheme, such as h1:", text),
				"delete this hash")
		} else if ok {
			hashes = append(hashes, Hash(text))
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// text evaluates an expression that must be a constant string. what names it in the fault.
func (p *parser) text(expr hcl.Expression, what string) (string, bool) {
	value, diags := eval.Evaluate(syntax.Tree(expr), nil)
	text, ok := syntax.AsString(value)
	if !ok || diags.HasErrors() {
		p.fault(diag.SpanOf(expr.Range()), what+" must be a quoted string", "")
		return "", false
	}
	return text, true
}

// detectWriter returns the engine that wrote a lock file, or "". It trusts the hosts of hashicorp/* over the
// header, which a migration by search and replace leaves behind. Other providers tell less, since a source may
// name either registry for them.
func detectWriter(src []byte, entries []Entry) Engine {
	uses := func(engine Engine, hashicorpOnly bool) bool {
		return slices.ContainsFunc(entries, func(e Entry) bool {
			return e.Provider.Host == engine.Host() && (!hashicorpOnly || e.Provider.Namespace == "hashicorp")
		})
	}
	header, _, _ := bytes.Cut(src, []byte("\n"))
	inHeader := func(engine Engine) bool { return bytes.Contains(header, []byte(`"`+engine+` init"`)) }
	switch {
	case uses(OpenTofu, true) && !uses(Terraform, false):
		return OpenTofu
	case uses(Terraform, true) && !uses(OpenTofu, false):
		return Terraform
	case inHeader(OpenTofu), !inHeader(Terraform) && uses(OpenTofu, false):
		return OpenTofu
	case inHeader(Terraform), uses(Terraform, false):
		return Terraform
	}
	return ""
}
