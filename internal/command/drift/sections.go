package drift

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// section is one cause with all the differences that it explains, ready for the table, the Markdown or the HTML.
type section struct {
	Heading, Cause string
	Warning        bool
	Table          []screen.Row // the first row is the header
	More           string       // counts the rows that are left out
	Advice         string
	Commands       []string
	MoreCommands   string
}

// causes groups the differences by cause, the largest group first.
func (r *Report) causes() [][]Difference {
	type cause struct {
		kind          Kind
		cause, advice string
	}
	groups := text.GroupBy(r.Differences, func(d Difference) cause { return cause{d.Kind, d.Cause, d.advice} })
	slices.SortStableFunc(groups, func(a, b []Difference) int { return len(b) - len(a) })
	return groups
}

// sections returns the sections to show, and a sentence that counts the causes that are left out. onScreen says
// that the width of their tables is limited.
func (r *Report) sections(onScreen bool) (sections []section, more string) {
	causes, fold := r.causes(), r.folding()
	shown := fold.limit(len(causes), sectionsShown)
	for _, ds := range causes[:shown] {
		s := section{Heading: string(ds[0].Kind), Cause: ds[0].Cause, Advice: ds[0].advice}
		s.Table, s.More = matrix{r.Machines, fold, onScreen}.table(ds)
		s.Commands, s.MoreCommands = fold.commands(distinct(ds, func(d Difference) string { return d.command }))
		sections = append(sections, s)
	}
	if rest := causes[shown:]; len(rest) > 0 {
		all := slices.Concat(rest...)
		kinds := distinct(all, func(d Difference) string { return string(d.Kind) })
		more = fmt.Sprintf("and %s in %s: %s (--show all)",
			text.Count(len(rest), "more cause"), text.Count(len(rootsOf(all)), "root"), text.Join(kinds))
	}
	for _, missing := range text.GroupBy(r.MissingHashes, func(m MissingHash) string { return m.Platform }) {
		sections = append(sections, missingHashSection(missing, fold))
	}
	return sections, more
}

// missingHashSection returns the warning about the lock entries that all lack the h1 for one platform.
func missingHashSection(missing []MissingHash, fold folding) section {
	s := section{
		Heading: "warning",
		Warning: true,
		Cause:   "a lock has no h1 for " + missing[0].Platform + ", where init will have to rewrite it or fail",
		Advice:  recordHashes + " (if this adds none, the installed package was changed)",
		Table:   []screen.Row{screen.Cells("ROOT", "PROVIDER", "IN THE LOCK ON")},
	}
	rows := text.GroupBy(missing, func(m MissingHash) string { return fmt.Sprint(m.Subject, m.Version, m.Locks) })
	shown := fold.limit(len(rows), rowsShown)
	root := func(m MissingHash) string { return m.Root }
	for _, row := range rows[:shown] {
		provider := source.TrimPublicHost(row[0].Subject) + " " + row[0].Version
		for _, roots := range fold.rootCells(distinct(row, root)) {
			s.Table = append(s.Table, screen.Cells(roots, provider, fold.some(row[0].Locks, fewNames)))
		}
	}
	s.More = moreRows(len(rows)-shown, distinct(slices.Concat(rows[shown:]...), root))
	s.Commands, s.MoreCommands = fold.commands(distinct(missing, func(m MissingHash) string { return m.Command }))
	return s
}

// rootsOf returns the paths of the roots that have some differences, sorted and each once.
func rootsOf(ds []Difference) []string {
	return distinct(ds, func(d Difference) string { return d.Root })
}

// distinct returns the distinct values of one field of the items, sorted, and without the empty value.
func distinct[T any](items []T, field func(T) string) []string {
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = field(item)
	}
	return slices.DeleteFunc(text.Distinct(values), func(value string) bool { return value == "" })
}

var longHash = lazyregexp.New(`^([0-9a-f]{10})[0-9a-f]{30,}$|^([hm]1:[\w+/]{10})[\w+/]+=$`)

// abridge shortens a commit or a hash to as much as a person needs to tell two of them apart.
func abridge(value string) string { return longHash.ReplaceAllString(value, "$1$2") }
