package syntax

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

// size estimates what a text would cost the parser. The parser's own lexer cannot measure that, since it holds every
// token in memory.
type size struct {
	depth, tokens int
	copied        int64
}

func (s *size) addNumber(digits int) { s.copied += int64(digits) * int64(digits) / 4 }

// estimator measures a text. It knows only where strings and comments are, and stops at the first limit that is passed.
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

func estimateSize(src []byte, f form) size {
	if f == asJSON {
		return estimateJSONSize(src)
	}
	r := estimator{rest: src, levels: []level{{closer: '}', endsAtLine: true}}}
	if f == template {
		r.levels[0] = level{}
	}
	for len(r.rest) > 0 && r.depth <= maxDepth && r.tokens <= maxTokens && r.copied <= maxCopied {
		if top := r.top(); top.closer == '"' || top.closer == 0 {
			r.text(top)
		} else {
			r.code(top)
		}
		r.tokens++
	}
	return r.size
}

func (r *estimator) top() *level { return &r.levels[len(r.levels)-1] }

func (r *estimator) open(l level) {
	l.start = r.top().now + 1
	l.now = l.start
	r.levels, r.depth = append(r.levels, l), max(r.depth, l.now)
}

func (r *estimator) close() { r.levels = r.levels[:max(len(r.levels)-1, 1)] }

// deepen counts an operator, an index or a directive. A run of them is as deep a tree as a run of brackets.
func (r *estimator) deepen(by int) {
	top := r.top()
	top.now = max(top.now+by, top.start)
	r.depth = max(r.depth, top.now)
}

func (r *estimator) skip(n int) { r.rest = r.rest[min(n, len(r.rest)):] }

func (r *estimator) skipTo(end string) {
	if i := bytes.Index(r.rest, []byte(end)); i >= 0 {
		r.skip(i)
	} else {
		r.rest = nil
	}
}

func (r *estimator) at(prefix string) bool { return bytes.HasPrefix(r.rest, []byte(prefix)) }

var heredoc = regexp.MustCompile(`^<<-?([\pL_][\pL\pN\pM_-]*)\r?\n`)

const operators = "!-+*/%?<>&|="

// code takes one token of an expression or a body.
func (r *estimator) code(top *level) {
	r.rest = bytes.TrimLeft(r.rest, " \t\r")
	if len(r.rest) == 0 || r.comment() || r.word() || r.heredoc() {
		return
	}
	b := r.rest[0]
	char, width := utf8.DecodeRune(r.rest)
	if char == utf8.RuneError {
		r.assumeTheWorst() // the lexer may take a broken character and the quote after it for a letter
		return
	}
	r.skip(width)
	switch b {
	case '"':
		r.open(level{closer: '"'})
	case '(':
		r.open(level{closer: ')'})
	case '[':
		r.deepen(1)
		r.open(level{closer: ']'})
	case '{':
		r.open(level{closer: '}', endsAtLine: true})
	case ')', ']', '}':
		r.closeWith(b)
	case ',':
		top.now = top.start
	case '\n':
		if top.endsAtLine {
			top.now = top.start
		}
	default:
		if strings.IndexByte(operators, b) >= 0 {
			r.deepen(1)
		}
	}
}

func (r *estimator) assumeTheWorst() {
	for _, b := range r.rest {
		if strings.IndexByte("([{"+operators, b) >= 0 {
			r.deepen(1)
		}
	}
	r.tokens, r.rest = r.tokens+len(r.rest), nil
}

// closeWith leaves a level open if the bracket is the wrong one, which errs on the deep side.
func (r *estimator) closeWith(bracket byte) {
	if r.top().closer == bracket {
		r.close()
	}
}

func (r *estimator) comment() bool {
	switch {
	case r.at("#") || r.at("//"):
		r.skipTo("\n")
	case r.at("/*") && !r.unclosed:
		end := bytes.Index(r.rest[2:], []byte("*/"))
		r.unclosed = end < 0
		if r.unclosed {
			return false // the lexer takes a /* that is never closed for two operators
		}
		r.skip(end + len("/**/"))
	default:
		return false
	}
	return true
}

func (r *estimator) word() bool {
	isLetter := func(b byte) bool { return b == '_' || 'a' <= b|0x20 && b|0x20 <= 'z' }
	n, named := 0, isLetter(r.rest[0])
	for n < len(r.rest) &&
		(isLetter(r.rest[n]) && named || '0' <= r.rest[n] && r.rest[n] <= '9' || r.rest[n] == '-' && named) {
		n++
	}
	r.skip(n)
	if !named {
		r.addNumber(n)
	}
	return n > 0
}

func (r *estimator) heredoc() bool {
	if !r.at("<<") {
		return false
	}
	match := heredoc.FindSubmatch(r.rest[:min(len(r.rest), maxMarker)])
	if match != nil {
		r.skip(len(match[0]) - len("\n"))
		r.open(level{marker: match[1]})
	}
	return match != nil
}

const maxMarker = 256

// text takes one piece of a string.
func (r *estimator) text(top *level) {
	stops := "$%\n"
	if top.closer == '"' {
		stops = "$%\n\\\""
	}
	end := bytes.IndexAny(r.rest, stops)
	if end < 0 {
		r.rest = nil
		return
	}
	top.literal += int64(end) + 1
	if r.rest[end] != '\\' {
		r.copied += top.literal
	}
	r.skip(end)
	switch {
	case r.at("$${") || r.at("%%{"):
		r.skip(3)
	case r.at("${") || r.at("%{"):
		top.literal = 0
		r.interpolation()
	case r.at(`\`):
		r.skip(2)
	case r.at(`"`):
		r.skip(1)
		r.close()
	case r.at("\n") && top.marker != nil:
		r.skip(1)
		if line, _, _ := bytes.Cut(r.rest, []byte("\n")); bytes.Equal(bytes.TrimSpace(line), top.marker) {
			r.skip(len(line))
			r.close()
		}
	default:
		r.skip(1)
	}
}

func (r *estimator) interpolation() {
	if r.at("%{") {
		switch keyword := bytes.TrimLeft(r.rest[2:], "~ \t\r\n"); {
		case bytes.HasPrefix(keyword, []byte("end")):
			r.deepen(-1)
		case !bytes.HasPrefix(keyword, []byte("else")):
			r.deepen(1)
		}
	}
	r.skip(2)
	r.open(level{closer: '}'})
}
