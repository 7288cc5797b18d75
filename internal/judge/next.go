package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// next returns the command of lockaudit that helps most, or nil. Errors come first, then gaps, and then warnings.
// open has the causes that are reported, the most important first.
//
// Following these commands must come to an end. So each changes the repository or goes online, and none is named for a
// root where it would refuse. While there is an error that only a person can mend, none is named for a gap or a
// warning, since most commands would stop at that error.
func (j *judge) next(open []*merged) *report.Next {
	if slices.ContainsFunc(open, func(m *merged) bool { return m.severity == report.Error }) {
		return j.nextFor(open, report.Error)
	}
	if j.run.Base != nil { // the gaps are seldom the doing of the change under review
		return j.nextFor(open, report.Warning)
	}
	return cmp.Or(j.nextOnline(), j.nextSetting(), j.nextRecord(), j.nextFor(open, report.Warning))
}

// nextFor returns the first command that mends a cause of one severity, for the roots of every cause that it mends.
func (j *judge) nextFor(open []*merged, severity report.Severity) *report.Next {
	var first suggestion
	var folders []string
	count, inPart := 0, 0
	for _, m := range open {
		if m.severity != severity {
			continue
		}
		s := j.suggestionFor(m)
		if len(s.helped) == 0 || count > 0 && !s.joins(first) {
			continue
		}
		if count == 0 {
			first = s
		}
		folders = append(folders, s.helped...)
		count++
		if len(s.helped) < len(m.roots) {
			inPart++
		}
	}
	if count == 0 {
		return nil
	}
	c := first.command
	// A command that names no folder, or only the working directory, covers the other causes as it is.
	namesFolders := len(c.folders) > 0 && !slices.Equal(c.folders, []string{"."})
	if c.mayWiden() || count > 1 && namesFolders && !first.fixedFolders {
		c.folders = text.Distinct(folders)
	}
	return &report.Next{Command: c.step().Command, Purpose: mends(count-inPart, inPart, severity), Severity: severity}
}

// mends says how many findings a command mends in all their roots, and how many in only some.
func mends(whole, inPart int, severity report.Severity) string {
	switch {
	case inPart == 0:
		return "mends " + text.Count(whole, string(severity))
	case whole == 0:
		return "mends " + text.Count(inPart, string(severity)) + " in the roots that have no other fault"
	}
	return fmt.Sprintf("mends %s, and %d more in the roots that have no other fault",
		text.Count(whole, string(severity)), inPart)
}

// suggestion is the command that mends one cause, as a candidate for the next step.
type suggestion struct {
	*command
	helped       []string // the roots where it would change something; no library, which may be meant as it is
	fixedFolders bool     // it is suggested with just its own folders, since it names libraries or has --root
}

// suggestionFor returns the command for a cause. It helps no root if there is none that is safe to suggest.
func (j *judge) suggestionFor(m *merged) suggestion {
	c := m.ownCommand()
	if c == nil || m.first.MayUndo {
		return suggestion{}
	}
	// A person has to look at the state before an entry is removed, and has to choose a version that is left open.
	if slices.Contains(c.args, rules.RemoveUnused) || m.first.Move != nil && m.first.Move.Open {
		return suggestion{}
	}
	if c.name == setup && j.run.Base != nil {
		return suggestion{} // a new setting does not count for the change that brings it
	}
	namesLibraries := len(c.folders) > len(m.roots)
	s := suggestion{command: c, helped: m.roots, fixedFolders: c.asRoots || namesLibraries && !c.mayWiden()}
	if c.name == fix {
		s.helped = slices.DeleteFunc(slices.Clone(m.roots), func(root string) bool { return j.leftByFix[root] })
	}
	return s
}

// joins reports whether one command line can do the work of both suggestions.
func (s suggestion) joins(other suggestion) bool {
	if s.fixedFolders != other.fixedFolders || s.asRoots != other.asRoots || !slices.Equal(s.words(), other.words()) {
		return false
	}
	return !s.fixedFolders || slices.Equal(s.folders, other.folders)
}

// isLeftByFix reports whether fix would leave a root's lock file alone: for a refusal that no lock file can mend, or
// for one that is ignored.
func (j *judge) isLeftByFix(root *facts.Root, hits []rules.Hit) bool {
	return slices.ContainsFunc(hits, func(h rules.Hit) bool {
		switch {
		case h.Outcome() == report.Pass:
			return false
		case h.Mendable:
			return j.ignores.reasonFor(root, h) != ""
		}
		return h.Rule.Name != rules.EngineVersion || root.Engine.Source != facts.FromBinary
	})
}

// nextOnline suggests --online where most roots are unknown for their remote modules. A team that keeps a module lock
// has chosen the other way.
func (j *judge) nextOnline() *report.Next {
	roots, unseen := 0, 0
	for _, r := range j.run.Roots {
		if r.Library {
			continue
		}
		if slices.ContainsFunc(r.Graph.Gaps, func(g modules.Gap) bool { return g.NotRecorded }) {
			return nil
		}
		roots++
		if r.AwaitsRecord() {
			unseen++
		}
	}
	if 2*unseen <= roots {
		return nil
	}
	rerun := j.run.Roots[0].Rerun
	stem := render.Command(append([]string{"--online"}, rerun.Flags...)...)
	return &report.Next{
		Command: render.CommandForPaths(stem, rerun.Paths, rerun.AsRoots),
		Purpose: "sees the remote modules of " + text.Count(unseen, "root"),
	}
}

// nextSetting suggests setup where a gap needs a setting, and there is no config file yet.
func (j *judge) nextSetting() *report.Next {
	if len(j.run.Roots) == 0 || j.run.Roots[0].Configured {
		return nil
	}
	open := 0
	for _, r := range j.run.Roots {
		if !r.Library && facts.NeedsSetting(r) {
			open++
		}
	}
	if open == 0 {
		return nil
	}
	const purpose = "starts %s, since %s cannot be fully checked without a setting"
	return &report.Next{
		Command: newCommand(j.run.Roots[0].Rerun, []string{setup}, nil).step().Command,
		Purpose: fmt.Sprintf(purpose, config.Name, text.Count(open, "root")),
	}
}

// nextRecord suggests lock-modules where a root is unknown for a module that it can record. Unlike --online, that also
// helps the next run.
func (j *judge) nextRecord() *report.Next {
	var folders []string
	for _, r := range j.run.Roots {
		if !r.Library && !j.leftByFix[r.Path()] && r.AwaitsRecord() {
			folders = append(folders, r.Path())
		}
	}
	if len(folders) == 0 {
		return nil
	}
	const purpose = "records the remote modules of %s, which only --online sees until then"
	return &report.Next{
		Command: newCommand(j.run.Roots[0].Rerun, []string{lockModules}, folders).step().Command,
		Purpose: fmt.Sprintf(purpose, text.Count(len(folders), "root")),
	}
}
