package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// identifier refuses a block's label i unless it is a valid name.
func identifier(c checker, n *node, i int) {
	if !syntax.ValidName(n.Labels[i]) {
		message := fmt.Sprintf("%q is not a valid %s for %s block", n.Labels[i], n.row.labels[i].name, article(n.Type))
		c.refuseAlways(n.LabelRanges[i], message, nameHint)
	}
}

const nameHint = "start it with a letter, and use only letters, digits, _ and -"

// keysAreNames refuses a key in JSON that is not a valid name. Native syntax has no way to write one.
func keysAreNames(c checker, n *node) {
	for _, s := range n.unknown {
		if s.json && !syntax.ValidName(s.name) {
			c.refuseAlways(s.at, fmt.Sprintf("%q is not a valid name in %s", s.name, n.title()), nameHint)
		}
	}
}

// CheckBackend returns the fault of a root's backend type if there is no such backend.
// The type is known only once the override files are merged.
func CheckBackend(typ string, pos diag.Span) []Diagnostic {
	if slices.Contains(backends.types, typ) {
		return nil
	}
	hint := "choose from " + text.Join(backends.types)
	if typ == "cloud" {
		hint = "write cloud { ... } in place of the backend block"
	} else if meant, near := text.Nearest(typ, backends.types); near {
		hint = fmt.Sprintf("write %q", meant)
	}
	fault := diag.Diagnostic{Pos: pos, Message: fmt.Sprintf("there is no backend named %q", typ), Hint: hint}
	return []Diagnostic{{fault, backends.checkedBy}}
}

// ReleasesLackingBackend returns the releases that are known not to have a type of backend, as an
// earlier init has recorded it.
func ReleasesLackingBackend(typ string) feature.Releases {
	switch {
	case typ == "cloud": // a cloud block is recorded as a backend
		return 0
	case slices.Contains(backends.types, typ):
		return listed &^ backends.added[typ].Releases()
	}
	return backends.pruned
}

// misplacedRequirements refuses a required_providers block at the top of a file.
func misplacedRequirements(c checker, n *node) {
	c.refuseAlways(n.DefRange, "required_providers is outside a terraform block", "wrap it in terraform { }")
}

// notInOverride refuses the block in an override file.
func notInOverride(releases feature.Releases) rule {
	return func(c checker, n *node) {
		if c.override {
			message := article(n.Type) + " block is in an override file"
			c.in(releases).refuse(n.DefRange, message, "move it to another file")
		}
	}
}

// onceInOverride allows an override file at most one block of each of these types in its terraform blocks.
// For other files, the limit is one in the whole module.
func onceInOverride(types ...string) rule {
	return func(c checker, n *node) {
		if c.override {
			settings := new(node)
			for _, block := range n.inner("terraform") {
				settings.blocks = append(settings.blocks, block.blocks...)
			}
			distinct(every, (*node).title, types...)(c, settings)
		}
	}
}

// distinct refuses two blocks, of some types, that declare the same thing. identity names that thing, or returns "".
func distinct(releases feature.Releases, identity func(*node) string, types ...string) rule {
	return func(c checker, n *node) {
		firsts := map[string]*node{}
		for _, block := range n.inner(types...) {
			if name := identity(block); firsts[name] != nil {
				message := name + " is declared twice, first"
				c.in(releases).refuseRepeat(block, firsts[name], message, "rename or remove one of the two")
			} else if name != "" {
				firsts[name] = block
			}
		}
	}
}

// typeAndLabels identifies a block for [distinct], as in run.NAME.
func typeAndLabels(n *node) string { return n.Type + "." + strings.Join(n.Labels, ".") }

// providerAddress identifies a provider block for [distinct], with its alias.
func providerAddress(n *node) string {
	alias, _ := textOf(n.value("alias"))
	return "provider." + ProviderRef{Name: n.Labels[0], Alias: alias}.String()
}

// overrideTarget identifies an override block of a test for [distinct], by what it overrides.
func overrideTarget(n *node) string {
	if a, _ := n.address("target"); a.Text != "" {
		return "the override of " + a.Text
	}
	return ""
}

// address reads an argument as an address. It reports false if the argument is absent, or is none.
func (n *node) address(name string) (Address, bool) {
	if expr := n.value(name); expr != nil {
		return AddressOf(expr)
	}
	return Address{}, false
}

// reserves refuses some types of block where any other would do.
func reserves(releases feature.Releases, types ...string) rule {
	return func(c checker, n *node) {
		for _, s := range n.unknown {
			if !s.isArgument() && slices.Contains(types, s.name) {
				c.in(releases).refuse(s.at, fmt.Sprintf("%s cannot have %s block", n.title(), article(s.name)), "")
			}
		}
	}
}

// inputsAreArguments refuses a block in a module block. The reserved types have a fault of their own.
func inputsAreArguments(releases feature.Releases) rule {
	return func(c checker, n *node) {
		for _, s := range n.unknown {
			if s.isBlock() && s.name != "locals" && s.name != "provider" {
				message := fmt.Sprintf("a module takes only arguments, and %s is a block", s.name)
				c.in(releases).refuse(s.at, message, "write "+s.name+" = { ... }")
			}
		}
	}
}

