package cliconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/lockfile"
)

// inHome returns a path below the user's home folder, or below APPDATA on Windows. It is "" if there is no such folder.
func inHome(parts ...string) string {
	dir, _ := os.UserHomeDir()
	if runtime.GOOS == "windows" {
		dir = os.Getenv("APPDATA")
	}
	return joinUnlessEmpty(dir, parts...)
}

// joinUnlessEmpty returns "" for an empty dir, since a relative path would let the audited repository supply settings.
func joinUnlessEmpty(dir string, parts ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(append([]string{dir}, parts...)...)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func firstExisting(names ...string) string {
	if i := slices.IndexFunc(names, exists); i >= 0 {
		return names[i]
	}
	return ""
}

// configVariables each name the one CLI config file. The first that is set wins.
var configVariables = [2]string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"}

// configFiles returns the CLI config files, those with the lowest precedence first.
func configFiles(engine lockfile.Engine) []string {
	if named := cmp.Or(os.Getenv(configVariables[0]), os.Getenv(configVariables[1])); named != "" {
		return []string{named}
	}
	names := []string{mainFile(engine)}
	entries, _ := os.ReadDir(configDir(engine)) // many users have no such folder
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tfrc") || strings.HasSuffix(entry.Name(), ".tfrc.json") {
			names = append(names, filepath.Join(configDir(engine), entry.Name()))
		}
	}
	return names
}

func hasTofuPaths(engine lockfile.Engine) bool {
	return feature.Release{Engine: engine}.Has(feature.TofuConfigPaths)
}

// mainFile returns the path of .terraformrc, or of the file that OpenTofu reads in its place.
func mainFile(engine lockfile.Engine) string {
	terraform, tofu := inHome(".terraformrc"), inHome(".tofurc")
	if runtime.GOOS == "windows" {
		terraform, tofu = inHome("terraform.rc"), inHome("tofu.rc")
	}
	if !hasTofuPaths(engine) {
		return terraform
	}
	return firstExisting(tofu, terraform, joinUnlessEmpty(os.Getenv("XDG_CONFIG_HOME"), "opentofu", "tofurc"))
}

// configDir returns the folder whose *.tfrc files the engine reads after its main file.
func configDir(engine lockfile.Engine) string {
	switch {
	case runtime.GOOS == "windows":
		return inHome("terraform.d")
	case hasTofuPaths(engine):
		return firstExisting(inHome(".terraform.d"), joinUnlessEmpty(os.Getenv("XDG_CONFIG_HOME"), "opentofu"))
	}
	return inHome(".terraform.d")
}

// pluginDirs returns the user's own folders for plugins, which also hold credentials helpers.
func pluginDirs(engine lockfile.Engine) []string {
	dirs := []string{inHome(".terraform.d", "plugins")}
	if runtime.GOOS == "windows" {
		dirs = []string{inHome("terraform.d", "plugins")}
	}
	if hasTofuPaths(engine) {
		dirs = append(dirs, joinUnlessEmpty(os.Getenv("XDG_DATA_HOME"), "opentofu", "plugins"))
	}
	return dirs
}

// ImpliedMirrors returns the folders of this machine that count as mirrors without a provider_installation block, if
// they exist.
func (c *Config) ImpliedMirrors() []string {
	dirs := pluginDirs(c.engine)
	switch runtime.GOOS {
	case "windows":
		dirs = append(dirs, inHome("HashiCorp", "Terraform", "plugins"))
	case "darwin":
		const shared = "/Library/Application Support/io.terraform/plugins"
		dirs = append(dirs, inHome(shared), shared)
	default:
		data := filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"))
		own := cmp.Or(os.Getenv("XDG_DATA_HOME"), inHome(".local", "share"))
		for _, dir := range slices.Insert(data, 0, own) {
			dirs = append(dirs, joinUnlessEmpty(dir, "terraform", "plugins"))
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}
