package rules

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// name returns a provider's address as messages show it, without the host of the engine's own registry.
func name(r *facts.Root, p *facts.Provider) string { return p.Address.Short(r.Engine.Name) }

// site returns where a requirement is shown.
func site(r *facts.Root, d modules.VersionRequirement) facts.Site { return r.Site(d.Module, d.Pos) }

// evidence returns the line of each requirement. A module that is installed twice has its lines shown once.
func evidence(r *facts.Root, constraints ...modules.VersionRequirement) []report.Evidence {
	var lines []report.Evidence
	seen := map[report.Location]bool{}
	for _, d := range constraints {
		s := site(r, d)
		e := report.Evidence{Location: s.At, Via: s.Via}
		if d.Constraint != nil {
			e.Constraint = d.Constraint.String()
		}
		if !seen[e.Location] {
			seen[e.Location] = true
			lines = append(lines, e)
		}
	}
	return lines
}

// note returns one line of evidence, with some words beside it.
func note(r *facts.Root, pos diag.Span, words string) []report.Evidence {
	return []report.Evidence{{Location: r.Locate(pos), Note: words}}
}

// excluders names the constraints that exclude a version, with the verb, as in "~> 5.0 excludes".
func excluders(constraints modules.VersionRequirements) string {
	var texts []string
	for _, d := range constraints {
		texts = append(texts, describeConstraint(d.Constraint))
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

// describeConstraint returns a constraint as a message shows it. One that starts with a digit is called a constraint,
// so that it is not taken for a second version.
func describeConstraint(c *constraint.Constraint) string {
	if strings.IndexAny(c.String(), "0123456789") == 0 {
		return "the constraint " + c.String()
	}
	return c.String()
}

// aVersionIn says what a range admits, as the object of a sentence.
func aVersionIn(admitted constraint.Range) string {
	if only, exact := admitted.Single(); exact {
		return "version " + only
	}
	return "a version in the range " + admitted.String()
}

// nameAndVersion names a locked release, as in hashicorp/aws 5.31.0.
func nameAndVersion(r *facts.Root, p *facts.Provider) string {
	return name(r, p) + " " + p.Entry.Version.String()
}
