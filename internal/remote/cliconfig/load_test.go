//go:build unix

package cliconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

// useHome gives the test a home folder with some files, and an environment with no settings for the engines.
func useHome(t *testing.T, files map[string]string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TF_") || name == "TERRAFORM_CONFIG" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	t.Setenv("XDG_DATA_HOME", filepath.Join(home, "data"))
	for name, content := range files {
		name = filepath.Join(home, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o755))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func load(t *testing.T, engine lockfile.Engine) *Config {
	t.Helper()
	c, err := Load(engine)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func credentials(token string) string {
	return fmt.Sprintf(`credentials "my-host.example.com" { token = %q }`, token)
}

func TestWhichFileWins(t *testing.T) {
	for _, test := range []struct {
		engine lockfile.Engine
		files  []string // the first one wins
	}{
		{lockfile.Terraform, []string{".terraformrc", ".tofurc"}},
		{lockfile.Terraform, []string{".terraform.d/b.tfrc", ".terraform.d/a.tfrc", ".terraformrc"}},
		{lockfile.Terraform, []string{".terraformrc", ".terraform.d/a.txt"}},
		{lockfile.OpenTofu, []string{".tofurc", ".terraformrc"}},
		{lockfile.OpenTofu, []string{".terraformrc", "xdg/opentofu/tofurc"}},
		{lockfile.OpenTofu, []string{"xdg/opentofu/tofurc"}},
	} {
		files := map[string]string{}
		for _, name := range test.files {
			files[name] = credentials(name)
		}
		useHome(t, files)
		if got, err := load(t, test.engine).Token(t.Context(), "My-Host.example.com"); got != test.files[0] {
			t.Errorf("%s with %v: got %q, %v", test.engine, test.files, got, err)
		}
	}
}

func TestTheEnvironmentWinsOverTheFiles(t *testing.T) {
	useHome(t, map[string]string{
		".terraform.d/a.tfrc": credentials("usual"),
		"named":               `plugin_cache_dir = "$HOME/plugins"`,
	})
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(os.Getenv("HOME"), "named"))
	c := load(t, lockfile.Terraform)
	if token, _ := c.Token(t.Context(), "my-host.example.com"); token != "" {
		t.Errorf("the token %q is from a file that is not read", token)
	}
	if want := os.Getenv("HOME") + "/plugins"; c.PluginCache != want {
		t.Errorf("the plugin cache is %s, want %s", c.PluginCache, want)
	}
	t.Setenv("TF_PLUGIN_CACHE_DIR", "/cache")
	t.Setenv("TF_CLI_ARGS_init", "-plugin-dir=vendor")
	c = load(t, lockfile.Terraform)
	if c.PluginCache != "/cache" || !slices.Equal(c.PluginDirs, []string{"vendor"}) {
		t.Errorf("got %q and %q", c.PluginCache, c.PluginDirs)
	}
}

func TestWhereATokenComesFrom(t *testing.T) {
	useHome(t, map[string]string{
		".terraformrc": credentials("file") + `
			credentials "file.example.com" { token = "file" }
			credentials_helper "vault" { args = ["--team"] }`,
		".terraform.d/plugins/terraform-credentials-vault_v1.0.0": "#!/bin/sh\necho \"{\\\"token\\\": \\\"$*\\\"}\"\n",
	})
	t.Setenv("TF_TOKEN_my__host_example_com", "variable")
	c := load(t, lockfile.Terraform)
	for host, want := range map[string]string{
		"my-host.example.com": "variable",
		"file.example.com":    "file",
		"other.example.com":   "--team get other.example.com",
	} {
		if got, err := c.Token(t.Context(), host); got != want {
			t.Errorf("%s: got %q, %v; want %q", host, got, err, want)
		}
	}
}

func TestLoginHint(t *testing.T) {
	for host, want := range map[string]string{
		"a-b.example":  "set TF_TOKEN_a__b_example to a valid token, or run tofu login a-b.example",
		"example:8443": `put a valid token in a credentials "example:8443" block of the CLI config file`,
	} {
		if got := newConfig(lockfile.OpenTofu).LoginHint(host); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInstallationMethodsKeepTheirOrder(t *testing.T) {
	useHome(t, map[string]string{".tofurc": `
		host "Example.com" { services = { "modules.v1" = "https://example.com/m/" } }
		provider_installation {
		  dev_overrides { "acme/tool" = "/src/tool" }
		  network_mirror {
		    url     = "https://mirror.example.com/"
		    include = ["hashicorp/*"]
		    exclude = ["*/*/null"]
		  }
		  filesystem_mirror {
		    path    = "/mirror"
		    include = ["example.com/*/*"]
		  }
		  direct { exclude = ["example.com/*/*"] }
		}`})
	t.Setenv(Reattach, `{"acme/debugged": {}}`)
	c := load(t, lockfile.OpenTofu)
	for source, want := range map[string][]MethodKind{
		"hashicorp/aws":                       {NetworkMirror, Direct},
		"hashicorp/null":                      {Direct},
		"registry.terraform.io/hashicorp/aws": {Direct},
		"example.com/acme/tool":               {FilesystemMirror},
	} {
		provider, _ := lockfile.ParseAddress(source, lockfile.OpenTofu)
		var got []MethodKind
		for _, m := range c.Installation {
			if m.Covers(provider) {
				got = append(got, m.Kind)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
	const own = "[registry.opentofu.org/acme/tool] [registry.opentofu.org/acme/debugged]"
	if got := fmt.Sprint(c.Overridden, c.Reattached); got != own {
		t.Errorf("the developer's own providers are %s", got)
	}
	if services, ok := c.Services("example.com"); !ok || services["modules.v1"] != "https://example.com/m/" {
		t.Errorf("the services are %v", services)
	}
}

func TestInvalidFiles(t *testing.T) {
	for src, want := range map[string]string{
		"\ncredentials \"a\" { token = hush }":                 "it is not a valid CLI config file: see line 2",
		`provider_installation { drect {} }`:                   "did you mean direct?",
		`provider_installation { network_mirror {} }`:          "network_mirror has no url",
		`provider_installation { direct { include = 1 } }`:     "direct has an argument of the wrong type",
		`provider_installation { direct { include = ["a"] } }`: `"a" is not a pattern`,
	} {
		if err := newConfig(lockfile.Terraform).read([]byte(src), ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", src, err, want)
		}
	}
}
