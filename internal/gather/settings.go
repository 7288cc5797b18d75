package gather

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// guidance returns what the flags and the config file tell discovery.
func (g *Gatherer) guidance() discover.Settings {
	c, flags := g.config, g.flags
	args, _ := cliconfig.ReadInitArgs(os.Getenv) // the options have been checked for this
	return discover.Settings{
		Git:        g.git,
		Tops:       g.Request.Tops(g.Workspace),
		Excludes:   c.Excludes,
		Role:       func(dir string) pipeline.Role { return c.For(dir).Role },
		Inputs:     func(dir string) pipeline.Inputs { return flags.Inputs.Or(c.For(dir).Inputs) },
		StandIns:   c.StandIns(),
		Args:       args,
		WasPrivate: func(string) bool { return false },
		Getenv:     g.getenv(),
		Clean:      g.working != nil,
		FewRoots:   g.opts.FewRoots,
	}
}

// checkVarFiles refuses a variables file that lies outside the repository, and one from --var-file that no root has.
// A root may lack a file that others have. One from the config file that none has is only warned of, since a pipeline
// may write it.
func (g *Gatherer) checkVarFiles(entries []discover.Entry) error {
	found := map[string]bool{}
	for _, e := range entries {
		if e.Library {
			continue
		}
		for _, file := range g.Finder.Pipeline(e.Dir).VarFiles {
			found[file.Name] = found[file.Name] || file.Target != ""
			if file.Target != "" {
				continue
			}
			if _, err := config.Inside(g.Workspace.Tree, g.Workspace.Top(e.Dir),
				workspace.Join(e.Dir, file.Name)); errors.Is(err, config.ErrOutside) {
				return fmt.Errorf("%s: %q cannot be a variables file of %s: %w",
					g.varFilesOrigin(), file.Name, g.Workspace.Show(e.Dir), err)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		switch complaint := fmt.Sprintf("%s: no root that is audited has %s; the name is relative to each root",
			g.varFilesOrigin(), name); {
		case found[name]:
		case g.flags.VarFiles != nil:
			return errors.New(complaint)
		case g.opts.Warn != nil:
			g.opts.Warn(complaint)
		}
	}
	return nil
}

func (g *Gatherer) varFilesOrigin() string {
	if g.flags.VarFiles != nil {
		return "--var-file"
	}
	return g.Workspace.Show(g.config.File)
}