// compatibleOnce refuses any compatible_with block after the one that names OpenTofu. OpenTofu means to pass over an
// earlier one, which is about other programs, but 1.12.6 crashes on it.
func compatibleOnce(c checker, n *node) {
	const hint = "name every program, and opentofu too, in one such block"
	var first *node
	for _, block := range n.inner("compatible_with") {
		switch {
		case first != nil:
			c.in(listed).refuseRepeat(block, first, "no compatible_with block may follow the one for OpenTofu", hint)
		case block.arg("opentofu") != nil:
			first = block
		default:
			const message = "OpenTofu crashes on a compatible_with block that has no opentofu argument"
			c.in(feature.Final).refuse(block.DefRange, message, hint)
		}
	}
}

// needsBlock requires at least one nested block of a type.
func needsBlock(typ string) rule {
	return func(c checker, n *node) {
		if len(n.inner(typ)) == 0 && !c.override && !n.hasMisspelling(typ) {
			c.refuse(n.DefRange, fmt.Sprintf("%s has no %s block", n.title(), typ), "")
		}
	}
}

// countOrForEach allows a block only one of count, for_each and lifecycle's enabled.
func countOrForEach(c checker, n *node) {
	const hint = "keep one of the two"
	count, forEach := n.arg("count"), n.arg("for_each")
	if count != nil && forEach != nil {
		c.refuseAlways(forEach.NameRange, n.title()+" has both count and for_each", hint)
		return
	}
	for _, lifecycle := range n.inner("lifecycle") {
		for _, repeated := range []*hcl.Attribute{count, forEach} {
			if switched := lifecycle.arg("enabled"); switched != nil && repeated != nil {
				message := fmt.Sprintf("%s has both %s and enabled", n.title(), repeated.Name)
				c.in(enabled.since.Releases()).refuse(switched.NameRange, message, hint)
			}
		}
	}
}

// forEachNeedsAlias refuses for_each in a provider block with no alias. first is the releases that introduced for_each.
func forEachNeedsAlias(first feature.Since) rule {
	return func(c checker, n *node) {
		if forEach := n.arg("for_each"); forEach != nil && n.arg("alias") == nil {
			c.in(first.Releases()).refuse(forEach.NameRange, n.title()+" has for_each and no alias", "add alias = ...")
		}
	}
}

// notBothTrue refuses a block that sets two flags to true.
func notBothTrue(releases feature.Releases, first, second string) rule {
	return func(c checker, n *node) {
		if isConstant(n.value(first), "true") && isConstant(n.value(second), "true") {
			message := fmt.Sprintf("%s cannot be both %s and %s", article(n.Type), first, second)
			c.in(releases).refuse(n.arg(second).NameRange, message, "")
		}
	}
}

// conditionsUseSelf refuses a condition that refers to its own resource by name.
// prefix is what stands before the type in such a reference.
func conditionsUseSelf(prefix string) rule {
	return func(c checker, n *node) {
		for _, lifecycle := range n.inner("lifecycle") {
			for _, block := range lifecycle.inner("precondition", "postcondition") {
				own := strings.Split(prefix+n.Labels[0]+"."+n.Labels[1], ".")
				for _, attr := range block.args {
					refs := attr.Expr.Variables()
					if slices.ContainsFunc(refs, func(ref hcl.Traversal) bool { return startsWith(ref, own...) }) {
						message := block.title() + " refers to its own resource by name"
						const hint = "use self in a postcondition"
						c.in(block.row.since.Releases()).refuse(attr.Expr.Range(), message, hint)
					}
				}
			}
		}
	}
}

// movesSameKind refuses a moved block from a module to a resource, or the other way round.
func movesSameKind(c checker, n *node) {
	from, fromFits := n.address("from")
	to, toFits := n.address("to")
	if fromFits && toFits && (from.kind == aModule) != (to.kind == aModule) {
		c.refuse(n.DefRange, fmt.Sprintf("%s cannot be moved to %s", kindNames[from.kind], kindNames[to.kind]), "")
	}
}

// idOrIdentity requires exactly one of the two in an import block. first is the releases that introduced identity.
func idOrIdentity(first feature.Since) rule {
	return func(c checker, n *node) {
		switch id, identity := n.arg("id"), n.arg("identity"); {
		case id != nil && identity != nil:
			message := n.title() + " has both id and identity"
			c.in(first.Releases()).refuse(identity.NameRange, message, "keep one of the two")
		case identity == nil && id == nil:
			c.reportMissing(n, argument{name: "id", required: listed})
		}
	}
}

// importsWithOwnProvider refuses a provider argument in an import whose target is in another module.
func importsWithOwnProvider(c checker, n *node) {
	if to, _ := n.address("to"); to.InChild && n.arg("provider") != nil {
		const message = "an import into another module cannot name a provider"
		c.refuse(n.arg("provider").NameRange, message, "pass the provider in the module block")
	}
}

// refreshOnlyRefreshes refuses refresh = false beside mode = refresh-only.
func refreshOnlyRefreshes(c checker, n *node) {
	mode := n.value("mode")
	if mode != nil && hcl.ExprAsKeyword(mode) == "refresh-only" && isConstant(n.value("refresh"), "false") {
		c.refuse(n.arg("refresh").NameRange, "a plan cannot be refresh-only and have refresh = false", "")
	}
}
