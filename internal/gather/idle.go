package gather

import (
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// idleSettings has a warning for each setting that reaches no root.
// Without the warning, a platform that such a setting asks for would go unchecked in silence.
func idleSettings(
	ws *workspace.Workspace, c *config.Config, opts Options, chosen []discover.Entry,
) (warnings []string) {
	dirs := make([]string, len(chosen))
	for i, e := range chosen {
		dirs[i] = e.Dir
	}
	if opts.ConfigFile == "" { // otherwise the user has chosen between the files
		if skipped := otherConfigs(ws, c, dirs); len(skipped) > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"not read, since a run has one config file: %s. Audit each such folder by itself, or use root blocks "+
					"in one file", text.Some(skipped, 3)))
		}
	}
	searchedAll := func(given string) bool {
		name, err := ws.Resolve(given)
		return err == nil && workspace.Within(name, path.Dir(c.File))
	}
	if c.File != "" && len(opts.Roots) == 0 && slices.ContainsFunc(opts.Given(), searchedAll) {
		warnings = append(warnings, c.Unmatched(dirs)...)
	}
	return warnings
}

// otherConfigs returns the config files that some root would get in place of c, if it were audited by itself.
func otherConfigs(ws *workspace.Workspace, c *config.Config, dirs []string) (names []string) {
	for _, dir := range dirs {
		if name := config.Nearest(ws, dir); name != "" && name != c.File {
			names = append(names, ws.Show(name))
		}
	}
	return text.Distinct(names)
}
