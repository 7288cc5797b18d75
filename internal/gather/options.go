package gather

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Options says what to read, and how. Paths are the operating system's, absolute or relative to WorkDir.
type Options struct {
	WorkDir string // absolute
	discover.Request
	ConfigFile string // empty for the nearest one

	// ParseLazily has discovery parse only the files that may tell what a folder is. That changes no result, and saves
	// time where the roots that are found will not be audited.
	ParseLazily bool

	// OneVersion says that no commit and no draft will be read beside the working tree. That changes no result, and
	// saves memory.
	OneVersion bool

	// These are as the user wrote them, and win over the config file.
	Engine        string
	EngineVersion string
	Platforms     []string
	Env           []string
	VarFiles      []string
	Lockfile      string

	// SkipsIgnoredLocks leaves out a lock file that git ignores where the pipeline runs a plain init, since CI then
	// starts with none. Commands that are about this machine, or that write, have to see that file.
	SkipsIgnoredLocks bool

	Online     bool
	Cache      cache.Dir
	ModuleLock ModuleLockUse

	// KeepsPackages keeps every file of each module that is downloaded, so that it can be installed.
	KeepsPackages bool

	Progress io.Writer            // a terminal to draw a progress bar on, or nil
	Warn     func(message string) // is told of settings that have no effect; it may be nil
}

// ModuleLockUse says where the module lock ranks among the places that a remote module can be read from.
type ModuleLockUse int

// The ranks.
const (
	// LockLast puts it after a download, and after what init has installed. In a root whose pipeline installs from it,
	// it also says which module is downloaded.
	LockLast      ModuleLockUse = iota
	LockRenewed                 // as LockLast, but a download is always what the call resolves to now
	LockFirst                   // before both
	LockUnread                  // nowhere
	LockInstalled               // it binds in every root, and graphs are built to be installed
)

// settings checks the options, and returns those that take the place of settings in the config file.
func (o Options) settings() (s config.Settings, err error) {
	if len(o.Paths) > 0 && len(o.Roots) > 0 {
		return s, errors.New("give either --root or PATH, and repeat --root for each folder")
	}
	if o.Engine != "" {
		s.Engine, err = config.ParseEngine(o.Engine)
		if err != nil {
			return s, err
		}
	}
	if o.EngineVersion != "" {
		s.EngineVersion, err = config.ParseEngineVersion(o.EngineVersion)
		if err != nil {
			return s, fmt.Errorf("--engine-version: %w", err)
		}
	}
	if o.Lockfile != "" {
		s.Lockfile, err = text.Choose("lockfile", o.Lockfile, config.LockModes)
		if err != nil {
			return s, err
		}
	}
	s.Env, err = pipeline.ParseEnv(o.Env, os.LookupEnv)
	if err != nil {
		return s, fmt.Errorf("--env: %w", err)
	}
	if err = config.CheckVarFiles(o.VarFiles); err != nil {
		return s, fmt.Errorf("--var-file: %w", err)
	}
	if len(o.VarFiles) > 0 {
		s.VarFiles = o.VarFiles
	}
	_, err = cliconfig.ReadInitArgs(os.Getenv)
	if err != nil {
		return s, err
	}
	s.Platforms, err = platform.Parse(o.Platforms)
	return s, err
}

// openWorkspace returns the files as they are seen from the working directory. It can ask git until ctx ends.
func (o Options) openWorkspace(ctx context.Context, fsys fs.FS) (*workspace.Workspace, error) {
	ws, err := workspace.At(fsys, o.WorkDir)
	if err == nil {
		ws.TrustGit(discover.NewGit(ctx, ws).Tracks)
	}
	return ws, err
}

// loadConfig reads the config file that the options name, or else the nearest one above the first of the given paths.
func (o Options) loadConfig(ws *workspace.Workspace) (*config.Config, error) {
	return config.Load(ws, o.ConfigFile, ws.Nearest(o.Given()[0]), rules.Names())
}
