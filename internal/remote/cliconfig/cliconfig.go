// Package cliconfig reads the user's CLI config for Terraform or OpenTofu: hosts, credentials and provider mirrors.
package cliconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Config is all of one engine's CLI config files together. It is safe for concurrent use.
type Config struct {
	PluginCache  string
	Installation []Method // nil without a provider_installation block
	PluginDirs   []string // from init's -plugin-dir, in the environment

	Overridden []lockfile.Address // the providers that dev_overrides names
	Reattached []lockfile.Address // the providers that [Reattach] names

	engine       lockfile.Engine
	services     map[svchost.Hostname]map[string]string
	tokens       map[svchost.Hostname]string
	helper       *credentialsHelper
	helperTokens once.ErrMap[svchost.Hostname, string]
	ociLogins    []scopedLogin
	ociDefaults  ociDefaults
}

func newConfig(engine lockfile.Engine) *Config {
	return &Config{
		engine:   engine,
		services: map[svchost.Hostname]map[string]string{},
		tokens:   map[svchost.Hostname]string{},
	}
}

// Load reads the CLI config files that the engine itself would read.
func Load(engine lockfile.Engine) (*Config, error) {
	c := newConfig(engine)
	for _, name := range configFiles(engine) {
		src, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := c.read(src, filepath.Dir(name)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	c.PluginCache = cmp.Or(os.Getenv("TF_PLUGIN_CACHE_DIR"), c.PluginCache)
	args, err := ReadInitArgs(os.Getenv)
	c.PluginDirs = args.PluginDirs
	c.readReattached()
	return c, err
}

// Services returns the service URLs in the host block for a host, if there is one. They replace service discovery.
func (c *Config) Services(host string) (map[string]string, bool) {
	services, ok := c.services[normalHost(host)]
	return services, ok
}

// normalHost returns a host name in the form in which the engines compare it.
func normalHost(host string) svchost.Hostname {
	name, _ := svchost.ForComparison(host) // an invalid name matches no host that an address can have
	return name
}

// configFile is one CLI config file. The HCL library decodes labelled blocks only into maps.
// A service's value is a string, or else an object that only the login command uses.
type configFile struct {
	PluginCacheDir string                    `hcl:"plugin_cache_dir"`
	Hosts          map[string]*hostBlock     `hcl:"host"`
	Credentials    map[string]map[string]any `hcl:"credentials"`
	Helpers        map[string]*helperBlock   `hcl:"credentials_helper"`
	OCILogins      map[string]*OCILogin      `hcl:"oci_credentials"`
	OCIDefaults    *ociDefaults              `hcl:"oci_default_credentials"`
}

type hostBlock struct {
	Services map[string]any `hcl:"services"`
}

type helperBlock struct {
	Args []string `hcl:"args"`
}

// read merges one file, which lies in dir, into the config.
func (c *Config) read(src []byte, dir string) error {
	parsed, top, err := decode(src)
	if err != nil {
		return err
	}
	c.PluginCache = cmp.Or(c.PluginCache, os.ExpandEnv(parsed.PluginCacheDir))
	for host, block := range parsed.Hosts {
		c.services[normalHost(host)] = map[string]string{}
		for id, value := range block.Services {
			c.services[normalHost(host)][id], _ = value.(string)
		}
	}
	for host, block := range parsed.Credentials {
		c.tokens[normalHost(host)], _ = block["token"].(string)
	}
	for name, block := range parsed.Helpers {
		c.helper = &credentialsHelper{name, block.Args}
	}
	c.readOCILogins(parsed, dir)
	return c.readInstallation(top)
}

// decode parses a CLI config file. Its error leaves out the parser's message, which may quote a token.
func decode(src []byte) (parsed configFile, top *ast.ObjectList, err error) {
	if invalid := syntax.Encoding("", src); invalid != nil {
		return parsed, nil, errors.New(invalid.Message)
	}
	defer func() {
		if recover() != nil { // the library is no longer maintained, and panics on some input
			err = errors.New("it is not valid HCL")
		}
	}()
	file, err := hcl.ParseBytes(syntax.TrimBOM(src))
	if err == nil {
		err = hcl.DecodeObject(&parsed, file)
	}
	if err != nil {
		return parsed, nil, errors.New("it is not a valid CLI config file" + lineHint(err))
	}
	top, _ = file.Node.(*ast.ObjectList)
	return parsed, top, nil
}

// lineHint returns ": see line N" if an error of the HCL library has a position, and otherwise "".
func lineHint(err error) string {
	var line int
	if _, err := fmt.Sscanf(err.Error(), "At %d:", &line); err != nil {
		return ""
	}
	return fmt.Sprintf(": see line %d", line)
}
