package scan

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// template is a string or a heredoc that is being read.
type template struct {
	*scanner
	start   int
	pending []directive // those that are still to be ended, the innermost last
}

type directive uint8

const (
	ifDirective directive = iota
	elseDirective
	forDirective
)

func (s *scanner) quoted() {
	t := template{scanner: s, start: s.take(1).end}
	for {
		switch t.next() {
		case '"':
			s.take(1)
			t.finish()
			return
		case '\\':
			t.escape()
		case '$', '%':
			t.sequence()
		default:
			s.require(false)
			return
		}
	}
}

func (s *scanner) heredoc() {
	s.require(s.accept("<<-") || s.accept("<<"))
	s.require(is(s.at(s.pos), letter))
	marker := s.text(s.name())
	s.require(len(marker) <= maxWord && (s.has("\n") || s.has("\r\n")))
	t := template{scanner: s, start: s.pos}
	for {
		switch t.next() {
		case '\n':
			s.pos++
			if t.endsWith(marker) {
				t.finish()
				return
			}
		case '$', '%':
			t.sequence()
		case '\r':
			s.pos++
			s.require(s.has("\n"))
		case endOfFile:
			s.require(false)
			return
		default:
			s.pos++
		}
	}
}

// next skips plain text, and returns the byte that interrupts it.
func (t *template) next() byte {
	t.pos = t.pastText(t.pos)
	t.copied += int64(t.pos - t.start)
	return t.at(t.pos)
}

// endsWith passes the line that starts here, up to its line end, if it holds only the marker.
func (t *template) endsWith(marker []byte) bool {
	end := t.pastText(t.pos)
	if b := t.at(end); b != '\n' && (b != '\r' || t.at(end+1) != '\n') ||
		!bytes.Equal(bytes.TrimSpace(t.src[t.pos:end]), marker) {
		return false
	}
	t.take(end - t.pos)
	return true
}

// finish gives up if a directive is left open, or if joining the strings would take hcl/v2 too long.
func (t *template) finish() { t.require(len(t.pending) == 0 && t.copied <= maxCopied) }

func (t *template) escape() {
	switch t.at(t.pos + 1) {
	case 'n', 'r', 't', '"', '\\':
		t.take(2)
	case 'u':
		t.codePoint(4)
	case 'U':
		t.codePoint(8)
	default:
		t.require(false)
	}
}

func (t *template) codePoint(digits int) {
	t.take(len(`\u`))
	point, err := strconv.ParseUint(string(t.text(t.take(digits))), 16, 31)
	t.require(err == nil && utf8.ValidRune(rune(point)))
}

// sequence reads what starts with $ or %: an interpolation, a directive, an escape of either, or only that character.
func (t *template) sequence() {
	switch sign := t.at(t.pos); {
	case t.at(t.pos+1) == sign && t.at(t.pos+2) == '{':
		t.take(len("$${"))
	case t.at(t.pos+1) != '{':
		t.take(1)
	default:
		if sign == '%' {
			t.deepen()
		}
		outer := t.open(len("${"))
		if t.has("~") {
			t.take(1)
		}
		if sign == '%' {
			t.directive()
		} else {
			t.expression()
		}
		t.peek()
		if t.has("~}") {
			t.take(1)
		}
		t.close(outer, '}')
	}
}

func (t *template) directive() {
	switch string(t.text(t.name())) {
	case "if":
		t.expression()
		t.pending = append(t.pending, ifDirective)
	case "for":
		t.loopHeader()
		t.pending = append(t.pending, forDirective)
	case "else":
		t.require(t.ends(ifDirective))
		t.pending = append(t.pending, elseDirective)
	case "endif":
		t.require(t.ends(ifDirective) || t.ends(elseDirective))
	case "endfor":
		t.require(t.ends(forDirective))
	default:
		t.require(false)
	}
}

// ends closes the innermost directive, if it is of that kind.
func (t *template) ends(kind directive) bool {
	last := len(t.pending) - 1
	if last < 0 || t.pending[last] != kind {
		return false
	}
	t.pending = t.pending[:last]
	return true
}
