package audit

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// resolve returns the real name of a path that the user gave.
func (a *auditor) resolve(given string) (string, error) {
	if given == "" {
		return "", errors.New("a path is empty") // more likely an unset variable than a wish to audit everything
	}
	if filepath.IsAbs(given) && workspace.DiskOf(given) != a.disk {
		return "", fmt.Errorf("%s: run lockaudit from the drive that holds it", given)
	}
	name, err := a.tree.Real(workspace.Join(a.workDir, given))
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
	for dir := range workspace.Upward(workspace.Join(a.workDir, given), ".") {
		if name, _ = a.tree.Real(dir); name != "" {
			break
		}
	}
	return name
}
