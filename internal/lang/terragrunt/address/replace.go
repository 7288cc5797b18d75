package address

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// ReplaceRemedy is the remedy for an obstacle that [Replace] returns.
const ReplaceRemedy = "pass --env TG_SOURCE_MAP=URL=FOLDER in its place"

// Replace returns the source that Terragrunt takes for a written one under TG_SOURCE_MAP.
// If the environment replaces sources in a way that cannot be followed, obstacle names the variable and the reason.
func Replace(written string, env pipeline.Env) (replaced, obstacle string) {
	pairs := env["TG_SOURCE_MAP"]
	switch {
	case env["TG_SOURCE"].Text != "":
		return "", "TG_SOURCE, which means one folder to a single run and another to run --all"
	case pairs.Text == "":
		return written, ""
	case pairs.FromProcess:
		return "", "TG_SOURCE_MAP, whose value is from the process and would be shown"
	}
	base, _, _ := strings.Cut(written, "?")
	base, subdir := source.CutSubdir(base)
	for pair := range strings.SplitSeq(pairs.Text, ",") {
		if from, to, ok := strings.Cut(pair, "="); ok && from == base && base != "" {
			return strings.TrimRight(to, "/") + "//" + cmp.Or(subdir, strings.TrimSuffix(path.Base(base), ".git")), ""
		}
	}
	return written, ""
}

// unknownUser matches the user and password of a URL, if a NUL stands for an unknown part of them.
var unknownUser = regexp.MustCompile(`^((?:\w+::)?https?://)[^/?@]*\x00[^/?@]*@`)

// WithoutCredentials returns a source whose only unknown parts are in the user and password of its URL, without those
// two. They do not change which module is meant, and a download takes its credentials from git's settings.
func WithoutCredentials(t trace.Text) (written string, known bool) {
	var text strings.Builder
	for _, p := range t {
		text.WriteString(p.Text)
		if p.Doubt != nil {
			text.WriteByte(0)
		}
	}
	written = unknownUser.ReplaceAllString(text.String(), "$1")
	if t == nil || strings.Contains(written, "\x00") {
		return "", false
	}
	return written, true
}
