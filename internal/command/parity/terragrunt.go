package parity

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/report"
)

// unitCache takes the place of .terragrunt-cache. Only a folder of another name overrules a download_dir, which may lie
// anywhere.
const unitCache = ".terragrunt-parity"

// tryUnit runs init once through Terragrunt, and fills in the observation.
func (b bench) tryUnit(ctx context.Context, r *facts.Root, o *facts.Observation) {
	o.Verdict, o.Words, o.Gap = report.Unknown, "", nil
	u, top := b.finder.Unit(r.Dir), filepath.Join(b.dir, "tree")
	defer removeAll(top)
	ctx, cancel := context.WithTimeout(ctx, b.Limit)
	defer cancel()
	if err := cmp.Or(copyRepository(ctx, b.disk, top, b.finder.Repository(r.Dir).Top),
		os.MkdirAll(b.packages(), 0o755)); err != nil {
		o.Gap = noScratch(r, err)
		return
	}
	dir := filepath.Join(top, r.Dir)
	var said string
	var err error
	if stack := u.StackDir(); stack != "" {
		said, err = b.terragrunt(ctx, r, filepath.Join(top, stack), "stack", "generate")
	}
	if found, _ := filepath.Glob(filepath.Join(dir, filename.Unit+"*")); err == nil && found == nil &&
		u.StackDir() != "" {
		o.Gap = gap(r, report.NotRun, "Terragrunt has generated no unit at this path",
			"run terragrunt stack run -- init -lockfile=readonly")
		return
	}
	if err == nil {
		said, err = b.terragrunt(ctx, r, dir, slices.Concat([]string{"run", "--no-auto-init", "--"}, initArgs)...)
	}
	said = hideVariables(said, u)
	b.conclude(ctx, r, o, attempt{workDirIn(dir), tidy(withoutSummary(said), top), err})
	excuse(r, u, o, tidy(said, top))
}

// excuse takes back an observation that says more about this machine than about the unit.
func excuse(r *facts.Root, u *terragrunt.Unit, o *facts.Observation, said string) {
	switch name, lacking := u.Differs(os.LookupEnv), needsMore().FindString(said); {
	case o.Surprising() && name != "":
		o.Gap = gap(r, report.LookupFailed,
			fmt.Sprintf("Terragrunt saw another value of %s than the prediction did", name),
			"env and --env reach no program, so give the variable the same value in lockaudit's own environment")
	case o.Verdict == report.Fail && o.Predicted != report.Fail && lacking != "":
		o.Gap = gap(r, report.LookupFailed, "Terragrunt did not get as far as init: "+lacking,
			"run parity with the variables, files and credentials that the pipeline has")
	default:
		return
	}
	o.Verdict, o.Words = report.Unknown, ""
}

// needsMore matches the line in which Terragrunt says that it lacks something which the repository does not hold.
var needsMore = once.Pattern(
	`(Call to function "\w+" failed|resolving dependency "[^"]*" outputs|(?i:error assuming role)).{0,200}`)

func (b bench) terragrunt(ctx context.Context, r *facts.Root, dir string, args ...string) (said string, err error) {
	env := append(slices.DeleteFunc(b.environment(), withheldFromTerragrunt().MatchString),
		"TG_TF_PATH="+string(r.Engine.Name), "TG_DOWNLOAD_DIR="+filepath.Join(dir, unitCache),
		"TG_NON_INTERACTIVE=true", "TG_NO_COLOR=true", "TG_NO_TIPS=true", "TG_LOG_LEVEL=error",
		"TG_LOG_CUSTOM_FORMAT=%msg", "TG_TF_FORWARD_STDOUT=true",
		"TG_NO_CAS=true", "TG_NO_AUTO_PROVIDER_CACHE_DIR=true") // both would write to the user's cache
	return run(ctx, dir, env, "terragrunt", args...)
}

// withheldFromTerragrunt matches the variables that would make it run other units, create a backend, or write outside
// the scratch folder.
var withheldFromTerragrunt = once.Pattern(
	`^(TG|TERRAGRUNT)_(ALL|GRAPH\w*|FILTER\w*|CONFIG|WORKING_DIR|DOWNLOAD\w*|SOURCE|TFPATH|BACKEND_\w*BOOTSTRAP|` +
		`PROVIDER_CACHE\w*|LOG_\w+|\w*OUT_DIR|REPORT_\w+)=`)

// summary matches what Terragrunt adds after an error that has been printed already.
var summary = regexp.MustCompile(`(?s)(\n|^)(Error: .*?)\n(\d+ )?errors? occurred:.*`)

func withoutSummary(said string) string { return summary.ReplaceAllString(said, "$1$2") }

// hideVariables puts its name in the place of each value that the unit's files may have taken from the process.
func hideVariables(said string, u *terragrunt.Unit) string {
	if said == "" {
		return ""
	}
	names := slices.DeleteFunc(u.AllVariables(), func(name string) bool { return os.Getenv(name) == "" })
	// A value may hold a shorter one.
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(len(os.Getenv(b))-len(os.Getenv(a)), cmp.Compare(a, b))
	})
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, os.Getenv(name), "${"+name+"}")
	}
	return strings.NewReplacer(pairs...).Replace(said)
}

// workDirIn returns the folder in which Terragrunt has run the engine for the unit in dir.
func workDirIn(dir string) (found string) {
	_ = filepath.WalkDir(filepath.Join(dir, unitCache), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == filename.DataDir {
			found = filepath.Dir(name)
			return fs.SkipAll
		}
		return nil
	})
	return cmp.Or(found, dir)
}
