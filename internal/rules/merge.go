package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/report"
)

type causeKey struct {
	rule           *Rule
	subject, cause string
}

func (h hit) key(rule *Rule) causeKey {
	if h.cause != "" {
		return causeKey{rule, h.subject, h.cause}
	}
	lines := []string{h.at.String()}
	for _, e := range h.blamed {
		lines = append(lines, e.Location.String())
	}
	// Roots may meet the same lines in another order.
	return causeKey{rule, h.subject, strings.Join(text.Distinct(lines), "\n")}
}

// merged is the hits of one cause.
type merged struct {
	rule  *Rule
	order int // of the rule
	first hit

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

func (m *merged) severity() report.Severity {
	if m.first.mild {
		return report.Note
	}
	if len(m.roots) == 0 && m.rule.Severity == report.Error {
		return report.Warning // no init is ever run in a library
	}
	return m.rule.Severity
}

// byImportance puts first, within a rule, what affects the most roots: the table may fold the rest away.
func byImportance(a, b *merged) int {
	return cmp.Or(
		b.severity().Compare(a.severity()),
		cmp.Compare(a.order, b.order),
		cmp.Compare(len(b.roots), len(a.roots)),
		cmp.Compare(a.first.at.File, b.first.at.File),
		cmp.Compare(a.first.at.Line, b.first.at.Line),
	)
}

func (m *merged) finding() report.Finding {
	h := m.first
	f := report.Finding{
		Rule: m.rule.Name, Severity: m.severity(), Subject: h.subject, Message: h.message, Location: h.at,
		Roots: m.roots, Libraries: m.libraries, Platforms: text.Distinct(m.platforms),
		Related: m.related,
	}
	if h.value != "" {
		f.Message = strings.Replace(h.message, "{}", text.Some(text.Distinct(m.values), 3), 1)
	}
	if h.conflict {
		f.Conflict = h.blamed
	} else {
		f.Related = slices.Concat(h.blamed, m.related)
	}
	remedy := m.commands
	if h.advice != "" || len(remedy) == 0 {
		// A line end in advice could only come from the repository, and would pass for a command of ours.
		remedy = slices.Insert(remedy, 0, text.Inert(cmp.Or(h.advice, m.rule.Remedy)))
	}
	f.Remedy = strings.Join(remedy, "\n")
	return f
}
