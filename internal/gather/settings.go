package gather

import (
	"cmp"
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
func (ss *Setups) checkSettings(entries []discover.Entry) error {
	if err := ss.checkVarFiles(entries); err != nil {
		return err
	}
	if ss.run.opts.Warn == nil {
		return nil
	}
	dirs := make([]string, len(entries))
	for i, e := range entries {
		dirs[i] = e.Dir
	}
	if unread := ss.otherConfigs(dirs); len(unread) > 0 {
		const advice = "Audit each such folder by itself, or use root blocks in one file"
		ss.run.Warn("not read, since a run has one config file: " + text.Some(unread, 3) + ". " + advice)
	}
	if ss.searchesAllOfConfig() {
		for _, warning := range ss.config.Unmatched(dirs) {
			ss.run.Warn(warning)
		}
	}
	return nil
}

// otherConfigs returns the config files that some root would get in place of the run's, if it were audited by itself.
// It returns none if the user has chosen between the files, with --config.
func (ss *Setups) otherConfigs(dirs []string) (names []string) {
	if ss.run.opts.ConfigFile != "" {
		return nil
	}
	for _, dir := range dirs {
		if name := config.Nearest(ss.ws, dir); name != "" && name != ss.config.File {
			names = append(names, ss.ws.Show(name))
		}
	}
	return text.Distinct(names)
}

// searchesAllOfConfig reports whether the run searches every folder that the config file applies to.
func (ss *Setups) searchesAllOfConfig() bool {
	containsConfig := func(given string) bool {
		name, err := ss.ws.Resolve(given)
		return err == nil && workspace.Within(name, path.Dir(ss.config.File))
	}
	request := ss.run.Request
	return ss.config.File != "" && len(request.Roots) == 0 && slices.ContainsFunc(request.Given(), containsConfig)
}

// checkVarFiles refuses a variables file that lies outside the repository, and one from --var-file that no root has.
// A root may lack a file that others have. A file from the config file that no root has is only warned of, since a
// pipeline may write it.
func (ss *Setups) checkVarFiles(entries []discover.Entry) error {
	fromFlag := ss.run.Flags.VarFiles != nil
	origin := "--var-file"
	if !fromFlag {
		origin = ss.ws.Show(ss.config.File)
	}
	found, notes := map[string]bool{}, map[string]string{}
	for _, e := range entries {
		if e.Library {
			continue
		}
		for _, file := range ss.finder.Pipelines.For(e.Dir).VarFiles {
			found[file.Name] = found[file.Name] || file.Target != ""
			if file.Target != "" {
				continue
			}
			top, name := ss.ws.Top(e.Dir), workspace.Join(e.Dir, file.Name)
			notes[file.Name] = cmp.Or(notes[file.Name], config.SpellingNote(ss.ws.Tree, top, name, file.Name))
			_, err := config.Inside(ss.ws.Tree, top, name)
			if errors.Is(err, config.ErrOutside) {
				root := ss.ws.Show(e.Dir)
				return fmt.Errorf("%s: %q cannot be a variables file of %s: %w", origin, file.Name, root, err)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if found[name] {
			continue
		}
		note := cmp.Or(notes[name], "; the name is relative to each root")
		message := fmt.Sprintf("%s: no root that is audited has %s%s", origin, name, note)
		if fromFlag {
			return errors.New(message)
		}
		ss.run.Warn(message)
	}
	return nil
}
