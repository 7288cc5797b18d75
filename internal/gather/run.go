package gather

import (
	"context"
	"os"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Run is what all the gatherers of one command share, whichever version of the files each of them reads.
type Run struct {
	Request  discover.Request
	Flags    config.Settings   // from the options; they win over the config file
	Session  *registry.Session // its Web is nil offline
	Progress *screen.Progress

	opts    Options
	git     *discover.Git
	units   terragrunt.Shared
	fetcher *download.Fetcher // nil offline
}

// newRun makes the parts that all gatherers share. It makes a web client only if the options allow the network.
func newRun(ctx context.Context, ws *workspace.Workspace, opts Options, flags config.Settings) *Run {
	r := &Run{
		Request: opts.Request,
		Flags:   flags,
		Session: &registry.Session{Cache: opts.Cache},
		opts:    opts,
		git:     discover.NewGit(ctx, ws),
		units:   terragrunt.Shared{OneVersion: opts.OneVersion},
	}
	if opts.Progress != nil {
		r.Progress = screen.NewProgress(opts.Progress)
	}
	if opts.Online {
		r.Session.Web = web.NewClient(r.Progress)
		r.fetcher = download.NewFetcher(r.Session, opts.KeepsPackages)
	}
	return r
}

// Close closes the connections to registries, and the files of downloaded modules.
func (r *Run) Close() {
	r.Session.Web.Close()
	r.fetcher.Close()
}

// Warn tells the user of something that does not stop the run.
func (r *Run) Warn(message string) {
	if r.opts.Warn != nil {
		r.opts.Warn(message)
	}
}

// Each calls work for each index below count, in parallel, and shows its progress under a label.
// It fails only if ctx ends.
func (r *Run) Each(ctx context.Context, label string, count int, work func(i int)) error {
	workers := parallel.Local()
	if r.opts.Online {
		workers = parallel.Remote
	}
	r.Progress.Begin(label, count)
	defer r.Progress.End()
	parallel.Each(workers, count, func(i int) {
		if ctx.Err() == nil {
			work(i)
			r.Progress.Step()
		}
	})
	return context.Cause(ctx)
}

// Map is [Run.Each] for a step that gives one result for each input. The results are in the order of the inputs.
func Map[In, Out any](ctx context.Context, r *Run, label string, inputs []In, step func(In) Out) ([]Out, error) {
	results := make([]Out, len(inputs))
	if err := r.Each(ctx, label, len(inputs), func(i int) { results[i] = step(inputs[i]) }); err != nil {
		return nil, err
	}
	return results, nil
}

// discoverySettings returns what the flags and a view's config file tell discovery.
func (r *Run) discoverySettings(v view) discover.Settings {
	args, _ := cliconfig.ReadInitArgs(os.Getenv) // Open has checked them
	settings := discover.Settings{
		Git:         r.git,
		Units:       &r.units,
		Commit:      v.commit,
		Tops:        r.Request.Tops(v.ws),
		Excludes:    v.config.Excludes,
		Role:        func(dir string) pipeline.Role { return v.config.For(dir).Role },
		Inputs:      func(dir string) pipeline.Inputs { return r.Flags.Inputs.Or(v.config.For(dir).Inputs) },
		StandIns:    v.config.StandIns(),
		Args:        args,
		WasPrivate:  func(string) bool { return false },
		Getenv:      os.LookupEnv,
		ParseLazily: r.opts.ParseLazily,
	}
	if v.clean != nil {
		settings.Clean = true
		settings.Getenv = lookUpWithoutVariables
	}
	if v.override != nil {
		v.override(&settings)
	}
	return settings
}

// newVetter returns a vetter for the policy in a view's config file.
func (r *Run) newVetter(v view, downloads *Downloads) *vet.Vetter {
	dates := &registry.ReleaseDates{Web: r.Session.Web, Cache: r.opts.Cache}
	return vet.New(v.ws, v.config, dates, downloads.tagsOf, time.Now())
}
