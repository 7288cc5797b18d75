package gather

import (
	"context"
	"errors"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/modules"
)

// allowDownloads lets a root's graph fetch remote modules, if the run is online.
func (g *Graphs) allowDownloads(ctx context.Context, r *facts.Root, opts *modules.Options) {
	if g.fetcher == nil {
		return
	}
	fetchAs := func(terragrunt bool) func(written, version string) modules.Download {
		return func(written, version string) modules.Download {
			s, _ := source.Parse(written, r.Engine.Name) // the graph asks only for sources that have parsed
			return outcome(g.fetcher.FetchFor(ctx, g.caller(r, s, terragrunt), s, version))
		}
	}
	opts.Fetch, opts.FetchRoot = fetchAs(false), fetchAs(true)
	opts.Bars = func(s source.Ref) bool { return g.vetter.Bars(r, s) }
}

// caller returns the program that would download a source for a root.
func (g *Graphs) caller(r *facts.Root, s source.Source, terragrunt bool) download.Caller {
	host, _, _ := strings.Cut(s.Address, "/")
	by := download.Caller{Asker: g.asker(r, host), Dir: g.ws.Disk.Path(r.Dir)}
	by.Terragrunt = terragrunt
	return by
}

// asker returns the engine that would look up an address at a host for a root.
func (g *Graphs) asker(r *facts.Root, host string) registry.Asker {
	a := registry.Asker{Engine: r.Engine.Name, Version: r.Engine.Version}
	if host == registry.GenericHost {
		a.Backend = g.backendHost(r)
	}
	return a
}

func outcome(m download.Module, err error) modules.Download {
	if errors.Is(err, download.ErrUnsupported) {
		return modules.Download{}
	}
	return modules.Download{
		Files: m.Files, Dir: m.Dir, Version: m.Version, Commit: m.Commit, Hash: string(m.Hash), Err: err,
	}
}
