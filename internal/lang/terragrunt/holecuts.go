package terragrunt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// riskyHole is a hole that may change what a unit depends on.
type riskyHole struct {
	uncertainty Uncertainty // [MayAdd] or [MayAddRequirements]
	reason      *tgeval.Reason
}

// cutUnknownParts returns a text in native syntax without the parts that a hole could make untrue, and the holes that
// may change a dependency. Every line keeps its number.
func (f filledText) cutUnknownParts() (text string, risky []riskyHole, parses bool) {
	body := f.parse()
	if body == nil {
		return "", nil, false
	}
	var cuts []cut
	for _, h := range f.holes {
		uncertainty, c := siteAt(body, h.offset).impact(h, f.text)
		if uncertainty > Certain {
			risky = append(risky, riskyHole{uncertainty, h.Reason})
		}
		if c.end > c.start {
			cuts = append(cuts, c)
		}
	}
	return applyCuts(f.text, cuts), risky, true
}

// cut is a range of bytes in a [filledText], with the text that replaces them.
type cut struct {
	start, end int
	text       string
}

// cutOf returns the cut that deletes a range.
func cutOf(r hcl.Range) cut { return cut{start: r.Start.Byte, end: r.End.Byte} }

// applyCuts makes the cuts, but keeps their line breaks, so that every line keeps its number.
func applyCuts(text string, cuts []cut) string {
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
