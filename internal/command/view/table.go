package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

// These limits say how many items of a list are shown. The rest are only counted.
const (
	spreadsShown  = 10
	versionsShown = 25
	settledShown  = 15
	rootsShown    = 2
	barWidth      = 20
)

// Unfold makes the table show every row and every root.
func (inv *Inventory) Unfold() { inv.unfolded = true }

// Keep drops every dependency whose name contains none of the words. It fails if a word matches no dependency.
func (inv *Inventory) Keep(words []string) error {
	holds := func(d Dependency, word string) bool {
		return strings.Contains(strings.ToLower(d.Name), strings.ToLower(word))
	}
	for _, word := range words {
		if !slices.ContainsFunc(slices.Concat(inv.Providers, inv.Modules),
			func(d Dependency) bool { return holds(d, word) }) {
			return fmt.Errorf("no provider or module has %q in its name", word)
		}
	}
	unwanted := func(d Dependency) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return holds(d, word) })
	}
	inv.Providers, inv.Modules = slices.DeleteFunc(inv.Providers, unwanted), slices.DeleteFunc(inv.Modules, unwanted)
	return nil
}

func (inv *Inventory) limit(have, shown int) int {
	if inv.unfolded {
		return have
	}
	return min(have, shown)
}

// Draw gives a bar chart to each dependency that is used at several versions, starting with those that have the most.
// Every other dependency gets one line.
func (inv *Inventory) Draw(page *screen.Page) {
	var counts []string
	for _, k := range inv.kinds() {
		var spread, settled []Dependency
		for _, d := range k.dependencies {
			if d.spread() > 1 {
				spread = append(spread, d)
			} else {
				settled = append(settled, d)
			}
		}
		inv.drawSpreads(page, k.name, spread)
		inv.drawSettled(page, k.name, settled)
		count := text.Count(len(k.dependencies), k.name)
		if len(spread) > 0 {
			count += fmt.Sprintf(" (%d at several versions)", len(spread))
		}
		counts = append(counts, count)
	}
	page.Break()
	if len(inv.Incomplete) > 0 {
		page.Linef("not seen in full, so there may be more (lockaudit --show gaps says why): %s",
			inv.some(inv.Incomplete))
	}
	if len(inv.Libraries) > 0 {
		page.Linef("%s, not listed unless named with --root: %s",
			text.Plural(len(inv.Libraries), "library"), inv.some(inv.Libraries))
	}
	page.Break()
	page.Linef("%s: %s.", text.Count(len(inv.Roots), "root"), text.Join(counts))
}

func (inv *Inventory) some(roots []string) string {
	return text.Some(roots, inv.limit(len(roots), rootsShown))
}

func (inv *Inventory) drawSpreads(page *screen.Page, noun string, spread []Dependency) {
	slices.SortStableFunc(spread, func(a, b Dependency) int { return b.spread() - a.spread() })
	shown := inv.limit(len(spread), spreadsShown)
	for _, d := range spread[:shown] {
		page.Break()
		page.Line(screen.Span{Text: noun + " "}, screen.Span{Style: screen.Bold, Text: inv.title(d)},
			screen.Span{Text: fmt.Sprintf(": %d versions in %s", d.spread(), text.Count(d.users(), "root"))})
		inv.drawBars(page, d)
	}
	if rest := spread[shown:]; len(rest) > 0 {
		page.Break()
		page.Linef("and %s at up to %d versions (--show all, or --show NAME)",
			text.Count(len(rest), "more "+noun), rest[0].spread())
	}
}

func (inv *Inventory) drawBars(page *screen.Page, d Dependency) {
	most := len(slices.MaxFunc(d.Versions, func(a, b Version) int { return len(a.Roots) - len(b.Roots) }).Roots)
	shown := inv.limit(len(d.Versions), versionsShown)
	var rows []screen.Row
	for _, v := range d.Versions[:shown] {
		bar := screen.Span{Style: screen.Cyan, Text: strings.Repeat("█", max(1, len(v.Roots)*barWidth/most))}
		rows = append(rows, screen.Row{v.span(), bar, {Text: strconv.Itoa(len(v.Roots))}, {Text: inv.some(v.Roots)}})
	}
	page.Table(rows)
	if rest := (Dependency{Versions: d.Versions[shown:]}); len(rest.Versions) > 0 {
		page.Linef("  and %s in %s (--show NAME)",
			text.Count(len(rest.Versions), "more version"), text.Count(rest.users(), "root"))
	}
}

func (inv *Inventory) drawSettled(page *screen.Page, noun string, settled []Dependency) {
	if len(settled) == 0 {
		return
	}
	slices.SortStableFunc(settled, func(a, b Dependency) int {
		return len(b.Versions[0].Roots) - len(a.Versions[0].Roots)
	})
	shown := inv.limit(len(settled), settledShown)
	var rows []screen.Row
	for _, d := range settled[:shown] {
		for _, v := range d.Versions {
			rows = append(rows, screen.Row{
				{Text: inv.title(d)}, v.span(), {Text: strconv.Itoa(len(v.Roots))}, {Text: inv.some(v.Roots)},
			})
		}
	}
	page.Break()
	page.Linef("%s at one version:", text.Plural(len(settled), noun))
	page.Table(rows)
	if rest := len(settled) - shown; rest > 0 {
		page.Linef("  and %d more (--show all, or --show NAME)", rest)
	}
}

// title leaves out the host of a default registry, unless the same name is used from both Terraform's registry and
// OpenTofu's.
func (inv *Inventory) title(d Dependency) string {
	terraform, tofu := lockfile.Terraform.Host()+"/", lockfile.OpenTofu.Host()+"/"
	short := strings.TrimPrefix(strings.TrimPrefix(d.Name, terraform), tofu)
	for _, k := range inv.kinds() {
		if k.has(terraform+short) && k.has(tofu+short) {
			return d.Name
		}
	}
	return short
}

func (k kind) has(name string) bool {
	_, found := slices.BinarySearchFunc(k.dependencies, name, func(d Dependency, name string) int {
		return cmp.Compare(d.Name, name)
	})
	return found
}

func (v Version) span() screen.Span {
	switch v.Basis {
	case Unlocked:
		return screen.Span{Style: screen.Yellow, Text: "not locked"}
	case Floating:
		return screen.Span{Style: screen.Yellow, Text: cmp.Or(v.Version, "newest") + " (floats)"}
	case Installed, Recorded, Resolved:
		return screen.Span{Style: screen.Yellow, Text: v.Version + " (floats)"}
	default:
		return screen.Span{Text: v.Version}
	}
}

// spread returns the number of versions in use. A version counts once, even if some roots pin it and others float to
// it.
func (d Dependency) spread() int {
	versions := slices.DeleteFunc(slices.Clone(d.Versions), func(v Version) bool { return v.Basis == Unlocked })
	return len(slices.CompactFunc(versions, func(a, b Version) bool { return a.Version == b.Version }))
}

func (d Dependency) users() int {
	var roots []string
	for _, v := range d.Versions {
		roots = append(roots, v.Roots...)
	}
	return len(text.Distinct(roots))
}
