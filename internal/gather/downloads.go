package gather

import (
	"context"
	"errors"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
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
	vetter   *vet.Vetter

	warn   func(message string)
	warned once.Map[string, struct{}] // by the origin of a module

	expected once.Map[string, *constraint.Version] // by the address of a module
}

// Expect announces a search of the releases of a call's module, from one of them on, so that the first download from
// its repository takes them all along. The first announcement for a module counts.
func (d *Downloads) Expect(call *modules.Call, oldest constraint.Version) {
	d.expected.Get(call.Source.Actual().Address, func() *constraint.Version { return &oldest })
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
	var tags []string
	for tag, commit := range refs.Tags {
		if commit == call.Target.Package.Commit {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return tags
}

// fetchFor returns the function with which a root's graph downloads modules. With a unit's source, it downloads that as
// Terragrunt would, and with nil as the engine would.
func (d *Downloads) fetchFor(
	ctx context.Context, s facts.Setup, ofUnit *terragrunt.Source,
) func(written, version string) modules.Download {
	return func(written, version string) modules.Download {
		called, _ := source.Parse(written, s.Engine.Name) // the graph asks only for sources that have parsed
		by := d.caller(s, called, ofUnit != nil)
		by.VersionAsWritten = ofUnit != nil && ofUnit.VersionPos == diag.Span{}
		return asDownload(d.fetcher.FetchFor(ctx, by, called, version))
	}
}

// deprecations returns the value of [facts.Root.Deprecations], which is nil offline.
func (d *Downloads) deprecations(ctx context.Context, r *facts.Root) map[*modules.Call]string {
	if !r.Online {
		return nil
	}
	var found map[*modules.Call]string
	for _, call := range r.Calls {
		if call.Target == nil || call.Target.Package.From != modules.Downloaded {
			continue // the policy may forbid asking
		}
		if words := d.Deprecation(ctx, r, call.Call, call.Target.Package.Version); words != "" {
			if found == nil {
				found = map[*modules.Call]string{}
			}
			found[call.Call] = words
		}
	}
	return found
}

// Deprecation returns a registry's own words if it has deprecated a version of the module that a call leads to, and
// otherwise "". It returns none for a private source, which those words may name.
func (d *Downloads) Deprecation(ctx context.Context, r *facts.Root, call *modules.Call, version string) string {
	if !call.Source.Kind.HasVersions() || call.Source.IsPrivate() {
		return ""
	}
	called := call.Source.Actual()
	return d.fetcher.Deprecation(ctx, d.caller(r.Setup, called, call.AsRoot), called, version)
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
	if lack, ok := errors.AsType[download.SetUpError](err); ok { // a job that has a record need not have a cloud's keys
		if lack.NoEngine {
			err = nil // no look-up has failed
		}
		return modules.Download{Err: err, Fallback: lack.Diagnostic}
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
	caller.Terragrunt, caller.Denies = byTerragrunt, d.vetter.DeniesModule
	caller.Expects, _ = d.expected.Peek(called.Address)
	if file := s.VersionFile; file != nil && file.Request == facts.ExactVersion {
		caller.Installed = file.Version()
	} else if s.Engine.Source == facts.FromBinary {
		caller.Installed = s.Engine.Version
	}
	return caller
}
