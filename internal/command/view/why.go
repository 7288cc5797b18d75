package view

import (
	"hash/maphash"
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

	showAll bool
	byLines map[uint64][]*Case // by a hash of their constraints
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

	title        string
	ofEngine     bool
	ranges       []constraint.Range  // the range of each item of Constraints
	intersection constraint.Range    // Range, as a value
	inUse        *constraint.Version // Version, as a value; nil if there is none
}

// WhyEngine explains the version of Terraform or OpenTofu in each root. releases has their published versions, if those
// were looked up.
func WhyEngine(roots []*facts.Root, releases map[lockfile.Engine][]constraint.Version, graphFor GraphFor) *Why {
	why := &Why{byLines: map[uint64][]*Case{}}
	for _, r := range roots {
		c := &Case{Subject: string(r.Engine.Name), title: r.Engine.Name.Title(), ofEngine: true}
		if r.Engine.Source != facts.NotKnown {
			c.inUse = &r.Engine.Version
		}
		if versions := releases[r.Engine.Name]; versions != nil {
			c.Published = PublishedOf(c.Subject, versions, r.RequiredVersion.Set())
			c.Published.Lowest, c.Published.TooOld = minRequired(r, versions, graphFor)
		}
		why.add(r, c, r.RequiredVersion)
	}
	return why
}

// HasProvider reports whether a word names a provider that some root needs or locks.
func HasProvider(roots []*facts.Root, word string) bool {
	return facts.CheckProvider(roots, word, "") == nil
}

// WhyProvider explains the version of each provider that a word names, such as aws or hashicorp/aws, in each root.
func WhyProvider(roots []*facts.Root, word string) *Why {
	why := &Why{byLines: map[uint64][]*Case{}}
	for _, r := range roots {
		for _, p := range r.Providers {
			if !facts.Names(word, p.Address) {
				continue
			}
			c := &Case{Subject: p.Address.String(), title: p.Address.Short(r.Engine.Name)}
			if p.Entry != nil {
				c.inUse = &p.Entry.Version
			}
			if p.LookedUp() {
				c.Published = PublishedOf(c.Subject, p.Published.Versions, p.Constraints.Set())
			}
			why.add(r, c, p.Requirements)
		}
	}
	return why
}

// add fills in a case from a root's requirements, and adds it. If an equal case is there already, the root
// joins that one.
func (w *Why) add(r *facts.Root, c *Case, needs modules.VersionRequirements) {
	set := needs.Where(func(need modules.VersionRequirement) bool { return need.Constraint != nil }).Set()
	c.Roots = []string{r.Path()}
	c.Whole = r.Whole()
	c.intersection = set.Range()
	c.Range = c.intersection.String()
	if c.inUse != nil {
		c.Version = c.inUse.String()
		c.Admitted = len(set) == 0 && c.ofEngine || set.Admits(*c.inUse)
	}
	for _, need := range needs {
		site := r.Site(need.Module, need.Pos)
		line := report.Evidence{Location: site.At, Via: site.Via}
		var admitted constraint.Range
		if need.Constraint != nil {
			line.Constraint = need.Constraint.String()
			admitted = need.Constraint.Range()
		} else {
			line.Note = originNotes[need.Origin]
		}
		c.Constraints = append(c.Constraints, line)
		c.ranges = append(c.ranges, admitted)
	}
	key := c.hashOfLines()
	if i := slices.IndexFunc(w.byLines[key], c.sameAs); i >= 0 {
		w.byLines[key][i].Roots = append(w.byLines[key][i].Roots, r.Path())
	} else {
		w.Cases, w.byLines[key] = append(w.Cases, c), append(w.byLines[key], c)
	}
}

var linesSeed = maphash.MakeSeed()

func (c *Case) hashOfLines() uint64 {
	var hash maphash.Hash
	hash.SetSeed(linesSeed)
	for _, line := range c.Constraints {
		maphash.WriteComparable(&hash, line)
	}
	return hash.Sum64()
}

// originNotes holds what is shown in place of the constraint, for a requirement that has none.
var originNotes = map[tfdir.Origin]string{
	tfdir.Declared: "any version",
	tfdir.Implied:  "implied",
	tfdir.InState:  "in the state",
}

// sameAs reports whether two cases differ only in their roots, and so can be merged.
func (c *Case) sameAs(other *Case) bool {
	return c.Subject == other.Subject && c.Version == other.Version && c.Whole == other.Whole &&
		slices.Equal(c.Constraints, other.Constraints) && c.Published.tooOld() == other.Published.tooOld()
}
