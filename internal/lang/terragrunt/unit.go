package terragrunt

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Unit is a folder where Terragrunt is run. It is never changed once it is read.
type Unit struct {
	Dir  string
	Home string // holds its files: Dir, or what a stack copies there; "" if that is not at hand

	Source      *Source         // nil if it has none
	Engine      lockfile.Engine // if terraform_binary names one
	Constraint  string          // on the engine's version
	Constrained syntax.Span     // where

	Deploys      bool     // it has a source or an include of its own, and so is not just a parent
	CallsModules bool     // from a generated file
	Parents      []string // the folders whose terragrunt.hcl it includes
	Reads        []string // the files that the answers came from, in order

	reader   *Reader
	place    *placement
	file     string
	top      string
	own      Outcome // whatever the source holds
	drafts   []*draft
	copying  copying
	cacheDir string
}

// Folder returns where the unit's files are, or would be.
func (u *Unit) Folder() string { return cmp.Or(u.Home, u.Dir) }

// IsBlind reports whether nothing can be concluded, whatever the source holds.
func (u *Unit) IsBlind() bool { return u.own.Sight == Blind }

// Outcome says how far a unit could be put together.
type Outcome struct {
	Sight  Sight
	Gaps   []Gap
	Faults []syntax.Problem // on which Terragrunt stops
}

// Sight says how much can be concluded from the files that were seen.
type Sight int

// Each allows less than the one before it.
const (
	Whole   Sight = iota
	Partial       // something may be added to them
	Unnamed       // that may be an entry of required_providers, so a name without one may mean any provider
	Blind         // anything in them may be replaced
)

func (o *Outcome) hide(sight Sight, gap Gap) {
	if o.Sight = max(o.Sight, sight); !slices.Contains(o.Gaps, gap) {
		o.Gaps = append(o.Gaps, gap)
	}
}

func (o *Outcome) refuse(fault syntax.Problem) { o.Sight, o.Faults = Blind, append(o.Faults, fault) }

func (o *Outcome) add(other Outcome) {
	o.Sight, o.Faults = max(o.Sight, other.Sight), append(o.Faults, other.Faults...)
	for _, gap := range other.Gaps {
		o.hide(other.Sight, gap)
	}
}

func (r *Reader) read(place *placement, name, top string) *Unit {
	u := &Unit{Dir: place.dir, Home: place.home, reader: r, place: place, file: path.Join(place.dir, name), top: top}
	s, err := u.open()
	if s != nil {
		u.settle(s) // even of a broken file, so that one typing error does not turn its source into a root
		u.Reads, u.Parents = sortedKeys(s.reads), s.parents()
	}
	if err != nil {
		u.own, u.drafts, u.Constraint = unusable(err, path.Join(u.Home, name)), nil, ""
	}
	return u
}

// unusable is the outcome of a file that cannot be read, or does not parse.
func unusable(err error, name string) (o Outcome) {
	if broken, ok := errors.AsType[*syntaxError](err); ok {
		o.refuse(broken.Problem)
	} else {
		o.hide(Blind, Gap{syntax.Start(name), path.Base(name) + " is not read: " + err.Error()})
	}
	return o
}

func (u *Unit) open() (*scope, error) {
	e := u.reader.evaluation(u.place, u.top)
	c, err := e.open(u.file)
	if c == nil {
		return nil, err
	}
	s := e.scope(c, u.file, u.Dir)
	s.readIncludes()
	return s, err
}

func (u *Unit) settle(s *scope) {
	u.Deploys = len(s.includes) > 0 || slices.ContainsFunc(s.config.all("terraform"), func(b block) bool { return b.arguments["source"] != nil })
	u.readSource(s)
	u.readEngine(s)
	u.cacheDir = path.Join(u.Dir, filename.UnitCache)
	if dir, _ := s.strongest("", "download_dir").text(); dir != "" {
		u.cacheDir = workspace.Join(u.Dir, dir)
	}
	if i := s.lacking(); i != nil {
		if u.own = (Outcome{}); i.fault != nil {
			u.own.refuse(*i.fault)
		} else {
			u.own.hide(Blind, i.doubt.hides("an include"))
		}
		return // whatever else is unknown may be an echo of this
	}
	u.readCopying(s)
	u.readHooks(s)
	u.readDrafts(s)
}

func (u *Unit) readEngine(s *scope) {
	binary, _ := s.strongest("", "terraform_binary").text()
	switch name := lockfile.Engine(strings.TrimSuffix(path.Base(binary), ".exe")); name {
	case lockfile.Terraform, lockfile.OpenTofu:
		u.Engine = name
	}
	constraint := s.strongest("", "terraform_version_constraint")
	if d := constraint.doubt(); d != nil {
		u.own.hide(Whole, d.hides("terraform_version_constraint"))
	}
	u.Constraint, _ = constraint.text()
	u.Constraint, u.Constrained = strings.TrimSpace(u.Constraint), constraint.pos
}

// Input returns what Terragrunt passes to the engine as TF_VAR_name. Few are ever asked for, so none is kept.
func (u *Unit) Input(name string) (text string, given bool, _ *Doubt) {
	s, _ := u.open()
	if s == nil {
		return "", false, nil
	}
	input := setting{value: s.inputs()}.get(name)
	if d := input.doubt(); d != nil || !input.isSet() {
		return "", false, d
	}
	v := plain(input.value)
	if v.Type() == cty.String {
		return v.AsString(), true, nil
	}
	encoded, err := ctyjson.Marshal(v, v.Type())
	return string(encoded), err == nil, nil
}
