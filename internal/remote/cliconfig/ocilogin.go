package cliconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// OCILogin is a login for an OCI registry, or the name of the Docker credential helper that has one.
// It is also the content of an oci_credentials block.
type OCILogin struct {
	Username     string `hcl:"username"`
	Password     string `hcl:"password"`
	AccessToken  string `hcl:"access_token"`
	RefreshToken string `hcl:"refresh_token"`
	Helper       string `hcl:"docker_credentials_helper"`
}

// ociDefaults is the oci_default_credentials block.
type ociDefaults struct {
	Discovers *bool     `hcl:"discover_ambient_credentials"`
	Files     *[]string `hcl:"docker_style_config_files"`
	Helper    string    `hcl:"docker_credentials_helper"`
}

// scopedLogin is a login for the repositories below a HOST or a HOST/PATH, or for all if the prefix is empty.
type scopedLogin struct {
	prefix string
	OCILogin
}

// readOCILogins adds the logins of one CLI config file, which lies in dir.
func (c *Config) readOCILogins(parsed configFile, dir string) {
	for prefix, login := range parsed.OCILogins {
		c.ociLogins = append(c.ociLogins, scopedLogin{prefix, *login})
	}
	if parsed.OCIDefaults == nil {
		return
	}
	c.ociDefaults = *parsed.OCIDefaults
	if files := c.ociDefaults.Files; files != nil {
		for i, name := range *files {
			if !filepath.IsAbs(name) {
				(*files)[i] = filepath.Join(dir, name)
			}
		}
	}
}

// OCILogin returns the login that OpenTofu would use for a repository, which may be zero. The longest prefix wins, and
// of two that are equal, the CLI config's wins over that of Docker's or the containers' files.
func (c *Config) OCILogin(r Repository) (OCILogin, error) {
	ambient, err := c.ambientLogins()
	var best *scopedLogin
	for _, l := range slices.Concat(c.ociLogins, helperFor("", c.ociDefaults.Helper), ambient) {
		covers := l.prefix == "" || strings.HasPrefix(r.Host+"/"+r.Name+"/", l.prefix+"/")
		if covers && (best == nil || len(l.prefix) > len(best.prefix)) {
			best = &l
		}
	}
	return cmp.Or(best, new(scopedLogin)).OCILogin, err
}

func helperFor(prefix, helper string) []scopedLogin {
	if helper == "" {
		return nil
	}
	return []scopedLogin{{prefix, OCILogin{Helper: helper}}}
}

// ambientLogins returns the logins that docker login and its like have saved. As in OpenTofu, a file that cannot be
// read is an error only if the CLI config names it.
func (c *Config) ambientLogins() (logins []scopedLogin, _ error) {
	if discovers := c.ociDefaults.Discovers; discovers != nil && !*discovers {
		return nil, nil
	}
	for _, name := range *cmp.Or(c.ociDefaults.Files, new(usualLoginFiles())) {
		some, err := readLoginFile(name)
		if err != nil && c.ociDefaults.Files != nil {
			return nil, err
		}
		logins = append(logins, some...)
	}
	return logins, nil
}

// usualLoginFiles returns the files that OpenTofu looks in, in order. It does not go by DOCKER_CONFIG.
func usualLoginFiles() []string {
	home, _ := os.UserHomeDir()
	settings := joinUnlessEmpty(home, ".config")
	first := settings
	if runtime.GOOS == "linux" {
		first = os.Getenv("XDG_RUNTIME_DIR")
	}
	return []string{
		joinUnlessEmpty(first, "containers", "auth.json"),
		joinUnlessEmpty(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), settings), "containers", "auth.json"),
		joinUnlessEmpty(home, ".docker", "config.json"),
		joinUnlessEmpty(home, ".dockercfg"),
	}
}

// readLoginFile reads a file in the format of Docker's config.json. Its error quotes nothing of it.
func readLoginFile(name string) (logins []scopedLogin, _ error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var file struct {
		Auths       map[string]struct{ Auth []byte }
		CredHelpers map[string]string
		CredsStore  string
	}
	if json.Unmarshal(content, &file) != nil {
		return nil, fmt.Errorf("%s is not in the format of Docker's config.json", name)
	}
	for prefix, saved := range file.Auths {
		if user, password, ok := strings.Cut(string(saved.Auth), ":"); ok && prefix != "" {
			logins = append(logins, scopedLogin{prefix, OCILogin{Username: user, Password: password}})
		}
	}
	for _, host := range slices.Sorted(maps.Keys(file.CredHelpers)) {
		logins = append(logins, helperFor(host, file.CredHelpers[host])...)
	}
	return append(logins, helperFor("", file.CredsStore)...), nil
}
