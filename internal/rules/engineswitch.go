package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// engineSwitched finds a lock file that the other engine has rewritten.
// A root is judged for the engine that wrote its lock, so without this rule such a change would pass.
func engineSwitched(r *facts.Root) []Hit {
	if r.Review.StrayLock {
		return []Hit{strayLock(r)}
	}
	if leavesConfigBehind(r) {
		return []Hit{configLeftBehind(r)}
	}
	if r.Before == nil || r.Engine.Explicit || !r.Lock.Valid() || len(r.Lock.File.Entries) == 0 {
		return nil
	}
	was, now := r.Before.Engine.Name, r.Engine.Name
	if was == now && r.Engine.Disputed && !r.Before.Engine.Disputed {
		return []Hit{lockLeftBehind(r)}
	}
	knownBefore := r.Before.Engine.Explicit || r.Before.Lock.File != nil && r.Before.Lock.File.Writer == was
	if was == now || r.Lock.File.Writer != now || !knownBefore {
		return nil
	}
	const (
		message = "the lock file is now %s's, and nothing says that the root has left %s, which refuses it"
		advice  = "restore the lock file; or, if CI now runs %s, %s"
	)
	h := wholeLockHit(r, string(now))
	h.Message = fmt.Sprintf(message, now.Title(), was.Title())
	h.Advice = fmt.Sprintf(advice, now, nameEngine(now))
	return []Hit{h}
}

// wholeLockHit starts a hit about a lock file as a whole, which is shown at its first entry.
func wholeLockHit(r *facts.Root, cause string) Hit {
	at := r.Locate(facts.HeaderOf(&r.Lock.File.Entries[0]))
	return Hit{Subject: lockfile.Name, At: at, Cause: cause, Related: []report.Evidence{{Location: at}}}
}

// strayLock returns the hit for a new root that is locked for another engine than the roots around it.
func strayLock(r *facts.Root) Hit {
	const (
		message = "the lock file of a new root is %s's, and the roots around it use %s, which refuses it"
		advice  = "run lockaudit fix --engine %s there; or, if CI runs %s for it, %s"
	)
	engine, other := r.Engine.Name, r.OtherEngine()
	h := wholeLockHit(r, "new for "+string(engine))
	h.Message = fmt.Sprintf(message, engine.Title(), other.Title())
	h.Advice = fmt.Sprintf(advice, other, engine, nameEngine(engine))
	return h
}

// lockLeftBehind returns the hit for a root whose version file has changed engines, while its lock file has not.
// It is only a warning, since that file may be meant for other roots.
func lockLeftBehind(r *facts.Root) Hit {
	h := wholeLockHit(r, "left to "+string(r.Engine.Name))
	h.Accepted, h.Verdict = true, report.Pass
	h.Message = "the lock file is still " + r.Engine.Name.Title() + "'s, " +
		"and the nearest version file is now for the other engine, which refuses it"
	h.Advice = "write the engine that CI runs in .lockaudit.hcl, and then run lockaudit fix"
	return h
}

// leavesConfigBehind reports whether a change moves both CI and a root's lock file to another engine than the config
// file names. Where a plain init would heal that lock file, later audits only warn of it.
func leavesConfigBehind(r *facts.Root) bool {
	isLocked := r.Lock.Valid() && len(r.Lock.File.Entries) > 0 && len(r.LockedForOtherEngine()) == 0
	isLeft := r.Engine.Overrules && r.Review.ConfiguredEngine != ""
	return isLeft && !r.PlainInit && isLocked && r.Lock.File.Writer == r.Engine.Name
}

// configLeftBehind returns the hit for such a root. CI's init passes, but once the change is merged every audit fails
// the root for the wrong engine, and a gate then takes a real break for an old one.
func configLeftBehind(r *facts.Root) Hit {
	const message = "CI and the lock file are now on %s, and later audits would fail, since %s"
	h := wholeLockHit(r, "unnamed "+string(r.Engine.Name))
	h.Message = fmt.Sprintf(message, r.Engine.Name.Title(), r.Review.ConfiguredEngine)
	h.Advice, h.Verdict = nameEngine(r.Engine.Name), report.Pass
	return h
}

// engineDisagreement finds a change after which the settings name another engine or version than CI runs. Later audits
// would go by the settings.
func engineDisagreement(r *facts.Root) []Hit {
	if r.Review.ConfiguredEngine == "" || leavesConfigBehind(r) {
		return nil
	}
	judged := r.Engine.Name.Title()
	if r.Engine.Source == facts.FromPipeline || r.Engine.Source == facts.FromVersionFile {
		judged += " " + r.Engine.Version.String()
	}
	at := r.Locate(r.Engine.PosInCI)
	h := Hit{
		Subject: string(r.Engine.Name),
		At:      at,
		Related: []report.Evidence{{Location: at}},
		Cause:   at.String() + r.Review.ConfiguredEngine,
		Message: fmt.Sprintf("the change was judged for %s, which this line gives CI, although %s",
			judged, r.Review.ConfiguredEngine),
	}
	if r.Engine.Overrules { // upgrade moves a version, and never to the other engine
		h.Advice = nameEngine(r.Engine.Name) + ", or restore that line"
	}
	return []Hit{h}
}
