package cliconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/lockfile"
)

func home(parts ...string) string {
	dir, _ := os.UserHomeDir() // without a home folder, the result is empty and names no file
	if runtime.GOOS == "windows" {
		dir = os.Getenv("APPDATA")
	}
	return under(dir, parts...)
}

// under joins a path, but returns "" if dir is empty. A relative path would let the audited repository supply the
// settings.
func under(dir string, parts ...string) string {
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

// files returns the CLI config files, those with the lowest precedence first.
func files(engine lockfile.Engine) []string {
	if named := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); named != "" {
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

func mainFile(engine lockfile.Engine) string {
	terraform, tofu := home(".terraformrc"), home(".tofurc")
	if runtime.GOOS == "windows" {
		terraform, tofu = home("terraform.rc"), home("tofu.rc")
	}
	if engine == lockfile.Terraform {
		return terraform
	}
	return firstExisting(tofu, terraform, under(os.Getenv("XDG_CONFIG_HOME"), "opentofu", "tofurc"))
}

func configDir(engine lockfile.Engine) string {
	switch {
	case runtime.GOOS == "windows":
		return home("terraform.d")
	case engine == lockfile.OpenTofu:
		return firstExisting(home(".terraform.d"), under(os.Getenv("XDG_CONFIG_HOME"), "opentofu"))
	}
	return home(".terraform.d")
}

// pluginDirs returns the user's own folders for plugins, which also hold credentials helpers.
func pluginDirs(engine lockfile.Engine) []string {
	dirs := []string{home(".terraform.d", "plugins")}
	if runtime.GOOS == "windows" {
		dirs = []string{home("terraform.d", "plugins")}
	}
	if engine == lockfile.OpenTofu {
		dirs = append(dirs, under(os.Getenv("XDG_DATA_HOME"), "opentofu", "plugins"))
	}
	return dirs
}

// ImpliedMirrors returns the folders of this machine that count as mirrors without a provider_installation block.
func (c *Config) ImpliedMirrors() []string {
	dirs := pluginDirs(c.engine)
	switch runtime.GOOS {
	case "windows":
		dirs = append(dirs, home("HashiCorp", "Terraform", "plugins"))
	case "darwin":
		const shared = "/Library/Application Support/io.terraform/plugins"
		dirs = append(dirs, home(shared), shared)
	default:
		data := filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"))
		for _, dir := range slices.Insert(data, 0, cmp.Or(os.Getenv("XDG_DATA_HOME"), home(".local", "share"))) {
			dirs = append(dirs, under(dir, "terraform", "plugins"))
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !exists(dir) })
}
