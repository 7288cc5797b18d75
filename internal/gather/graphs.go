package gather

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/download"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Graphs builds the graphs of roots, with remote modules from the network, the disk or the module lock.
type Graphs struct {
	ws      *workspace.Workspace
	finder  *discover.Finder
	fetcher *download.Fetcher // nil offline
	vetter  *vet.Vetter
	use     ModuleLockUse
	working *Graphs // of the working tree, if these are of a clean checkout; otherwise nil

	moduleLocks once.ErrMap[string, *ModuleLock] // by folder
}

// Read gives a root its graph, and the facts that follow from the graph and the lock together.
func (g *Graphs) Read(ctx context.Context, r *facts.Root) {
	if r.Engine.Source != facts.NotKnown && r.Engine.Version.LessThan(feature.FirstWithLocks) {
		r.Graph, r.Lock = new(modules.Graph), facts.Lock{Name: r.Lock.Name}
		r.Unread = &report.Gap{
			Kind: report.EngineVersion, Location: r.Locate(diag.Start(r.Lock.Name)),
			Reason: "a root on version " + r.Engine.Version.String() + ", which is older than lock files",
			Remedy: "upgrade it to 0.14 or later, or exclude it in the config file",
		}
	} else if r.Graph, r.Unread = g.build(ctx, r), nil; r.Lock.File == nil {
		r.Lock = inherit(g.ws.Tree, r.Lock, r.Graph.SourceLock)
	}
	if r.Graph.Empty && g.finder.Folder(r.Dir).TestsOnly() {
		r.Unread = &report.Gap{
			Kind: report.UnreadFile, Location: r.Locate(diag.Start(r.Lock.Name)),
			Reason: "a folder with only tests, which this release of " + r.Engine.Name.Title() +
				" takes for an empty one",
			Remedy: "add a .tf file to it, which may be empty",
		}
		r.Graph, r.Lock = new(modules.Graph), facts.Lock{Name: r.Lock.Name}
	}
	r.Derive()
	r.CommentedOut = mutedFile(g.ws.Tree, r)
	r.StateUnseen = r.Whole() && slices.ContainsFunc(r.Providers, isUnneeded) && g.StateUnseen(r)
}

func (g *Graphs) options(ctx context.Context, r *facts.Root) modules.Options {
	opts := g.offlineOptions(r)
	g.allowDownloads(ctx, r, &opts)
	return opts
}

func (g *Graphs) offlineOptions(r *facts.Root) modules.Options {
	// Only the base of a change gets this far with a damaged module lock, which then counts as empty.
	lock, _ := g.ModuleLock(r.Dir)
	opts := modules.Options{
		Engine:  r.Engine.Name,
		Version: r.Engine.Version,
		DataDir: r.DataDir,
		Getenv:  g.finder.Getenv,
		Clean:   g.finder.IsClean(),
		Lock:    lock.Content, KeepLocked: g.use == LockFirst, Hidden: g.finder.Repository(r.Dir).Hides,
	}
	if !r.Library {
		opts.Pipeline = g.finder.Pipeline(r.Dir)
	}
	return opts
}

// ModuleLock is a module lock file.
type ModuleLock struct {
	Name    string
	Target  string        // the name with any link followed
	Content *modules.Lock // nil if there is no such file
	Source  []byte
}

// ModuleLock returns the nearest module lock from dir upwards, or else the place where one belongs.
func (g *Graphs) ModuleLock(dir string) (*ModuleLock, error) {
	if g.use == LockUnread {
		return new(ModuleLock), nil
	}
	for dir = range workspace.Upward(dir, g.ws.Top(dir)) {
		if g.ws.Has(dir, filename.ModuleLock) {
			break
		}
	}
	return g.moduleLocks.Get(dir, func() (_ *ModuleLock, err error) {
		lock := &ModuleLock{Name: path.Join(dir, filename.ModuleLock)}
		target, _ := g.ws.Real(lock.Name)
		lock.Target = cmp.Or(target, lock.Name)
		lock.Source, err = g.ws.Read(lock.Name)
		if errors.Is(err, fs.ErrNotExist) {
			return lock, nil
		} else if err != nil {
			return lock, fmt.Errorf("%s: %w", g.ws.Show(lock.Name), err)
		}
		lock.Content, err = modules.ParseLock(g.ws.Show(lock.Name), lock.Source)
		if err != nil && g.finder.IsPrivate(lock.Target) {
			err = fmt.Errorf("%s: %s", g.ws.Show(lock.Name), diag.Withheld)
		}
		return lock, err
	})
}
