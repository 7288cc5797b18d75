package audit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/tree"
)

// resolve returns the real name of a path that the user gave.
func (a *auditor) resolve(given string) (string, error) {
	if given == "" {
		return "", errors.New("a path is empty") // more likely an unset variable than a wish to audit everything
	}
	if filepath.IsAbs(given) && tree.DiskOf(given) != a.disk {
		return "", fmt.Errorf("%s: run lockaudit from the drive that holds it", given)
	}
	name, err := a.tree.Real(tree.Join(a.workDir, given))
	if err != nil {
		return "", fmt.Errorf("%s: %w", given, err)
	}
	return name, nil
}

// given returns the paths that say what to audit.
func (a *auditor) given() []string {
	if len(a.Roots) > 0 {
		return a.Roots
	}
	return a.Paths
}

// top returns the repository of the first path.
func (a *auditor) top() string { return a.repositoryOf(a.nearest(a.given()[0])).top }

// nearest is [auditor.resolve] for a path that may be gone. It then returns the nearest folder above it.
func (a *auditor) nearest(given string) (name string) {
	for dir := range tree.Upward(tree.Join(a.workDir, given), ".") {
		if name, _ = a.tree.Real(dir); name != "" {
			break
		}
	}
	return name
}

func (a *auditor) loadConfig() error {
	a.config = new(config.Config)
	name, err := a.findConfig()
	if name == "" {
		return err
	}
	shown := cmp.Or(a.ConfigFile, tree.Rel(a.workDir, name))
	src, err := a.tree.Read(name)
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	a.config, err = config.Parse(shown, name, src, rules.Names())
	return err
}

func (a *auditor) findConfig() (string, error) {
	if a.ConfigFile != "" {
		dir, err := a.resolve(filepath.Dir(a.ConfigFile))
		if err != nil {
			return "", err
		}
		return path.Join(dir, filepath.Base(a.ConfigFile)), nil
	}
	start := a.nearest(a.given()[0])
	for dir := range tree.Upward(start, a.repositoryOf(start).top) {
		if a.tree.Has(dir, config.Name) {
			return path.Join(dir, config.Name), nil
		}
	}
	return "", nil
}
