package scan

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
)

// scanner walks a text. Giving up moves it to the end, so that every loop stops and no method has an error to return.
type scanner struct {
	lexer
	depth  int
	copied int64

	namespaced int // the offset of the first :: in a function's name, or 0
}

// lexer finds tokens, and holds none.
type lexer struct {
	cursor
	pos   int  // of the next byte
	end   int  // of the last token
	lines bool // a line end is a token, as it is outside brackets
}

func newScanner(filename string, src []byte, start hcl.Pos) scanner {
	at := cursor{filename: filename, src: src, last: start}
	return scanner{lexer: lexer{cursor: at, pos: start.Byte, lines: true}}
}

// endOfFile is a byte that UTF-8 does not use.
const endOfFile = 0xFF

// class is a set of the kinds of byte.
type class uint8

const (
	letter class = 1 << iota
	digit
	inName
	gap     // may start something that is skipped
	special // interrupts the text of a string
)

var classes = func() (table [256]class) {
	for c, members := range map[class]string{
		letter | inName: "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
		digit | inName:  "0123456789",
		inName:          "-",
		gap:             " \t\r\n#/",
		special:         "\"\\$%\r\n",
	} {
		for _, b := range []byte(members) {
			table[b] |= c
		}
	}
	return table
}()

func is(b byte, c class) bool { return classes[b]&c != 0 }

// require gives up on the text unless a condition holds.
func (l *lexer) require(sure bool) {
	if !sure {
		l.gaveUp, l.pos = true, len(l.src)
	}
}

func (l *lexer) at(offset int) byte {
	if offset < len(l.src) {
		return l.src[offset]
	}
	return endOfFile
}

func (l *lexer) has(prefix string) bool {
	return len(l.src)-l.pos >= len(prefix) && string(l.src[l.pos:l.pos+len(prefix)]) == prefix
}

// past returns the end of the run of a class that starts at an offset.
func (l *lexer) past(offset int, c class) int {
	src := l.src
	for offset < len(src) && is(src[offset], c) {
		offset++
	}
	return offset
}

// peek moves to the next token, and returns its first byte. For CRLF, that is LF.
func (l *lexer) peek() byte {
	for {
		b := l.at(l.pos)
		switch {
		case !is(b, gap), b == '\n' && l.lines:
			return b
		case b == ' ', b == '\t':
			l.skipBlanks()
		case b == '\n', b == '\r' && l.at(l.pos+1) == '\n':
			l.pos++
		case !l.comment():
			return b
		}
	}
}

func (l *lexer) skipBlanks() {
	src, i := l.src, l.pos
	for i < len(src) && (src[i] == ' ' || src[i] == '\t') {
		i++
	}
	l.pos = i
}

func (l *lexer) skipLines() {
	for l.peek() == '\n' {
		l.pos++
	}
}

// comment skips a comment, but not the line end after it.
func (l *lexer) comment() bool {
	switch {
	case l.has("#"), l.has("//"):
		line, _, _ := bytes.Cut(l.src[l.pos:], []byte("\n"))
		l.pos += len(line)
	case l.has("/*"):
		inside, _, closed := bytes.Cut(l.src[l.pos+len("/*"):], []byte("*/"))
		l.pos += len(inside) + len("/**/")
		l.require(closed)
	default:
		return false
	}
	return true
}

// take passes a token of a known size.
func (l *lexer) take(size int) extent {
	start := l.pos
	l.pos = min(start+size, len(l.src))
	l.end = l.pos
	return extent{start, l.pos}
}

// accept passes a token if it comes next, and reports whether it did.
func (l *lexer) accept(token string) bool {
	found := l.peek() == token[0] && l.has(token)
	if found {
		l.take(len(token))
	}
	return found
}

// expect passes a token of one byte, and gives up if another comes next.
func (l *lexer) expect(b byte) extent {
	l.require(l.peek() == b)
	return l.take(1)
}

func (l *lexer) name() extent {
	l.require(is(l.peek(), letter))
	return l.take(l.past(l.pos, inName) - l.pos)
}

// keyword is [lexer.accept] for a word that must not be the start of a longer name.
func (l *lexer) keyword(word string) bool {
	return l.peek() == word[0] && !is(l.at(l.pos+len(word)), inName) && l.accept(word)
}

// number reads digits with a fraction and an exponent, or only digits if it must be whole.
func (l *lexer) number(whole bool) extent {
	end := l.past(l.pos, digit)
	if !whole && l.at(end) == '.' && is(l.at(end+1), digit) {
		end = l.past(end+1, digit)
	}
	if digits := l.exponent(end); !whole && digits > 0 {
		end = min(l.past(digits, digit), digits+2) // a longer one may overflow, and fails the check below
	}
	next := end
	for l.at(next) == '.' {
		next++
	}
	// hcl/v2 takes 1.2.3 and 1..e5 for one token.
	l.require(end-l.pos <= maxWord && !is(l.at(next), digit) && l.exponent(next) == 0)
	return l.take(end - l.pos)
}

// exponent returns where the digits start if there is an exponent at an offset, and otherwise zero.
func (l *lexer) exponent(offset int) int {
	digits := offset + 1
	if sign := l.at(digits); sign == '+' || sign == '-' {
		digits++
	}
	if l.at(offset)|0x20 == 'e' && is(l.at(digits), digit) {
		return digits
	}
	return 0
}

// plainString reads a string that has no escape and no interpolation.
func (l *lexer) plainString() extent {
	end := l.pastText(l.pos + 1)
	l.require(l.at(end) == '"')
	return l.take(end + 1 - l.pos)
}

// pastText returns the offset of the first byte from offset on that interrupts the text of a string.
func (l *lexer) pastText(offset int) int {
	src := l.src
	for offset < len(src) && !is(src[offset], special) {
		offset++
	}
	return offset
}

// IsName reports whether a text is a name in ASCII. If it is not, it may still be a name in another script.
func IsName(text string) bool {
	for i := range len(text) {
		if !is(text[i], inName) {
			return false
		}
	}
	return text != "" && is(text[0], letter)
}
