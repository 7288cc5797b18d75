package mirror

import (
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// The further statuses of a package.
const (
	Present install.Status = "present"
	Fetched install.Status = "fetched"

	// Only a run that changes nothing ends with one of these.
	Missing  install.Status = "missing"
	Damaged  install.Status = "damaged"
	Unlisted install.Status = "unlisted" // its zip is there, and the index files do not lead to it
)

var pendingStatuses = []install.Status{Missing, Damaged, Unlisted}

// Result is what has become of each package.
type Result struct {
	Dir         string      `json:"dir"`
	Packed      bool        `json:"packed"`
	Check       bool        `json:"check"`
	DryRun      bool        `json:"dry_run"`
	Packages    []Package   `json:"packages"`
	Removed     []Release   `json:"removed"`
	Diagnostics install.Log `json:"diagnostics"`

	roots int
	next  string // the command that uses the mirror, or ""
}

// Release is one version of a provider.
type Release struct {
	Provider string `json:"provider"`
	Version  string `json:"version"`

	name string // for the table
}

// Package is a release for one platform, with the roots whose lock files have it.
type Package struct {
	Release
	Platform platform.Platform `json:"platform"`
	Status   install.Status    `json:"status"`
	Roots    []string          `json:"roots"`
}

func (r *run) result(l *locks) *Result {
	result := &Result{
		Dir: r.Shown, Packed: r.Packed, Check: r.Check, DryRun: r.DryRun,
		Packages: []Package{}, Removed: []Release{}, roots: len(l.roots),
	}
	engine := lockfile.Terraform
	if len(l.roots) > 0 {
		engine = l.roots[0].Engine.Name
	}
	describe := func(v registry.Version) Release {
		return Release{v.Provider.String(), v.Number.String(), v.Provider.Short(engine) + " " + v.Number.String()}
	}
	log := r.log
	for _, j := range r.jobs {
		p := Package{Release: describe(j.Version), Platform: j.Platform, Status: j.status, Roots: j.roots}
		for _, entry := range j.locks {
			if r.Check && j.isPending() {
				log.Add(install.Refused, entry.Root, report.Location{}, j.whyPending(), checkRemedy)
			}
		}
		result.Packages = append(result.Packages, p)
		log = append(log, j.log...)
	}
	for _, v := range r.removed {
		result.Removed = append(result.Removed, describe(v))
	}
	result.Diagnostics = log.Merged()
	if !r.Packed && result.count(Fetched) > 0 && len(log) == 0 {
		result.next = string(engine) + " init -lockfile=readonly " + render.ShellFlag("-plugin-dir", r.Dir)
	}
	return result
}

// whyPending says what a check has against a package.
func (j *job) whyPending() string {
	switch j.status {
	case Missing:
		return "the mirror lacks " + j.String()
	case Unlisted:
		return "the mirror's index files do not lead to " + j.String()
	default:
		return "the mirror's package of " + j.String() + " " + j.damage
	}
}

const checkRemedy = "run the same command without --check, where the registry can be reached"

func (r *Result) count(status install.Status) (n int) {
	for _, p := range r.Packages {
		if p.Status == status {
			n++
		}
	}
	return n
}

// Draw lists the changes, and then the diagnostics and a summary.
func (r *Result) Draw(page *screen.Page) {
	verbs, removed := map[install.Status]string{Fetched: "fetched"}, "removed"
	if r.DryRun {
		verbs = map[install.Status]string{Missing: "would fetch", Damaged: "would fetch again", Unlisted: "would list"}
		removed = "would remove"
	}
	var lines []screen.Row
	for _, p := range r.Packages {
		if verb := verbs[p.Status]; verb != "" {
			lines = append(lines, screen.Row{
				{Text: fmt.Sprintf("%s %s for %s", verb, p.name, p.Platform)}, edit.InRoots(p.Roots),
			})
		}
	}
	edit.DrawChanges(page, lines, func(line screen.Row) { page.Wrap("  ", line...) })
	edit.DrawChanges(page, r.Removed, func(gone Release) {
		page.Wrapf("%s %s, which no lock file has", removed, gone.name)
	})
	r.Diagnostics.Draw(page)
	page.Prose(screen.Span{Style: screen.Bold, Text: r.summary()})
	if r.next != "" {
		page.Next(r.next, "in each root")
	}
}

// summary counts the packages by what has become of them.
func (r *Result) summary() string {
	if r.roots == 0 {
		return "There is no root to mirror providers for, only libraries (--root takes a folder as a root)."
	}
	parts := []string{fmt.Sprintf("%d present", r.count(Present))}
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(r.count(Fetched), "fetched")
	for _, status := range pendingStatuses {
		add(r.count(status), string(status))
	}
	add(r.count(install.Unwritten)+r.count(install.Refused)+r.count(install.Unanswered), "not mirrored")
	summary := fmt.Sprintf("%s for %s in %s: %s.",
		text.Count(len(r.Packages), "package"), text.Count(r.roots, "root"), r.Dir, strings.Join(parts, ", "))
	switch {
	case r.DryRun:
		return summary + " Nothing was changed (dry run)."
	case len(r.Removed) > 0:
		return summary + " Removed " + text.Count(len(r.Removed), "release") + "."
	}
	return summary
}
