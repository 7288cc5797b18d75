package terragrunt

import (
	"cmp"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// applySourceMap returns the source that Terragrunt takes for a written one under TG_SOURCE_MAP. If the environment
// replaces sources in a way that cannot be followed, it returns the reason instead, which has no position yet.
func applySourceMap(written string, env pipeline.Env) (mapped string, unknown *tgeval.Reason) {
	const hint = "pass --env TG_SOURCE_MAP=URL=FOLDER in its place"
	pairs := env["TG_SOURCE_MAP"]
	switch {
	case env["TG_SOURCE"].Text != "":
		const what = "TG_SOURCE, which means one folder to a single run and another to run --all"
		return "", &tgeval.Reason{What: what, Hint: hint}
	case pairs.Text == "":
		return written, nil
	case pairs.FromProcess:
		return "", &tgeval.Reason{What: "TG_SOURCE_MAP, whose value is from the process and would be shown", Hint: hint}
	}
	base, _, _ := strings.Cut(written, "?")
	base, subdir := source.CutSubdir(base)
	for pair := range strings.SplitSeq(pairs.Text, ",") {
		if from, to, ok := strings.Cut(pair, "="); ok && from == base && base != "" {
			repository := strings.TrimSuffix(path.Base(base), ".git")
			return strings.TrimRight(to, "/") + "//" + cmp.Or(subdir, repository), nil
		}
	}
	return written, nil
}
