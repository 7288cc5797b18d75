package terragrunt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Unit is a folder where Terragrunt is run. It is never changed once it is read.
type Unit struct {
	Dir  string
	Home string // the folder that holds the unit's files: Dir, or the folder that a stack copies; "" if that is not at hand

	Source      *Source         // nil if the unit has no source
	Engine      lockfile.Engine // set if terraform_binary names an engine
	Constraint  string          // on the engine's version
	Constrained syntax.Span     // where Constraint was written

	Deploys      bool     // the unit has a source or an include of its own, and so is not just a parent
	CallsModules bool     // a generated file has a module block
	Parents      []string // the folders whose terragrunt.hcl the unit includes
	Reads        []string // the files that these fields were worked out from, sorted

	reader   *Reader
	place    *repo.Place
	config   string  // the name of the configuration file in Dir
	top      string  // of the repository
	own      Outcome // the part of the outcome that does not depend on the source's files
	drafts   []*draft
	copying  copying
	hooked   bool // a hook may add files before init
	cacheDir string
}

// Folder returns where the unit's files are, or would be.
func (u *Unit) Folder() string { return cmp.Or(u.Home, u.Dir) }

// IsBlind reports whether nothing can be concluded, whatever the source holds.
func (u *Unit) IsBlind() bool { return u.own.Sight == Blind }

// read returns the unit whose configuration is the file called name at a place.
func (r *Reader) read(place *repo.Place, name, top string) *Unit {
	u := &Unit{Dir: place.Dir, Home: place.Home, reader: r, place: place, config: name, top: top}
	run := r.configs.Begin(top)
	c, err := run.Unit(place, name)
	if c != nil {
		u.settle(c) // even a broken file is evaluated, so that a typing error does not turn the unit's source into a root
		u.Reads, u.Parents = run.Reads(), c.Parents()
	}
	if err != nil {
		u.own, u.drafts, u.Constraint = unusable(err, path.Join(u.Home, name)), nil, ""
	}
	return u
}

// settle fills in the unit from its configuration.
func (u *Unit) settle(c *tgconfig.Config) {
	var ofSource, ofConstraint, ofCopying, ofDrafts Outcome
	u.Deploys = c.Deploys()
	u.Source, ofSource = locator{u.reader.tree, u.place, u.top}.read(c.Strongest("terraform", "source"))
	u.Engine = readEngine(c)
	u.Constraint, u.Constrained, ofConstraint = readConstraint(c)
	u.cacheDir = readCacheDir(c, u.Dir)
	if obstacle := c.Lacking(); obstacle != nil {
		u.own = blockedBy(obstacle, "an include") // any other gap may only be a consequence of the missing include
		return
	}
	u.copying, ofCopying = readCopying(c)
	ofHooks := readHooks(c)
	u.hooked = ofHooks.Gaps != nil
	u.drafts, ofDrafts = readDrafts(c, u.reader.writer)
	u.CallsModules = slices.ContainsFunc(u.drafts, func(d *draft) bool { return d.callsModules })
	for _, o := range []Outcome{ofSource, ofConstraint, ofCopying, ofHooks, ofDrafts} {
		u.own.add(o)
	}
}

func readEngine(c *tgconfig.Config) lockfile.Engine {
	binary, _ := c.Strongest("", "terraform_binary").Text()
	switch name := lockfile.Engine(strings.TrimSuffix(path.Base(binary), ".exe")); name {
	case lockfile.Terraform, lockfile.OpenTofu:
		return name
	}
	return ""
}

func readConstraint(c *tgconfig.Config) (text string, pos syntax.Span, o Outcome) {
	const name = "terraform_version_constraint"
	constraint := c.Strongest("", name)
	if d := constraint.Doubt(); d != nil {
		o.hide(Whole, gapIn(name, d))
	}
	text, _ = constraint.Text()
	return strings.TrimSpace(text), constraint.Pos, o
}
