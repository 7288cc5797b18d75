package view

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/baseline"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Affected lists the roots that a change can affect. Its exported fields are its JSON.
type Affected struct {
	Roots      []AffectedRoot `json:"roots"`
	Unsearched []report.Gap   `json:"unsearched"` // where further roots may be
}

// AffectedRoot is one root, with what a CI job needs to run it.
type AffectedRoot struct {
	Path       string          `json:"path"`
	Engine     lockfile.Engine `json:"engine"`
	Terragrunt bool            `json:"terragrunt"`
}

// AffectedSince returns the roots that the changes since the merge base with a revision can affect. It runs no engine,
// and uses no network.
func AffectedSince(ctx context.Context, g *gather.Gatherer, revision string) (*Affected, error) {
	ctx, stopGit := context.WithCancel(ctx)
	defer stopGit()
	base, err := baseline.Open(ctx, g, revision)
	if err != nil {
		return nil, err
	}
	all, err := base.Now.Prepare(base.Choose)
	if err != nil {
		return nil, err
	}
	list := &Affected{Unsearched: base.Now.Scope.Unsearched(all)}
	roots, err := base.Affected(ctx, slices.DeleteFunc(all, func(s facts.Setup) bool { return s.Library }))
	for _, r := range roots {
		list.Roots = append(list.Roots, AffectedRoot{r.Path(), r.Engine.Name, r.Kind == facts.TerragruntUnit})
	}
	return list, err
}

// Draw writes one path on each line, and nothing else, so that a shell can read them.
func (l *Affected) Draw(page *screen.Page) {
	for _, r := range l.Roots {
		page.Linef("%s", r.Path)
	}
}
