package syntax

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// size is an estimate of what a text would cost the parser.
// The parser's own lexer cannot give that, since it holds every token in memory.
type size struct {
	depth, tokens int
	copied        int64 // bytes of quadratic work: see maxCopied
}

// addNumber adds the cost of converting a number, which is quadratic in its digits.
func (s *size) addNumber(digits int) { s.copied += int64(digits) * int64(digits) / 4 }

// estimator works out the [size] of a text. It knows only where strings and comments are.
type estimator struct {
	size
	rest   []byte
	levels []level

	unclosed bool // the rest of the text has no */
}

// level is a bracket, a string or an interpolation that is open.
type level struct {
	closer     byte   // '"' for a quoted string, and 0 for any other text
	marker     []byte // ends a heredoc
	start, now int    // the depth just inside the level, and that depth plus the operators of its present item
	literal    int64  // the bytes since the last interpolation
	endsAtLine bool   // a line end closes an item, as a comma does
}

// estimateSize returns what a text would cost the parser. It stops at the first limit that is passed.
func estimateSize(src []byte, f form) size {
	if f == asJSON {
		return estimateJSONSize(src)
	}
	e := estimator{rest: src, levels: []level{{closer: '}', endsAtLine: true}}}
	if f == template {
		e.levels[0] = level{}
	}
	for len(e.rest) > 0 && e.depth <= maxDepth && e.tokens <= maxTokens && e.copied <= maxCopied {
		if top := e.top(); top.closer == '"' || top.closer == 0 {
			e.text(top)
		} else {
			e.code(top)
		}
		e.tokens++
	}
	return e.size
}

func (e *estimator) top() *level { return &e.levels[len(e.levels)-1] }

func (e *estimator) open(l level) {
	l.start = e.top().now + 1
	l.now = l.start
	e.levels = append(e.levels, l)
	e.depth = max(e.depth, l.now)
}

func (e *estimator) close() { e.levels = e.levels[:max(len(e.levels)-1, 1)] }

// deepen counts an operator, an index or a directive. A run of them is as deep a tree as a run of brackets.
func (e *estimator) deepen(by int) {
	top := e.top()
	top.now = max(top.now+by, top.start)
	e.depth = max(e.depth, top.now)
}

func (e *estimator) skip(n int) { e.rest = e.rest[min(n, len(e.rest)):] }

func (e *estimator) skipTo(end string) {
	if i := bytes.Index(e.rest, []byte(end)); i >= 0 {
		e.skip(i)
	} else {
		e.rest = nil
	}
}

func (e *estimator) at(prefix string) bool { return bytes.HasPrefix(e.rest, []byte(prefix)) }

var heredoc = lazyregexp.New(`^<<-?([\pL_][\pL\pN\pM_-]*)\r?\n`)

const operators = "!-+*/%?<>&|="

// code takes one token of an expression or a body.
func (e *estimator) code(top *level) {
	e.rest = bytes.TrimLeft(e.rest, " \t\r")
	if len(e.rest) == 0 || e.comment() || e.word() || e.heredoc() {
		return
	}
	b := e.rest[0]
	char, width := utf8.DecodeRune(e.rest)
	if char == utf8.RuneError {
		e.assumeTheWorst() // the lexer may take a broken character and the quote after it for a letter
		return
	}
	e.skip(width)
	switch b {
	case '"':
		e.open(level{closer: '"'})
	case '(':
		e.open(level{closer: ')'})
	case '[':
		e.deepen(1)
		e.open(level{closer: ']'})
	case '{':
		e.open(level{closer: '}', endsAtLine: true})
	case ')', ']', '}':
		e.closeWith(b)
	case ',':
		top.now = top.start
	case '\n':
		if top.endsAtLine {
			top.now = top.start
		}
	default:
		if strings.IndexByte(operators, b) >= 0 {
			e.deepen(1)
		}
	}
}

// assumeTheWorst ends the estimate, and counts each remaining byte as a token and each bracket or operator as a level.
func (e *estimator) assumeTheWorst() {
	for _, b := range e.rest {
		if strings.IndexByte("([{"+operators, b) >= 0 {
			e.deepen(1)
		}
	}
	e.tokens, e.rest = e.tokens+len(e.rest), nil
}

// closeWith leaves a level open if the bracket is the wrong one, which errs on the deep side.
func (e *estimator) closeWith(bracket byte) {
	if e.top().closer == bracket {
		e.close()
	}
}

// comment passes a comment, and reports whether there was one.
func (e *estimator) comment() bool {
	switch {
	case e.at("#") || e.at("//"):
		e.skipTo("\n")
	case e.at("/*") && !e.unclosed:
		end := bytes.Index(e.rest[2:], []byte("*/"))
		e.unclosed = end < 0
		if e.unclosed {
			return false // the lexer takes a /* that is never closed for two operators
		}
		e.skip(end + len("/**/"))
	default:
		return false
	}
	return true
}

// word passes a name or the digits of a number, and reports whether there was one.
func (e *estimator) word() bool {
	isLetter := func(b byte) bool { return b == '_' || 'a' <= b|0x20 && b|0x20 <= 'z' }
	n, named := 0, isLetter(e.rest[0])
	continues := func(b byte) bool { return '0' <= b && b <= '9' || named && (isLetter(b) || b == '-') }
	for n < len(e.rest) && continues(e.rest[n]) {
		n++
	}
	e.skip(n)
	if !named {
		e.addNumber(n)
	}
	return n > 0
}

// heredoc passes the opening of a heredoc, and reports whether there was one.
func (e *estimator) heredoc() bool {
	if !e.at("<<") {
		return false
	}
	match := heredoc.FindSubmatch(e.rest[:min(len(e.rest), maxMarker)])
	if match != nil {
		e.skip(len(match[0]) - len("\n"))
		e.open(level{marker: match[1]})
	}
	return match != nil
}

const maxMarker = 256

// text takes one piece of a string.
func (e *estimator) text(top *level) {
	stops := "$%\n"
	if top.closer == '"' {
		stops = "$%\n\\\""
	}
	end := bytes.IndexAny(e.rest, stops)
	if end < 0 {
		e.rest = nil
		return
	}
	top.literal += int64(end) + 1
	if e.rest[end] != '\\' {
		e.copied += top.literal
	}
	e.skip(end)
	switch {
	case e.at("$${") || e.at("%%{"):
		e.skip(3)
	case e.at("${") || e.at("%{"):
		top.literal = 0
		e.interpolation()
	case e.at(`\`):
		e.skip(2)
	case e.at(`"`):
		e.skip(1)
		e.close()
	case e.at("\n") && top.marker != nil:
		e.skip(1)
		if line, _, _ := bytes.Cut(e.rest, []byte("\n")); bytes.Equal(bytes.TrimSpace(line), top.marker) {
			e.skip(len(line))
			e.close()
		}
	default:
		e.skip(1)
	}
}

// interpolation passes ${ or %{. A directive such as if adds a level until its end.
func (e *estimator) interpolation() {
	if e.at("%{") {
		switch keyword := bytes.TrimLeft(e.rest[2:], "~ \t\r\n"); {
		case bytes.HasPrefix(keyword, []byte("end")):
			e.deepen(-1)
		case !bytes.HasPrefix(keyword, []byte("else")):
			e.deepen(1)
		}
	}
	e.skip(2)
	e.open(level{closer: '}'})
}
