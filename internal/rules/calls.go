package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// mismatchWords has, for each kind, what is said of the module, what is said of the line, and the advice.
var mismatchWords = map[modules.MismatchKind]struct{ message, line, advice string }{
	modules.UnknownInput: {
		"%s has no variable %s", "sets it", "delete the argument, or declare the variable %s in the module",
	},
	modules.MissingInput: {
		"%s requires the variable %s", "does not set it", "set %s in each call, or give that variable a default",
	},
	modules.UnknownOutput: {
		"%s has no output %s", "reads it", "read another output, or keep the output %s in the module",
	},
}

// callMismatch reports each variable or output of a module that its calls do not fit. All those calls are one finding.
func callMismatch(r *facts.Root) (hits []Hit) {
	for _, m := range r.Review.Mismatches {
		words, module, s := mismatchWords[m.Kind], calledModule(r, m), r.Site(m.Call.Caller, m.Pos)
		h := Hit{
			Subject: module,
			At:      s.Own,
			Related: []report.Evidence{{Location: s.At, Via: s.Via, Note: words.line}},
			Message: fmt.Sprintf(words.message, module, m.Name),
			Advice:  fmt.Sprintf(words.advice, m.Name),
			Verdict: report.Pass,
		}
		h.Cause = h.Message
		if m.Kind == modules.MissingInput {
			h.Related[0].Note = m.Call.Name + " " + words.line
		}
		switch {
		case s.Downloaded():
			h.Advice = "call another version of the downloaded module"
		case m.Meant != "":
			h.Advice = "write " + m.Meant + ", if that is meant; or " + h.Advice
		}
		if slices.ContainsFunc(r.Graph.Faults, m.IsRefusedAs) {
			h.Verdict = report.Fail
		} else if m.MayBeStale {
			h.Accepted, h.Advice = true, "run lockaudit --online, since a clean init may take a newer copy"
			h = h.withRemark("that is in the installed copy")
		}
		hits = append(hits, h)
	}
	return hits
}

// calledModule names the module that a call leads to: one of the user's own by its folder, and a remote one without
// its version, so that the name is the same on both sides of a change.
func calledModule(r *facts.Root, m facts.Mismatch) string {
	switch call := m.Call; {
	case call.Source.IsRemote() && !call.Source.IsPrivate():
		return source.TrimPublicHost(call.Source.Origin())
	case call.Target.Package != nil || call.Source.IsPrivate():
		return call.Source.String()
	}
	if dir := workspace.Rel(r.WorkDir, m.Folder); dir != "." {
		return dir
	}
	return "the module in this folder"
}
