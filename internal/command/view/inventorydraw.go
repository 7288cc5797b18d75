package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

// These limits say how many items of a list are shown. The rest are only counted.
const (
	chartsShown   = 10
	versionsShown = 25
	singlesShown  = 15
	barWidth      = 20
)

// Draw gives a bar chart to each dependency that is used at several versions, starting with those that have the most.
// Every other dependency gets one line.
func (inv *Inventory) Draw(page *screen.Page) {
	var counts []string
	for _, s := range inv.sections() {
		var several, single []Dependency
		for _, d := range s.dependencies {
			if d.versionCount() > 1 {
				several = append(several, d)
			} else {
				single = append(single, d)
			}
		}
		noun := string(s.kind)
		inv.drawCharts(page, noun, several)
		inv.drawSingleVersions(page, noun, single)
		count := text.Count(len(s.dependencies), noun)
		if len(several) > 0 {
			count += fmt.Sprintf(" (%d at several versions)", len(several))
		}
		counts = append(counts, count)
	}
	page.Break()
	inv.drawIncomplete(page, inv.Incomplete)
	if len(inv.Libraries) > 0 {
		page.Wrapf("%s, not listed unless named with --root: %s",
			text.Plural(len(inv.Libraries), "library"), inv.some(inv.Libraries))
	}
	page.Break()
	page.Wrapf("%s: %s.", text.Count(len(inv.Roots), "root"), text.Join(counts))
}

// drawCharts draws a bar chart for each dependency that is used at several versions, and first for those with the most.
func (inv *Inventory) drawCharts(page *screen.Page, noun string, several []Dependency) {
	slices.SortStableFunc(several, func(a, b Dependency) int { return b.versionCount() - a.versionCount() })
	shown := inv.limit(len(several), chartsShown)
	for _, d := range several[:shown] {
		page.Break()
		counts := fmt.Sprintf(" %d versions in %s", d.versionCount(), text.Count(d.rootCount(), "root"))
		title := screen.Span{Style: screen.Bold, Text: " " + inv.title(d) + ":"}
		page.Wrap("  ", screen.Span{Text: noun}, title, screen.Span{Text: counts})
		inv.drawBars(page, d)
	}
	if rest := several[shown:]; len(rest) > 0 {
		page.Break()
		page.Linef("and %s at up to %d versions (--show all, or --show NAME)",
			text.Count(len(rest), "more "+noun), rest[0].versionCount())
	}
}

// inDrawnOrder puts the newest version first, with a commit in the place of its tag.
func inDrawnOrder(a, b Version) int {
	return source.CompareTags(cmp.Or(b.Tag, b.Version), cmp.Or(a.Tag, a.Version))
}

// drawBars draws a bar for each version of a dependency. Its length shows how many roots use that version.
func (inv *Inventory) drawBars(page *screen.Page, d Dependency) {
	most := len(slices.MaxFunc(d.Versions, func(a, b Version) int { return len(a.Roots) - len(b.Roots) }).Roots)
	d.Versions = slices.SortedStableFunc(slices.Values(d.Versions), inDrawnOrder)
	shown := inv.limit(len(d.Versions), versionsShown)
	var rows []screen.Row
	for _, v := range d.Versions[:shown] {
		bar := screen.Span{Style: screen.Cyan, Text: strings.Repeat("█", max(1, len(v.Roots)*barWidth/most))}
		rows = append(rows, screen.Row{v.span(), bar, {Text: strconv.Itoa(len(v.Roots))}, {Text: inv.some(v.Roots)}})
	}
	page.Table(rows)
	if rest := (Dependency{Versions: d.Versions[shown:]}); len(rest.Versions) > 0 {
		page.Linef("  and %s in %s (--show NAME)",
			text.Count(len(rest.Versions), "more version"), text.Count(rest.rootCount(), "root"))
	}
}

// drawSingleVersions lists the dependencies that are used at only one version, and first those with the most roots.
func (inv *Inventory) drawSingleVersions(page *screen.Page, noun string, single []Dependency) {
	if len(single) == 0 {
		return
	}
	slices.SortStableFunc(single, func(a, b Dependency) int {
		return len(b.Versions[0].Roots) - len(a.Versions[0].Roots)
	})
	shown := inv.limit(len(single), singlesShown)
	var rows []screen.Row
	for _, d := range single[:shown] {
		for _, v := range d.Versions {
			rows = append(rows, screen.Row{
				{Text: inv.title(d)}, v.span(), {Text: strconv.Itoa(len(v.Roots))}, {Text: inv.some(v.Roots)},
			})
		}
	}
	page.Break()
	page.Linef("%s at one version:", text.Plural(len(single), noun))
	page.Table(rows)
	if rest := len(single) - shown; rest > 0 {
		page.Linef("  and %d more (--show all, or --show NAME)", rest)
	}
}

// title returns the name to show for a dependency. It leaves out the host of a default registry, unless the same name
// is used from both Terraform's registry and OpenTofu's.
func (inv *Inventory) title(d Dependency) string {
	terraform, tofu := lockfile.Terraform.Host()+"/", lockfile.OpenTofu.Host()+"/"
	short := source.TrimPublicHost(d.Name)
	for _, s := range inv.sections() {
		if s.has(terraform+short) && s.has(tofu+short) {
			return d.Name
		}
	}
	return short
}

// has reports whether the section lists a dependency of that name.
func (s section) has(name string) bool {
	_, found := slices.BinarySearchFunc(s.dependencies, name, func(d Dependency, name string) int {
		return cmp.Compare(d.Name, name)
	})
	return found
}

// span returns the version as a cell, which is yellow and has a remark if it floats or is not locked.
func (v Version) span() screen.Span {
	switch v.Basis {
	case Unlocked:
		return screen.Span{Style: screen.Yellow, Text: "not locked"}
	case Unknown:
		return screen.Span{Style: screen.Yellow, Text: "not known"}
	case Floating:
		return screen.Span{Style: screen.Yellow, Text: cmp.Or(v.Version, "newest") + " (floats)"}
	case Installed, Recorded, Resolved:
		return screen.Span{Style: screen.Yellow, Text: v.Version + " (floats)"}
	default:
		return screen.Span{Text: text.Tagged(v.Version, v.Tag)}
	}
}

// versionCount returns how many versions are in use. One that some roots pin and others float to counts once.
func (d Dependency) versionCount() int {
	versions := slices.DeleteFunc(slices.Clone(d.Versions), Version.missing)
	return len(slices.CompactFunc(versions, func(a, b Version) bool { return a.Version == b.Version }))
}

// rootCount returns how many roots use any version of the dependency.
func (d Dependency) rootCount() int {
	var roots []string
	for _, v := range d.Versions {
		roots = append(roots, v.Roots...)
	}
	return len(text.Distinct(roots))
}
