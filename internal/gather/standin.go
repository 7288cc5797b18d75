package gather

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
)

// passOverStandIn reports whether this machine's init takes a provider from a developer's own build, and gives the root
// a gap for that. Such an init installs nothing for the provider and needs no lock entry, which says nothing about an
// init anywhere else.
func (g *Gatherer) passOverStandIn(r *facts.Root, p *facts.Provider) bool {
	client, err := g.Session.As(registry.Asker{Engine: r.Engine.Name, Version: r.Engine.Version})
	if err != nil {
		return false // the look-up reports it
	}
	setting := client.StandIn(p.Address)
	if setting == "" {
		return false
	}
	failure := &diag.Diagnostic{
		Kind: diag.Unanswered,
		Message: fmt.Sprintf("%s, which init does not install here, since %s names a build of it",
			p.Address.Short(r.Engine.Name), setting),
		Hint: "run it without " + setting + ", as CI does",
	}
	if p.Entry != nil {
		p.Published = &facts.Published{LookupError: failure}
		return true
	}
	// The rules would demand a lock entry for it, so it leaves the root's providers. The graph may be shared, and is
	// copied.
	graph, need := *r.Graph, p.Requirements[0]
	graph.Gaps = slices.Clip(graph.Gaps)
	graph.AddGap(need.Module,
		diag.Gap{Kind: diag.NotFetched, Pos: need.Pos, Reason: failure.Message, Hint: failure.Hint})
	r.Graph, r.Providers = &graph,
		slices.DeleteFunc(slices.Clone(r.Providers), func(other *facts.Provider) bool { return other == p })
	return true
}
