package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// recorder turns facts into a snapshot. Snapshots are shared, so it never records an error's text, which may hold this
// machine's paths.
type recorder struct {
	ws       *workspace.Workspace
	finder   *discover.Finder
	top      string
	checkout checkout

	initFlags  []pipeline.Flag
	cliConfigs once.ErrMap[lockfile.Engine, *cliconfig.Config]

	// The keys are paths with their links followed, so a package in a shared plugin cache is hashed only once.
	packageHashes once.ErrMap[string, lockfile.Hash]
	moduleHashes  once.ErrMap[string, workspace.ModuleHash]
}

// Take records what this machine has selected and installed. The caller adds the label and the time.
//
// g must have been opened with [gather.LockUnread], since a module that is only in the module lock is not installed on
// this machine. destination is the file that the snapshot will be written to, or nil. A change to that file does not
// make the tree dirty.
func Take(ctx context.Context, g *gather.Gatherer, destination fs.FileInfo) (*Snapshot, error) {
	top, searched, err := searchScope(g.Workspace, g.Request)
	if err != nil {
		return nil, err
	}
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	// The binary is asked in every root, with no cache, since a snapshot records what it says at this moment.
	found, err := g.Resolve(ctx, setups, probe.InEachRoot(g.Engines.ProbeWith("")))
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Platform: string(platform.Host), Searched: searched}
	var roots []*facts.Root
	for _, r := range found {
		if r.Library {
			s.Libraries = append(s.Libraries, workspace.Rel(top, r.Dir))
		} else {
			roots = append(roots, r)
		}
	}
	if len(roots) == 0 {
		return nil, errors.New("there is no root to record, only libraries: run init in a root, or name it with --root")
	}
	words, err := cliconfig.InitWords(os.Getenv)
	if err != nil {
		return nil, err
	}
	rec := &recorder{ws: g.Workspace, finder: g.Finder, top: top, initFlags: pipeline.Flags(words)}
	rec.checkout, err = readCheckout(ctx, rec.ws, top, destination)
	if err != nil {
		g.Warn("the snapshot has no commit, since git fails: " + err.Error())
	}
	s.Commit, s.Dirty = rec.checkout.commit, rec.checkout.dirty
	s.Roots = make([]Root, len(roots))
	return s, g.Each(ctx, "hashes", len(roots), func(i int) { s.Roots[i] = rec.root(ctx, roots[i]) })
}

// searchScope returns the top of the repository that holds all the given paths, and the folders in it that are
// searched for roots.
func searchScope(ws *workspace.Workspace, req discover.Request) (top string, searched []string, err error) {
	given := req.Given()
	names := make([]string, len(given))
	for i := range given {
		names[i], err = ws.Resolve(given[i])
		if err != nil {
			return "", nil, err
		}
		if own := ws.Top(names[i]); top == "" || workspace.Within(own, top) {
			top = own
		}
	}
	for i, name := range names {
		if !workspace.Within(top, name) {
			return "", nil, fmt.Errorf("%s is in another repository: take a snapshot of each", given[i])
		}
		if len(req.Roots) == 0 && ws.IsDir(name) {
			searched = append(searched, workspace.Rel(top, name))
		}
	}
	return top, text.Distinct(searched), nil
}

// root returns the record of one root. Whatever could not be read is left out, and named in its Gaps.
func (rec *recorder) root(ctx context.Context, r *facts.Root) Root {
	s := Root{
		Path:       workspace.Rel(rec.top, r.Dir),
		Terragrunt: r.Kind == facts.TerragruntUnit,
		Engine:     r.Engine.Name,
		Lock:       rec.checkout.lockState(r.Lock),
	}
	switch {
	// The version that the binary reports counts, whatever a version file or the config file asks for.
	case r.Reported != nil:
		s.EngineVersion = r.Reported.Version.String()
	case r.Engine.Source == facts.FromFlag:
		s.EngineVersion = r.Engine.Version.String()
	default:
		s.Gaps = append(s.Gaps, fmt.Sprintf("%s gave no version", r.Engine.Name))
	}
	if facts.MayHideCalls(r) {
		s.Gaps = append(s.Gaps, "not all module calls could be read")
	}
	var providerErr, moduleErr, configErr error
	s.Providers, providerErr = rec.providers(r)
	if providerErr != nil {
		s.Gaps = append(s.Gaps, "an installed provider could not be read")
	}
	s.Modules, moduleErr = rec.modules(ctx, r)
	if moduleErr != nil {
		s.Gaps = append(s.Gaps, "an installed module could not be read")
	}
	s.DevOverrides, configErr = rec.devOverrides(r)
	if configErr != nil {
		s.Gaps = append(s.Gaps, "the CLI config file could not be read")
	}
	s.InitArgs, s.IgnoredFiles = rec.initArgs(r.Dir), rec.ignoredFiles(r)
	return s
}

// devOverrides returns those of a root's providers that this machine runs from a developer's own build.
func (rec *recorder) devOverrides(r *facts.Root) ([]DevOverride, error) {
	engine := r.Engine.Name
	config, err := rec.cliConfigs.Get(engine, func() (*cliconfig.Config, error) { return cliconfig.Load(engine) })
	if err != nil {
		return nil, err
	}
	overrides := []DevOverride{}
	for _, p := range r.Providers {
		if setting := config.OwnBuildOf(p.Address); setting != "" {
			overrides = append(overrides, DevOverride{p.Address.String(), setting})
		}
	}
	return overrides, nil
}

// providers returns all the providers of a root, even if some package cannot be hashed.
func (rec *recorder) providers(r *facts.Root) (providers []Provider, errs error) {
	for _, p := range r.Providers {
		s := Provider{Address: p.Address.String()}
		if p.Entry != nil {
			s.Locked, s.Hashes = p.Entry.Version.String(), p.Entry.Hashes
		}
		if r.Reported != nil {
			if selected, ok := r.Reported.Providers[p.Address]; ok {
				s.Selected = selected.String()
			}
		}
		s.Installed = facts.InstalledTexts(r, p)
		if len(s.Installed) > 0 {
			version := s.Installed[len(s.Installed)-1]
			if r.IsInstalled(p) {
				version = s.Locked
			}
			var err error
			s.Package, err = rec.hashPackage(path.Join(r.DataDir, "providers", s.Address), version)
			errs = errors.Join(errs, err)
		}
		providers = append(providers, s)
	}
	return providers, errs
}

// hashPackage hashes the installed package of one version of a provider. It prefers that for this machine's platform,
// but Terraform or OpenTofu may have installed another, as it does under Rosetta or in a container.
func (rec *recorder) hashPackage(providerDir, version string) (Package, error) {
	p, dir := Package{Version: version}, path.Join(providerDir, version)
	listing, _ := rec.ws.List(dir) // the folder has been listed before, to find the version
	for _, entry := range listing {
		if (p.Platform == "" || entry.Name == string(platform.Host)) && rec.ws.IsDir(path.Join(dir, entry.Name)) {
			p.Platform = entry.Name
		}
	}
	target, err := rec.ws.Real(path.Join(dir, p.Platform))
	if err != nil {
		return p, err
	}
	p.Hash, err = rec.packageHashes.Get(target, func() (lockfile.Hash, error) {
		return lockfile.HashDir(rec.ws, target)
	})
	return p, err
}
