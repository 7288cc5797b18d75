package report

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

// cause is findings that say the same of different files. They share one heading.
type cause []Finding

type causeKey struct{ heading, conflict string }

// causeKey returns what the findings of one cause share: the heading, and the constraints that conflict.
func (f Finding) causeKey() causeKey {
	var constraints []string
	for _, e := range f.Conflict {
		constraints = append(constraints, e.Constraint)
	}
	return causeKey{cmp.Or(f.Heading, f.Message), text.Join(text.Distinct(constraints))}
}

// causesOf groups the findings of one rule, and puts first the cause with the most roots.
func causesOf(findings []Finding) (causes []cause) {
	for _, alike := range text.GroupBy(findings, Finding.causeKey) {
		causes = append(causes, alike)
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(b.rootCount(), a.rootCount()) })
	return causes
}

func (c cause) rootCount() (roots int) {
	for _, f := range c {
		roots += len(f.Roots)
	}
	return roots
}

// joined returns the cause as one finding, with the lines and the roots of all.
func (c cause) joined() Finding {
	one := c[0]
	if len(c) == 1 {
		return one
	}
	one.Roots, one.Libraries, one.Related = nil, nil, nil
	seen := map[Evidence]bool{}
	for _, e := range one.Conflict {
		seen[e] = true
	}
	for _, f := range c {
		if f.Message != c[0].Message {
			one.Message = f.causeKey().heading
		}
		one.Roots = append(one.Roots, f.Roots...)
		one.Libraries = append(one.Libraries, f.Libraries...)
		for _, e := range f.lines(len(f.Related)) {
			if !seen[e] {
				seen[e] = true
				one.Related = append(one.Related, e)
			}
		}
	}
	one.Roots, one.Libraries = text.Distinct(one.Roots), text.Distinct(one.Libraries)
	one.Remedy, one.Steps = "", c.steps()
	return one
}

// steps returns each step once. Commands of lockaudit that differ only in their folders become one.
func (c cause) steps() []Step {
	var main, alternative []Step
	seen, folders := map[Step]bool{}, map[string][]string{}
	for _, f := range c {
		for _, step := range f.steps() {
			if step.Stem != "" {
				folders[step.Stem] = append(folders[step.Stem], f.folders()...)
				step.Command = "" // it is spelt below, for the folders of all the findings
			}
			switch {
			case seen[step]:
			case step.Alternative:
				alternative = append(alternative, step)
			default:
				main = append(main, step)
			}
			seen[step] = true
		}
	}
	for i, step := range main {
		if step.Stem != "" {
			main[i].Command = render.CommandFor(step.Stem, text.Distinct(folders[step.Stem]))
		}
	}
	return append(main, alternative...)
}
