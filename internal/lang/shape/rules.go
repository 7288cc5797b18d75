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

func identifier(c checker, n *node, i int) {
	if !syntax.ValidName(n.Labels[i]) {
		c.refuseAlways(n.LabelRanges[i],
			fmt.Sprintf("%q is not a valid %s for %s block", n.Labels[i], n.row.labels[i].name, article(n.Type)),
			nameHint)
	}
}

const nameHint = "start it with a letter, and use only letters, digits, _ and -"

// keysAreNames is for JSON, where a key may be any string. Native syntax has no way to write a name that is invalid.
func keysAreNames(c checker, n *node) {
	for _, s := range n.unknown {
		if s.json && !syntax.ValidName(s.name) {
			c.refuseAlways(s.at, fmt.Sprintf("%q is not a valid name in %s", s.name, n.title()), nameHint)
		}
	}
}

// CheckBackend returns what is refused in the type of a root's backend, which is known only once the override files are
// merged.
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
	return []Diagnostic{{backends.checkedBy, pos, fmt.Sprintf("there is no backend named %q", typ), hint}}
}

// ReleasesLackingBackend returns the releases that are known not to have the type of backend which an earlier init has recorded.
func ReleasesLackingBackend(typ string) feature.Releases {
	switch {
	case typ == "cloud": // a cloud block is recorded as a backend
		return 0
	case slices.Contains(backends.types, typ):
		return listed &^ backends.added[typ].Releases()
	}
	return backends.pruned
}

func misplacedRequirements(c checker, n *node) {
	c.refuseAlways(n.DefRange, "required_providers is outside a terraform block", "wrap it in terraform { }")
}

func notInOverride(releases feature.Releases) rule {
	return func(c checker, n *node) {
		if c.override {
			c.in(releases).refuse(n.DefRange, article(n.Type)+" block is in an override file",
				"move it to another file")
		}
	}
}

// onceInOverride allows an override file one of each of some settings. For other files, the limit is one in the whole
// module.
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
				c.in(releases).refuseAlways(block.DefRange,
					fmt.Sprintf("%s is declared twice, first on line %d", name, firsts[name].DefRange.Start.Line),
					"rename or remove one of the two")
			} else if name != "" {
				firsts[name] = block
			}
		}
	}
}

func typeAndLabels(n *node) string { return n.Type + "." + strings.Join(n.Labels, ".") }

func providerAddress(n *node) string {
	alias, _ := textOf(n.value("alias"))
	return "provider." + ProviderRef{Name: n.Labels[0], Alias: alias}.String()
}

func overrideTarget(n *node) string {
	if a, _ := n.address("target"); a.Text != "" {
		return "the override of " + a.Text
	}
	return ""
}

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
			if s.noun() != "argument" && slices.Contains(types, s.name) {
				c.in(releases).refuse(s.at, fmt.Sprintf("%s cannot have %s block", n.title(), article(s.name)), "")
			}
		}
	}
}

// inputsAreArguments refuses a block in a module block. The reserved ones have a refusal of their own.
func inputsAreArguments(releases feature.Releases) rule {
	return func(c checker, n *node) {
		for _, s := range n.unknown {
			if s.noun() == "block" && s.name != "locals" && s.name != "provider" {
				c.in(releases).refuse(s.at, fmt.Sprintf("a module takes only arguments, and %s is a block", s.name),
					"write "+s.name+" = { ... }")
			}
		}
	}
}

func needsBlock(typ string) rule {
	return func(c checker, n *node) {
		if len(n.inner(typ)) == 0 && !c.override && !n.hasMisspelling(typ) {
			c.refuse(n.DefRange, fmt.Sprintf("%s has no %s block", n.title(), typ), "")
		}
	}
}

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
				c.in(enabled.since.Releases()).refuse(switched.NameRange,
					fmt.Sprintf("%s has both %s and enabled", n.title(), repeated.Name), hint)
			}
		}
	}
}

func forEachNeedsAlias(first feature.Since) rule {
	return func(c checker, n *node) {
		if forEach := n.arg("for_each"); forEach != nil && n.arg("alias") == nil {
			c.in(first.Releases()).refuse(forEach.NameRange, n.title()+" has for_each and no alias",
				"add alias = ...")
		}
	}
}

func notBothTrue(releases feature.Releases, first, second string) rule {
	return func(c checker, n *node) {
		if isConstant(n.value(first), "true") && isConstant(n.value(second), "true") {
			c.in(releases).refuse(n.arg(second).NameRange,
				fmt.Sprintf("%s cannot be both %s and %s", article(n.Type), first, second), "")
		}
	}
}

// conditionsUseSelf refuses a condition that names its own resource. prefix is what stands before the type in a
// reference.
func conditionsUseSelf(prefix string) rule {
	return func(c checker, n *node) {
		for _, lifecycle := range n.inner("lifecycle") {
			for _, block := range lifecycle.inner("precondition", "postcondition") {
				own := strings.Split(prefix+n.Labels[0]+"."+n.Labels[1], ".")
				for _, attr := range block.args {
					refs := attr.Expr.Variables()
					if slices.ContainsFunc(refs, func(ref hcl.Traversal) bool { return startsWith(ref, own...) }) {
						c.in(block.row.since.Releases()).refuse(attr.Expr.Range(),
							block.title()+" refers to its own resource by name", "use self in a postcondition")
					}
				}
			}
		}
	}
}

func movesSameKind(c checker, n *node) {
	from, fromFits := n.address("from")
	to, toFits := n.address("to")
	if fromFits && toFits && (from.kind == aModule) != (to.kind == aModule) {
		c.refuse(n.DefRange, fmt.Sprintf("%s cannot be moved to %s", kindNames[from.kind], kindNames[to.kind]), "")
	}
}

// idOrIdentity demands one of the two. first says when identity came.
func idOrIdentity(first feature.Since) rule {
	return func(c checker, n *node) {
		switch id, identity := n.arg("id"), n.arg("identity"); {
		case id != nil && identity != nil:
			c.in(first.Releases()).refuse(identity.NameRange, n.title()+" has both id and identity",
				"keep one of the two")
		case identity == nil && id == nil:
			c.reportMissing(n, argument{name: "id", required: listed})
		}
	}
}

func importsWithOwnProvider(c checker, n *node) {
	if to, _ := n.address("to"); to.InChild && n.arg("provider") != nil {
		c.refuse(n.arg("provider").NameRange, "an import into another module cannot name a provider",
			"pass the provider in the module block")
	}
}

func refreshOnlyRefreshes(c checker, n *node) {
	if mode := n.value("mode"); mode != nil && hcl.ExprAsKeyword(mode) == "refresh-only" &&
		isConstant(n.value("refresh"), "false") {
		c.refuse(n.arg("refresh").NameRange, "a plan cannot be refresh-only and have refresh = false", "")
	}
}
