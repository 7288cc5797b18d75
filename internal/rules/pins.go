package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

func moduleUnlocked(r *facts.Root) []Hit {
	var hits []Hit
	for _, call := range r.Calls {
		pin, to := call.Pin()
		h := callHit(r, call)
		switch kind := call.Source.Kind; {
		case isBound(r, call):
			continue
		case pin == source.Range && call.Constraints.Conflict() == nil:
			h.Message = fmt.Sprintf("%s takes the newest %s in %s", call.Name, call.Source, to)
			h.Advice = exactVersionAdvice(call)
		case pin == source.Branch && call.Target != nil && call.Target.Package.From == modules.Downloaded:
			h.Message = fmt.Sprintf("%s follows the branch %s", call.Name, to)
			h.Advice = kind.PinHint()
		case pin == source.Branch:
			h.Message = fmt.Sprintf("%s follows %s, which looks like a branch", call.Name, to)
			h.Advice = kind.PinHint()
		case pin != source.Unpinned:
			continue
		case kind.HasVersions():
			h.Message = fmt.Sprintf("%s has no version, so it takes the newest %s", call.Name, call.Source)
			h.Advice = exactVersionAdvice(call)
		case kind.HasBranches():
			h.Message = call.Name + " has no ref, so it follows the default branch"
			h.Advice = kind.PinHint()
		default:
			h.Message = call.Name + " takes whatever its address holds at the time"
			h.Advice = kind.PinHint()
		}
		if call.Caller.Package != nil {
			h.Advice = "call a version of the downloaded module that pins it, or keep a copy of that module"
		} else if !call.Source.Computed() && call.Source.Kind.HasReleases() {
			h.Run = []string{"pin"}
		}
		h.NoteOnly = call.Locked != nil || isInExample(r, call)
		h.Heading = "the calls to " + h.Subject + " are not pinned, so what init installs can change with no commit"
		h.OrElse = installAdvice(r, call)
		hits = append(hits, orByHand(h))
	}
	return hits
}

// installAdvice says how the module lock can hold a call still, or "" if it cannot.
func installAdvice(r *facts.Root, call facts.Call) string {
	switch {
	case !canInstall(r, call):
		return ""
	case call.Locked != nil:
		return keepRecorded
	}
	return "or record it with lockaudit lock-modules, and run lockaudit install-modules before each init"
}

const keepRecorded = "or keep the recorded one: " +
	`run lockaudit install-modules before each init, and set modules = "locked"`

// canInstall reports whether lockaudit install-modules installs a call's module, and does not leave it to init.
func canInstall(r *facts.Root, call facts.Call) bool {
	return !r.Library && !r.Kind.Assembled() && call.Source.IsInstallable()
}

// isBound reports whether the pipeline installs a call from the module lock, and so never takes a newer module.
func isBound(r *facts.Root, call facts.Call) bool {
	return r.LockedModules && (call.Locked != nil || call.Unrecorded) && canInstall(r, call)
}

// isInExample reports whether a call is made by a module's example or test, which does well to follow new releases.
func isInExample(r *facts.Root, call facts.Call) bool {
	own := cmp.Or(call.Caller.OwnCall(), call.Call)
	return filename.Of(own.Pos.Filename).Kind == filename.Test ||
		r.Examples != "" && workspace.Within(r.Examples, own.Pos.Filename) && (r.Library || callsOutOfExamples(r))
}

// callsOutOfExamples reports whether a root tries a module of the user's own that is no example itself. A root that
// does not is a deployment, which only lies in a folder of that name.
func callsOutOfExamples(r *facts.Root) bool {
	return slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool {
		return m.Package == nil && !workspace.Within(r.Examples, m.Dir)
	})
}

// exactVersionAdvice says how to pin a call to a registry, with the version that it takes now if that is known.
func exactVersionAdvice(call facts.Call) string {
	switch seen := call.Target != nil && call.Target.Package.Version != ""; {
	case seen && call.VersionInSource:
		return fmt.Sprintf("end the source with ?version=%s, which is what it takes now", call.Target.Package.Version)
	case seen:
		return fmt.Sprintf("write version = %q, which is what it takes now", call.Target.Package.Version)
	case call.VersionInSource:
		return "end the source with ?version= and one exact release: the lock file does not hold modules"
	}
	return "set version to one exact release: the lock file does not hold modules"
}

func moduleMutableRef(r *facts.Root) []Hit {
	var hits []Hit
	for _, call := range r.Calls {
		if pin, tag := call.Pin(); pin == source.Tag && call.Caller.Package == nil && call.Locked == nil {
			h := callHit(r, call)
			h.Message = fmt.Sprintf("%s is pinned to the tag %s, which can be moved", call.Name, tag)
			h.Heading = "the calls to " + h.Subject + " are pinned to a tag, which can be moved"
			hits = append(hits, h)
		}
	}
	return hits
}

// callHit points at a call's version if it has one, and else at its source.
func callHit(r *facts.Root, call facts.Call) Hit {
	s, shown := r.Site(call.Caller, call.Pos), call.Source.String()
	if call.Version.Text != "" {
		s = r.Site(call.Caller, call.Version.Pos)
	}
	line := report.Evidence{Location: s.At, Via: s.Via}
	if !call.Source.Kind.HasVersions() {
		line.Note = shown // for a registry module, the message names the source
	}
	return Hit{Subject: shown, At: s.Own, Blamed: []report.Evidence{line}}
}
