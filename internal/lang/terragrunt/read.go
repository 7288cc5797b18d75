package terragrunt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// unitFile is a unit's terragrunt.hcl, with all that is needed to evaluate it again.
type unitFile struct {
	reader *Reader
	place  *tgconfig.Place
	name   string // terragrunt.hcl or terragrunt.hcl.json
	opts   tgconfig.Options
}

// readUnit returns the unit whose configuration is the file called name at a place in the repository at top.
// The result is a shallow copy of what other readers may have too.
func (r *Reader) readUnit(place *tgconfig.Place, name, top string) *Unit {
	inputs, file := r.given.Inputs(place.Dir), path.Join(place.Dir, name)
	evaluate := func(trace *tgconfig.Trace) *Unit {
		opts := tgconfig.Options{Top: top, Env: inputs.Env, Trace: trace}
		f := unitFile{reader: r, place: new(*place), name: name, opts: opts}
		f.place.StandIns = inputs.StandIns
		evaluation := f.begin()
		u := f.read(evaluation)
		if u.outcome.Errors != nil && (evaluation.MissesIgnoredFile() || place.ValuesWithIgnored != nil) {
			return f.retryWithIgnoredFiles(u)
		}
		return u
	}
	if r.given.Shared.OneVersion {
		defer r.store.Forget(file)
		return evaluate(nil)
	}
	key := keyOf(file, top, inputs)
	if place.Stack != nil {
		key.planned = place
	}
	u := *r.given.Shared.units.get(key, r.store, evaluate)
	u.file.reader, u.file.opts.Trace = r, nil
	return &u
}

// allReads evaluates all of the file, and returns the files that it reads or names, and the folders that it lists.
func (f unitFile) allReads() []string {
	return f.reader.given.Shared.allReads.get(f.place, f.reader.store, func(trace *tgconfig.Trace) []string {
		f.opts.Trace = trace
		evaluation := f.begin()
		if c, _ := f.open(evaluation); c != nil {
			c.EvaluateAll()
		}
		return slices.Concat(evaluation.Reads(), evaluation.Listed())
	})
}

// begin starts a new evaluation in the unit's repository and environment.
func (f unitFile) begin() *tgconfig.Evaluation { return f.reader.configs.Begin(f.opts) }

// open returns the unit's configuration, merged with its includes, within an evaluation.
func (f unitFile) open(evaluation *tgconfig.Evaluation) (*tgconfig.Config, error) {
	return evaluation.Unit(f.place, f.name)
}

// read returns the unit, with the errors in all of its settings.
func (f unitFile) read(evaluation *tgconfig.Evaluation) *Unit {
	u, c := f.decode(evaluation)
	// After one error, others may be no more than its consequences.
	if c != nil && !u.Template && u.outcome.Errors == nil && c.IncludeError() == nil {
		errs, missing := validate(c)
		u.outcome.addErrors(errs...)
		u.Missing = missing
		u.Reads, u.Absent = evaluation.Reads(), evaluation.Absent()
	}
	if f.opts.Env != nil && (u.Variables != nil || u.Source != nil && u.Source.replaced) {
		f.allowForOtherEnvironments(u)
	}
	return u
}

// decode evaluates only the settings that decide the unit's dependencies.
// The configuration is nil if its file cannot be read, or does not parse.
func (f unitFile) decode(evaluation *tgconfig.Evaluation) (*Unit, *tgconfig.Config) {
	u := &Unit{Dir: f.place.Dir, Home: f.place.Home, file: f}
	c, err := f.open(evaluation)
	d := decoder{unitFile: f, config: c, view: evaluation.View(), unit: u}
	if c != nil {
		// Even a broken file is decoded, so that a typing error does not turn the unit's source into a root.
		d.decodeSettings()
		u.Reads, u.Absent, u.Variables = evaluation.Reads(), evaluation.Absent(), evaluation.Variables()
		u.Parents = c.Parents()
	}
	switch file := path.Join(u.Home, f.name); {
	case err != nil:
		u.outcome = readErrorOutcome(err, file)
		u.generated, u.Constraint = nil, ""
		return u, nil
	case d.isTemplate():
		u.Template, u.outcome = true, templateOutcome(file)
		u.generated, u.Constraint = nil, ""
	}
	return u, c
}

