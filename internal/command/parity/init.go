package parity

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// initArgs returns the arguments of the init that the pipeline runs in a root.
func initArgs(r *facts.Root) []string {
	return append(r.InitInCI().Args(), "-input=false", "-no-color")
}

// removeLocalLock takes a lock file that only this machine has out of a root's scratch copy, as CI starts without it.
func removeLocalLock(r *facts.Root, dir string) {
	if r.Lock.Local != nil {
		scratch.Remove(filepath.Join(dir, lockfile.Name))
	}
}

// initRoot runs init once in a scratch copy of a root, and returns what it observes.
func (w worker) initRoot(ctx context.Context, r *facts.Root, predicted report.Verdict) *facts.Observation {
	tree := w.space.Tree(w.ws)
	defer tree.Release()
	dir, err := tree.LinkRoot(w.ws, r)
	if err == nil {
		err = tree.CopyState(r)
	}
	if err != nil {
		return undecided(predicted, noScratchGap(r, err))
	}
	if w.supplies || r.LockedModules { // the pipeline installs those too
		scratch.SupplyModules(ctx, r, dir)
	}
	removeLocalLock(r, dir)
	ctx, cancel := context.WithTimeout(ctx, w.opts.Timeout)
	defer cancel()
	// Terraform or OpenTofu is run directly, since the terraform-exec library has no -lockfile option.
	output, err := runProgram(ctx, dir, scratch.Environment(w.scratch, r), string(r.Engine.Name), initArgs(r)...)
	result := initResult{dir: dir, output: scratch.CleanOutput(output, tree.Top), err: err, timedOut: ctx.Err() != nil}
	return w.interpret(r, predicted, result)
}

// noScratchGap returns the gap of a root whose scratch copy could not be made.
func noScratchGap(r *facts.Root, err error) *report.Gap {
	return newGap(r, report.LookupFailed, "no scratch copy could be made: "+err.Error(), scratch.Remedy)
}

// initResult is how one run of init has ended.
type initResult struct {
	dir      string // where the engine has run
	output   string // after [scratch.CleanOutput]
	err      error
	timedOut bool
}

// interpret turns the result of init into an observation. The root fails only if init has refused it: a timeout, a
// crash or an error of the network leaves the verdict unknown.
func (w worker) interpret(r *facts.Root, predicted report.Verdict, result initResult) *facts.Observation {
	unfinished := func(what, remedy string) *facts.Observation {
		return undecided(predicted, newGap(r, report.LookupFailed, r.Engine.Name.Title()+" "+what, remedy))
	}
	exit, exited := errors.AsType[*exec.ExitError](result.err)
	passed := result.err == nil || errors.Is(result.err, exec.ErrWaitDelay)
	switch {
	case result.timedOut:
		return unfinished("did not finish init in "+w.opts.Timeout.String(), "check the network, or raise --timeout")
	case passed && r.PlainInit: // it has recorded the h1 of each package that it has installed
		return &facts.Observation{Predicted: predicted, Verdict: report.Pass}
	case passed:
		verdict, mismatches := checkInstalled(r, result.dir)
		return &facts.Observation{Predicted: predicted, Verdict: verdict, Output: mismatches}
	case !exited || exit.ExitCode() != 1:
		return unfinished("broke off init: "+result.err.Error(), r.Command(r.InitInCI()))
	}
	if cause := scratch.FindEnvironmentError(result.output); cause != "" {
		const remedy = "check the network and the credentials, and run parity again"
		return unfinished("could not finish init: "+cause, remedy)
	}
	isFailedLookup := func(g report.Gap) bool { return g.Kind == report.LookupFailed }
	if predicted == report.Unknown && slices.ContainsFunc(r.Gaps(), isFailedLookup) {
		// init has most likely met the same error as lockaudit's own look-up, in words that are not known for one.
		return undecided(predicted, nil)
	}
	return &facts.Observation{Predicted: predicted, Verdict: report.Fail, Output: result.output}
}

// runProgram runs a program in dir. It returns what the program wrote to stderr, or to stdout if stderr is blank.
func runProgram(ctx context.Context, dir string, env []string, program string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := process.Command(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if strings.TrimSpace(stderr.String()) == "" {
		return stdout.String(), err
	}
	return stderr.String(), err
}

// hideOutput takes the engine's output out of an observation. It is for a root that reads private text, since the
// engine quotes the lines and the values that it refuses.
func hideOutput(o *facts.Observation) {
	const why = "its words are not shown, since the root reads private text: run init to see them"
	if o.Verdict == report.Fail {
		o.Output = why
	}
	if o.Gap != nil && o.Gap.Kind == report.LookupFailed {
		o.Gap.Reason = "init was not finished, and " + why
	}
}
