package validate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/probe"
)

const (
	timeout = 10 * time.Minute // for one command of the engine

	// grace is how long an interrupted engine may take to end. One that is killed leaves its providers running.
	grace = 30 * time.Second
)

// stage is how far the engine has got in a root. It is the name of the last command that was run.
type stage string

const (
	notRun       stage = ""
	initializing stage = "init"
	validating   stage = "validate"
)

// answer is what the engine says of one side of a change.
type answer struct {
	version  constraint.Version // of the binary
	stage    stage
	errors   []engineError
	warnings []string // how the run differs from the pipeline's
}

// worker runs one engine at a time, in a scratch folder of its own.
type worker struct {
	dir      string
	space    scratch.Space
	packages *scratch.Packages
}

// run is the [runner] of the real engine. Its error means that there is no answer, and says nothing of the root.
func (w worker) run(ctx context.Context, s Side, exact bool) (a answer, _ error) {
	defer scratch.Remove(w.dir)
	tree := w.space.Tree(s.Gatherer.Workspace)
	defer tree.Release()
	e, err := w.prepare(s, tree)
	if err != nil {
		return a, err
	}
	if err := e.checkVersion(ctx, exact, &a); err != nil {
		return a, err
	}
	lease := w.packages.Acquire(ctx, s.Gatherer, s.Root)
	defer lease.Release()
	if err := lease.LinkInto(scratch.PluginCache(w.dir)); err != nil {
		return a, noScratchError(err)
	}
	scratch.SupplyModules(ctx, s.Root, e.binary.WorkingDir())
	a.stage = initializing
	a.errors, err = e.init(ctx)
	if err != nil || len(a.errors) > 0 {
		return a, err
	}
	a.stage = validating
	err = e.validate(ctx, &a)
	return a, err
}

// engine is the binary of Terraform or OpenTofu in the scratch copy of one root.
type engine struct {
	Side
	binary *tfexec.Terraform
	top    string // where the volume's layout is recreated
}

// prepare makes the scratch copy of a root, and finds its engine.
func (w worker) prepare(s Side, tree *scratch.Tree) (*engine, error) {
	if err := probe.CheckVersionFile(s.Gatherer.Workspace, s.Setup); err != nil {
		return nil, diag.Unanswered.Errorf("write a plain version there", "validate was not run, since %v", err)
	}
	program, err := exec.LookPath(string(s.Engine.Name))
	if err != nil {
		const remedy = "install it, or leave out --validate"
		return nil, diag.Unanswered.Errorf(remedy, "validate was not run, since no %s is on PATH", s.Engine.Name)
	}
	dir, err := tree.LinkRoot(s.pipelineFiles(), s.Root)
	if err := errors.Join(err, os.MkdirAll(scratch.PluginCache(w.dir), 0o755)); err != nil {
		return nil, noScratchError(err)
	}
	binary, err := tfexec.NewTerraform(dir, program)
	if err != nil {
		return nil, err
	}
	return &engine{s, binary, tree.Top}, errors.Join(binary.SetEnv(w.environment(s.Root)), binary.SetWaitDelay(grace))
}

func noScratchError(cause error) error {
	return diag.Unanswered.Errorf(scratch.Remedy, "no scratch copy could be made: %v", cause)
}

