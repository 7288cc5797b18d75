package rules

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

func name(r *facts.Root, p *facts.Provider) string { return p.Address.Short(r.Engine.Name) }

func site(r *facts.Root, d modules.VersionRequirement) facts.Site { return r.Site(d.Module, d.Pos) }

// evidence shows each demand's line. A module that is installed twice has its lines shown once.
func evidence(r *facts.Root, demands ...modules.VersionRequirement) []report.Evidence {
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

func note(r *facts.Root, pos diag.Span, words string) []report.Evidence {
	return []report.Evidence{{Location: r.Locate(pos), Note: words}}
}

// excluders words the demands that a version is outside, with the verb.
func excluders(demands modules.VersionRequirements) string {
	var texts []string
	for _, d := range demands {
		texts = append(texts, spoken(d.Constraint))
	}
	texts = text.Distinct(texts)
	switch len(texts) {
	case 1:
		return texts[0] + " excludes"
	case 2:
		return texts[0] + " and " + texts[1] + " exclude"
	}
	return text.Count(len(texts), "constraint") + " exclude"
}

// spoken words a constraint so that one which is only a number is not taken for a second version.
func spoken(c *constraint.Constraint) string {
	if strings.IndexAny(c.String(), "0123456789") == 0 {
		return "the constraint " + c.String()
	}
	return c.String()
}

// aVersionIn words what a range admits, as the object of a sentence.
func aVersionIn(admitted constraint.Range) string {
	if only, exact := admitted.Single(); exact {
		return "version " + only
	}
	return "a version in the range " + admitted.String()
}
