package judge

import (
	"cmp"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// Refusals sorts the reasons for which the engine would refuse a root. It returns the message of the first that fix
// should have mended, and whether any is beyond fix.
func Refusals(root *facts.Root) (mendable string, beyond bool) {
	for _, h := range rules.Check(root) {
		switch {
		case isForFix(h):
			mendable = cmp.Or(mendable, h.Text())
		case !h.Mendable && h.Outcome() != report.Pass:
			beyond = true
		}
	}
	return mendable, beyond
}

// isForFix reports whether a hit is a refusal that fix has to mend. What a plain init would heal counts too, since the
// lock file is to be right before that init.
func isForFix(h rules.Hit) bool {
	return h.Mendable && !h.Kept && (h.Healed || h.Outcome() != report.Pass)
}

// IgnoredRefusal returns the reason for which the user ignores a refusal that fix would mend, or "".
// It also reports whether the root has another such refusal, which is not ignored.
func IgnoredRefusal(ignores *Ignores, root *facts.Root) (reason string, others bool) {
	if len(ignores.byRule) == 0 {
		return "", false
	}
	for _, h := range rules.Check(root) {
		if isForFix(h) {
			given := ignores.reasonFor(root, h)
			reason = cmp.Or(reason, given)
			others = others || given == ""
		}
	}
	return reason, others
}

// Unmendable returns the findings that make the engine refuse these roots, and that no lock file can mend.
// They have their default severities, whatever the config file says.
func Unmendable(run *facts.Run, roots []*facts.Root) []report.Finding {
	var beyond causes
	for _, root := range roots {
		for _, h := range rules.Check(root) {
			if !h.Mendable && h.Outcome() != report.Pass {
				beyond.add(root, h, "")
			}
		}
	}
	setFingerprints(run, &beyond)
	return findingsOf(beyond.ranked(nil))
}
