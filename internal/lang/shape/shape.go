// Package shape has the schema of the configuration language for each engine and release, and checks a file against it.
// It finds what init refuses in one file alone. What is inside a resource is left to validate.
//
// The schema is a table of [Block] rows, in config.go and tests.go. A file is checked once for all releases: each
// [Diagnostic] lists the releases that it applies to.
package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Block is a row of the table: what one kind of block, or of file, may hold.
type Block struct {
	name      string
	labels    []label
	since     feature.Since    // zero if every release has the block
	once      feature.Releases // these refuse a second such block beside the first
	ignoredBy feature.Releases // these do not have the block yet, and pass over it all the same

	args      []argument
	blocks    []*Block
	rest      rest
	otherArgs check // for the value of every argument that args does not name
	rules     []rule

	// neverValid picks out the unknown names that no release, listed or not, will give a meaning. It may be nil.
	neverValid func(unknownItem) bool
}

// rest says what a block may hold besides the arguments and blocks that its row names.
type rest int

const (
	nothing      rest = iota // any other name is a fault
	anyArguments             // but no blocks
	anything                 // arguments and blocks
	unread                   // as anything, and not even the names of the other arguments are needed
)

// label is the row of one of a block's labels.
type label struct {
	name  string
	check func(c checker, n *node, i int) // may be nil
}

// argument is the row of one of a block's arguments.
type argument struct {
	name     string
	since    feature.Since
	required feature.Releases // an override file may always leave it out
	value    check            // nil if init takes any expression, which is then not parsed
}

// A check looks at one value, and a rule at a whole block. what names the value for a message.
type (
	check func(c checker, what string, expr hcl.Expression)
	rule  func(c checker, n *node)
)

// Diagnostic is a fault in a file, with the releases that refuse the file for it.
type Diagnostic struct {
	diag.Diagnostic
	Releases feature.Releases
}

// Use is a construct that only some releases accept.
type Use struct {
	Feature   feature.Since
	What      string
	Pos       diag.Span
	SkippedBy feature.Releases // these never reach it, since they refuse or ignore a block around it
}

// Result is what the check of a file has found.
type Result struct {
	Faults []Diagnostic
	Uses   []Use // the first of each kind, since a hundred moved blocks have one cause
}

// Check checks the body of a file against its row. override says that it is an override file.
func (b *Block) Check(body hcl.Body, override bool) Result {
	var found Result
	r := readers.Get().(*reader)
	defer r.release()
	checker{&found, feature.Every, override}.checkBlock(r.read(b, hcl.Block{Body: body}))
	return found
}

// Outline returns the parts of a file that a check, or a reader of the same arguments, looks at.
func (b *Block) Outline() *syntax.Outline {
	outline := &syntax.Outline{Blocks: map[string]*syntax.Outline{}}
	for _, inner := range b.blocks {
		outline.Blocks[inner.name] = inner.Outline()
	}
	if b.rest == unread {
		outline.Only = []string{}
		for _, arg := range b.args {
			outline.Only = append(outline.Only, arg.name)
		}
	}
	return outline
}

// argument returns the row of an argument, or nil.
func (b *Block) argument(name string) *argument {
	if i := slices.IndexFunc(b.args, func(a argument) bool { return a.name == name }); i >= 0 {
		return &b.args[i]
	}
	return nil
}

// inner returns the row of a nested type of block, or nil.
func (b *Block) inner(name string) *Block {
	if i := slices.IndexFunc(b.blocks, func(inner *Block) bool { return inner.name == name }); i >= 0 {
		return b.blocks[i]
	}
	return nil
}

func (b *Block) labelNames() []string {
	names := make([]string, len(b.labels))
	for i, l := range b.labels {
		names[i] = l.name
	}
	return names
}

// names returns the names of the arguments and blocks that the row has.
func (b *Block) names() (names []string) {
	for _, arg := range b.args {
		names = append(names, arg.name)
	}
	for _, inner := range b.blocks {
		names = append(names, inner.name)
	}
	return names
}
