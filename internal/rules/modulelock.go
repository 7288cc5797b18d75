package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

func moduleChanged(r *facts.Root) []Hit {
	var hits []Hit
	for _, call := range r.Calls {
		if call.Target == nil {
			continue
		}
		// A change that deletes a record does not get past the module lock that way.
		earlier := recordBefore(r, call)
		was, fixed := cmp.Or(call.Locked, earlier), namesOneRelease(call)
		if was == nil || call.Locked == nil && !fixed {
			continue
		}
		h, found := compareWithRecord(callHit(r, call), call, was)
		if found && !h.NoteOnly && call.Locked != nil && canInstall(r, call) {
			h = withInstallRemedy(r, h)
		}
		if !found && fixed && relocked(earlier, call.Locked) {
			h.Message = call.Name + " is recorded with other content than before, for the same version"
			h.Advice = "a release should never change, so review the module's new content before you merge"
			h.Accepted = true
			found = true
		}
		if found {
			h.Verdict = report.Pass
			h.NeverOld = !h.NoteOnly && call.Target.Package.Version == was.Version && (fixed || was.Version != "")
			hits = append(hits, h)
		}
	}
	return hits
}

func moduleUnrecorded(r *facts.Root) (hits []Hit) {
	for _, call := range r.Calls {
		if !stopsInstall(r, call) {
			continue
		}
		h := callHit(r, call)
		h.Heading = "install-modules would refuse a call that is not in the module lock"
		h.Message = "install-modules would refuse " + call.Name + ", which is not in the module lock"
		h.Run, h.Verdict = []string{"lock-modules"}, report.Pass
		if r.Engine.Overrules { // lock-modules goes by the settings
			h.Run, h.Advice = nil, nameEngine(r.Engine.Name)+", and then run lockaudit lock-modules"
		}
		hits = append(hits, h)
	}
	return hits
}

// stopsInstall reports whether the pipeline's install-modules would refuse a call for having no record. A call inside
// this machine's copy of a module does not count, since the recorded module may not make it.
func stopsInstall(r *facts.Root, call facts.Call) bool {
	inCopy := call.Caller.Package != nil && call.Caller.Package.From == modules.Installed
	isForbidden := func(v facts.Violation) bool { return v.Call == call.Call && v.ForbidsFetch() }
	return isBound(r, call) && call.Unrecorded && !inCopy && !slices.ContainsFunc(r.Violations, isForbidden)
}

// withInstallRemedy adds to a changed module's hit how install-modules prevents that.
func withInstallRemedy(r *facts.Root, h Hit) Hit {
	if r.LockedModules { // only an installed copy can differ there
		h.Run, h.Advice = []string{"install-modules"}, ""
	} else {
		h.OrElse = keepRecorded
	}
	return h
}

// compareWithRecord gives a hit its message if the module that a call takes differs from a record of the module lock.
func compareWithRecord(h Hit, call facts.Call, was *modules.Package) (_ Hit, differs bool) {
	now := call.Target.Package
	installed, verb := now.From == modules.Installed, "now takes"
	if installed {
		verb = "is installed at"
	}
	switch {
	case now.Hash == "" && now.Version == was.Version:
		return h, false // an installed module is hashed only if the working tree has a record of it
	case now.Version != was.Version:
		h.Message = call.Name + " " + verb + " "
		h.Value = now.Version
		h.AfterValue = ", and the module lock has " + was.Version
	case now.Commit != was.Commit && now.Commit != "" && now.Hash != was.Hash:
		short := text.CommitShortener(text.ReviewedCommit, now.Commit, was.Commit)
		h.Message = fmt.Sprintf("%s %s the commit %s, and the module lock has %s",
			call.Name, verb, short(now.Commit), short(was.Commit))
	case now.Grown:
		h.Message = call.Name +
			" is installed with more files than the module lock records, as where a module writes into its own folder"
		h.NoteOnly = true
	case now.Hash != was.Hash && installed:
		h.Message = call.Name + " is installed with other content than the module lock records"
	case now.Hash != was.Hash:
		h.Message = call.Name + " is now published with other content than the module lock records"
	default:
		return h, false
	}
	if installed {
		h.Advice = modlock.HintReinstall
	}
	return h, true
}

// namesOneRelease reports whether a call's content should never change, as that of a range or a branch may.
func namesOneRelease(call facts.Call) bool {
	pin, _ := call.Pin()
	return !pin.Floats()
}

// recordBefore returns what the module lock had for the same source and version at the base of the change, or nil.
func recordBefore(r *facts.Root, call facts.Call) *modules.Package {
	if r.Before == nil || r.Before.Engine.Name != r.Engine.Name {
		return nil
	}
	for _, was := range r.Before.Calls {
		if was.Locked != nil && was.Source == call.Source && was.Version.Text == call.Version.Text &&
			was.AsRoot == call.AsRoot {
			return was.Locked
		}
	}
	return nil
}

// ModulesChanged reports whether a root was seen with other modules than the module lock has.
func ModulesChanged(r *facts.Root) bool {
	return slices.ContainsFunc(moduleChanged(r), func(h Hit) bool { return !h.NoteOnly })
}
