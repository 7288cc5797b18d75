package rules

import (
	"cmp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/report"
)

// EngineChanges sums up what the change under review does to the engines that roots are run with.
func EngineChanges(roots []*facts.Root) []report.EngineChange {
	var list []report.EngineChange
	for _, s := range groupChanges(roots, engineChange) {
		c := report.EngineChange{Engine: s.address, From: s.from, To: s.to, Summary: s.summary(), Roots: s.roots}
		list = append(list, c)
	}
	return list
}

// engineChange compares a root's engine with that at the base of the change. It returns one change or none.
func engineChange(r *facts.Root) []change {
	if r.Library || r.Before == nil || r.Before.Library {
		return nil
	}
	was, now := r.Before.Engine, r.Engine
	c := change{weight: addedOrRemoved, address: string(now.Name), from: r.Before.Review.Version.Text}
	c.to = r.Review.Version.Text
	before := strings.TrimSpace(was.Name.Title() + " " + c.from)
	switch {
	case was.Name != now.Name && (was.Assumed || now.Assumed):
		return nil
	case was.Name != now.Name:
		c.weight, c.words = major, before+" to "+strings.TrimSpace(now.Name.Title()+" "+c.to)
	case c.from == c.to || !r.Whole() && c.to == "" || !r.Before.Whole() && c.from == "":
		return nil // a part that was not seen may name the version
	case c.from == "":
		c.words = before + " " + c.to + " is now named"
	default:
		c.words = before + " to " + cmp.Or(c.to, "no named version")
		if from, to := r.Before.Review.Version.Exact, r.Review.Version.Exact; from != nil && to != nil {
			var size string
			c.weight, size = sizeOf(*from, *to)
			c.words += ", " + size
		}
	}
	return []change{c}
}

func engineDowngraded(r *facts.Root) (hits []Hit) {
	for _, c := range engineChange(r) {
		if c.weight == downgrade {
			at := r.Locate(r.Review.Version.Pos)
			h := Hit{
				Subject: c.address, At: at, Related: []report.Evidence{{Location: at}},
				Message: r.Engine.Name.Title() + " goes back from ", Value: c.from, AfterValue: " to " + c.to,
			}
			h.Cause = h.textWithoutValue()
			hits = append(hits, h)
		}
	}
	return hits
}
