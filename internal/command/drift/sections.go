package drift

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

// How much is shown before the rest is counted.
const (
	sectionsShown = 12
	rowsShown     = 5
	commandsShown = 2
	machinesShown = 8
)

// section is one cause with all that it touches, ready for any of the forms for people.
type section struct {
	Heading, Cause string
	Warning        bool
	Table          []screen.Row // the first row is the header
	More           string       // counts the rows that are left out
	Advice         string
	Commands       []string
	MoreCommands   string
}

func (r *Report) limit(have, shown int) int {
	if r.Unfolded {
		return have
	}
	return min(have, shown)
}

func (r *Report) some(items []string, shown int) string {
	return text.Some(items, r.limit(len(items), shown))
}

// causes groups the differences, the most widespread first.
func (r *Report) causes() [][]Difference {
	type cause struct {
		kind          Kind
		cause, advice string
	}
	groups := screen.GroupBy(r.Differences, func(d Difference) cause { return cause{d.Kind, d.Cause, d.advice} })
	slices.SortStableFunc(groups, func(a, b []Difference) int { return len(b) - len(a) })
	return groups
}

// sections also returns a sentence that counts those that it leaves out.
func (r *Report) sections() (sections []section, more string) {
	causes := r.causes()
	shown := r.limit(len(causes), sectionsShown)
	for _, ds := range causes[:shown] {
		s := section{Heading: string(ds[0].Kind), Cause: ds[0].Cause, Advice: ds[0].advice}
		s.Table, s.More = r.matrix(ds)
		s.Commands, s.MoreCommands = r.commands(collect(ds, func(d Difference) string { return d.command }))
		sections = append(sections, s)
	}
	if rest := causes[shown:]; len(rest) > 0 {
		all := slices.Concat(rest...)
		more = fmt.Sprintf("and %s in %s: %s (--show all)", text.Count(len(rest), "more cause"),
			text.Count(len(rootsOf(all)), "root"), text.Join(collect(all, func(d Difference) string { return string(d.Kind) })))
	}
	for _, missing := range screen.GroupBy(r.MissingHashes, func(m MissingHash) string { return m.Platform }) {
		sections = append(sections, r.missingHashSection(missing))
	}
	return sections, more
}

func (r *Report) missingHashSection(missing []MissingHash) section {
	s := section{
		Heading: "warning", Warning: true,
		Cause:  fmt.Sprintf("a lock has no h1 for %s, where init will have to rewrite it or fail", missing[0].Platform),
		Advice: recordHashes + " (if this adds none, the installed package was changed)",
		Table:  []screen.Row{screen.Cells("ROOT", "PROVIDER", "IN THE LOCK ON")},
	}
	rows := screen.GroupBy(missing, func(m MissingHash) string { return fmt.Sprint(m.Subject, m.Version, m.Locks) })
	shown := r.limit(len(rows), rowsShown)
	root := func(m MissingHash) string { return m.Root }
	for _, row := range rows[:shown] {
		for _, roots := range r.rootCells(collect(row, root)) {
			s.Table = append(s.Table, screen.Cells(roots, shortName(row[0].Subject)+" "+row[0].Version, r.some(row[0].Locks, fewNames)))
		}
	}
	s.More = moreRows(len(rows)-shown, collect(slices.Concat(rows[shown:]...), root))
	s.Commands, s.MoreCommands = r.commands(collect(missing, func(m MissingHash) string { return m.Command }))
	return s
}

func (r *Report) commands(all []string) (shown []string, more string) {
	shown = all[:r.limit(len(all), commandsShown)]
	if rest := len(all) - len(shown); rest > 0 {
		more = "and likewise in " + text.Count(rest, "more root") + " (--show all)"
	}
	return shown, more
}

// rootCells names the roots that share a row: in one cell, or unfolded in one each.
func (r *Report) rootCells(roots []string) []string {
	switch {
	case r.Unfolded:
		return roots
	case len(roots) == 2: // to count one would save nothing
		return []string{text.Join(roots)}
	}
	return []string{text.Some(roots, 1)}
}

func moreRows(rows int, roots []string) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("and %s, in %s (--show all)", text.Count(rows, "more row"), text.Count(len(roots), "root"))
}

func rootsOf(ds []Difference) []string {
	return collect(ds, func(d Difference) string { return d.Root })
}

// collect returns one field of the items: sorted, each value once, and none that is empty.
func collect[T any](items []T, field func(T) string) []string {
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = field(item)
	}
	return slices.DeleteFunc(text.Distinct(values), func(value string) bool { return value == "" })
}

func shortName(subject string) string {
	return strings.TrimPrefix(strings.TrimPrefix(subject, lockfile.Terraform.Host()+"/"), lockfile.OpenTofu.Host()+"/")
}

var longHash = regexp.MustCompile(`^([0-9a-f]{10})[0-9a-f]{30,}$|^([hm]1:[\w+/]{10})[\w+/]+=$`)

// abridge cuts a commit or a hash to what a person needs to tell two apart.
func abridge(value string) string { return longHash.ReplaceAllString(value, "$1$2") }
