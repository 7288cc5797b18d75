package fix

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
)

// lockLine identifies a line of code in a lock file, whatever version and host its entry has. The zero value stands
// for the end of the file.
type lockLine struct {
	provider string // the namespace and the type
	start    string // the line's first word, hash or bracket
}

// comments are those of one line of code.
type comments struct {
	line         int // its number
	above, after []string
}

// engineHeader matches each line that either engine writes at the top of a lock file.
var engineHeader = func() *regexp.Regexp {
	var lines []string
	for _, engine := range []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu} {
		for line := range bytes.Lines((&lockfile.File{Writer: engine}).Bytes()) {
			lines = append(lines, regexp.QuoteMeta(string(bytes.TrimSpace(line))))
		}
	}
	return regexp.MustCompile(`(?m)^(` + strings.Join(lines, "|") + `).*\n?`)
}()

// withComments returns a newly written lock file with the comments of the old one, each at its line.
// A comment is dropped only if its line is.
func withComments(old, written []byte) []byte {
	old = syntax.Normalize(syntax.Decode(old))
	header, _, _ := bytes.Cut(written, []byte("\n\n"))
	if !hasComment(bytes.TrimPrefix(old, header)) { // nearly always, which spares the lexer
		return written
	}
	bothSides := slices.DeleteFunc(slices.Collect(bytes.Lines(old)), syntax.IsMergeMarker)
	head, body := splitHead(bytes.Join(bothSides, nil))
	kept := commentsByLine(engineHeader.ReplaceAll(body, nil))
	header, entries := splitHead(written)
	lines := strings.SplitAfter(string(entries), "\n")
	for key, place := range commentsByLine(entries) {
		if c := kept[key]; c != nil && key != (lockLine{}) {
			lines[place.line-1] = c.around(lines[place.line-1])
		}
	}
	text := withHeader(head, header) + strings.Join(lines, "")
	if last := kept[lockLine{}]; last != nil {
		text += "\n" + strings.Join(last.above, "\n") + "\n"
	}
	return []byte(text)
}

// hasComment reports whether a lock file has a comment. It looks outside the quotes only, since
// a hash may hold slashes.
func hasComment(src []byte) bool {
	for i, part := range bytes.Split(src, []byte(`"`)) {
		if i%2 == 0 && bytes.ContainsAny(part, "#/") {
			return true
		}
	}
	return false
}

// splitHead cuts a file at the last blank line before its code, or at its end if it has no code.
func splitHead(src []byte) (head, body []byte) {
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	cut := 0
	for _, token := range tokens {
		switch at := token.Range.Start; {
		case token.Type == hclsyntax.TokenEOF:
			return src, nil
		case token.Type == hclsyntax.TokenNewline && at.Column == 1:
			cut = at.Byte
		case token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment:
			return src[:cut], src[cut:]
		}
	}
	return src, nil
}

// withHeader returns the opening comments of a file with the engine's header among them: where the old header
// was, or else at the top.
func withHeader(head, header []byte) string {
	before, after := []byte(nil), head
	if found := engineHeader.FindIndex(head); found != nil {
		before, after = head[:found[0]], engineHeader.ReplaceAll(head[found[0]:], nil)
	}
	text := slices.Concat(bytes.TrimLeft(before, "\n"), header, after)
	return string(bytes.TrimSpace(text)) + "\n"
}

// commentsByLine returns the comments of each line of code in a lock file, and under the zero key any that end the
// file. It reads tokens and does not parse, since the file may hold both sides of a merge.
func commentsByLine(src []byte) map[lockLine]*comments {
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	all := map[lockLine]*comments{}
	provider := ""
	var current *comments
	var waiting []string
	for i, token := range tokens {
		text := strings.TrimSpace(string(token.Bytes))
		isOnCurrent := current != nil && token.Range.Start.Line == current.line
		switch {
		case token.Type == hclsyntax.TokenComment && isOnCurrent && !strings.Contains(text, "\n"):
			current.after = appendNew(current.after, text)
		case token.Type == hclsyntax.TokenComment:
			waiting = append(waiting, text)
		case !isOnCurrent && slices.Contains(lineStarts, token.Type):
			if text == "provider" && i+2 < len(tokens) {
				provider = withoutHost(string(tokens[i+2].Bytes))
			}
			key := lockLine{provider, text}
			if all[key] == nil {
				all[key] = new(comments)
			}
			current = all[key]
			current.line = token.Range.Start.Line
			current.above = appendNew(current.above, waiting...)
			waiting = nil
		}
	}
	if waiting != nil {
		all[lockLine{}] = &comments{above: waiting}
	}
	return all
}

// lineStarts are the tokens that can identify a line of a lock file.
var lineStarts = []hclsyntax.TokenType{
	hclsyntax.TokenIdent, hclsyntax.TokenQuotedLit, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace,
}

// withoutHost returns the NAMESPACE/TYPE of a provider's address, in lower case.
func withoutHost(address string) string {
	parts := strings.Split(strings.ToLower(address), "/")
	return strings.Join(parts[max(len(parts)-2, 0):], "/")
}

// appendNew appends the comments that a list does not have yet, since both sides of a merge may have the same one.
func appendNew(list []string, more ...string) []string {
	return append(list, slices.DeleteFunc(more, func(text string) bool { return slices.Contains(list, text) })...)
}

// around returns a line of code with the comments above and after it.
func (c *comments) around(line string) string {
	code := strings.TrimSpace(line)
	indent, _, _ := strings.Cut(line, code)
	var text strings.Builder
	for _, comment := range c.above {
		text.WriteString(indent + comment + "\n")
	}
	return text.String() + indent + strings.Join(append([]string{code}, c.after...), " ") + "\n"
}
