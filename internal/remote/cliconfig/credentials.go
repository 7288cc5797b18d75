package cliconfig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
)

// Token returns the user's token for a host, or "".
// It looks in the environment first, then in the CLI config files, and then asks the credentials helper.
func (c *Config) Token(ctx context.Context, host string) (string, error) {
	if token, ok := c.SavedToken(host); ok || c.helper == nil {
		return token, nil
	}
	name := normalHost(host)
	return c.helperTokens.Get(name, func() (string, error) {
		return c.helper.token(ctx, pluginDirs(c.engine), name)
	})
}

// SavedToken is [Config.Token] without the credentials helper. It reports whether a token is set, which may be empty.
func (c *Config) SavedToken(host string) (string, bool) {
	name := normalHost(host)
	for _, entry := range os.Environ() {
		variable, token, _ := strings.Cut(entry, "=")
		encoded, ok := strings.CutPrefix(variable, tokenPrefix)
		if ok && normalHost(svchost.ForDisplay(fromVariable.Replace(encoded))) == name {
			return token, true
		}
	}
	token, ok := c.tokens[name]
	return token, ok
}

const tokenPrefix = "TF_TOKEN_"

// These convert between a host name and its spelling in the name of a TF_TOKEN_ variable.
var (
	fromVariable = strings.NewReplacer("__", "-", "_", ".")
	toVariable   = strings.NewReplacer("-", "__", ".", "_")
)

// LoginHint says how to supply a token for a host.
func (c *Config) LoginHint(host string) string {
	if strings.Contains(host, ":") { // the name of a shell variable cannot hold a colon
		return fmt.Sprintf("put a valid token in a credentials %q block of the CLI config file", host)
	}
	return fmt.Sprintf("set %s%s to a valid token, or run %s login %s",
		tokenPrefix, toVariable.Replace(normalHost(host).String()), c.engine, host)
}

// credentialsHelper is the program that a credentials_helper block names.
type credentialsHelper struct {
	name string
	args []string
}

// HelperTimeout is how long a program may take to supply credentials.
const HelperTimeout = 30 * time.Second

// token runs the helper, which it looks for in dirs, and returns its token for a host.
func (h *credentialsHelper) token(ctx context.Context, dirs []string, host svchost.Hostname) (string, error) {
	program := h.findProgram(dirs)
	if program == "" {
		return "", nil // Terraform and OpenTofu also go on if the credentials helper is missing
	}
	ctx, cancel := context.WithTimeout(ctx, HelperTimeout)
	defer cancel()
	output, err := process.Command(ctx, program, slices.Concat(h.args, []string{"get", host.String()})...).Output()
	if err != nil {
		return "", fmt.Errorf("the credentials helper %s failed for %s: %w", h.name, host.ForDisplay(), err)
	}
	var answer struct{ Token string }
	if json.Unmarshal(output, &answer) != nil {
		return "", fmt.Errorf("the credentials helper %s did not print JSON for %s", h.name, host.ForDisplay())
	}
	return answer.Token, nil
}

// findProgram returns the path of the helper's binary, or "". Of several versions in a folder, the last by name wins.
func (h *credentialsHelper) findProgram(dirs []string) string {
	wanted := "terraform-credentials-" + h.name
	for _, top := range dirs {
		for _, dir := range []string{top, joinUnlessEmpty(top, string(platform.Host))} {
			entries, _ := os.ReadDir(dir) // most of these folders do not exist
			for _, entry := range slices.Backward(entries) {
				if name, _, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".exe"), "_v"); name == wanted {
					return filepath.Join(dir, entry.Name())
				}
			}
		}
	}
	return ""
}
