package proof

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Plan is what a command means each root to select. Whatever it does not name has to stay as it is.
type Plan struct {
	entries  map[providerKey]string // the locked versions; "" for an entry that is to be removed
	unlocked map[providerKey]string // what init is to take where no lock file is committed
	calls    map[callKey]Target
	engines  map[string]facts.Engine // by the root's folder
}

// providerKey identifies a provider in a lock file, or in the folder of a root that has none.
type providerKey struct {
	place    string
	provider lockfile.Address
}

// callKey identifies a module block as one root reads it. A computed source can give one block
// another origin in each root.
type callKey struct{ root, file, name, origin string }

func keyOf(r *facts.Root, c *modules.Call) callKey {
	return callKey{r.Dir, c.Pos.Filename, c.Name, c.Source.Parsed().Origin()}
}

// Target is what a call is to select.
type Target struct {
	Selector string // the version or the ref that it is to ask for
	Release  string // the version in a registry, or the commit, that this is to give
	Name     string // of that release, as it is shown to the user
}

// NewPlan returns a plan in which nothing moves.
func NewPlan() *Plan {
	return &Plan{
		entries:  map[providerKey]string{},
		unlocked: map[providerKey]string{},
		calls:    map[callKey]Target{},
		engines:  map[string]facts.Engine{},
	}
}

// ExpectLocked says which version of a provider a lock file is to have. It is "" for an entry that is to be removed.
func (p *Plan) ExpectLocked(file string, provider lockfile.Address, version string) {
	p.entries[providerKey{file, provider}] = version
}

// ExpectUnlocked says which version of a provider init is to take in a root that commits no lock file.
func (p *Plan) ExpectUnlocked(r *facts.Root, provider lockfile.Address, version string) {
	p.unlocked[providerKey{r.Dir, provider}] = version
}

// ExpectCall says what one of a root's own calls is to select. The modules and providers below it may change with it.
func (p *Plan) ExpectCall(r *facts.Root, c *modules.Call, to Target) { p.calls[keyOf(r, c)] = to }

// ExpectEngine says which version of the engine a root is to be run with.
func (p *Plan) ExpectEngine(r *facts.Root, version constraint.Version) {
	engine := r.Engine
	if engine.Source != facts.FromFlag {
		engine.Source = facts.FromBinary // so that any file which names a version wins, and shows whether it was edited
	}
	engine.Version = version
	p.engines[r.Dir] = engine
}

// WithEngines returns copies of some roots with the engine versions that the plan gives them, for
// a gatherer to read again.
func (p *Plan) WithEngines(roots []*facts.Root) []*facts.Root {
	roots = slices.Clone(roots)
	for i, r := range roots {
		if engine, planned := p.engines[r.Dir]; planned {
			roots[i] = new(*r)
			roots[i].Engine = engine
		}
	}
	return roots
}
