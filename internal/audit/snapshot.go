package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/digest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// recorder turns facts into a snapshot. That may be passed around, so no error's text goes into it: those hold paths.
type recorder struct {
	*auditor
	top      string
	checkout checkout

	// By real name, so that what is shared through a plugin cache is read once.
	packageHashes once.ErrMap[string, lockfile.Hash]
	moduleHashes  once.ErrMap[string, digest.Module]
}

// Snapshot records what this machine has selected and installed. The caller adds the label and the time.
// destination is the file that it will be written to, or nil: a change to that does not make the tree dirty.
func Snapshot(ctx context.Context, opts Options, destination fs.FileInfo) (*snapshot.Snapshot, error) {
	opts.askEverywhere, opts.installedOnly = true, true
	a, err := newAuditor(opts)
	if err != nil {
		return nil, err
	}
	rec := &recorder{auditor: a}
	s := &snapshot.Snapshot{Platform: string(platform.Host)}
	if rec.top, s.Searched, err = a.scope(); err != nil {
		return nil, err
	}
	found, err := a.run(ctx)
	if err != nil {
		return nil, err
	}
	var roots []*facts.Root
	for _, r := range found.Roots {
		if r.Library {
			s.Libraries = append(s.Libraries, workspace.Rel(rec.top, r.Dir))
		} else {
			roots = append(roots, r)
		}
	}
	if len(roots) == 0 {
		return nil, errors.New("there is no root to record, only libraries: run init in a root, or name it with --root")
	}
	rec.checkout = a.readCheckout(ctx, rec.top, destination)
	s.Commit, s.Dirty = rec.checkout.commit, rec.checkout.dirty
	s.Roots = make([]snapshot.Root, len(roots))
	a.stage(ctx, "hashes", len(roots), func(i int) { s.Roots[i] = rec.root(ctx, roots[i]) })
	return s, ctx.Err()
}

// scope returns the top of the repository that holds all the given paths, and the folders in it that are searched.
func (a *auditor) scope() (top string, searched []string, err error) {
	given := a.Paths
	if len(a.Roots) > 0 {
		given = a.Roots
	}
	names := make([]string, len(given))
	for i := range given {
		if names[i], err = a.resolve(given[i]); err != nil {
			return "", nil, err
		}
		if own := a.topOf(names[i]); top == "" || workspace.Within(own, top) {
			top = own
		}
	}
	for i, name := range names {
		if !workspace.Within(top, name) {
			return "", nil, fmt.Errorf("%s is in another repository: take a snapshot of each", given[i])
		}
		if len(a.Roots) == 0 && a.tree.IsDir(name) {
			searched = append(searched, workspace.Rel(top, name))
		}
	}
	return top, text.Distinct(searched), nil
}

func (rec *recorder) root(ctx context.Context, r *facts.Root) snapshot.Root {
	s := snapshot.Root{Path: workspace.Rel(rec.top, r.Dir), Terragrunt: r.Unit, Engine: r.Engine.Name, Lock: rec.checkout.stateOf(r.Lock)}
	switch {
	case r.Reported != nil: // whatever a version file or the config file asks for
		s.EngineVersion = r.Reported.Version.String()
	case r.Engine.Source == facts.FromFlag:
		s.EngineVersion = r.Engine.Version.String()
	default:
		s.Gaps = append(s.Gaps, fmt.Sprintf("%s gave no version", r.Engine.Name))
	}
	if r.Unread != nil || len(r.Graph.Faults) > 0 || slices.ContainsFunc(r.Graph.Gaps, func(g modules.Gap) bool { return g.Kind != modules.NotInstalled }) {
		s.Gaps = append(s.Gaps, "not all module calls could be read")
	}
	var providerErr, moduleErr error
	if s.Providers, providerErr = rec.providers(r); providerErr != nil {
		s.Gaps = append(s.Gaps, "an installed provider could not be read")
	}
	if s.Modules, moduleErr = rec.modules(ctx, r); moduleErr != nil {
		s.Gaps = append(s.Gaps, "an installed module could not be read")
	}
	return s
}

// providers returns them all, even if some package cannot be hashed.
func (rec *recorder) providers(r *facts.Root) (providers []snapshot.Provider, failed error) {
	for _, p := range r.Providers {
		s := snapshot.Provider{Address: p.Address.String()}
		if p.Entry != nil {
			s.Locked, s.Hashes = p.Entry.Version.String(), p.Entry.Hashes
		}
		if r.Reported != nil {
			if selected, ok := r.Reported.Providers[p.Address]; ok {
				s.Selected = selected.String()
			}
		}
		for _, v := range r.Installed[p.Address] {
			s.Installed = append(s.Installed, v.String())
		}
		if len(s.Installed) > 0 {
			version := s.Installed[len(s.Installed)-1]
			if r.IsInstalled(p) {
				version = s.Locked
			}
			var err error
			s.Package, err = rec.unpacked(path.Join(r.DataDir, "providers", s.Address), version)
			failed = errors.Join(failed, err)
		}
		providers = append(providers, s)
	}
	return providers, failed
}

// unpacked prefers this machine's platform. The engine's may be another, as under Rosetta or in a container.
func (rec *recorder) unpacked(providerDir, version string) (snapshot.Package, error) {
	p, dir := snapshot.Package{Version: version}, path.Join(providerDir, version)
	listing, _ := rec.tree.List(dir) // it was listed before, to find the version
	for _, entry := range listing {
		if (p.Platform == "" || entry.Name == string(platform.Host)) && rec.tree.IsDir(path.Join(dir, entry.Name)) {
			p.Platform = entry.Name
		}
	}
	target, err := rec.tree.Real(path.Join(dir, p.Platform))
	if err != nil {
		return p, err
	}
	p.Hash, err = rec.packageHashes.Get(target, func() (lockfile.Hash, error) { return lockfile.HashDir(rec.tree, target) })
	return p, err
}
