// Package download fetches remote modules as init would in a clean checkout.
//
// A module is untrusted, so no archive is unpacked on the disk: its configuration is kept in memory, and the rest is hashed.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/workspace/digest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Module is what a source resolved to.
type Module struct {
	Files   fs.FS  // the whole package
	Dir     string // the module's folder in Files
	Version string // set for a module from a registry
	Commit  string // set for a module from a git repository
	Hash    digest.Module
}

// Refusal is the error for a source on which init would surely fail. After any other error, init might still succeed.
type Refusal struct {
	Message, Hint string
	OfChecksum    bool
}

func (r *Refusal) Error() string { return r.Message }

// ErrUnsupported is the error for a source that needs a cloud's SDK, or a program other than git.
var ErrUnsupported = errors.New("lockaudit does not download such sources")

// Fetcher downloads each package once. It is safe for concurrent use.
type Fetcher struct {
	session  *registry.Session
	packages once.ErrMap[source.Source, Module]
	clones   parallel.Slots
	gitHosts web.Hosts
}

const (
	clonesAtOnce = 6
	maxHops      = 10
)

// NewFetcher returns a Fetcher that shares a session's connections.
func NewFetcher(session *registry.Session) *Fetcher {
	return &Fetcher{session: session, clones: make(parallel.Slots, clonesAtOnce)}
}

// Fetch downloads the module at a remote source. allowed is the call's version constraint, which must be valid or empty.
func (f *Fetcher) Fetch(ctx context.Context, engine lockfile.Engine, s source.Source, allowed string) (Module, error) {
	if s.Kind != source.Registry {
		return f.remote(ctx, s, trail{})
	}
	version, err := f.choose(ctx, engine, s, allowed)
	if err != nil {
		return Module{}, err
	}
	client, _ := f.session.For(engine)                                       // choose has already got this client
	location, err := client.ModuleLocation(ctx, s.Address, version.String()) // without a leading v, even if listed with one
	if err != nil {
		return Module{}, err
	}
	_, name, _ := strings.Cut(s.Address, "/")
	m, err := f.follow(ctx, location, s.Subdir, trail{what: name + " " + version.String()})
	m.Version = version.String()
	return m, err
}

// Versions returns the published versions of a registry module, the oldest first.
func (f *Fetcher) Versions(ctx context.Context, engine lockfile.Engine, s source.Source) ([]*goversion.Version, error) {
	client, err := f.session.For(engine)
	if err != nil {
		return nil, err
	}
	listed, err := client.ModuleVersions(ctx, s.Address)
	var versions []*goversion.Version
	for _, written := range listed {
		if v, err := goversion.NewVersion(written); err == nil {
			versions = append(versions, v)
		}
	}
	slices.SortStableFunc(versions, (*goversion.Version).Compare)
	return versions, err
}

func (f *Fetcher) choose(ctx context.Context, engine lockfile.Engine, s source.Source, allowed string) (*goversion.Version, error) {
	versions, err := f.Versions(ctx, engine, s)
	if err != nil {
		return nil, err
	} else if len(versions) == 0 {
		return nil, &Refusal{Message: "its registry has no such module", Hint: "correct the source, or supply a token that can see it"}
	}
	c, _ := constraint.Parse(constraint.ForModules(engine == lockfile.OpenTofu), allowed)
	for _, v := range slices.Backward(versions) {
		if c == nil && v.Prerelease() == "" || c != nil && c.Selects(v) {
			return v, nil
		}
	}
	refusal := &Refusal{Message: "no published version satisfies " + allowed, Hint: fmt.Sprintf("name a published one: the newest is %s", versions[len(versions)-1])}
	if c == nil {
		refusal.Message = "only pre-releases are published"
	}
	return nil, refusal
}

// trail records how servers have led from the source that the user wrote to the current one.
type trail struct {
	what string // the module as the user knows it; a URL that a server hands out may hold a secret, so it is not shown
	hops int
}

// follow fetches the source that a server has pointed to.
func (f *Fetcher) follow(ctx context.Context, location, subdir string, t trail) (Module, error) {
	s, err := source.ParseRemote(location)
	if err != nil || s.Kind == source.File || t.hops > maxHops {
		return Module{}, web.Failf(web.TellOwner, "the server of %s points to a source that cannot be followed", t.what)
	}
	s.Subdir = path.Join(s.Subdir, subdir)
	return f.remote(ctx, s, trail{t.what, t.hops + 1})
}

func (f *Fetcher) remote(ctx context.Context, s source.Source, t trail) (Module, error) {
	t.what = cmp.Or(t.what, "the module "+source.Redact(s.Address))
	if s.Kind == source.HTTP && s.Archive() == "" {
		location, err := f.pointer(ctx, s, t.what)
		if err != nil {
			return Module{}, err
		}
		return f.follow(ctx, location, s.Subdir, t)
	}
	whole := s.Normal()
	whole.Subdir = ""
	m, err := f.packages.Get(whole, func() (Module, error) {
		switch s.Kind {
		case source.Git:
			return f.clone(ctx, s)
		case source.HTTP, source.File:
			return f.archive(ctx, s, t.what)
		default:
			return Module{}, ErrUnsupported
		}
	})
	if err == nil {
		m.Dir, err = subfolder(m.Files, s.Subdir)
	}
	return m, err
}

// subfolder finds a source's subdirectory, which may be a glob pattern.
// Sources use a pattern to get past the single top folder of a release's archive.
func subfolder(files fs.FS, subdir string) (string, error) {
	dir := path.Join(".", subdir)
	matches, _ := fs.Glob(files, dir) // a bad pattern matches nothing
	if _, err := fs.Stat(files, dir); err == nil {
		return dir, nil
	} else if len(matches) == 1 {
		return matches[0], nil
	}
	return "", &Refusal{Message: fmt.Sprintf("the package has no single folder %s", subdir), Hint: "correct what follows // in the source, or call a version that has it"}
}
