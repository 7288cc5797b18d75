package gather

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// Downloads fetches remote modules and lists their versions, as the program that runs a root would.
// It must be used only in a run that is online.
type Downloads struct {
	ws       *workspace.Workspace
	fetcher  *download.Fetcher
	backends backends

	warn   func(message string)
	warned once.Map[string, struct{}] // by the origin of a module
}

// Versions returns the published versions of the registry module that a call leads to, the oldest first.
func (d *Downloads) Versions(ctx context.Context, r *facts.Root, call *modules.Call) ([]*goversion.Version, error) {
	called := call.Source.Actual()
	return d.fetcher.Versions(ctx, d.caller(r.Setup, called, call.AsRoot), called)
}

// Refs returns the branches and tags of the git repository that a call leads to.
func (d *Downloads) Refs(ctx context.Context, r *facts.Root, call *modules.Call) (*git.Refs, error) {
	called := call.Source.Actual()
	return d.fetcher.Refs(ctx, d.caller(r.Setup, called, call.AsRoot), called)
}

// tagsOf returns the tags that name the commit which a git call was downloaded at. It is a [vet.Tags].
func (d *Downloads) tagsOf(ctx context.Context, r *facts.Root, call *modules.Call) []string {
	refs, err := d.Refs(ctx, r, call)
	if err != nil {
		return nil // the version then stays a gap
	}
	isElsewhere := func(tag string) bool { return refs.Tags[tag] != call.Target.Package.Commit }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(refs.Tags)), isElsewhere)
}

// fetchFor returns the function with which a root's graph downloads modules, as its engine or as Terragrunt would.
func (d *Downloads) fetchFor(
	ctx context.Context, s facts.Setup, byTerragrunt bool,
) func(written, version string) modules.Download {
	return func(written, version string) modules.Download {
		called, _ := source.Parse(written, s.Engine.Name) // the graph asks only for sources that have parsed
		return asDownload(d.fetcher.FetchFor(ctx, d.caller(s, called, byTerragrunt), called, version))
	}
}

// fetchRecordedFor returns the function with which a root's graph downloads what the module lock records.
func (d *Downloads) fetchRecordedFor(
	ctx context.Context, s facts.Setup,
) func(written string, record *modules.Package) modules.Download {
	return func(written string, record *modules.Package) modules.Download {
		called, _ := source.Parse(written, s.Engine.Name) // the graph asks only for sources that have parsed
		want := download.Record{Version: record.Version, Commit: record.Commit, Hash: workspace.ModuleHash(record.Hash)}
		m, err := d.fetcher.FetchRecorded(ctx, d.caller(s, called, false), called, want)
		if m.HasCredentials {
			d.warnOfCredentials(called)
		}
		return asDownload(m, err)
	}
}

// warnOfCredentials says once that a module is not cached, since a pipeline may count on the cache in an outage.
func (d *Downloads) warnOfCredentials(called source.Source) {
	d.warned.Get(called.Origin(), func() struct{} {
		d.warn(called.Origin() + " is not kept in the cache, since its configuration seems to hold credentials")
		return struct{}{}
	})
}

// asDownload converts what the fetcher returns to the form that a graph takes.
func asDownload(m download.Module, err error) modules.Download {
	if errors.Is(err, download.ErrUnsupported) {
		return modules.Download{}
	}
	return modules.Download{
		Files:   m.Files,
		Dir:     m.Dir,
		Version: m.Version,
		Commit:  m.Commit,
		Hash:    string(m.Hash),
		Archive: m.Archive,
		Pin:     m.Pin,
		Tags:    m.Tags,
		Err:     err,
	}
}

// caller describes the program that would download a source for a root.
func (d *Downloads) caller(s facts.Setup, called source.Source, byTerragrunt bool) download.Caller {
	host, _, _ := strings.Cut(called.Address, "/")
	caller := download.Caller{Program: d.backends.askerAt(s, host), Dir: d.ws.Disk.Path(s.Dir)}
	caller.Terragrunt = byTerragrunt
	return caller
}
