package holes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Harm says what a hole may hide.
type Harm int

// Each harm includes the one before it.
const (
	None        Harm = iota
	Dependency       // the hole may add a provider, a module or a constraint
	Requirement      // the hole may be an entry of required_providers, which gives a provider's name its meaning
)

// Risk is a hole that may change what a unit depends on.
type Risk struct {
	Harm  Harm
	Doubt *trace.Doubt
}

// Mend returns a page in native syntax without the parts that a hole could make untrue, and the holes that do harm.
// Every line keeps its number. Mend reports false if the page does not parse.
func (p Page) Mend() (text string, risks []Risk, parses bool) {
	body := p.parse()
	if body == nil {
		return "", nil, false
	}
	var cuts []cut
	for _, h := range p.holes {
		harm, c := locate(body, h.offset).judge(h, p.Text)
		if harm > None {
			risks = append(risks, Risk{harm, h.Doubt})
		}
		if c.end > c.start {
			cuts = append(cuts, c)
		}
	}
	return apply(p.Text, cuts), risks, true
}

// cut is a range of a page's bytes, with the text that replaces them.
type cut struct {
	start, end int
	text       string
}

func without(r hcl.Range) cut { return cut{start: r.Start.Byte, end: r.End.Byte} }

// apply makes the cuts, but keeps their line breaks, so that [Page.Lines] stays true.
func apply(text string, cuts []cut) string {
	slices.SortFunc(cuts, func(a, b cut) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	var b strings.Builder
	done := 0
	for _, c := range cuts {
		if c.start < done {
			continue
		}
		lineEnds := strings.Repeat("\n", strings.Count(text[c.start:c.end], "\n"))
		b.WriteString(text[done:c.start] + c.text + lineEnds)
		done = c.end
	}
	return b.String() + text[done:]
}
