package shape

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// checker goes through a file. It is passed by value, so that a part of the file can be checked for fewer releases.
type checker struct {
	*Result
	releases feature.Releases // those that read this far
	override bool
}

// in returns the checker for those of its releases that are in a set.
func (c checker) in(set feature.Releases) checker {
	c.releases &= set
	return c
}

// refuse notes a fault that a later release might allow, and which is therefore none for a release that is not listed.
func (c checker) refuse(at hcl.Range, message, hint string) {
	c.in(feature.Listed).refuseAlways(at, message, hint)
}

// refuseAlways notes a fault that no release is likely to allow, such as a name that is declared twice.
func (c checker) refuseAlways(at hcl.Range, message, hint string) {
	if c.releases != 0 {
		c.Faults = append(c.Faults, Diagnostic{c.releases, diag.SpanOf(at), message, hint})
	}
}

// use notes a construct that only some releases have, and returns the checker for those.
func (c checker) use(since feature.Since, what string, at hcl.Range) checker {
	if !slices.ContainsFunc(c.Uses, func(u Use) bool { return u.What == what && u.SkippedBy == feature.Every&^c.releases }) {
		c.Uses = append(c.Uses, Use{since, what, diag.SpanOf(at), feature.Every &^ c.releases})
	}
	return c.in(since.Releases())
}

func (c checker) checkBlock(n *node) {
	for _, d := range n.jsonErrors {
		for _, problem := range syntax.Diagnostics(d.Subject.Filename, hcl.Diagnostics{d}) {
			c.refuseAlways(*d.Subject, problem.Message, "")
		}
	}
	c.checkArguments(n)
	for _, s := range n.unknown {
		c.checkUnknown(n, s)
	}
	firsts := map[*Block]*node{}
	for _, inner := range n.blocks {
		c := c.checkHeader(n, inner)
		if first := firsts[inner.row]; first != nil {
			c.in(inner.row.once).refuseAlways(inner.DefRange,
				fmt.Sprintf("%s may have one %s block, and there is another on line %d",
					n.title(), inner.Type, first.DefRange.Start.Line), "make one block of the two")
		} else if inner.row.once != 0 {
			firsts[inner.row] = inner
		}
		if inner.hasRightLabels() {
			c.checkBlock(inner)
		}
	}
	for _, rule := range n.row.rules {
		rule(c, n)
	}
}

// checkHeader checks the first line of a block, and returns the checker for its body.
func (c checker) checkHeader(outer, n *node) checker {
	c = c.in(^n.row.ignoredBy)
	if n.row.since != (feature.Since{}) {
		what := article(n.Type) + " block"
		if outer.Type != "" {
			what += " in " + article(outer.Type) + " block"
		}
		c = c.use(n.row.since, what, n.DefRange)
	}
	if !n.hasRightLabels() {
		form := []string{"write", n.Type}
		for _, name := range n.row.labelNames() {
			form = append(form, strconv.Quote(strings.ToUpper(name)))
		}
		c.refuseAlways(n.DefRange, fmt.Sprintf("%s has %s, and takes %d",
			n.title(), text.Count(len(n.Labels), "label"), len(n.row.labels)), strings.Join(form, " ")+" { ... }")
		return c
	}
	for i, l := range n.row.labels {
		if l.check != nil {
			l.check(c, n, i)
		}
	}
	return c
}

func (c checker) checkArguments(n *node) {
	for _, row := range n.row.args {
		attr := n.arg(row.name)
		if attr == nil {
			c.reportMissing(n, row)
			continue
		}
		c := c
		if row.since != (feature.Since{}) {
			c = c.use(row.since, row.name+" in "+article(n.Type)+" block", attr.NameRange)
		}
		if row.value != nil {
			row.value(c, row.name, syntax.Tree(attr.Expr))
		}
	}
}

func (c checker) reportMissing(n *node, row argument) {
	if row.required != 0 && !c.override && !n.hasMisspelling(row.name) {
		c.in(row.required).refuseAlways(n.DefRange, fmt.Sprintf("%s has no %s", n.title(), row.name),
			"add "+row.name+" = ...")
	}
}

// hasMisspelling reports whether a name is missing only because it is misspelt, which has a refusal of its own.
func (n *node) hasMisspelling(name string) bool {
	return slices.ContainsFunc(n.unknown, func(s unknownItem) bool {
		meant, _ := text.Nearest(s.name, n.row.names())
		return meant == name
	})
}

func (c checker) checkUnknown(n *node, s unknownItem) {
	if n.row.rest > anyArguments || n.row.rest == anyArguments && s.value != nil {
		if n.row.otherArgs != nil && s.value != nil {
			n.row.otherArgs(c, s.name, syntax.Tree(s.value))
		}
		return
	}
	message := fmt.Sprintf("%s has no %s %s", n.title(), s.noun(), s.name)
	switch {
	case n.row.rest == anyArguments:
		c.refuseAlways(s.at, fmt.Sprintf("%s takes only arguments, and %s is a block", n.title(), s.name),
			"write "+s.name+" = { ... }")
		return
	case n.Type == "" && s.noun() == "argument":
		message = fmt.Sprintf("the argument %s is outside any block", s.name)
	case n.Type == "":
		message = "there is no type of block named " + s.name
	}
	if n.row.neverValid == nil || !n.row.neverValid(s) {
		c = c.in(feature.Listed)
	}
	c.refuseAlways(s.at, message, n.row.spellingHint(s.name))
}

func (s unknownItem) noun() string {
	switch {
	case s.json:
		return "key"
	case s.value == nil:
		return "block"
	}
	return "argument"
}

// spellingHint suggests what an unknown name was meant to be.
func (b *Block) spellingHint(name string) string {
	switch meant, near := text.Nearest(name, b.names()); {
	case !near:
		return ""
	case b.argument(meant) != nil:
		return "write " + meant + " = ..."
	default:
		return "write " + meant + " { ... }"
	}
}

func article(word string) string {
	if strings.ContainsAny(word[:1], "aeiou") {
		return "an " + word
	}
	return "a " + word
}
