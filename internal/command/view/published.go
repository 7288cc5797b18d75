package view

import (
	"cmp"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Published says which of the published versions of a provider or an engine some constraints admit.
type Published struct {
	Subject string   `json:"subject"`
	Admits  []string `json:"admits"`         // the oldest first
	Lowest  string   `json:"min_required"`   // empty if no version will do
	Highest string   `json:"latest_allowed"` // what init -upgrade, or a version manager, would select
	Newest  string   `json:"newest"`         // the newest release, whether or not it is admitted

	TooOld *TooOld `json:"too_old,omitempty"` // only for an engine whose Lowest is not the first of Admits

	count int // how many versions are published
}

// PublishedOf compares published versions with constraints. The versions must be sorted, the oldest first.
func PublishedOf(subject string, versions []constraint.Version, set constraint.Set) *Published {
	p := &Published{Subject: subject, count: len(versions)}
	if newest, ok := constraint.Set(nil).Newest(versions); ok {
		p.Newest = newest.String()
	}
	for _, v := range versions {
		if set.Admits(v) {
			p.Admits = append(p.Admits, v.String())
		}
	}
	if len(p.Admits) > 0 {
		p.Lowest, p.Highest = p.Admits[0], p.Admits[len(p.Admits)-1]
	}
	return p
}

// tooOld returns why the oldest admitted releases will not do, or the zero value. p may be nil.
func (p *Published) tooOld() TooOld {
	if p == nil || p.TooOld == nil {
		return TooOld{}
	}
	return *p.TooOld
}

// draw lists the admitted versions, and says which of them init -upgrade would select.
func (p *Published) draw(page *screen.Page) {
	page.Break()
	page.Prose(screen.Span{Text: fmt.Sprintf("It admits %d of the %s of %s. The newest release is %s.",
		len(p.Admits), text.Count(p.count, "published version"), p.Subject, cmp.Or(p.Newest, "not out yet"))})
	if len(p.Admits) > 0 {
		page.Wrap("  ", screen.Span{Text: "  " + text.Join(p.Admits)})
	}
	if p.Highest != "" {
		page.Linef("init -upgrade would select %s.", p.Highest)
	}
}

// rows returns the last rows of a diagram of why. For an engine they have the labels that version managers use, and for
// a provider those of init.
func (p *Published) rows(ofEngine bool) []screen.Row {
	orNone := func(version string) string { return cmp.Or(version, "none") }
	if ofEngine {
		return []screen.Row{
			screen.Cells("min-required", orNone(p.Lowest)),
			screen.Cells("latest-allowed", orNone(p.Highest)),
			screen.Cells("newest", orNone(p.Newest)),
		}
	}
	return []screen.Row{screen.Cells("init -upgrade", orNone(p.Highest)), screen.Cells("newest", orNone(p.Newest))}
}
