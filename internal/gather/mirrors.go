package gather

import (
	"net/url"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
)

// findMirrors tells each provider the mirror that a remedy has to name. That needs no network.
func (g *Gatherer) findMirrors(r *facts.Root) {
	client, err := g.Session.For(r.Engine.Name)
	if err != nil {
		return // offline, a CLI config file that cannot be read is no reason to stop
	}
	for _, p := range r.Providers {
		switch method := client.OnlyMirror(p.Address); method.Kind {
		case cliconfig.FilesystemMirror:
			p.Mirror = facts.Mirror{Flag: "-fs-mirror", Location: method.Location}
		case cliconfig.NetworkMirror:
			p.Mirror.Flag = "-net-mirror"
			if address, err := url.Parse(method.Location); err == nil && strings.Trim(address.Path, "/") == "" {
				address.User, address.RawQuery = nil, "" // a report holds no credential
				p.Mirror.Location = address.String()
			}
		default:
		}
	}
}
