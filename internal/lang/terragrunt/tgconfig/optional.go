package tgconfig

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// A configuration may fall back on a default where a file is missing, and then fail on a key that only the file has.
// If git ignores that file, the pipeline may write it. A second evaluation, in which the file is unknown, tells such a
// failure from one that the file cannot mend.

// AssumeIgnoredFiles makes the evaluation take each missing file that git ignores to be there, with unknown content.
// It must be called before anything is evaluated.
func (e *Evaluation) AssumeIgnoredFiles() { e.assumesIgnored = true }

// LacksIgnored reports whether a file that git ignores has been looked for in vain.
func (e *Evaluation) LacksIgnored() bool { return e.view.Used.LacksIgnored }

// assumeIgnored returns the result of a call that has found none of some files, if one of them is taken to be there.
func (s *scope) assumeIgnored(c interp.Call, missing ...string) (_ cty.Value, isAssumed bool) {
	view := s.run.view
	// A stack's folder is ignored too, and gets the other units. But no pipeline puts optional settings there.
	mayBeWritten := func(name string) bool {
		return !strings.Contains(view.Place.Actual(name), filename.StackDir) && view.MayAppear(name)
	}
	if !slices.ContainsFunc(missing, mayBeWritten) {
		return cty.NilVal, false
	}
	view.Used.LacksIgnored = true
	return c.Unknown("whose file git ignores, and is not here"), s.run.assumesIgnored
}
