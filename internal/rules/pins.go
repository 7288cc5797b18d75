package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

func moduleUnlocked(r *facts.Root) []hit {
	var hits []hit
	for _, call := range r.Calls {
		pin, to := call.Pin()
		h := callHit(r, call)
		switch kind := call.Source.Kind; {
		case pin == modules.Range && call.Demands.Conflict() == nil:
			h.message, h.advice = fmt.Sprintf("%s takes the newest %s in %s", call.Name, call.Source, to), exactVersion(call)
		case pin == modules.Branch:
			h.message, h.advice = fmt.Sprintf("%s follows %s, which looks like a branch", call.Name, to), pinAdvice[kind]
		case pin != modules.Unpinned:
			continue
		case kind == modules.Registry:
			h.message, h.advice = fmt.Sprintf("%s has no version, so it takes the newest %s", call.Name, call.Source), exactVersion(call)
		case kind == modules.Git || kind == modules.Mercurial:
			h.message, h.advice = call.Name+" has no ref, so it follows the default branch", pinAdvice[kind]
		default:
			h.message, h.advice = call.Name+" takes whatever its address holds at the time", pinAdvice[kind]
		}
		if call.Caller.Package != nil {
			h.advice = "call a version of the downloaded module that pins it, or keep a copy of that module"
		}
		h.mild = call.Locked != nil
		hits = append(hits, h)
	}
	return hits
}

func moduleChanged(r *facts.Root) []hit {
	var hits []hit
	for _, call := range r.Calls {
		if call.Locked == nil || call.Target == nil {
			continue
		}
		was, now := call.Locked, call.Target.Package
		h, installed, verb := callHit(r, call), !workspace.Mounted(now.Dir), "now takes"
		if installed {
			verb = "is installed at"
		}
		switch {
		case now.Version != was.Version:
			h.message, h.value = fmt.Sprintf("%s %s {}, and the module lock has %s", call.Name, verb, was.Version), now.Version
		case now.Commit != was.Commit && now.Commit != "" && now.Hash != was.Hash:
			h.message = fmt.Sprintf("%s %s the commit %.12s, and the module lock has %.12s", call.Name, verb, now.Commit, was.Commit)
		case now.Grown:
			h.message, h.mild = call.Name+" is installed with more files than the module lock records, as where a module writes into its own folder", true
		case now.Hash != was.Hash && installed:
			h.message = call.Name + " is installed with other content than the module lock records"
		case now.Hash != was.Hash:
			h.message = call.Name + " is now published with other content than the module lock records"
		default:
			continue
		}
		if h.verdict = report.Pass; installed {
			h.advice = "delete .terraform/modules and run init; if it still differs, review the module's change, then run lockaudit lock-modules --upgrade"
		}
		hits = append(hits, h)
	}
	return hits
}

// ModulesChanged reports whether a root was seen with other modules than the module lock has.
func ModulesChanged(r *facts.Root) bool {
	return slices.ContainsFunc(moduleChanged(r), func(h hit) bool { return !h.mild })
}

const addChecksum = "add ?checksum=sha256:HEX to the source of an archive"

var pinAdvice = map[modules.SourceKind]string{
	modules.Git:       "end the source with ?ref= and a commit or a tag",
	modules.Mercurial: "end the source with ?rev= and a changeset or a tag",
	modules.OCI:       "end the source with ?digest=sha256:HEX",
	modules.HTTP:      addChecksum,
	modules.S3:        addChecksum,
	modules.GCS:       addChecksum,
}

func exactVersion(call facts.Call) string {
	switch seen := call.Target != nil && call.Target.Package.Version != ""; {
	case seen && call.OfUnit():
		return fmt.Sprintf("end the source with ?version=%s, which is what it takes now", call.Target.Package.Version)
	case seen:
		return fmt.Sprintf("write version = %q, which is what it takes now", call.Target.Package.Version)
	case call.OfUnit():
		return "end the source with ?version= and one exact release: the lock file does not hold modules"
	}
	return "set version to one exact release: the lock file does not hold modules"
}

func moduleMutableRef(r *facts.Root) []hit {
	var hits []hit
	for _, call := range r.Calls {
		if pin, tag := call.Pin(); pin == modules.Tag && call.Caller.Package == nil && call.Locked == nil {
			h := callHit(r, call)
			h.message = fmt.Sprintf("%s is pinned to the tag %s, which can be moved", call.Name, tag)
			hits = append(hits, h)
		}
	}
	return hits
}

// callHit points at a call's version if it has one, and else at its source.
func callHit(r *facts.Root, call facts.Call) hit {
	s, shown := r.Site(call.Caller, call.Pos), call.Source.String()
	if call.Version.Text != "" {
		s = r.Site(call.Caller, call.Version.Pos)
	}
	line := report.Evidence{Location: s.At, Via: s.Via}
	if call.Source.Kind != modules.Registry {
		line.Note = shown // for the others, the message has it
	}
	return hit{subject: shown, at: s.Own, blamed: []report.Evidence{line}}
}