// allowForOtherEnvironments decodes the file again in an unknown environment, and adds to u the files and folders that
// it may use there, so that none of them is taken for a root. It also drops a source that only the given environment
// leads out of the repository.
func (f unitFile) allowForOtherEnvironments(u *Unit) {
	f.opts = tgconfig.Options{Top: f.opts.Top, Trace: f.opts.Trace}
	anywhere, _ := f.decode(f.begin())
	u.Reads = text.Distinct(slices.Concat(u.Reads, anywhere.Reads))
	u.Parents = append(u.Parents, anywhere.Parents...)
	s, other := u.Source, cmp.Or(anywhere.Source, new(Source))
	if s == nil {
		return
	}
	if s.Dir != "" && s.Dir != other.Dir && !workspace.Within(f.opts.Top, s.Dir) {
		const reason = "terraform.source leads out of the repository in the environment that was given"
		*s = Source{Pos: s.Pos}
		u.outcome.addGap(MayAdd, diag.Gap{Pos: s.Pos, Reason: reason})
	}
	s.Guesses = slices.Concat(s.Guesses, other.Folders, other.Guesses)
}

// decoder fills in a unit from its configuration.
type decoder struct {
	unitFile
	config *tgconfig.Config
	view   *tgconfig.View
	unit   *Unit
}

// decodeSettings fills in the unit's source, engine, generated files and dependencies.
func (d decoder) decodeSettings() {
	u, c := d.unit, d.config
	var ofSource, ofConstraint, ofCopyFilter, ofGenerated Outcome
	u.Deploys = c.Deploys()
	base := sourceBase(d.place, c.Setting("terraform", updateSourceWithCAS))
	sources := sourceResolver{view: d.view, env: d.opts.Env, base: base}
	u.Source, ofSource = sources.resolve(c.Setting("terraform", "source"), c.Setting("terraform", "version"))
	u.Engine, u.EnginePos = readEngine(c)
	u.Constraint, u.ConstraintPos, ofConstraint = readConstraint(c)
	u.cacheDir = readCacheDir(c, u.Dir)
	u.Excluded, u.InitUpgrades = d.isExcluded(), givesInitUpgrade(c)
	staticErrors := c.StaticErrors()
	if err := c.IncludeError(); err != nil && staticErrors == nil {
		u.outcome = mergeErrorOutcome(err, "an include") // any other gap may be a consequence of this one
		return
	}
	// This is done despite static errors, because the files that it reads must not be taken for roots.
	u.generated, ofGenerated = readGeneratedFiles(c)
	if staticErrors != nil { // any other error may be a consequence of a misspelt or missing name
		u.outcome, u.generated = Outcome{Uncertainty: MayReplace, Errors: staticErrors}, nil
		return
	}
	u.copyFilter, ofCopyFilter = readCopyFilter(c)
	ofHooks := d.applyStandIns(readHooks(c, d.view))
	u.hooksMayAdd = ofHooks.Gaps != nil
	u.preconditions = readPreconditions(c)
	u.CallsModules = slices.ContainsFunc(u.generated, func(g *generatedFile) bool { return g.callsModules })
	for _, o := range []Outcome{ofSource, ofConstraint, ofCopyFilter, ofHooks, ofGenerated} {
		u.outcome.merge(o)
	}
	d.decodeDependencies()
}

// readEngine returns the engine that terraform_binary names, or "" if it names neither.
func readEngine(c *tgconfig.Config) (lockfile.Engine, diag.Span) {
	setting := c.Setting("", "terraform_binary")
	binary, _ := setting.Text()
	switch name := lockfile.Engine(strings.TrimSuffix(path.Base(binary), ".exe")); name {
	case lockfile.Terraform, lockfile.OpenTofu:
		return name, setting.Pos
	}
	return "", diag.Span{}
}

// readConstraint returns terraform_version_constraint. An unknown one is a gap, but changes no file.
func readConstraint(c *tgconfig.Config) (text string, pos diag.Span, o Outcome) {
	const name = "terraform_version_constraint"
	setting := c.Setting("", name)
	if reason := setting.Reason(); reason != nil {
		o.addUnknown(Certain, name, reason)
	}
	text, _ = setting.Text()
	return strings.TrimSpace(text), setting.Pos, o
}
