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
func (l *Providers) addMirrors(r *facts.Root) {
	client, err := l.run.Session.For(r.Engine.Name)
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

// setAsideDevBuild reports whether this machine's init takes a provider from a developer's own build, and then gives
// the root a gap for it. Such an init installs nothing for the provider and needs no lock entry, which says nothing
// about an init anywhere else.
func (l *Providers) setAsideDevBuild(r *facts.Root, p *facts.Provider) bool {
	client, err := l.run.Session.As(registry.Asker{Engine: r.Engine.Name, Version: r.Engine.Version})
	if err != nil {
		return false // the look-up reports it
	}
	setting := client.StandIn(p.Address)
	if setting == "" {
		return false
	}
	skipped := diag.Unanswered.Errorf("run it without "+setting+", as CI does",
		"%s, which init does not install here, since %s names a build of it", p.Address.Short(r.Engine.Name), setting)
	if p.Entry != nil {
		p.Published = &facts.Published{LookupError: skipped}
		return true
	}
	// The rules would ask for a lock entry, so the provider leaves the root. The graph may be shared, and is copied.
	graph, first := *r.Graph, p.Requirements[0]
	graph.Gaps = slices.Clip(graph.Gaps)
	gap := diag.Gap{Kind: diag.NotFetched, Pos: first.Pos, Reason: skipped.Message, Hint: skipped.Hint}
	graph.AddGap(first.Module, gap)
	r.Graph = &graph
	r.Providers = slices.DeleteFunc(r.Providers, func(other *facts.Provider) bool { return other == p })
	return true
}
