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

// checker collects the faults of a file. It is passed by value, so that a part of the file can
// be checked for fewer releases.
type checker struct {
	*Result
	releases feature.Releases // those that read this far
	override bool
}

// in returns a checker for only those of its releases that are in a set.
func (c checker) in(set feature.Releases) checker {
	c.releases &= set
	return c
}

// refuse notes a fault for the listed releases only, since a later release might allow it.
func (c checker) refuse(at hcl.Range, message, hint string) {
	c.in(feature.Listed).refuseAlways(at, message, hint)
}

// refuseAlways notes a fault for unlisted releases too, since none is likely to allow it: a name
// that is declared twice, say.
func (c checker) refuseAlways(at hcl.Range, message, hint string) {
	c.addFault(diag.Diagnostic{Pos: diag.SpanOf(at), Message: message, Hint: hint})
}

// refuseRepeat is [checker.refuseAlways] for a block that repeats an earlier one, whose line ends the message.
func (c checker) refuseRepeat(block, first *node, message, hint string) {
	withLine := fmt.Sprintf("%s on line %d", message, first.DefRange.Start.Line)
	c.addFault(diag.Diagnostic{Pos: diag.SpanOf(block.DefRange), Message: withLine, Hint: hint, Key: message})
}

func (c checker) addFault(fault diag.Diagnostic) {
	if c.releases != 0 {
		c.Faults = append(c.Faults, Diagnostic{fault, c.releases})
	}
}

// use notes the first use of a construct that only some releases have, and returns the checker for those releases.
func (c checker) use(since feature.Since, construct string, at hcl.Range) checker {
	skippedBy := feature.Every &^ c.releases
	isSame := func(u Use) bool { return u.What == construct && u.SkippedBy == skippedBy }
	if !slices.ContainsFunc(c.Uses, isSame) {
		c.Uses = append(c.Uses, Use{since, construct, diag.SpanOf(at), skippedBy})
	}
	return c.in(since.Releases())
}

// checkBlock checks the body of a block and all the blocks in it, and then runs its row's rules.
func (c checker) checkBlock(n *node) {
	for _, d := range n.jsonErrors {
		for _, fault := range syntax.Diagnostics(d.Subject.Filename, hcl.Diagnostics{d}) {
			c.addFault(diag.Diagnostic{Pos: diag.SpanOf(*d.Subject), Message: fault.Message, Key: fault.Key})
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
			message := fmt.Sprintf("%s may have one %s block, and there is another", n.title(), inner.Type)
			c.in(inner.row.once).refuseRepeat(inner, first, message, "make one block of the two")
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
		has := text.Count(len(n.Labels), "label")
		message := fmt.Sprintf("%s has %s, and takes %d", n.title(), has, len(n.row.labels))
		c.refuseAlways(n.DefRange, message, strings.Join(form, " ")+" { ... }")
		return c
	}
	for i, l := range n.row.labels {
		if l.check != nil {
			l.check(c, n, i)
		}
	}
	return c
}

// checkArguments checks each argument that the row of n names: that it is there if required, and its value.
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

// reportMissing refuses a block that lacks a required argument, unless it is an override or has misspelt that argument.
func (c checker) reportMissing(n *node, row argument) {
	if row.required != 0 && !c.override && !n.hasMisspelling(row.name) {
		message := fmt.Sprintf("%s has no %s", n.title(), row.name)
		c.in(row.required).refuseAlways(n.DefRange, message, "add "+row.name+" = ...")
	}
}

// hasMisspelling reports whether the block has an unknown name that was meant to be this one.
// That gets a fault of its own, so the missing name needs none.
func (n *node) hasMisspelling(name string) bool {
	return slices.ContainsFunc(n.unknown, func(s unknownItem) bool {
		meant, _ := text.Nearest(s.name, n.row.names())
		return meant == name
	})
}

// checkUnknown refuses an argument or a block that the row of n neither names nor leaves room for.
func (c checker) checkUnknown(n *node, s unknownItem) {
	if n.row.rest > anyArguments || n.row.rest == anyArguments && !s.isBlock() {
		if n.row.otherArgs != nil && !s.isBlock() {
			n.row.otherArgs(c, s.name, syntax.Tree(s.value))
		}
		return
	}
	var message string
	switch {
	case n.row.rest == anyArguments:
		message = fmt.Sprintf("%s takes only arguments, and %s is a block", n.title(), s.name)
		c.refuseAlways(s.at, message, "write "+s.name+" = { ... }")
		return
	case n.Type != "":
		message = fmt.Sprintf("%s has no %s %s", n.title(), s.noun(), s.name)
	case s.isArgument():
		message = fmt.Sprintf("the argument %s is outside any block", s.name)
	default:
		message = "there is no type of block named " + s.name
	}
	hint := n.row.spellingHint(s.name)
	switch {
	case n.row.neverValid != nil && n.row.neverValid(s):
	case hint != "":
		c = c.in(feature.Listed)
	default:
		c = c.in(feature.Final)
	}
	c.refuseAlways(s.at, message, hint)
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

// article returns a word with "a" or "an" before it.
func article(word string) string {
	if strings.ContainsAny(word[:1], "aeiou") {
		return "an " + word
	}
	return "a " + word
}
