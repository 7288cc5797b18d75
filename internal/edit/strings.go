package edit

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// escapeAsGo spells a text as Go's encoder of JSON does, which many generators of .tf.json files use.
var escapeAsGo = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`).Replace

// ReplaceString replaces a whole quoted string, such as a version constraint. Its quotes may be escaped, as they
// are inside another string.
func (f *Files) ReplaceString(at diag.Span, from, to string) error {
	p, err := f.find(at, from)
	if err != nil {
		return err
	}
	pattern := regexp.MustCompile(`"(` + regexp.QuoteMeta(from) + `|` + regexp.QuoteMeta(escapeAsGo(from)) + `)\\?"`)
	start, end, err := p.findUnique(pattern, nil)
	if err != nil {
		return err
	}
	s := splice{start: start, end: end, text: to}
	if string(p.current[start:end]) != from {
		s.text = escapeAsGo(to)
	}
	p.replace(s, from, to)
	return nil
}

// ReplaceVersion replaces a version in the value that starts at a position, as in a version file. The value may have
// quotes, or a prefix such as v, and those stay.
func (f *Files) ReplaceVersion(at diag.Span, from, to string) error {
	p, err := f.find(at, from)
	if err != nil {
		return err
	}
	start := p.offset(at.Line, at.Column)
	pattern := regexp.MustCompile(`\A["']?(?:[a-z]+:)?v??(` + regexp.QuoteMeta(from) + `)(?:$|[^\w.-])`)
	match := pattern.FindSubmatchIndex(p.current[start:])
	if match == nil {
		return ErrComputed
	}
	p.replace(splice{start: start + match[2], end: start + match[3], text: to}, from, to)
	return nil
}

// ReplaceNull replaces the literal null by a string.
func (f *Files) ReplaceNull(at diag.Span, to string) error {
	p, err := f.find(at, "")
	if err != nil {
		return err
	}
	start := p.offset(at.Line, at.Column)
	if !bytes.HasPrefix(p.current[start:], []byte("null")) {
		return ErrComputed
	}
	p.replace(splice{start: start, end: start + len("null"), text: strconv.Quote(to)}, "", to)
	return nil
}

// These patterns match parts of the query of a source, in HCL or in JSON.
const (
	separator      = `(?:&|\\u0026)`
	parameterValue = `[^&"\\]*`
)

// Parameter is a part of the query of a source.
type Parameter struct{ Name, Value string }

func (p Parameter) String() string { return p.Name + "=" + p.Value }

// SetParameter replaces one parameter in the query of a source by another. If from has no value, it only adds to.
func (f *Files) SetParameter(at diag.Span, from, to Parameter) error {
	p, err := f.find(at, from.Value)
	if err != nil {
		return err
	}
	written := to.Name + "=" + strings.ReplaceAll(url.QueryEscape(to.Value), "%2F", "/")
	if from.Value == "" {
		return p.addParameter(written)
	}
	pattern := regexp.MustCompile(`(?:\?|` + separator + `)(` + from.Name + `=` + parameterValue + `)`)
	start, end, err := p.findUnique(pattern, func(pair string) bool {
		plain, _ := url.QueryUnescape(pair)
		return plain == from.String()
	})
	if err == nil {
		p.replace(splice{start: start, end: end, text: written}, from.String(), to.String())
	}
	return err
}

// addParameter appends NAME=VALUE to the query of a quoted source, and starts a query if there is none.
func (p place) addParameter(pair string) error {
	if !p.quoted {
		return ErrComputed
	}
	lead := "?"
	if bytes.ContainsRune(p.text(), '?') {
		lead = "&"
	}
	p.replace(splice{start: p.end - 1, end: p.end - 1, text: lead + pair}, "", pair)
	return nil
}

// DropParameter takes a parameter out of a query that has others too.
func (f *Files) DropParameter(at diag.Span, name string) error {
	p, err := f.find(at, "")
	if err != nil {
		return err
	}
	pair := name + `=` + parameterValue
	afterAnother, first := `(`+separator+pair+`)`, `\?(`+pair+separator+`)`
	for _, pattern := range []string{afterAnother, first} {
		if start, end, err := p.findUnique(regexp.MustCompile(pattern), nil); err == nil {
			p.queue(splice{start: start, end: end})
			return nil
		}
	}
	return ErrComputed
}

// sourceLine matches a line up to the value of its source argument. The groups are the indent, the opening of the block
// if that is on the same line, and the spaces before and after the equals sign.
var sourceLine = lazyregexp.New(`^([ \t]*)(.*\{\s*)?source(\s*)=(\s*)$`)

// AddVersion gives a module call a version argument, below the source that the span covers.
func (f *Files) AddVersion(source diag.Span, version string) error {
	p, err := f.find(source, "")
	if err != nil {
		return err
	}
	if p.quoted && p.isJSON() {
		p.replace(splice{start: p.end, end: p.end, text: fmt.Sprintf(`, "version": %q`, version)}, "", version)
		return nil
	}
	first, end := p.offset(source.Line, 1), p.argumentEnd(p.end)
	head := sourceLine.FindSubmatch(p.current[first:p.start])
	if !p.quoted || head == nil {
		return ErrComputed
	}
	newline := string(syntax.InLineEndsOf(p.current, []byte("\n")))
	indent := string(head[1])
	// The word version is one letter longer than source, so one space fewer lines up the equals signs.
	gap := strings.Repeat(" ", max(len(head[3])-1, min(len(head[3]), 1)))
	argument := fmt.Sprintf("version%s=%s%q", gap, head[4], version)
	if head[2] == nil {
		p.replace(splice{start: end, end: end, text: newline + indent + argument, mayMisalign: true}, "", version)
		return nil
	}
	if !bytes.HasPrefix(bytes.TrimSpace(p.current[p.end:end]), []byte("}")) {
		return ErrComputed // a comment stands in the way
	}
	// A block on one line can hold only one argument.
	opening := first + len(indent) + len(bytes.TrimRight(head[2], " \t"))
	closing := p.end + bytes.IndexByte(p.current[p.end:], '}')
	inner := newline + indent + "  "
	text := inner + "source  = " + string(p.text()) + inner + fmt.Sprintf("version = %q", version) + newline + indent
	p.replace(splice{start: opening, end: closing, text: text, mayMisalign: true}, "", version)
	return nil
}
