package view

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Published says which of the published versions of a provider or an engine some constraints admit.
type Published struct {
	Subject string   `json:"subject"`
	Admits  []string `json:"admits"`         // the oldest first
	Lowest  string   `json:"min_required"`   // empty if no version is admitted
	Highest string   `json:"latest_allowed"` // what init -upgrade, or a version manager, would select
	Newest  string   `json:"newest"`         // the newest release, whether or not it is admitted

	count int
}

// PublishedOf compares published versions with constraints. The versions must be sorted, the oldest first.
func PublishedOf(subject string, versions []constraint.Version, set constraint.Set) *Published {
	p := &Published{Subject: subject, count: len(versions)}
	if newest, ok := constraint.Set(nil).Newest(versions); ok {
		p.Newest = newest.String()
	}
	for _, v := range versions {
		if set.Admits(v) {
			p.Admits, p.Highest = append(p.Admits, v.String()), v.String()
			p.Lowest = p.Admits[0]
		}
	}
	return p
}

const versionsPerLine = 10

func (p *Published) draw(page *screen.Page) {
	page.Break()
	page.Linef("It admits %d of the %s of %s. The newest release is %s.",
		len(p.Admits), text.Count(p.count, "published version"), p.Subject, cmp.Or(p.Newest, "not out yet"))
	for line := range slices.Chunk(p.Admits, versionsPerLine) {
		page.Linef("  %s", text.Join(line))
	}
	if p.Highest != "" {
		page.Linef("init -upgrade would select %s.", p.Highest)
	}
}

// rows labels the versions in the terms of version managers for Terraform or OpenTofu, and in those of init for a
// provider.
func (p *Published) rows(ofEngine bool) []screen.Row {
	or := func(version string) string { return cmp.Or(version, "none") }
	if ofEngine {
		return []screen.Row{
			screen.Cells("min-required", or(p.Lowest)), screen.Cells("latest-allowed", or(p.Highest)),
			screen.Cells("newest", or(p.Newest)),
		}
	}
	return []screen.Row{screen.Cells("init -upgrade", or(p.Highest)), screen.Cells("newest", or(p.Newest))}
}
