package terragrunt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Unit is a folder where Terragrunt is run. It is never changed once it is read.
type Unit struct {
	Dir string
	// The folder that holds the unit's files: Dir, or the folder that a stack copies; "" if that is not at hand.
	Home string

	Source      *Source         // nil if the unit has no source
	Engine      lockfile.Engine // set if terraform_binary names an engine
	EnginePos   diag.Span       // of terraform_binary
	Constraint  string          // on the engine's version
	Constrained diag.Span       // where Constraint was written

	Deploys      bool     // the unit has a source or an include of its own, and so is not just a parent
	Template     bool     // the unit works only once it has been copied elsewhere
	CallsModules bool     // a generated file has a module block
	Absent       []string // those that they looked for in vain
	Parents      []string // the folders whose terragrunt.hcl the unit includes
	Reads        []string // the files that its expressions read, sorted
	Variables    []string // the environment variables that they were worked out from, sorted
	Missing      []MissingFile

	reader       *Reader
	place        *repo.Place
	config       string  // the name of the configuration file in Dir
	top          string  // of the repository
	own          Outcome // the part of the outcome that does not depend on the source's files
	drafts       []*draft
	copying      copying
	hooked       bool // a hook may add files before init
	cacheDir     string
	env          pipeline.Env
	demands      demands
	dependencies []dependency
	keptLock     string // the lock file that is committed in the folder which a stack fills, or ""
}

// Folder returns where the unit's files are, or would be.
func (u *Unit) Folder() string { return cmp.Or(u.Home, u.Dir) }

// IsBlind reports whether nothing can be concluded, whatever the source holds.
func (u *Unit) IsBlind() bool { return u.own.Visibility == Blind }

// Refusals returns the mistakes on which Terragrunt stops, whatever the source holds.
func (u *Unit) Refusals() []diag.Diagnostic { return slices.Concat(u.own.Faults, u.circles()) }

// read returns the unit whose configuration is the file called name at a place.
func (r *Reader) read(place *repo.Place, name, top string) *Unit {
	inputs := r.given.Inputs(place.Dir)
	place.StandIns = inputs.StandIns
	run := r.configs.Begin(top, inputs.Env)
	u := r.readWith(run, place, name, inputs.Env)
	if u.own.Faults != nil && (run.LacksIgnored() || place.ValuesWithIgnored != nil) {
		return u.withIgnoredFiles()
	}
	return u
}

// readWith is [Reader.read] within one evaluation, which has been begun for env.
func (r *Reader) readWith(run *tgconfig.Evaluation, place *repo.Place, name string, env pipeline.Env) *Unit {
	u, c := r.evaluate(run, place, name, env)
	if c != nil && !u.Template && u.own.Faults == nil && c.Lacking() == nil { // otherwise a failure may be an echo
		u.evaluateWhole(c)
		u.Reads, u.Absent = run.Reads(), run.Absent()
	}
	if env != nil && (u.Variables != nil || u.Source != nil && u.Source.replaced) {
		unset, _ := r.evaluate(r.configs.Begin(u.top, nil), place, name, nil)
		u.allowFor(unset)
	}
	return u
}

// evaluate works out what decides the unit's dependencies. The configuration is nil unless its file could be used.
func (r *Reader) evaluate(
	run *tgconfig.Evaluation, place *repo.Place, name string, env pipeline.Env,
) (*Unit, *tgconfig.Config) {
	u := &Unit{Dir: place.Dir, Home: place.Home, reader: r, place: place, config: name, top: run.View().Top, env: env}
	c, err := run.Unit(place, name)
	if c != nil {
		// Even a broken file is evaluated, so that a typing error does not turn the unit's source into a root.
		u.settle(c, run.View())
		u.Reads, u.Absent, u.Parents, u.Variables = run.Reads(), run.Absent(), c.Parents(), run.Variables()
	}
	switch file := path.Join(u.Home, name); {
	case err != nil:
		u.own, u.drafts, u.Constraint = unusable(err, file), nil, ""
		return u, nil
	case u.isTemplate(c):
		u.own, u.drafts, u.Constraint, u.Template = templateOutcome(file), nil, "", true
	}
	return u, c
}

// allowFor compares the unit with unset, the same unit in an unknown environment.
// A folder that another environment would use is no root, and an environment must not lead the audit out of the
// repository.
func (u *Unit) allowFor(unset *Unit) {
	u.Reads, u.Parents = text.Distinct(slices.Concat(u.Reads, unset.Reads)), append(u.Parents, unset.Parents...)
	s, other := u.Source, cmp.Or(unset.Source, new(Source))
	if s == nil {
		return
	}
	if s.Dir != "" && s.Dir != other.Dir && !workspace.Within(u.top, s.Dir) {
		*s = Source{Pos: s.Pos}
		u.own.hide(Partial,
			Gap{Pos: s.Pos, Reason: "terraform.source leads out of the repository in the environment that was given"})
	}
	s.Guesses = slices.Concat(s.Guesses, other.Folders, other.Guesses)
}

// settle fills in the unit from its configuration.
func (u *Unit) settle(c *tgconfig.Config, view *repo.View) {
	var ofSource, ofConstraint, ofCopying, ofDrafts Outcome
	u.Deploys = c.Deploys()
	base := sourceBase(u.place, c.Strongest("terraform", fromCatalog))
	u.Source, ofSource = locator{u.reader.tree, view, u.env, base}.read(c.Strongest("terraform", "source"),
		c.Strongest("terraform", "version"))
	u.Engine, u.EnginePos = readEngine(c)
	u.Constraint, u.Constrained, ofConstraint = readConstraint(c)
	u.cacheDir = readCacheDir(c, u.Dir)
	found := c.Mistakes()
	if obstacle := c.Lacking(); obstacle != nil && found == nil {
		u.own = blockedBy(obstacle, "an include") // any other gap may only be a consequence of the missing include
		return
	}
	u.drafts, ofDrafts = readDrafts(c, u.reader.writer)
	if found != nil { // a misspelt or missing name has consequences of its own, which would only be echoes
		u.own, u.drafts = Outcome{Visibility: Blind, Faults: found}, nil
		return
	}
	u.copying, ofCopying = readCopying(c)
	ofHooks := u.takeStandIns(readHooks(c, view), view)
	u.hooked, u.demands = ofHooks.Gaps != nil, readDemands(c)
	u.CallsModules = slices.ContainsFunc(u.drafts, func(d *draft) bool { return d.callsModules })
	for _, o := range []Outcome{ofSource, ofConstraint, ofCopying, ofHooks, ofDrafts} {
		u.own.add(o)
	}
	u.readDependencies(c, view)
}

func readEngine(c *tgconfig.Config) (lockfile.Engine, diag.Span) {
	setting := c.Strongest("", "terraform_binary")
	binary, _ := setting.Text()
	switch name := lockfile.Engine(strings.TrimSuffix(path.Base(binary), ".exe")); name {
	case lockfile.Terraform, lockfile.OpenTofu:
		return name, setting.Pos
	}
	return "", diag.Span{}
}

func readConstraint(c *tgconfig.Config) (text string, pos diag.Span, o Outcome) {
	const name = "terraform_version_constraint"
	constraint := c.Strongest("", name)
	if d := constraint.Doubt(); d != nil {
		o.hide(Whole, gapIn(name, d))
	}
	text, _ = constraint.Text()
	return strings.TrimSpace(text), constraint.Pos, o
}
