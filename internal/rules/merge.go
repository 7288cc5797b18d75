package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/inert"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

type causeKey struct {
	rule                   *Rule
	subject, cause, reason string
	mild                   bool
}

func (h hit) key(reason string) causeKey {
	if h.cause != "" {
		return causeKey{h.rule, h.subject, h.cause, reason, h.mild}
	}
	lines := []string{h.at.String()}
	for _, e := range h.blamed {
		lines = append(lines, e.Location.String()+" "+e.Constraint) // a generated line may differ from unit to unit
	}
	// Roots may meet the same lines in another order.
	return causeKey{h.rule, h.subject, strings.Join(text.Distinct(lines), "\n"), reason, h.mild}
}

// causes merges hits into findings. Its zero value is ready to use.
type causes struct {
	byKey map[causeKey]*merged
	all   []*merged
}

// add takes a hit that is ignored for some reason, or for none. root is nil if the hit concerns none.
func (c *causes) add(root *facts.Root, h hit, reason string) {
	if c.byKey == nil {
		c.byKey = map[causeKey]*merged{}
	}
	key := h.key(reason)
	if c.byKey[key] == nil {
		c.byKey[key] = &merged{first: h, from: root, reason: reason, seen: map[report.Evidence]bool{}}
		c.all = append(c.all, c.byKey[key])
	}
	if root != nil {
		c.byKey[key].add(root, h)
	}
}

func (c *causes) findings(run *facts.Run) []report.Finding {
	for _, m := range c.all {
		m.settleSeverity(run.Severities[m.first.rule.Name])
	}
	prints := fingerprints(run, c.all)
	var findings []report.Finding
	for _, m := range slices.SortedStableFunc(slices.Values(c.all), byImportance) {
		f := m.finding()
		f.Fingerprint = prints[m]
		findings = append(findings, f)
	}
	return findings
}

// merged is the hits of one cause.
type merged struct {
	first    hit
	reason   string // why it is ignored
	severity report.Severity
	from     *facts.Root // the first
	holder   string      // the nearest folder above all the roots

	roots, libraries, values, commands, platforms []string
	related                                       []report.Evidence
	seen                                          map[report.Evidence]bool
}

func (m *merged) add(root *facts.Root, h hit) {
	if root.Library {
		m.libraries = appendNew(m.libraries, root.Path())
	} else {
		m.roots = appendNew(m.roots, root.Path())
	}
	m.holder = cmp.Or(m.holder, root.Dir)
	for !workspace.Within(m.holder, root.Dir) {
		m.holder = path.Dir(m.holder)
	}
	if h.command != "" {
		m.commands = appendNew(m.commands, h.command)
	}
	m.values, m.platforms = append(m.values, h.value), append(m.platforms, h.platforms...)
	for _, e := range h.related {
		if !m.seen[e] {
			m.seen[e], m.related = true, append(m.related, e)
		}
	}
}

// appendNew need only look at the last item, since all the hits of one root come together.
func appendNew(items []string, item string) []string {
	if len(items) > 0 && items[len(items)-1] == item {
		return items
	}
	return append(items, item)
}

func (m *merged) settleSeverity(configured report.Severity) {
	switch m.severity = cmp.Or(configured, m.first.rule.Severity); {
	case m.first.mild:
		m.severity = report.Note
	case len(m.libraries) > 0 && len(m.roots) == 0 && m.severity == report.Error:
		m.severity = report.Warning // no init is ever run in a library
	}
}

// byImportance puts first, within a rule, what affects the most roots: the table may fold the rest away.
func byImportance(a, b *merged) int {
	return cmp.Or(
		b.severity.Compare(a.severity),
		cmp.Compare(a.first.rule.order(), b.first.rule.order()),
		cmp.Compare(len(b.roots), len(a.roots)),
		cmp.Compare(a.first.at.File, b.first.at.File),
		cmp.Compare(a.first.at.Line, b.first.at.Line),
	)
}

func (m *merged) finding() report.Finding {
	h := m.first
	f := report.Finding{
		Rule: h.rule.Name, Severity: m.severity, Subject: h.subject, Message: h.message, Location: h.at,
		Roots: m.roots, Libraries: m.libraries, Platforms: text.Distinct(m.platforms),
		Related: m.related, Ignored: m.reason,
	}
	if h.value != "" {
		f.Message = strings.Replace(h.message, "{}", text.Some(text.Distinct(m.values), 3), 1)
	}
	if h.conflict {
		f.Conflict = h.blamed
	} else {
		f.Related = slices.Concat(h.blamed, m.related)
	}
	f.Remedy = strings.Join(m.remedy(), "\n")
	return f
}

func (m *merged) remedy() []string {
	var lines []string
	// A line end in advice could only come from the repository, and would pass for a command of ours.
	advice := inert.Line(m.first.advice)
	switch {
	case m.first.mendable && len(m.roots) > 0:
		lines = []string{fixCommand(m.from.Rerun, m.first.upgrade, m.roots, workspace.Rel(m.from.WorkDir, m.holder))}
		if advice != "" {
			lines = append(lines, advice)
		} else if len(m.commands) > 0 {
			lines = append(lines, "or, with the engine alone:")
		}
	case advice != "" || len(m.commands) == 0:
		lines = []string{cmp.Or(advice, m.first.rule.Remedy)}
	}
	return append(lines, m.commands...)
}
