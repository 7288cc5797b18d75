package parity

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/report"
)

// unitCache is the folder that takes the place of .terragrunt-cache. It has another name because Terragrunt otherwise
// prefers the unit's download_dir, which may lie outside the scratch folder.
const unitCache = ".terragrunt-parity"

// initUnit runs init through Terragrunt, in a copy of the unit's repository, and returns what it observes.
//
// The copy has only what the unit uses, if that is known. A file may have been missed all the same, so a run that is
// not conclusive is repeated in a whole copy.
func (w worker) initUnit(ctx context.Context, r *facts.Root, predicted report.Verdict) *facts.Observation {
	if names, known := w.footprint(r); known && !w.isRetry {
		o, conclusive := w.initCopy(ctx, r, predicted, names)
		if conclusive {
			return o
		}
	}
	o, _ := w.initCopy(ctx, r, predicted, []string{w.finder.Repository(r.Dir).Top})
	return o
}

// footprint returns the files and folders that Terragrunt and the engine use for a unit, and whether those are known.
func (w worker) footprint(r *facts.Root) (names []string, known bool) {
	unit := w.finder.Unit(r.Dir)
	if !r.Whole() || unit.DifferingVariable(os.LookupEnv) != "" {
		return nil, false
	}
	names, known = unit.Footprint()
	for _, module := range r.Graph.Modules {
		if module.Package == nil {
			names = append(names, module.Dir)
		}
	}
	return names, known
}

// initCopy runs init once, in a copy of some files and folders of the repository. A unit of a stack is generated first.
// The run is conclusive if Terragrunt has got as far as the engine and that has done as predicted, or if time is up.
func (w worker) initCopy(
	ctx context.Context, r *facts.Root, predicted report.Verdict, names []string,
) (_ *facts.Observation, conclusive bool) {
	unit, tree := w.finder.Unit(r.Dir), w.space.Tree(w.ws)
	defer tree.Release()
	ctx, cancel := context.WithTimeout(ctx, w.opts.Timeout)
	defer cancel()
	err := tree.Copy(ctx, w.finder.Repository(r.Dir).Top, names)
	if err != nil {
		return undecided(predicted, noScratchGap(r, err)), false
	}
	dir := tree.Path(r.Dir)
	var output string
	if stack := unit.StackDir(); stack != "" {
		output, err = w.runTerragrunt(ctx, r, tree.Path(stack), "stack", "generate")
		if generated, _ := filepath.Glob(filepath.Join(dir, filename.Unit+"*")); err == nil && generated == nil {
			const reason = "Terragrunt has generated no unit at this path"
			const remedy = "run terragrunt stack run -- init -lockfile=readonly"
			return undecided(predicted, newGap(r, report.NotRun, reason, remedy)), false
		}
	}
	if err == nil {
		removeLocalLock(r, dir)
		args := append([]string{"run", "--no-auto-init", "--"}, initArgs(r)...)
		output, err = w.runTerragrunt(ctx, r, dir, args...)
	}
	output = hideVariables(output, unit)
	o := w.interpret(r, predicted, initResult{
		dir:      engineDir(dir),
		output:   scratch.CleanOutput(withoutSummary(output), tree.Top),
		err:      err,
		timedOut: ctx.Err() != nil,
	})
	if gap := localCauseGap(r, unit, o, scratch.CleanOutput(output, tree.Top)); gap != nil {
		o = undecided(predicted, gap)
	}
	reachedEngine := err == nil || failedInit.MatchString(output)
	return o, reachedEngine && o.Verdict == predicted || ctx.Err() != nil
}

// failedInit matches what Terragrunt says when it has started the unit's own init, and that has failed.
var failedInit = lazyregexp.New(`Failed to execute "\S+ init [^"]*-backend=false`)

