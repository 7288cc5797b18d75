package upgrade

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// locks says how the lock files and the module lock follow a solution.
type locks struct {
	mend     map[string]bool // the roots whose lock files may have to change, by folder
	versions map[entry]constraint.Version
	renewed  map[block]bool // the calls that are recorded again in the module lock, though they may not be edited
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

// keepsLock reports whether a root is to have a lock file afterwards. A target that is named gets one started, unless
// git would ignore it.
func (a *attempt) keepsLock(r *facts.Root) bool {
	return r.Lock.File != nil || r.Lock.Ignored == nil && len(a.job.Targets) > 0
}

// locks returns what the solution means for the lock files and the module lock.
func (a *attempt) locks() locks {
	l := locks{map[string]bool{}, map[entry]constraint.Version{}, map[block]bool{}}
	for _, v := range a.problem.Variables {
		c, chosen := a.chosen[v]
		moves := chosen && c.Moves()
		for _, u := range v.Uses {
			r := u.Root
			switch {
			case u.Kind == dependency.Provider && chosen:
				isNew := u.Provider.Entry == nil
				if moves || !isNew || v.Target.Name != "" { // or else fix chooses, and goes by the policy
					l.versions[entry{r.Lock.Name, u.Provider.Address}] = c.Release.Version
				}
				l.mendIf(a.keepsLock(r) && (moves || isNew), r)
			case u.Kind == dependency.Module && (chosen || v.Target.Name != ""):
				// A call that floats takes its newest release unasked, and the lock file may not be ready for that.
				pin, _ := u.Call.Pin()
				l.mendIf(a.keepsLock(r) && (moves || pin.Floats() || lockIsStaleFor(r, u.Call)), r)
				if v.Target.Name != "" || pin.Floats() {
					l.renewed[block{r.Dir, u.Call.Pos.Filename, u.Call.Name}] = true
					a.logRenewal(u, moves)
				}
			}
		}
	}
	return l
}

func (l locks) mendIf(needed bool, r *facts.Root) { l.mend[r.Dir] = l.mend[r.Dir] || needed }

// logRenewal logs the move of a range that has come to select another version than the module lock has for it.
func (a *attempt) logRenewal(u dependency.Use, edited bool) {
	if was, now := u.Call.Locked, u.Call.Target; !edited && was != nil && now != nil && was.Version != now.Package.Version {
		a.Log.Moved(u, was.Version, now.Package.Version, "")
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
