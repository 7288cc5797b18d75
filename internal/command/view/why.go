package view

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Why lists every constraint on a provider, or on the version of Terraform or OpenTofu.
type Why struct {
	Cases []*Case `json:"cases"`

	unfolded bool
}

// Case is the answer for a group of roots that have the same constraint lines and the same version.
type Case struct {
	Subject     string            `json:"subject"`
	Roots       []string          `json:"roots"`
	Constraints []report.Evidence `json:"constraints"`
	Range       string            `json:"range"` // the versions that all the constraints admit
	// The locked version, or the engine's version; empty if there is none.
	Version   string     `json:"version"`
	Admitted  bool       `json:"admitted"`
	Whole     bool       `json:"whole"`               // every module was seen
	Published *Published `json:"published,omitempty"` // only if the versions were looked up

	title    string
	ofEngine bool
	ranges   []constraint.Range // the range of each item of Constraints
	left     constraint.Range
	marked   *constraint.Version
}

// WhyEngine explains the version of Terraform or OpenTofu in each root. releases has their published versions, if those
// were looked up.
func WhyEngine(roots []*facts.Root, releases map[lockfile.Engine][]constraint.Version) *Why {
	why := new(Why)
	for _, r := range roots {
		c := &Case{Subject: string(r.Engine.Name), title: r.Engine.Name.Title(), ofEngine: true}
		if r.Engine.Source != facts.NotKnown {
			c.marked = &r.Engine.Version
		}
		if versions := releases[r.Engine.Name]; versions != nil {
			c.Published = PublishedOf(c.Subject, versions, r.RequiredVersion.Set())
		}
		why.add(r, c, r.RequiredVersion)
	}
	return why
}

// WhyProvider explains the providers that a word names.
func WhyProvider(roots []*facts.Root, word string) (*Why, error) {
	why := new(Why)
	for _, r := range roots {
		for _, p := range r.Providers {
			if !facts.Names(word, p.Address) {
				continue
			}
			c := &Case{Subject: p.Address.String(), title: p.Address.Short(r.Engine.Name)}
			if p.Entry != nil {
				c.marked = &p.Entry.Version
			}
			if p.LookedUp() {
				c.Published = PublishedOf(c.Subject, p.Published.Versions, p.Constraints.Set())
			}
			why.add(r, c, p.Requirements)
		}
	}
	return why, facts.CheckProvider(roots, word, "engine")
}

func (w *Why) add(r *facts.Root, c *Case, needs modules.VersionRequirements) {
	set := needs.Where(func(d modules.VersionRequirement) bool { return d.Constraint != nil }).Set()
	c.Roots, c.Whole, c.left = []string{r.Path()}, r.Whole(), set.Range()
	c.Range = c.left.String()
	if c.marked != nil {
		c.Version, c.Admitted = c.marked.String(), len(set) == 0 && c.ofEngine || set.Admits(*c.marked)
	}
	for _, d := range needs {
		site := r.Site(d.Module, d.Pos)
		line, span := report.Evidence{Location: site.At, Via: site.Via, Note: origins[d.Origin]}, constraint.Range{}
		if d.Constraint != nil {
			line.Constraint, line.Note, span = d.Constraint.String(), "", d.Constraint.Range()
		}
		c.Constraints, c.ranges = append(c.Constraints, line), append(c.ranges, span)
	}
	if i := slices.IndexFunc(w.Cases, c.same); i >= 0 {
		w.Cases[i].Roots = append(w.Cases[i].Roots, r.Path())
	} else {
		w.Cases = append(w.Cases, c)
	}
}

var origins = map[tfdir.Origin]string{
	tfdir.Declared: "any version", tfdir.Implied: "implied", tfdir.InState: "in the state",
}

func (c *Case) same(other *Case) bool {
	return c.Subject == other.Subject && c.Version == other.Version && c.Whole == other.Whole &&
		slices.Equal(c.Constraints, other.Constraints)
}
