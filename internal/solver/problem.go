// Package solver chooses versions. It does no I/O: it asks a [Catalog] for each fact when it first needs it.
//
// A [Problem] has a [Variable] for each lock entry, module call and engine. The release of a module puts requirements
// on the others. [Solve] starts from what the variables have now, and repairs what a goal breaks, taking a choice back
// where it leads nowhere. It assumes nothing of how requirements change from release to release, so it finds a
// solution whenever there is one.
package solver

import (
	"cmp"
	"errors"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/report"
)

// Release is one version of a dependency.
type Release struct {
	Version constraint.Version
	Name    string // as it is written to select the release: a version, or a tag
	Commit  string // of a tag
}

// Compare orders releases by version. Of two tags for one version, such as v2 and v2.0.0, the longer
// one counts as the newer.
func Compare(a, b Release) int {
	if a.Version != b.Version {
		return constraint.Compare(a.Version, b.Version)
	}
	return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
}

// Problem is what is to be chosen.
type Problem struct {
	// Variables are in order of weight: of two goals that cannot both have their way, the earlier one does. A provider
	// that only some release of a module needs does not have to be listed.
	Variables []*Variable

	// Together has groups of variables that are to stay in one major, and on one version if they have one now.
	Together [][]*Variable
}

// Variable is something that has one release: a lock entry, a module call or an engine.
type Variable struct {
	Current *Release // nil if it has none yet
	Module  bool     // its releases have requirements

	Goal     Goal
	From, To *Release // the releases between which the goal has to be met, both included; nil is open
	Moves    Direction

	// Constraints have to admit its release, whatever the other variables take.
	Constraints constraint.Set
	// Prefers picks the releases of a major that are tried before the others. It may be nil.
	Prefers func(Release) bool
}

// Goal is what is asked of a variable.
type Goal int

// The goals.
const (
	Follow Goal = iota // it is looked at only if a move of another variable concerns it, and stays if it can
	Fit                // it has to end on a release that fits, and stays if it can
	Newest             // it takes the newest release that can be had
)

// Direction says which ways a variable may move.
type Direction int

// The directions.
const (
	Forward      Direction = iota
	BackIfNeeded           // it goes back only if nothing else will do
	EitherWay              // it goes back sooner than cross a major
	Nowhere
)

// Requirement is a constraint that a release of a module puts on a provider or on the engine.
type Requirement struct {
	On         *Variable
	Constraint *constraint.Constraint // nil if any release will do
	At         *report.Location       // the solver only passes it on
}

// excludes reports whether a version is outside the requirement's bounds.
func (r Requirement) excludes(v constraint.Version) bool {
	return r.Constraint != nil && !r.Constraint.Bounds(v)
}

// Catalog answers the solver's questions. Any error ends the search.
type Catalog interface {
	// Releases returns the releases of a variable's dependency, in the order of [Compare]. It is asked once.
	Releases(v *Variable) ([]Release, error)
	// Requirements returns what a release of a module requires, with the modules that it calls. It is asked once.
	Requirements(v *Variable, r Release) ([]Requirement, error)
	// Permits reports whether a variable can take a release, as far as that depends on no other variable.
	Permits(v *Variable, r Release) (bool, error)
}

// Solution is the best choice that meets every goal which can be met.
type Solution struct {
	Choices   []Choice   // of the variables that move, and of those that have a goal
	Conflicts []Conflict // one for each goal that cannot be met
}

// Choice is the release that a variable takes.
type Choice struct {
	Variable *Variable
	Release  Release

	Reason   *Exclusion // why it cannot stay, where that is the doing of another variable
	HeldBack *Conflict  // why a variable whose goal is [Newest] takes no newer release; nil if there is none
}

// Moves reports whether the variable leaves its current release.
func (c Choice) Moves() bool { return c.Variable.Current == nil || *c.Variable.Current != c.Release }

// Conflict is the proof that a variable can take none of some releases. Its exclusions leave no choice for the
// variables that they name, within the goals and the directions of those. It has no needless member: without the
// requirements of any one module on any one variable, there would be a choice.
type Conflict struct {
	Variable   *Variable
	Exclusions []Exclusion
	Open       map[*Variable]Range // the releases that were still open to each other variable with a goal
}

// Range is the releases from one to another, both included.
type Range struct{ Oldest, Newest Release }

// Exclusion is one fact that stands against a release of a variable. If it has neither a requirement nor a partner,
// the catalog does not permit the release.
type Exclusion struct {
	Variable *Variable
	Release  Release

	Requirement *Requirement // which that release has, and the other variable does not meet
	Partner     *Variable    // which is to stay together with the variable, and has another release
}

// Limit is how many releases the solver tries for one decision before it gives up. Real repositories take hundreds.
const Limit = 1_000_000

// ErrLimit is the error of a search that has reached [Limit]. It says nothing of whether there is a solution.
var ErrLimit = errors.New("the search has reached its limit")
