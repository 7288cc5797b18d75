package tgconfig

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// A configuration may fall back on a default where a file is missing, and then fail on a key that only the file has.
// If git ignores that file, the pipeline may write it. A second evaluation, in which the file is unknown, tells such a failure
// from one that the file cannot mend.

// Supposing makes the evaluation take each missing file that git ignores to be there, with unknown content.
// It must be called before anything is evaluated.
func (e *Evaluation) Supposing() *Evaluation {
	e.supposes = true
	return e
}

// LacksIgnored reports whether a file that git ignores has been looked for in vain, so that supposing it may change a result.
func (e *Evaluation) LacksIgnored() bool { return e.view.Used.LacksIgnored }

// supposed returns the result of a call that has found none of some files, if one of them is taken to be there.
func (s *scope) supposed(c interp.Call, missing ...string) (_ cty.Value, isSupposed bool) {
	view := s.run.view
	// git ignores the folder that a stack fills, but no pipeline puts settings there.
	mayAppear := func(name string) bool {
		return !strings.Contains(view.Place.Actual(name), filename.StackDir) && view.MayAppear(name)
	}
	if !slices.ContainsFunc(missing, mayAppear) {
		return cty.NilVal, false
	}
	view.Used.LacksIgnored = true
	return c.Unknown("whose file git ignores, and is not here"), s.run.supposes
}
