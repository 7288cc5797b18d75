package gather

import (
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
)

// This file adds to a root what the provider_installation block of the engine's CLI config file means for it.

// addMirrors tells each provider the mirror that a remedy has to name. That needs no network.
func (ps *Providers) addMirrors(r *facts.Root) {
	client, err := ps.run.Session.For(r.Engine.Name)
	if err != nil {
		return // offline, a CLI config file that cannot be read is no reason to stop
	}
	for _, p := range r.Providers {
		switch method := client.OnlyMirror(p.Address); method.Kind {
		case cliconfig.FilesystemMirror:
			p.Mirror = facts.Mirror{Flag: "-fs-mirror", Location: method.Location}
		case cliconfig.NetworkMirror:
			p.Mirror = facts.Mirror{Flag: "-net-mirror", Location: withoutCredentials(method.Location)}
		default:
		}
	}
}

// withoutCredentials returns a mirror's URL as a report may show it. It is "" for a URL with a path, since some mirrors
// have their token there.
func withoutCredentials(location string) string {
	address, err := url.Parse(location)
	if err != nil || strings.Trim(address.Path, "/") != "" {
		return ""
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

// skipDevOverrides returns those of some providers that this machine's init installs. For each that it takes from a
// developer's own build instead, the root gets a gap. Such an init needs no lock entry for the provider, which says
// nothing about an init anywhere else.
func (ps *Providers) skipDevOverrides(r *facts.Root, providers []*facts.Provider) (installed []*facts.Provider) {
	client, err := ps.run.Session.ClientFor(registry.Program{Engine: r.Engine.Name, Version: r.Engine.Version})
	if err != nil {
		return providers // the look-up reports it
	}
	for _, p := range providers {
		if setting := client.DevOverride(p.Address); setting != "" {
			addDevOverrideGap(r, p, setting)
		} else {
			installed = append(installed, p)
		}
	}
	return installed
}

// addDevOverrideGap records in a root that a provider was not checked, since a setting names a local build of it.
func addDevOverrideGap(r *facts.Root, p *facts.Provider, setting string) {
	hint := "run it without " + setting + ", as CI does"
	skipped := diag.Unanswered.Errorf(hint,
		"%s, which init does not install here, since %s names a build of it", p.Address.Short(r.Engine.Name), setting)
	if p.Entry != nil {
		p.Published = &facts.Published{LookupError: skipped}
		return
	}
	// The rules would ask for a lock entry, so the provider leaves the root. The graph may be shared, and is copied.
	graph := *r.Graph
	graph.Gaps = slices.Clip(graph.Gaps)
	first := p.Requirements[0]
	graph.AddGap(first.Module, diag.Gap{Kind: diag.NotFetched, Pos: first.Pos, Reason: skipped.Message, Hint: hint})
	r.Graph = &graph
	r.Providers = slices.DeleteFunc(r.Providers, func(other *facts.Provider) bool { return other == p })
}
