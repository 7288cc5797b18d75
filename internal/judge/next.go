package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// next returns the command of lockaudit that helps most, or nil. Errors come first, then gaps, and then warnings.
//
// Following these commands must come to an end. So each changes the repository, and none is named for a root where it
// would refuse. Neither do they pass an error that only a person can mend, since most would stop at it.
func (j *judge) next() *report.Next {
	if slices.ContainsFunc(j.result.Findings, func(f report.Finding) bool { return f.Severity == report.Error }) {
		return j.nextFor(report.Error)
	}
	if j.Base != nil { // the gaps are seldom the doing of the change under review
		return j.nextFor(report.Warning)
	}
	return cmp.Or(j.nextSetting(), j.nextRecord(), j.nextFor(report.Warning))
}

// nextFor returns the first command that a finding of a severity names, for all the roots whose findings name the same.
func (j *judge) nextFor(severity report.Severity) *report.Next {
	var first report.Step
	var folders []string
	stem, count := "", 0
	for _, f := range j.result.Findings {
		i := slices.IndexFunc(f.Steps, func(s report.Step) bool { return render.IsOurs(s.Command) })
		// That takes a look at the state first.
		if f.Severity != severity || i < 0 || strings.Contains(f.Steps[i].Command, rules.RemoveUnused) {
			continue
		}
		step, helped := f.Steps[i], j.helpedBy(f.Steps[i], f)
		if own := stemOf(step, f); len(helped) > 0 && (count == 0 || own == stem) {
			first, stem, folders, count = cmp.Or(first, step), own, append(folders, helped...), count+1
		}
	}
	if count == 0 {
		return nil
	}
	if first.Stem != "" {
		first.Command = render.CommandFor(first.Stem, text.Distinct(folders))
	} else if stem != first.Command && count > 1 {
		// It moves something, so no folder may stand for further roots.
		first.Command = render.CommandForEach(stem, text.Distinct(folders))
	}
	return &report.Next{
		Command: first.Command, Purpose: "mends " + text.Count(count, string(severity)), Severity: severity,
	}
}

// stemOf returns a step's command without the roots of its finding.
func stemOf(step report.Step, f report.Finding) string {
	if strings.Contains(step.Command, " --root ") {
		return step.Command
	}
	return cmp.Or(step.Stem, strings.TrimSuffix(step.Command, render.CommandForEach("", f.Roots)))
}

// helpedBy returns the roots of a finding in which a command will get somewhere. A library may well mean to be as it
// is.
func (j *judge) helpedBy(step report.Step, f report.Finding) []string {
	if strings.HasPrefix(step.Command+" ", render.Command("fix")+" ") {
		return slices.DeleteFunc(slices.Clone(f.Roots), func(root string) bool { return j.leftByFix[root] })
	}
	return f.Roots
}

// isLeftByFix reports whether fix would leave a root's lock file alone: for a refusal that no lock file can mend, or
// for one that is ignored.
func (j *judge) isLeftByFix(root *facts.Root, hits []rules.Hit) bool {
	return slices.ContainsFunc(hits, func(h rules.Hit) bool {
		switch {
		case h.Outcome() == report.Pass:
			return false
		case h.Mendable:
			return j.ledger.excuse(root, h) != ""
		}
		return h.Rule.Name != rules.EngineVersion || root.Engine.Source != facts.FromBinary
	})
}

// nextSetting names setup where a gap needs a setting, and there is no config file yet.
func (j *judge) nextSetting() *report.Next {
	if len(j.Roots) == 0 || j.Roots[0].Configured {
		return nil
	}
	open := 0
	for _, r := range j.result.Roots {
		if slices.ContainsFunc(r.Gaps, facts.NeedsSetting) {
			open++
		}
	}
	if open == 0 {
		return nil
	}
	step := command(j.Roots[0].Rerun, []string{"setup"}, nil)
	return &report.Next{
		Command: step.Command,
		Purpose: "starts " + config.Name + ", since " + text.Count(open, "root") +
			" cannot be fully checked without a setting",
	}
}

// nextRecord names lock-modules where a root is unknown for a module that it can record. Unlike --online, that also
// helps the next run.
func (j *judge) nextRecord() *report.Next {
	var folders []string
	for _, r := range j.Roots {
		if !r.Library && !j.leftByFix[r.Path()] && r.AwaitsRecord() {
			folders = append(folders, r.Path())
		}
	}
	if len(folders) == 0 {
		return nil
	}
	step := command(j.Roots[0].Rerun, []string{"lock-modules"}, folders)
	return &report.Next{
		Command: step.Command,
		Purpose: "records the remote modules of " + text.Count(len(folders), "root") +
			", which only --online sees until then",
	}
}
