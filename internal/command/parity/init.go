package parity

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/report"
)

var initArgs = []string{"init", "-lockfile=readonly", "-backend=false", "-input=false", "-no-color"}

// initRoot runs init once in a scratch copy of a root, and returns what it observes.
func (w worker) initRoot(ctx context.Context, r *facts.Root, predicted report.Verdict) *facts.Observation {
	top := filepath.Join(w.scratch, "tree")
	defer removeAll(top)
	dir, err := linkRoot(w.disk, top, r)
	if err == nil {
		err = os.MkdirAll(w.pluginCache(), 0o755)
	}
	if err != nil {
		return undecided(predicted, noScratchGap(r, err))
	}
	ctx, cancel := context.WithTimeout(ctx, w.opts.Timeout)
	defer cancel()
	// Terraform or OpenTofu is run directly, since the terraform-exec library has no -lockfile option.
	output, err := runProgram(ctx, dir, w.environment(), string(r.Engine.Name), initArgs...)
	result := initResult{dir: dir, output: cleanOutput(output, top), err: err, timedOut: ctx.Err() != nil}
	return w.interpret(r, predicted, result)
}

// noScratchGap returns the gap of a root whose scratch copy could not be made.
func noScratchGap(r *facts.Root, err error) *report.Gap {
	const remedy = "point TMPDIR at a folder with room that takes symbolic links"
	return newGap(r, report.LookupFailed, "no scratch copy could be made: "+err.Error(), remedy)
}

// initResult is how one run of init has ended.
type initResult struct {
	dir      string // where the engine has run
	output   string // after [cleanOutput]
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
	switch {
	case result.timedOut:
		return unfinished("did not finish init in "+w.opts.Timeout.String(), "check the network, or raise --timeout")
	case result.err == nil || errors.Is(result.err, exec.ErrWaitDelay):
		verdict, mismatches := checkInstalled(r, result.dir)
		return &facts.Observation{Predicted: predicted, Verdict: verdict, Output: mismatches}
	case !exited || exit.ExitCode() != 1:
		return unfinished("broke off init: "+result.err.Error(), r.Command(facts.InitReadOnly))
	}
	if cause := findEnvironmentError(result.output); cause != "" {
		const remedy = "check the network and the credentials, and run parity again"
		return unfinished("could not finish init: "+cause, remedy)
	}
	isFailedLookup := func(g report.Gap) bool { return g.Kind == report.LookupFailed }
	if predicted == report.Unknown && slices.ContainsFunc(r.Gaps(), isFailedLookup) {
		// init has most likely met the same error as lockaudit's own look-up, in words that environmentErrors lacks.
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

// droppedVariables matches the environment variables that would change what init does, or make it write outside
// the scratch folder.
var droppedVariables = regexp.MustCompile(
	`^(TF_CLI_ARGS\w*|TF_DATA_DIR|TF_LOG\w*|TF_TEMP_LOG_PATH|TF_PLUGIN_CACHE_\w+|PWD)=`)

// environment returns the variables that init runs with: this process's own, changed so that init writes only to the
// worker's scratch folder.
func (w worker) environment() []string {
	env := slices.Concat(slices.DeleteFunc(git.Environ(), droppedVariables.MatchString), process.NoUpdates)
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"} {
		if file, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			// init runs in another folder, and must read the same file as the prediction did.
			env = append(env, name+"="+file)
		}
	}
	// TMPDIR is in the scratch folder, so that the temporary files of an interrupted init are removed too.
	return append(env, "TF_IN_AUTOMATION=1", "TF_PLUGIN_CACHE_DIR="+w.pluginCache(), "TMPDIR="+w.scratch)
}
