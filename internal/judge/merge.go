package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

// causeKey is what the hits that make one finding have in common.
type causeKey struct {
	rule                   *rules.Rule
	subject, cause, reason string
	noteOnly, accepted     bool
}

// keyOf returns a hit's key. reason is why it is ignored, or "".
func keyOf(h rules.Hit, reason string) causeKey {
	if h.Cause != "" {
		return causeKey{h.Rule, h.Subject, h.Cause, reason, h.NoteOnly, h.Accepted}
	}
	lines := []string{h.At.String()}
	for _, e := range h.Blamed {
		lines = append(lines, e.Location.String()+" "+e.Constraint) // a generated line may differ from unit to unit
	}
	// Roots may meet the same lines in another order.
	return causeKey{h.Rule, h.Subject, strings.Join(text.Distinct(lines), "\n"), reason, h.NoteOnly, h.Accepted}
}

// causes merges hits into findings. Its zero value is ready to use.
type causes struct {
	byKey map[causeKey]*merged
	all   []*merged
}

// add takes a hit. reason is why it is ignored, or empty. root is nil for a hit that belongs to none.
func (c *causes) add(root *facts.Root, h rules.Hit, reason string) {
	if c.byKey == nil {
		c.byKey = map[causeKey]*merged{}
	}
	key := keyOf(h, reason)
	if c.byKey[key] == nil {
		c.byKey[key] = &merged{first: h, from: root, reason: reason}
		c.all = append(c.all, c.byKey[key])
	}
	if root != nil {
		c.byKey[key].addRoot(root, h)
	}
	c.byKey[key].addDetails(h)
}

// ranked gives each cause its severity, and returns the most important first. configured has the severities that the
// config file sets.
func (c *causes) ranked(configured map[string]report.Severity) []*merged {
	for _, m := range c.all {
		m.chooseSeverity(configured[m.first.Rule.Name])
	}
	return slices.SortedStableFunc(slices.Values(c.all), byImportance)
}

func findingsOf(ranked []*merged) []report.Finding {
	findings := slices.Grow([]report.Finding(nil), len(ranked))
	for _, m := range ranked {
		findings = append(findings, m.finding())
	}
	return findings
}

// merged is the hits of one cause.
type merged struct {
	first    rules.Hit
	reason   string // why the hits are ignored, or empty
	severity report.Severity
	from     *facts.Root // the root of the first hit

	fingerprint string

	roots, libraries, values, platforms []string
	onlyAtBase                          []string      // the roots that only --base takes for roots
	commands                            []report.Step // the engine's own, for each root
	related                             []report.Evidence
	seen                                map[report.Evidence]bool
}

func (m *merged) addRoot(root *facts.Root, h rules.Hit) {
	if root.Library {
		m.libraries = appendNew(m.libraries, root.Path())
	} else {
		m.roots = appendNew(m.roots, root.Path())
	}
	if h.Command != "" {
		m.commands = appendNew(m.commands, report.Step{Command: h.Command, Root: root.Path()})
	}
	if root.OnlyAtBase {
		m.onlyAtBase = appendNew(m.onlyAtBase, root.Path())
	}
}

// addDetails adds a hit's value, its platforms, and those of its related lines that are new.
func (m *merged) addDetails(h rules.Hit) {
	m.values = append(m.values, h.Value)
	m.platforms = append(m.platforms, h.Platforms...)
	if m.seen == nil && len(h.Related) > 0 {
		m.seen = map[report.Evidence]bool{}
	}
	for _, e := range h.Related {
		key := e
		// The end of a generated line may be known for one root and not for another.
		key.Location.EndLine, key.Location.EndColumn = 0, 0
		if !m.seen[key] {
			m.seen[key] = true
			m.related = append(m.related, e)
		}
	}
}

// appendNew adds an item unless it is the last one. That is enough to avoid repeats, since the hits of
// one root come together.
func appendNew[T comparable](items []T, item T) []T {
	if len(items) > 0 && items[len(items)-1] == item {
		return items
	}
	return append(items, item)
}

// chooseSeverity takes the severity from the config file, or else from the rule, and lowers it for a hit that is mild,
// is accepted or is only in libraries.
func (m *merged) chooseSeverity(configured report.Severity) {
	m.severity = cmp.Or(configured, m.first.Rule.Severity)
	switch {
	case configured != "" && len(m.roots) > 0: // the config file decides, unless only libraries are affected
	case m.first.NoteOnly:
		m.severity = report.Note
	case m.first.Accepted && m.severity == report.Error:
		m.severity = report.Warning
	case len(m.libraries) > 0 && len(m.roots) == 0 && m.severity == report.Error && !m.first.Rule.OfPolicy:
		m.severity = report.Warning // no init is ever run in a library
	}
}

// byImportance sorts by severity and rule. Within a rule, the findings with the most roots come first, since the table
// may fold the rest away.
func byImportance(a, b *merged) int {
	return cmp.Or(
		b.severity.Compare(a.severity),
		cmp.Compare(a.first.Rule.Order(), b.first.Rule.Order()),
		cmp.Compare(len(b.roots), len(a.roots)),
		cmp.Compare(a.first.At.File, b.first.At.File),
		cmp.Compare(a.first.At.Line, b.first.At.Line),
	)
}

func (m *merged) finding() report.Finding {
	h := m.first
	if h.Value != "" {
		h.Value = text.Some(text.Distinct(m.values), 3)
	}
	f := report.Finding{
		Rule:        h.Rule.Name,
		Severity:    m.severity,
		Subject:     h.Subject,
		Message:     h.Text(),
		Heading:     h.Heading,
		Location:    h.At,
		Roots:       m.roots,
		Libraries:   m.libraries,
		Platforms:   text.Distinct(m.platforms),
		Related:     m.related,
		Ignored:     m.reason,
		Fingerprint: m.fingerprint,
	}
	if h.Conflict {
		f.Conflict = h.Blamed
	} else {
		f.Related = slices.Concat(h.Blamed, m.related)
	}
	f.Steps = m.remedy()
	f.Remedy = joinSteps(f.Steps)
	return f
}
