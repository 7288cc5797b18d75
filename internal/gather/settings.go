package gather

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// checkSettings fails for a variables file that cannot be used, and warns of each setting that reaches none of the
// entries. Without the warning, a platform that such a setting asks for would go unchecked in silence.
func (p *Setups) checkSettings(entries []discover.Entry) error {
	if err := p.checkVarFiles(entries); err != nil {
		return err
	}
	if p.run.opts.Warn == nil {
		return nil
	}
	dirs := make([]string, len(entries))
	for i, e := range entries {
		dirs[i] = e.Dir
	}
	if unread := p.otherConfigs(dirs); len(unread) > 0 {
		p.run.Warn("not read, since a run has one config file: " + text.Some(unread, 3) +
			". Audit each such folder by itself, or use root blocks in one file")
	}
	if p.searchesAllOfConfig() {
		for _, warning := range p.config.Unmatched(dirs) {
			p.run.Warn(warning)
		}
	}
	return nil
}

// otherConfigs returns the config files that some root would get in place of the run's, if it were audited by itself.
// It returns none if the user has chosen between the files, with --config.
func (p *Setups) otherConfigs(dirs []string) (names []string) {
	if p.run.opts.ConfigFile != "" {
		return nil
	}
	for _, dir := range dirs {
		if name := config.Nearest(p.ws, dir); name != "" && name != p.config.File {
			names = append(names, p.ws.Show(name))
		}
	}
	return text.Distinct(names)
}

// searchesAllOfConfig reports whether the run searches every folder that the config file applies to.
func (p *Setups) searchesAllOfConfig() bool {
	holdsConfig := func(given string) bool {
		name, err := p.ws.Resolve(given)
		return err == nil && workspace.Within(name, path.Dir(p.config.File))
	}
	request := p.run.Request
	return p.config.File != "" && len(request.Roots) == 0 && slices.ContainsFunc(request.Given(), holdsConfig)
}

// checkVarFiles refuses a variables file that lies outside the repository, and one from --var-file that no root has.
// A root may lack a file that others have. A file from the config file that no root has is only warned of, since a
// pipeline may write it.
func (p *Setups) checkVarFiles(entries []discover.Entry) error {
	origin, fromFlag := "--var-file", p.run.Flags.VarFiles != nil
	if !fromFlag {
		origin = p.ws.Show(p.config.File)
	}
	found := map[string]bool{}
	for _, e := range entries {
		if e.Library {
			continue
		}
		for _, file := range p.finder.Pipelines.For(e.Dir).VarFiles {
			found[file.Name] = found[file.Name] || file.Target != ""
			if file.Target != "" {
				continue
			}
			_, err := config.Inside(p.ws.Tree, p.ws.Top(e.Dir), workspace.Join(e.Dir, file.Name))
			if errors.Is(err, config.ErrOutside) {
				return fmt.Errorf("%s: %q cannot be a variables file of %s: %w", origin, file.Name, p.ws.Show(e.Dir), err)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if found[name] {
			continue
		}
		complaint := fmt.Sprintf("%s: no root that is audited has %s; the name is relative to each root", origin, name)
		if fromFlag {
			return errors.New(complaint)
		}
		p.run.Warn(complaint)
	}
	return nil
}
