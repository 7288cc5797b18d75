package selections

import (
	"io/fs"
	"path"
	"slices"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Installed returns the providers that init has unpacked under dataDir, with their versions in order.
// There can be several, since init never removes one.
func Installed(fsys fs.FS, dataDir string) map[lockfile.Address][]versions.Version {
	t := workspace.New(fsys)
	installed := map[lockfile.Address][]versions.Version{}
	top := path.Join(dataDir, "providers")
	for _, source := range descend(t, top, 3) { // HOST/NAMESPACE/TYPE
		provider, err := lockfile.ParseAddress(source, lockfile.Terraform)
		if err != nil {
			continue
		}
		for _, name := range descend(t, path.Join(top, source), 1) {
			if v, err := constraint.ParseVersion(name); err == nil && hasPackage(t, path.Join(top, source, name)) {
				installed[provider] = append(installed[provider], v)
			}
		}
		slices.SortFunc(installed[provider], constraint.Compare)
	}
	return installed
}

// hasPackage reports whether a version's folder has a package for some platform. OpenTofu's .lock files do not count,
// nor does a link into a plugin cache that was emptied.
func hasPackage(t *workspace.Tree, versionDir string) bool {
	return slices.ContainsFunc(descend(t, versionDir, 1), func(platform string) bool {
		return t.IsDir(path.Join(versionDir, platform))
	})
}

// descend returns the paths that lie exactly depth levels below dir.
func descend(t *workspace.Tree, dir string, depth int) []string {
	if depth == 0 {
		return []string{""}
	}
	listing, _ := t.List(dir) // what cannot be listed is not installed
	var paths []string
	for _, entry := range listing {
		for _, rest := range descend(t, path.Join(dir, entry.Name), depth-1) {
			paths = append(paths, path.Join(entry.Name, rest))
		}
	}
	return paths
}
