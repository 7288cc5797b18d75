// Package scan checks HCL's native syntax in one pass, and builds only the bodies that its caller reads.
//
// It never refuses a file. It either vouches that hcl/v2 would parse the file without an error and to the same result,
// or it gives up, and the caller asks hcl/v2. So it may leave out whatever is rare, such as names that are not ASCII.
package scan

import (
	"bytes"
	"hash/maphash"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Outline says what is read of a body.
type Outline struct {
	// Blocks has the types of the blocks whose bodies are read. Any other block is there too, with an empty body.
	Blocks map[string]*Outline

	// Only names the arguments that are read. If it is nil, all are.
	Only []string
}

// A file within these bounds is within the limits of package syntax, so it need not be measured.
const (
	maxSize   = 1_900_000 // bytes, of which each token takes at least one
	maxDepth  = 1_000     // brackets, and the terms and steps of an item. None adds more than a few levels to a tree
	maxCopied = 1 << 30   // bytes that hcl/v2 might copy while it joins the pieces of strings
	maxWord   = 200       // bytes in a number, or in the marker of a heredoc
)

// File returns the body that hcl/v2 would, less what the outline leaves out. It returns nil if it gives up.
// Each argument's expression is parsed only when it is used: see [Tree]. The body is valid until the next call.
func (s *Skimmer) File(name string, src []byte, outline *Outline) *hclsyntax.Body {
	if len(src) > maxSize || !utf8.Valid(src) {
		return nil
	}
	first := len(src) - len(bytes.TrimPrefix(src, []byte("\uFEFF")))
	s.reset()
	f := fileScanner{newScanner(name, src, hcl.Pos{Line: 1, Column: 1, Byte: first}), s}
	body := s.newBlock().Body
	start := f.position(f.firstToken())
	f.items(body, outline, endOfFile)
	f.setRange(body, start, f.position(len(src)))
	if f.gaveUp {
		return nil
	}
	s.Namespaced = f.namespaced
	return body
}

// fileScanner reads blocks and arguments. Where its methods are given no outline, they build nothing.
type fileScanner struct {
	scanner
	*Skimmer
}

var seed = maphash.MakeSeed()

// firstToken returns where hcl/v2 has a file's body start. A comment counts as a token only if it ends a line.
func (s *fileScanner) firstToken() int {
	for s.skipBlanks(); s.has("/*"); s.skipBlanks() {
		s.comment()
	}
	if start := s.pos; s.peek() != endOfFile {
		return start
	}
	return s.pos
}

// items reads the lines of a body, up to its closer.
func (s *fileScanner) items(body *hclsyntax.Body, outline *Outline, closer byte) {
	outer, depth := len(s.names), s.depth
	for s.skipLines(); s.peek() != closer && !s.gaveUp; s.skipLines() {
		s.deepen()
		if name := s.name(); s.peek() == '=' {
			s.names = append(s.names, maphash.Bytes(seed, s.text(name)))
			s.argument(body, outline, name)
		} else {
			s.block(body, outline, name)
		}
		next := s.peek()
		s.require(next == '\n' || next == endOfFile)
		s.depth = depth
	}
	names := s.names[outer:]
	slices.Sort(names)
	s.require(len(slices.Compact(names)) == len(names)) // no argument is set twice
	s.names = s.names[:outer]
}

// argument reads from the equals sign on.
func (s *fileScanner) argument(body *hclsyntax.Body, outline *Outline, name extent) {
	equals := s.take(1)
	s.peek()
	value := extent{start: s.pos}
	s.expression()
	value.end = s.end
	if outline == nil || s.gaveUp || !outline.reads(s.text(name)) {
		return
	}
	both := s.arguments.Next()
	attr := &both.Attribute
	attr.Name, attr.NameRange, attr.EqualsRange = string(s.text(name)), s.rangeOf(name), s.rangeOf(equals)
	both.value = newDeferred(s.src, s.rangeOf(value))
	attr.Expr, attr.SrcRange = &both.value, hcl.RangeBetween(attr.NameRange, both.value.SrcRange)
	if body.Attributes == nil {
		body.Attributes = hclsyntax.Attributes{}
	}
	body.Attributes[attr.Name] = attr
}

func (o *Outline) reads(argument []byte) bool {
	return o.Only == nil || slices.ContainsFunc(o.Only, func(name string) bool { return name == string(argument) })
}

// block reads from the labels on.
func (s *fileScanner) block(parent *hclsyntax.Body, outline *Outline, kind extent) {
	labels := make([]extent, 0, 2)
	for s.peek() != '{' && !s.gaveUp {
		labels = append(labels, s.label())
	}
	open := s.expect('{')
	if outline == nil || s.gaveUp {
		s.content(nil, nil)
		return
	}
	b := s.header(kind, labels, open)
	closer, oneLine := s.content(b.Body, outline.Blocks[b.Type])
	b.CloseBraceRange = s.rangeOf(closer)
	s.setRange(b.Body, b.OpenBraceRange.Start, b.CloseBraceRange.End)
	if oneLine {
		for _, attr := range b.Body.Attributes {
			s.setRange(b.Body, attr.SrcRange.Start, attr.SrcRange.End) // hcl/v2 leaves the braces out of such a body
		}
	}
	parent.Blocks = append(parent.Blocks, b)
}

func (s *fileScanner) label() extent {
	if s.peek() == '"' {
		return s.plainString()
	}
	return s.name()
}

// header builds a block with its type and labels, and an empty body.
func (s *fileScanner) header(kind extent, labels []extent, open extent) *hclsyntax.Block {
	b := s.newBlock()
	b.Type, b.TypeRange = string(s.text(kind)), s.rangeOf(kind)
	if len(labels) > 0 {
		b.Labels, b.LabelRanges = b.labels[:0], b.labelRanges[:0]
	}
	for _, label := range labels {
		b.Labels = append(b.Labels, string(bytes.Trim(s.text(label), `"`)))
		b.LabelRanges = append(b.LabelRanges, s.rangeOf(label))
	}
	b.OpenBraceRange = s.rangeOf(open)
	return &b.Block
}

// content reads what follows a block's opening brace. That is whole lines, or one argument on the line of the braces.
func (s *fileScanner) content(body *hclsyntax.Body, outline *Outline) (closer extent, oneLine bool) {
	if next := s.peek(); next == '\n' || next == '}' {
		s.items(body, outline, '}')
		return s.expect('}'), false
	}
	name := s.name()
	s.require(s.peek() == '=')
	s.argument(body, outline, name)
	return s.expect('}'), true
}

func (s *fileScanner) setRange(body *hclsyntax.Body, start, end hcl.Pos) {
	body.SrcRange = hcl.Range{Filename: s.filename, Start: start, End: end}
	body.EndRange = hcl.Range{Filename: s.filename, Start: end, End: end}
}