// localCauseGap returns a gap if an observation comes from this machine and not from the unit, and otherwise nil.
// That is so if a variable has another value here than in the prediction, or if Terragrunt lacks one of its inputs.
func localCauseGap(r *facts.Root, unit *terragrunt.Unit, o *facts.Observation, output string) *report.Gap {
	if name := unit.DifferingVariable(os.LookupEnv); o.DiffersFromPrediction() && name != "" {
		reason := "Terragrunt saw another value of " + name + " than the prediction did"
		const remedy = "env and --env reach no program, " +
			"so give the variable the same value in lockaudit's own environment"
		return newGap(r, report.LookupFailed, reason, remedy)
	}
	if line := missingInput.FindString(output); o.Verdict == report.Fail && o.Predicted != report.Fail && line != "" {
		const remedy = "run parity with the variables, files and credentials that the pipeline has"
		return newGap(r, report.LookupFailed, "Terragrunt did not get as far as init: "+line, remedy)
	}
	return nil
}

// missingInput matches the line in which Terragrunt says that it lacks something from outside the repository.
var missingInput = lazyregexp.New(
	`(Call to function "\w+" failed|resolving dependency "[^"]*" outputs|(?i:error assuming role)).{0,200}`)

// runTerragrunt runs Terragrunt in dir with the root's engine, and returns its output as [runProgram] does.
func (w worker) runTerragrunt(ctx context.Context, r *facts.Root, dir string, args ...string) (string, error) {
	env := append(slices.DeleteFunc(scratch.Environment(w.scratch, r), droppedTerragruntVariables.MatchString),
		"TG_TF_PATH="+string(r.Engine.Name), "TG_DOWNLOAD_DIR="+filepath.Join(dir, unitCache),
		"TG_NON_INTERACTIVE=true", "TG_NO_COLOR=true", "TG_NO_TIPS=true", "TG_LOG_LEVEL=error",
		"TG_LOG_CUSTOM_FORMAT=%msg", "TG_TF_FORWARD_STDOUT=true",
		"TG_NO_CAS=true", "TG_NO_AUTO_PROVIDER_CACHE_DIR=true") // both would write to the user's cache
	return runProgram(ctx, dir, env, "terragrunt", args...)
}

// droppedTerragruntVariables matches the variables that would make Terragrunt run other units, create a backend, or
// write outside the scratch folder.
var droppedTerragruntVariables = lazyregexp.New(
	`^(TG|TERRAGRUNT)_(ALL|GRAPH\w*|FILTER\w*|CONFIG|WORKING_DIR|DOWNLOAD\w*|SOURCE|TFPATH|BACKEND_\w*BOOTSTRAP|` +
		`PROVIDER_CACHE\w*|LOG_\w+|\w*OUT_DIR|REPORT_\w+)=`)

// summary matches what Terragrunt adds after an error that has been printed already.
var summary = lazyregexp.New(`(?s)(\n|^)(Error: .*?)\n(\d+ )?errors? occurred:.*`)

// withoutSummary cuts off the list of errors with which Terragrunt repeats the engine's own.
func withoutSummary(output string) string { return summary.ReplaceAllString(output, "$1$2") }

// hideVariables replaces the value of each environment variable that the unit may read with ${NAME}, since the value
// may be a secret.
func hideVariables(output string, u *terragrunt.Unit) string {
	if output == "" {
		return ""
	}
	names := slices.DeleteFunc(u.AllVariables(), func(name string) bool { return os.Getenv(name) == "" })
	// The longest values come first, since one may contain a shorter one.
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(len(os.Getenv(b))-len(os.Getenv(a)), cmp.Compare(a, b))
	})
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, os.Getenv(name), "${"+name+"}")
	}
	return strings.NewReplacer(pairs...).Replace(output)
}

// engineDir returns the folder in which Terragrunt has run the engine for the unit in dir. That is the folder in the
// cache that has a .terraform, or else dir itself.
func engineDir(dir string) (found string) {
	_ = filepath.WalkDir(filepath.Join(dir, unitCache), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == filename.DataDir {
			found = filepath.Dir(name)
			return fs.SkipAll
		}
		return nil
	})
	return cmp.Or(found, dir)
}
