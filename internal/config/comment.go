package config

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const marker = workspace.Annotation

// directive matches an ignore comment. Its groups are the rules, with commas between them, and the reason.
var directive = lazyregexp.New(`(?s)^(?:#+|//+|/\*+)\s*` + marker +
	`\b:?\s*((?:[\w-]+\s*,\s*)*[\w-]*)[\s:-]*(.*?)\s*(?:\*/)?\s*$`)

// gitignorePattern matches a line of a .gitignore that is not a comment.
var gitignorePattern = lazyregexp.New(`(?m)^[^#\r\n].*`)

// Comments returns the ignore comments in the file at name. shown is its name in errors, and rules are the names
// that a comment may use.
func Comments(shown, name string, src []byte, rules []string) ([]Ignore, error) {
	if syntax.CheckLength(src, false) != nil {
		return nil, nil // such a file is not parsed either, and the report has a gap for it
	}
	if path.Base(name) == filename.GitIgnore {
		// Otherwise the lexer would take a/* for the start of a comment.
		src = gitignorePattern.ReplaceAll(src, []byte("pattern"))
	}
	tokens, _ := hclsyntax.LexConfig(src, name, hcl.InitialPos) // whoever parses the file reports its faults
	var ignores []Ignore
	for i, t := range tokens {
		if t.Type != hclsyntax.TokenComment {
			continue
		}
		match := directive.FindStringSubmatch(string(t.Bytes))
		if match == nil {
			continue
		}
		ignore := Ignore{Pos: spanOfComment(t), Reason: strings.Join(strings.Fields(match[2]), " ")}
		ignore.first, ignore.last = coveredLines(tokens, i)
		for rule := range strings.SplitSeq(match[1], ",") {
			ignore.Rule = strings.TrimSpace(rule)
			if err := ignore.checkComment(rules); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", shown, ignore.Pos.Line, err)
			}
			ignores = append(ignores, ignore)
		}
	}
	return ignores, nil
}

// checkComment fails unless a comment names a known rule and gives a reason.
func (i *Ignore) checkComment(rules []string) error {
	if _, err := text.Choose("rule", i.Rule, rules); err != nil && i.Rule != "" {
		return err
	}
	if i.Rule == "" || i.Reason == "" {
		const example = "# " + marker + " module-unlocked We follow every release"
		return errors.New("the comment needs a rule and a reason, as in " + example)
	}
	return nil
}

// coveredLines returns the lines that a comment is about: the code before it on its line, or else the code below it. A
// line that opens a block or an object stands for the whole of that block, since a finding may blame any line in it.
func coveredLines(tokens hclsyntax.Tokens, comment int) (first, last int) {
	isCode := func(t hclsyntax.Token) bool {
		return t.Type != hclsyntax.TokenComment && t.Type != hclsyntax.TokenNewline
	}
	start := comment
	for start > 0 && tokens[start-1].Range.Start.Line == tokens[comment].Range.Start.Line {
		start--
	}
	code := tokens[start+slices.IndexFunc(tokens[start:], isCode):] // the last token is the end of the file
	first, depth := code[0].Range.Start.Line, 0
	for _, t := range code {
		last = t.Range.Start.Line
		switch t.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOHeredoc:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCHeredoc:
			depth--
		default:
			if depth <= 0 && bytes.HasSuffix(t.Bytes, []byte("\n")) {
				return first, last
			}
		}
	}
	return first, last
}

// spanOfComment leaves out the line end, which the lexer counts as part of a comment that runs to it.
func spanOfComment(t hclsyntax.Token) diag.Span {
	span := diag.SpanOf(t.Range)
	if bytes.HasSuffix(t.Bytes, []byte("\n")) {
		return span.To(span.Column + utf8.RuneCount(bytes.TrimRight(t.Bytes, "\r\n")))
	}
	return span
}
