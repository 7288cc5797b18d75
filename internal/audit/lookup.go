package audit

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// lookUp adds what registries say of a root's providers, or what they said in an earlier run.
func (a *auditor) lookUp(ctx context.Context, r *facts.Root, look Look) {
	switch {
	case a.Online == nil:
		a.recall(r)
		return
	case r.Library && look == AtHashes:
		return // no rule asks what is published for one
	}
	wanted := slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool { return len(p.Needs) == 0 && r.Whole() })
	parallel.Each(parallel.Remote, len(wanted), func(i int) {
		p := wanted[i]
		p.Published = new(facts.Published)
		err := a.lookUpProvider(ctx, r, p, look)
		if refusal, ok := errors.AsType[registry.Refusal](err); ok {
			p.Published.Refusal = &facts.Failure{Reason: refusal.Reason, Remedy: refusal.Remedy}
		} else if err != nil {
			failure := web.Explain(err)
			p.Published.Failure = &facts.Failure{Reason: failure.Reason, Remedy: failure.Remedy}
		}
	})
	if look == AtHashes {
		a.findWaysOut(ctx, r)
	}
}

func (a *auditor) lookUpProvider(ctx context.Context, r *facts.Root, p *facts.Provider, look Look) error {
	catalog, err := a.Online.Catalog(ctx, r.Engine.Name, a.disk.Path(r.Dir), p.Address)
	if err != nil {
		return err
	}
	if p.Published.Versions, err = catalog.Versions(ctx); err != nil {
		return err
	}
	p.Published.Where = catalog.Where()
	// The hashes of a version that has to go are not worth a download.
	if look < AtHashes || p.Entry == nil || p.Conflict != nil || r.Stale(p) || !slices.Contains(p.Published.Versions, p.Entry.Version) {
		return nil
	}
	inquiry, err := catalog.Inquire(ctx, p.Entry.Version, r.Platforms)
	if err == nil {
		err = inquiry.Attribute(ctx, p.Entry, r.Platforms, a.disk.Path(path.Join(r.DataDir, "providers")))
	}
	if err == nil {
		inquiry.Remember()
		p.Release = &inquiry.Release
	}
	return err
}

// recall takes a cached release only if the entry shares a hash with it.
// Otherwise it may have come from another mirror, with packages built differently, and would make a false error.
func (a *auditor) recall(r *facts.Root) {
	for _, p := range r.Providers {
		if p.Entry == nil {
			continue
		}
		v := registry.Version{Provider: p.Address, Number: p.Entry.Version}
		if known := a.recalled.Get(v, func() *release.Release { return registry.Recall(a.Cache, v) }); known != nil && known.Recognises(p.Entry.Hashes) {
			p.Release = known
		}
	}
}
