package parity

import (
	"context"
	"errors"
	"fmt"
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

// try runs init once, and fills in the observation.
func (b bench) try(ctx context.Context, r *facts.Root, o *facts.Observation) {
	o.Verdict, o.Words, o.Gap = report.Unknown, "", nil
	top := filepath.Join(b.dir, "tree")
	defer removeAll(top)
	dir, err := mirror(b.disk, top, r)
	if err == nil {
		err = os.MkdirAll(b.packages(), 0o755)
	}
	if err != nil {
		o.Gap = noScratch(r, err)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, b.Limit)
	defer cancel()
	// Terraform or OpenTofu is run directly, since the terraform-exec library has no -lockfile option.
	said, err := run(ctx, dir, b.environment(), string(r.Engine.Name), initArgs...)
	b.conclude(ctx, r, o, attempt{dir, tidy(said, top), err})
}

var initArgs = []string{"init", "-lockfile=readonly", "-backend=false", "-input=false", "-no-color"}

func noScratch(r *facts.Root, err error) *report.Gap {
	return gap(r, report.LookupFailed, "no scratch copy could be made: "+err.Error(),
		"point TMPDIR at a folder with room that takes symbolic links")
}

// attempt is what came of one init.
type attempt struct {
	dir   string // where the engine has run
	words string
	err   error
}

// conclude fills in the observation. ctx is the one that has limited the attempt.
func (b bench) conclude(ctx context.Context, r *facts.Root, o *facts.Observation, a attempt) {
	dir, words, err, engine := a.dir, a.words, a.err, r.Engine.Name.Title()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		o.Gap = gap(r, report.LookupFailed, fmt.Sprintf("%s did not finish init in %s", engine, b.Limit),
			"check the network, or raise --timeout")
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		o.Verdict, o.Words = checkInstalled(r, dir)
	case !exited || exit.ExitCode() != 1:
		o.Gap = gap(r, report.LookupFailed, fmt.Sprintf("%s broke off init: %v", engine, err),
			r.Command(facts.InitReadOnly))
	case mishap(words) != "":
		o.Gap = gap(r, report.LookupFailed, engine+" could not finish init: "+mishap(words),
			"check the network and the credentials, and run parity again")
	case o.Predicted == report.Unknown && slices.ContainsFunc(r.Gaps(), func(g report.Gap) bool {
		return g.Kind == report.LookupFailed
	}):
		// init has most likely met the same failure as lockaudit's own look-up, in words that mishaps does not list.
		// The verdict stays unknown.
	default:
		o.Verdict, o.Words = report.Fail, words
	}
}

// run returns a program's errors, or its output if it has printed none.
func run(ctx context.Context, dir string, env []string, program string, args ...string) (said string, err error) {
	cmd := process.Command(ctx, program, args...)
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &stdout, &stderr
	if err = cmd.Run(); strings.TrimSpace(stderr.String()) == "" {
		return stdout.String(), err
	}
	return stderr.String(), err
}

// withheld matches the environment variables that would change the command, or make it write outside the scratch
// folder.
var withheld = regexp.MustCompile(`^(TF_CLI_ARGS\w*|TF_DATA_DIR|TF_LOG\w*|TF_TEMP_LOG_PATH|TF_PLUGIN_CACHE_\w+|PWD)=`)

func (b bench) environment() []string {
	env := slices.Concat(slices.DeleteFunc(git.Environ(), withheld.MatchString), process.NoUpdates)
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"} {
		if file, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			// init runs in another folder, and must read the same file as the prediction did.
			env = append(env, name+"="+file)
		}
	}
	// TMPDIR is in the scratch folder, so that the temporary files of an interrupted init are removed too.
	return append(env, "TF_IN_AUTOMATION=1", "TF_PLUGIN_CACHE_DIR="+b.packages(), "TMPDIR="+b.dir)
}
