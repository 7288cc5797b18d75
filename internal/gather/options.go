package gather

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
)

// Options says what to read, and how. Paths are the operating system's, absolute or relative to WorkDir.
type Options struct {
	WorkDir string // absolute
	discover.Request
	ConfigFile string // empty for the nearest one
	FewRoots   bool   // most of the roots that are found will be left out; it changes only the time that a run takes

	// These are as the user wrote them, and win over the config file.
	Engine, EngineVersion    string
	Platforms, Env, VarFiles []string

	Online     bool
	Cache      cache.Dir
	ModuleLock ModuleLockUse

	Progress io.Writer            // a terminal to draw a progress bar on, or nil
	Warn     func(message string) // is told of settings that have no effect; it may be nil
}

// ModuleLockUse says where the module lock ranks among the places that a remote module can be read from.
type ModuleLockUse int

// The ranks.
const (
	LockLast   ModuleLockUse = iota // after a download, and after what init has installed
	LockFirst                       // before both
	LockUnread                      // nowhere
)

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
	s.Env, err = pipeline.ParseEnv(o.Env, os.LookupEnv)
	if err != nil {
		return s, fmt.Errorf("--env: %w", err)
	}
	if err = config.CheckVarFiles(o.VarFiles); err != nil {
		return s, fmt.Errorf("--var-file: %w", err)
	} else if len(o.VarFiles) > 0 {
		s.VarFiles = o.VarFiles
	}
	_, err = cliconfig.ReadInitArgs(os.Getenv)
	if err != nil {
		return s, err
	}
	s.Platforms, err = platform.Parse(o.Platforms)
	return s, err
}

// rerun returns the flags with which another command sees the roots as this run does.
// It gives an --env its value only if shown has the name. Without one, that flag passes on the value of the shell.
func (o Options) rerun(flags config.Settings, shown map[string]bool) facts.Rerun {
	var words []string
	if o.ConfigFile != "" {
		words = append(words, "--config", o.ConfigFile)
	}
	if flags.Engine != "" {
		words = append(words, "--engine", string(flags.Engine))
	}
	if o.EngineVersion != "" {
		words = append(words, "--engine-version", flags.EngineVersion.String())
	}
	if flags.Platforms != nil {
		words = append(words, "--platform", strings.Join(text.Strings(flags.Platforms), ","))
	}
	for _, word := range o.Env {
		if name, _, _ := strings.Cut(word, "="); !shown[name] {
			word = name
		}
		words = append(words, "--env", word)
	}
	for _, name := range o.VarFiles {
		words = append(words, "--var-file", name)
	}
	return facts.Rerun{Flags: words, AsRoots: len(o.Roots) > 0}
}
