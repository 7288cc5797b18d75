package rules

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/report"
)

func name(r *facts.Root, p *facts.Provider) string { return p.Address.Short(r.Engine.Name) }

func site(r *facts.Root, d facts.Demand) facts.Site { return r.Site(d.Module, d.Pos) }

// evidence shows each demand's line. A module that is installed twice has its lines shown once.
func evidence(r *facts.Root, demands ...facts.Demand) []report.Evidence {
	var lines []report.Evidence
	for _, d := range demands {
		s := site(r, d)
		e := report.Evidence{Location: s.At, Via: s.Via}
		if d.Constraint != nil {
			e.Constraint = d.Constraint.String()
		}
		if !slices.ContainsFunc(lines, func(other report.Evidence) bool { return other.Location == e.Location }) {
			lines = append(lines, e)
		}
	}
	return lines
}

func note(r *facts.Root, pos syntax.Span, words string) []report.Evidence {
	return []report.Evidence{{Location: r.Locate(pos), Note: words}}
}

// excluders words the demands that a version is outside, with the verb.
func excluders(demands facts.Demands) string {
	var texts []string
	for _, d := range demands {
		texts = append(texts, d.Constraint.String())
	}
	switch texts = text.Distinct(texts); len(texts) {
	case 1:
		return texts[0] + " excludes"
	case 2:
		return texts[0] + " and " + texts[1] + " exclude"
	}
	return text.Count(len(texts), "constraint") + " exclude"
}