// environment returns the engine's variables. As in a clean checkout, there are no TF_VAR_ values among them.
func (w worker) environment(r *facts.Root) map[string]string {
	env := map[string]string{}
	for _, entry := range scratch.Environment(w.dir, r) {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return tfexec.CleanEnv(env)
}

// checkVersion asks the binary for its version, which a version manager chooses by the scratch copy's files. It fails
// if that version cannot stand for the root's own.
func (e *engine) checkVersion(ctx context.Context, exact bool, a *answer) (err error) {
	a.version, err = inTime(ctx, func(ctx context.Context) (constraint.Version, error) {
		version, _, err := e.binary.Version(ctx, false)
		if err != nil {
			return constraint.Version{}, err
		}
		return constraint.Convert(version), nil
	})
	name, want := e.Engine.Name.Title(), e.Engine.Version
	differs := e.Engine.Source != facts.NotKnown && a.version != want
	switch {
	case err != nil:
		return e.unfinished("version", err, "make `"+string(e.Engine.Name)+" version` work in that root")
	case differs && (exact || !e.RequiredVersion.Admits(a.version)):
		const remedy = "install it with a version manager that reads the root's version file, or put it on PATH"
		return diag.Unanswered.Errorf(remedy, "validate needs %s %s, and %s is on PATH", name, want, a.version)
	case !e.RequiredVersion.Admits(a.version):
		const format = "validate was not run, since required_version excludes %s %s, which is on PATH"
		return diag.Unanswered.Errorf("put a version on PATH that it admits", format, name, a.version)
	case differs:
		const format = "validated with %s %s, which is on PATH, and not with %s"
		a.warnings = append(a.warnings, fmt.Sprintf(format, name, a.version, want))
	}
	return nil
}

// init runs init, and returns the errors for which it refuses the root. The lock file is a copy, so init may add to it:
// the proof has shown already what a read-only init would do.
func (e *engine) init(ctx context.Context) ([]engineError, error) {
	opts := []tfexec.InitOption{tfexec.Backend(false)}
	for _, dir := range e.Gatherer.Finder.Pipelines.For(e.Dir).Args.PluginDirs {
		opts = append(opts, tfexec.PluginDir(dir))
	}
	_, err := inTime(ctx, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, e.binary.Init(ctx, opts...)
	})
	if err == nil {
		return nil, nil
	}
	const remedy = "check the network and the credentials, and run this again"
	output := scratch.CleanOutput(err.Error(), e.top)
	if cause := scratch.FindEnvironmentError(output); cause != "" {
		return nil, e.unfinished("init", errors.New(cause), remedy)
	}
	found := parseErrors(output)
	if exit, exited := errors.AsType[*exec.ExitError](err); !exited || exit.ExitCode() != 1 || len(found) == 0 {
		return nil, e.unfinished("init", err, remedy)
	}
	return found, nil
}

// providerFailures matches the summary of an error that says that a provider did not start, or has died.
var providerFailures = lazyregexp.New(
	`(?i)^(failed to load plugin schemas|could not load plugin|plugin (did not respond|error)|request cancell?ed)` +
		`|failed to (instantiate provider|read (provider )?schema)`)

// validate runs validate, and adds what it says to an answer.
func (e *engine) validate(ctx context.Context, a *answer) error {
	const remedy = "see that this machine has the memory for the providers, and that TMPDIR is short and lets them run"
	output, err := inTime(ctx, e.binary.Validate)
	if err != nil {
		return e.unfinished("validate", err, remedy)
	}
	for _, d := range output.Diagnostics {
		switch {
		case strings.HasPrefix(d.Summary, "Provider development overrides"):
			a.warnings = append(a.warnings, "validated with the dev_overrides of the CLI config file in effect")
		case d.Severity != tfjson.DiagnosticSeverityError:
		case providerFailures.MatchString(d.Summary):
			words := d.Summary + ": " + d.Detail
			// What comes before this names the block that needed the provider, and would keep roots from merging.
			start := max(0, strings.Index(words, "failed to instantiate"))
			return e.unfinished("validate", errors.New(words[start:]), remedy)
		default:
			a.errors = append(a.errors, errorOf(d, e.top))
		}
	}
	if !output.Valid && len(a.errors) == 0 {
		return e.unfinished("validate", errors.New("it gave no verdict"), remedy)
	}
	return nil
}

// unfinished returns the error for a command of the engine that has given no answer about the root.
func (e *engine) unfinished(command string, cause error, remedy string) error {
	why := oneLine(scratch.CleanOutput(cause.Error(), e.top))
	if e.readsPrivate() && !errors.Is(cause, errTimeout) {
		why = withheld
	}
	return diag.Unanswered.Errorf(remedy, "%s could not finish %s: %s", e.Engine.Name.Title(), command, clip(why))
}

var errTimeout = errors.New("it took more than " + timeout.String())

// inTime runs one command of the engine within the time limit. terraform-exec waits for the output to close, which a
// shim's child can put off for ever, so the command is left behind once its grace is over.
func inTime[T any](ctx context.Context, command func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	var result T
	ended := make(chan error, 1)
	go func() {
		var err error
		if caught := parallel.Catch(func() { result, err = command(ctx) }); caught != nil {
			err = caught
		}
		ended <- err
	}()
	select {
	case err := <-ended:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(grace + time.Second):
		}
	}
	return none, context.Cause(ctx)
}
