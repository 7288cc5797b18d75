package upgrade

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// locks says how the lock files and the module lock follow a solution.
type locks struct {
	mend     map[string]bool // the roots whose lock files may have to change, by folder
	failing  map[string]bool // the roots that have a conflict or a stale entry which the solution leaves, by folder
	versions map[entry]constraint.Version
	reasons  map[entry]string // why a provider moves that the user has not asked to
	implied  map[entry]string // what init took for a provider that had no entry
	renewed  map[block]bool   // the calls that are recorded again in the module lock, though they may not be edited
}

// entry identifies a provider in a lock file, and block a call in a root, however often the files are read again.
type (
	entry struct {
		file     string
		provider lockfile.Address
	}
	block struct{ root, file, name string }
)

func (l locks) version(r *facts.Root, provider lockfile.Address) (constraint.Version, bool) {
	v, chosen := l.versions[entry{r.Lock.Name, provider}]
	return v, chosen
}

func (l locks) isRenewed(r *facts.Root, call *modules.Call) bool {
	return l.renewed[block{r.Dir, call.Pos.Filename, call.Name}]
}

// describe returns the version that a provider leaves, and the reason.
// One that is only locked where it was leaves none.
func (l locks) describe(m proof.Move) (from, reason string) {
	key := entry{m.Root.Lock.Name, m.Provider.Address}
	if m.From == "" && l.implied[key] != m.To {
		return l.implied[key], l.reasons[key]
	}
	return m.From, l.reasons[key]
}

// keepsLock reports whether a root is to have a lock file afterwards. Where it has none, --all starts none, and
// nothing does where git would ignore it.
func (a *attempt) keepsLock(r *facts.Root) bool {
	return r.Lock.File != nil || !a.job.All && !r.Lock.WouldBeIgnored()
}

// locksOf returns what an attempt's solution means for the lock files and the module lock.
func locksOf(a *attempt) locks {
	l := locks{
		mend: map[string]bool{}, failing: map[string]bool{}, renewed: map[block]bool{},
		versions: map[entry]constraint.Version{}, reasons: map[entry]string{}, implied: map[entry]string{},
	}
	for _, v := range a.problem.Variables {
		c, chosen := a.chosen[v]
		for _, u := range v.Uses {
			if u.Kind == dependency.Provider && v.Current != nil && proof.IsUnlocked(u.Root) {
				l.implied[entry{u.Root.Lock.Name, u.Provider.Address}] = v.Current.Name
			}
			switch {
			case u.Kind == dependency.Provider && chosen:
				l.addProvider(a, v, u, c)
			case u.Kind == dependency.Provider:
				l.leaveProvider(v, u)
			case u.Kind == dependency.Module && (chosen || v.Target.Name != ""):
				l.addCall(a, v, u, chosen && c.Moves())
			}
		}
	}
	return l
}

// addProvider records the version of an entry. Where there is none yet and nobody has asked for one, fix chooses.
func (l locks) addProvider(a *attempt, v *dependency.Variable, u dependency.Use, c solver.Choice) {
	r, isNew := u.Root, u.Provider.Entry == nil
	l.reasons[entry{r.Lock.Name, u.Provider.Address}] = a.problem.Reason(c)
	if c.Moves() || !isNew || v.Target.Name != "" {
		l.versions[entry{r.Lock.Name, u.Provider.Address}] = c.Release.Version
	}
	// A root that gains a provider gets a lock file in any case, or it would gain an error.
	isGained := r.Provider(u.Provider.Address) == nil && r.Lock.Ignored == nil
	l.mend[r.Dir] = l.mend[r.Dir] || isGained || a.keepsLock(r) && (c.Moves() || isNew)
}

// leaveProvider records a provider that the solution does not concern. If it was to stay, or could not meet its goal,
// it keeps its version even if that is stale. Otherwise fix mends it.
func (l locks) leaveProvider(v *dependency.Variable, u dependency.Use) {
	r, p := u.Root, u.Provider
	stays := p.Entry != nil && (v.Goal != solver.Follow || v.Moves == solver.Nowhere)
	if stays {
		l.versions[entry{r.Lock.Name, p.Address}] = p.Entry.Version
	}
	l.failing[r.Dir] = l.failing[r.Dir] || p.Conflict != nil || stays && r.Stale(p)
}

// addCall records a call that moves or has a goal. One that floats takes its newest release unasked, and neither the
// lock file nor the module lock may be ready for that.
func (l locks) addCall(a *attempt, v *dependency.Variable, u dependency.Use, moves bool) {
	r, call := u.Root, u.Call
	pin, _ := call.Pin()
	l.mend[r.Dir] = l.mend[r.Dir] || a.keepsLock(r) && (moves || pin.Floats() || lockIsStaleFor(r, call))
	if v.Target.Name == "" && (!pin.Floats() || !a.job.mayRenew(call)) {
		return
	}
	l.renewed[block{r.Dir, call.Pos.Filename, call.Name}] = true
	if !moves && call.Locked != nil && call.Target != nil && call.Locked.Version != call.Target.Package.Version {
		a.Log.Moved(u, call.Locked.Version, call.Target.Package.Version, "")
	}
}

// lockIsStaleFor reports whether a root's lock file lacks a provider that a call's module needs, or has a version of it
// that does not fit, as after a move that was only half made.
func lockIsStaleFor(r *facts.Root, call *modules.Call) bool {
	if call.Target == nil || !r.Lock.Valid() {
		return false
	}
	below := call.Target.Below()
	return slices.ContainsFunc(r.Providers, func(p *facts.Provider) bool {
		return (p.Entry == nil || r.Stale(p)) && anyFrom(p.Requirements, below)
	})
}

// anyFrom reports whether any of the requirements is written in one of the given modules.
func anyFrom(requirements []modules.VersionRequirement, among []*modules.Module) bool {
	return slices.ContainsFunc(requirements, func(req modules.VersionRequirement) bool {
		return slices.Contains(among, req.Module)
	})
}
