package tgconfig

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// A configuration may fall back on a default where a file is missing, and then fail on a key that only the file has.
// If git ignores that file, the pipeline may write it. A second evaluation, in which the file is unknown, tells such an
// error from one that would remain with the file.

// assumeIgnoredExists is for a call that has found none of the missing files. If git ignores one of them, it records
// that, and under [Options.AssumeIgnoredFiles] returns an unknown result for the call.
func (s *scope) assumeIgnoredExists(c tgeval.Call, missing ...string) (_ cty.Value, isAssumed bool) {
	view := s.evaluation.view
	// git ignores .terragrunt-stack too, but only Terragrunt writes there, and no pipeline adds optional settings.
	mayBeWritten := func(name string) bool {
		return !strings.Contains(view.Place.OnDisk(name), filename.StackDir) && view.GitIgnores(name)
	}
	if !slices.ContainsFunc(missing, mayBeWritten) {
		return cty.NilVal, false
	}
	view.used.missesIgnoredFile = true
	return c.Unknown("whose file git ignores, and is not here"), s.evaluation.opts.AssumeIgnoredFiles
}
