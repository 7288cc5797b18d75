package screen

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/lockaudit/lockaudit/internal/render"
)

// Width is how many columns a table or a wrapped line may take. It does not follow the terminal, so that a log and
// a screen show the same.
const Width = 120

// Wrap adds spans on as many lines as they need, and starts each line after the first with a margin. It breaks between
// spans if that is enough, so a span should start with the space that parts it from the one before.
func (p *Page) Wrap(margin string, spans ...Span) { p.wrapAfter(nil, margin, spans...) }

// Wrapf wraps plain text. Its further lines are indented more than its first.
func (p *Page) Wrapf(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	depth := len(format) - len(strings.TrimLeft(format, " "))
	p.Wrap(strings.Repeat(" ", depth)+indent, Span{Text: line})
}

// Message adds a line that stays whole, so that a search finds it. The remark follows it, or else is wrapped below.
func (p *Page) Message(label Span, message string, remark Span) {
	p.wrapAfter(Row{label, {Text: ": " + message}}, indent, remark)
}

// Prose wraps some sentences, and breaks between them if that is enough.
func (p *Page) Prose(spans ...Span) {
	var sentences []Span
	for _, span := range spans {
		for sentence := range splitAtSpaces(span.Text, endsSentence) {
			sentences = append(sentences, Span{Style: span.Style, Text: sentence})
		}
	}
	p.Wrap("", sentences...)
}

func endsSentence(before, _ string) bool { return strings.HasSuffix(before, ".") }

// wrapAfter is [Page.Wrap] after a start that is never broken.
func (p *Page) wrapAfter(start Row, margin string, spans ...Span) {
	f := newFlow(p.width(), margin)
	for _, span := range start {
		f.put(Span{Style: span.Style, Text: render.Line(span.Text)})
	}
	for _, span := range spans {
		f.add(span, splitters)
	}
	for _, line := range f.lines {
		p.Line(line...)
	}
}

// width returns how many columns the page has.
func (p *Page) width() int {
	if p.Verbatim {
		return math.MaxInt32
	}
	return Width
}

// widthOf returns how many columns a text takes, as tablewriter counts them.
func widthOf(escaped string) int {
	if utf8.RuneCountInString(escaped) == len(escaped) {
		return len(escaped)
	}
	return twwidth.WidthNoCache(escaped)
}

// flow fills lines with escaped text.
type flow struct {
	width  int
	margin string
	lines  []Row
	used   int // by the last line
}

func newFlow(width int, margin string) *flow {
	return &flow{width: width, margin: margin, lines: []Row{nil}}
}

// add puts a span on the last line, or else on a new one. If it fits on neither, the first splitter takes it apart.
func (f *flow) add(span Span, finer []splitter) {
	span.Text = render.Line(span.Text) // each piece again, since any may come to start a line
	trimmed := strings.TrimLeft(span.Text, " ")
	switch {
	case f.used+widthOf(span.Text) <= f.width:
		f.put(span)
	case trimmed == "":
	case widthOf(f.margin)+widthOf(trimmed) <= f.width || len(finer) == 0:
		f.breakLine()
		f.put(Span{Style: span.Style, Text: trimmed})
	default:
		for piece := range finer[0](span.Text) {
			f.add(Span{Style: span.Style, Text: piece}, finer[1:])
		}
	}
}

// put adds a span to the last line.
func (f *flow) put(span Span) {
	line := &f.lines[len(f.lines)-1]
	if n := len(*line); n > 0 && (*line)[n-1].Style == span.Style {
		(*line)[n-1].Text += span.Text
	} else {
		*line = append(*line, span)
	}
	f.used += widthOf(span.Text)
}

// breakLine starts a new line, unless the last one is empty.
func (f *flow) breakLine() {
	line := f.lines[len(f.lines)-1]
	if f.used == 0 {
		return
	}
	line[len(line)-1].Text = strings.TrimRight(line[len(line)-1].Text, " ")
	f.lines, f.used = append(f.lines, nil), 0
	f.put(Span{Text: f.margin})
}

// splitter takes a text apart where a line may break.
type splitter func(string) iter.Seq[string]

// splitters go from the best place for a break to the worst.
var splitters = []splitter{words, splitAfter("/"), splitAfter("."), characters}

// words splits a text at spaces. An operator stays with its version, and "and 3 more" stays together.
func words(s string) iter.Seq[string] {
	return splitAtSpaces(s, func(before, after string) bool {
		isCount := strings.HasPrefix(strings.TrimPrefix(strings.TrimLeft(after[1:], "0123456789"), " "), "more")
		return !isCount && !strings.ContainsAny(before[len(before)-1:], "<>=")
	})
}

// splitAtSpaces starts a new piece at each run of spaces where a test allows it.
func splitAtSpaces(s string, allows func(before, after string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 1; i <= len(s); i++ {
			if i == len(s) || s[i] == ' ' && s[i-1] != ' ' && allows(s[:i], s[i:]) {
				if !yield(s[start:i]) {
					return
				}
				start = i
			}
		}
	}
}

func splitAfter(separator string) splitter {
	return func(s string) iter.Seq[string] { return strings.SplitAfterSeq(s, separator) }
}

// characters splits a text everywhere. A CI runner obeys a line that starts with two colons, which [render.Line] cannot
// see in single characters, so they are escaped here.
func characters(s string) iter.Seq[string] {
	if strings.Contains(s, "::") {
		s = strings.ReplaceAll(s, ":", `\x3a`)
	}
	return strings.SplitSeq(s, "")
}
