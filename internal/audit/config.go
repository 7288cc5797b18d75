package audit

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func (a *auditor) loadConfig() (err error) {
	a.config = new(config.Config)
	if a.configName, err = a.findConfig(); a.configName == "" {
		return err
	}
	shown := cmp.Or(a.ConfigFile, workspace.Rel(a.workDir, a.configName))
	src, err := a.tree.Read(a.configName)
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	a.config, err = config.Parse(shown, a.configName, src, rules.Names())
	return err
}

func (a *auditor) findConfig() (string, error) {
	if a.ConfigFile == "" {
		return a.nearestConfig(a.nearest(a.given()[0])), nil
	}
	dir, err := a.resolve(filepath.Dir(a.ConfigFile))
	if err != nil {
		return "", err
	}
	return path.Join(dir, filepath.Base(a.ConfigFile)), nil
}

func (a *auditor) nearestConfig(start string) string {
	for dir := range workspace.Upward(start, a.repositoryOf(start).top) {
		if a.tree.Has(dir, config.Name) {
			return path.Join(dir, config.Name)
		}
	}
	return ""
}

// warnOfIdleSettings names those that reach no root. Otherwise a platform that they ask for would go unchecked in silence.
func (a *auditor) warnOfIdleSettings(chosen []entry) {
	if a.Warn == nil {
		return
	}
	if skipped := a.skippedConfigs(chosen); len(skipped) > 0 {
		a.Warn(fmt.Sprintf("not read, since a run has one config file: %s. Audit each such folder by itself, or use root blocks in one file", text.Some(skipped, 3)))
	}
	searchedAll := func(given string) bool {
		name, err := a.resolve(given)
		return err == nil && workspace.Within(name, path.Dir(a.configName))
	}
	if a.configName == "" || len(a.Roots) > 0 || !slices.ContainsFunc(a.Paths, searchedAll) {
		return
	}
	dirs := make([]string, len(chosen))
	for i, e := range chosen {
		dirs[i] = e.dir
	}
	for _, complaint := range a.config.Unmatched(dirs) {
		a.Warn(complaint)
	}
}

// skippedConfigs returns the files that some root would get if it were audited by itself. With --config, the user has chosen.
func (a *auditor) skippedConfigs(chosen []entry) (names []string) {
	if a.ConfigFile != "" {
		return nil
	}
	for _, e := range chosen {
		if name := a.nearestConfig(e.dir); name != "" && name != a.configName {
			names = append(names, workspace.Rel(a.workDir, name))
		}
	}
	return text.Distinct(names)
}
