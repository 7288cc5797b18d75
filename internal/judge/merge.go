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

type causeKey struct {
	rule                   *rules.Rule
	subject, cause, reason string
	mild                   bool
}

func keyOf(h rules.Hit, reason string) causeKey {
	if h.Cause != "" {
		return causeKey{h.Rule, h.Subject, h.Cause, reason, h.Mild}
	}
	lines := []string{h.At.String()}
	for _, e := range h.Blamed {
		lines = append(lines, e.Location.String()+" "+e.Constraint) // a generated line may differ from unit to unit
	}
	// Roots may meet the same lines in another order.
	return causeKey{h.Rule, h.Subject, strings.Join(text.Distinct(lines), "\n"), reason, h.Mild}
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

func (c *causes) findings(severities map[string]report.Severity) []report.Finding {
	for _, m := range c.all {
		m.settleSeverity(severities[m.first.Rule.Name])
	}
	findings := slices.Grow([]report.Finding(nil), len(c.all))
	for _, m := range slices.SortedStableFunc(slices.Values(c.all), byImportance) {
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

	fingerprint, fingerprintV2 string

	roots, libraries, values, platforms []string
	held                                []string // the roots that only --base takes for roots
	commands                            []report.Step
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
		m.held = appendNew(m.held, root.Path())
	}
}

func (m *merged) addDetails(h rules.Hit) {
	m.values, m.platforms = append(m.values, h.Value), append(m.platforms, h.Platforms...)
	if m.seen == nil && len(h.Related) > 0 {
		m.seen = map[report.Evidence]bool{}
	}
	for _, e := range h.Related {
		key := e
		// The end of a generated line may be known for one root and not for another.
		key.Location.EndLine, key.Location.EndColumn = 0, 0
		if !m.seen[key] {
			m.seen[key], m.related = true, append(m.related, e)
		}
	}
}

// appendNew adds an item unless it is there already. Only the last one can be equal, since the hits of one root come
// together.
func appendNew[T comparable](items []T, item T) []T {
	if len(items) > 0 && items[len(items)-1] == item {
		return items
	}
	return append(items, item)
}

func (m *merged) settleSeverity(configured report.Severity) {
	m.severity = cmp.Or(configured, m.first.Rule.Severity)
	switch {
	case configured != "" && len(m.roots) > 0: // the user has the last word on a root
	case m.first.Mild:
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
	f := report.Finding{
		Rule:     h.Rule.Name,
		Severity: m.severity,
		Subject:  h.Subject,
		Message:  h.Message,
		Heading:  h.Heading,
		Location: h.At,
		Roots:    m.roots, Libraries: m.libraries, Platforms: text.Distinct(m.platforms),
		Related: m.related, Ignored: m.reason, Fingerprint: m.fingerprint, FingerprintV2: m.fingerprintV2,
	}
	if h.Value != "" {
		f.Message = strings.Replace(h.Message, "{}", text.Some(text.Distinct(m.values), 3), 1)
	}
	if h.Conflict {
		f.Conflict = h.Blamed
	} else {
		f.Related = slices.Concat(h.Blamed, m.related)
	}
	f.Steps = m.remedy()
	f.Remedy = spell(f.Steps)
	return f
}
