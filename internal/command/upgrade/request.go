package upgrade

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// Request is what the user has asked to move. It has targets, or All, or Like.
type Request struct {
	Targets []dependency.Target
	All     bool     // every provider and module, each within its major
	Patch   bool     // with All: within its minor
	Like    string   // a path below which the roots have the versions to reach
	Except  []string // the dependencies that have to stay

	Validate bool // run the real validate before anything is written
}

// words returns the arguments that ask for the same again.
func (r Request) words() []string {
	words := []string{"upgrade"}
	for _, t := range r.Targets {
		words = append(words, t.String())
	}
	if r.All {
		words = append(words, "--all")
	}
	if r.Patch {
		words = append(words, "--patch")
	}
	for _, name := range r.Except {
		words = append(words, "--except", source.Redact(name))
	}
	if r.Validate {
		words = append(words, "--validate")
	}
	return words
}

// about returns the test for the roots that may use a target, or nil if the request is about all.
func (r Request) about() change.About {
	if len(r.Targets) == 0 {
		return nil
	}
	return func(root *facts.Root) bool {
		isUsed := func(t dependency.Target) bool { return dependency.MayName(t.Name, root) }
		return slices.ContainsFunc(r.Targets, isUsed)
	}
}

// isSameSeries reports whether --all may move from one version to another.
func (r Request) isSameSeries(a, b constraint.Version) bool {
	return constraint.SameMajor(a, b) && (!r.Patch || a.Minor == b.Minor)
}

// mayRenew reports whether --all may record what a range selects now, in place of what the module lock has for it.
func (r Request) mayRenew(call *modules.Call) bool {
	if !r.All || call.Locked == nil || call.Target == nil {
		return false
	}
	was, _ := constraint.ParseVersion(call.Locked.Version)
	now, _ := constraint.ParseVersion(call.Target.Package.Version)
	return r.isSameSeries(was, now)
}
