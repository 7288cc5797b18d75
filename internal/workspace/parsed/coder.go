package parsed

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Facts is what was taken from one file, in a few bytes and without the file's name.
type Facts struct {
	packed string // where each quoted passage stands in the file, and then the facts
	quotes string // the passages of the file that packed leaves out, one after another
}

// passage is where a quoted text stands in its file.
type passage struct{ offset, size int }

func codePassages(c *Coder, passages *[]passage) {
	List(c, passages, func(c *Coder, s *passage) {
		Number(c, &s.offset)
		Number(c, &s.size)
	})
}

// Coder writes facts or reads them, so that one function describes a type's form for both.
type Coder struct {
	reading bool
	written []byte
	unread  string
	file    string

	quoted       []byte
	passages     []passage
	unreadQuotes string
}

// Encode packs a value.
func Encode[T any](value *T, code func(*Coder, *T)) Facts {
	var head, body Coder
	code(&body, value)
	codePassages(&head, &body.passages)
	return Facts{string(head.written) + string(body.written), string(body.quoted)}
}

// Decode unpacks what [Encode] has made with the same function, and puts every position in the named file.
func Decode[T any](facts Facts, file string, code func(*Coder, *T)) *T {
	c, value := &Coder{reading: true, unread: facts.packed, unreadQuotes: facts.quotes, file: file}, new(T)
	codePassages(c, &c.passages)
	code(c, value)
	return value
}

// Number codes a number that is not negative.
func Number[N ~int | ~int32 | ~uint64](c *Coder, n *N) {
	if !c.reading {
		c.written = binary.AppendUvarint(c.written, uint64(*n))
		return
	}
	value, size := binary.Uvarint([]byte(c.unread[:min(len(c.unread), binary.MaxVarintLen64)]))
	*n, c.unread = N(value), c.unread[size:]
}

// Text codes a string. What is read shares the memory of the facts.
func Text[S ~string](c *Coder, s *S) {
	size := len(*s)
	if Number(c, &size); c.reading {
		*s, c.unread = S(c.unread[:size]), c.unread[size:]
	} else {
		c.written = append(c.written, *s...)
	}
}

// Quote is [Text] for a passage of the file, which starts at an offset. The cache holds only its place,
// since a value or a source may be a secret.
func Quote(c *Coder, s *string, offset int) {
	size := len(*s)
	if Number(c, &size); c.reading {
		*s, c.unreadQuotes = c.unreadQuotes[:size], c.unreadQuotes[size:]
	} else {
		c.quoted, c.passages = append(c.quoted, *s...), append(c.passages, passage{offset, size})
	}
}

// quotesOf returns the passages that packed facts leave out, from the content that they were taken from.
func quotesOf(packed string, src []byte) string {
	c := &Coder{reading: true, unread: packed}
	codePassages(c, &c.passages)
	for _, s := range c.passages {
		c.quoted = append(c.quoted, src[s.offset:][:s.size]...)
	}
	return string(c.quoted)
}

// Flags codes booleans, up to seven of them in one byte.
func Flags(c *Coder, flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	Number(c, &bits)
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

// Span codes a stretch of the file itself, or the zero span.
func Span(c *Coder, s *syntax.Span) {
	Number(c, &s.Line)
	Number(c, &s.Column)
	Number(c, &s.EndLine)
	if Number(c, &s.EndColumn); c.reading && s.IsValid() {
		s.Filename = c.file
	}
}

// List codes a slice. An empty slice is read as nil.
func List[T any](c *Coder, items *[]T, code func(*Coder, *T)) {
	count := len(*items)
	if Number(c, &count); c.reading && count > 0 {
		*items = make([]T, count)
	}
	for i := range *items {
		code(c, &(*items)[i])
	}
}

// Optional codes a pointer that may be nil.
func Optional[T any](c *Coder, item **T, code func(*Coder, *T)) {
	present := *item != nil
	if Flags(c, &present); c.reading && present {
		*item = new(T)
	}
	if present {
		code(c, *item)
	}
}

// Map codes a map whose keys are strings.
func Map[T any](c *Coder, items *map[string]T, code func(*Coder, *T)) {
	names := slices.Sorted(maps.Keys(*items))
	if List(c, &names, Text); c.reading {
		*items = make(map[string]T, len(names))
	}
	for _, name := range names {
		item := (*items)[name]
		code(c, &item)
		(*items)[name] = item
	}
}
