package cliconfig

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/lockfile"
)

func TestRepositoryOf(t *testing.T) {
	provider := lockfile.Address{Host: "registry.opentofu.org", Namespace: "acme", Type: "widget"}
	for template, want := range map[string]string{
		"a:1/${hostname}/${namespace}-${type}":                             "a:1 registry.opentofu.org/acme-widget",
		`example.com/${{"registry.opentofu.org" = "a"}[hostname]}/${type}`: "example.com a/widget",
		"example.com/${type":    "not a valid template",
		"example.com/${other}":  "gives no HOST/REPOSITORY",
		"example.com/A":         "gives no HOST/REPOSITORY",
		"https://example.com/a": "gives no HOST/REPOSITORY",
	} {
		r, err := Method{Location: template}.RepositoryOf(provider)
		if got := fmt.Sprint(r.Host, " ", r.Name, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", template, got)
		}
	}
}

func TestTheLongestPrefixHasTheLogin(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, home)
	}
	saved := func(user string) string {
		return fmt.Sprintf(`{"auth": %q}`, base64.StdEncoding.EncodeToString([]byte(user+":hush")))
	}
	docker := fmt.Sprintf(`{"credsStore": "any", "credHelpers": {"c.example.com": "own"},
		"auths": {"a.example.com": %s, "a.example.com/x/y": %s, "b.example.com": {}}}`, saved("docker"), saved("deep"))
	if err := os.CopyFS(home, fstest.MapFS{
		".docker/config.json": {Data: []byte(docker)},
		"named.json":          {Data: []byte(`{"auths": {"a.example.com": ` + saved("named") + `}}`)},
		"broken.json":         {Data: []byte(`{"auths": hush}`)},
	}); err != nil {
		t.Fatal(err)
	}
	const block = `oci_credentials "a.example.com" { username = "block" }`
	defaults := func(body string) string { return "oci_default_credentials {\n" + body + "\n}" }
	for _, test := range []struct{ settings, repository, want string }{
		{"", "a.example.com/x/z", "docker"},
		{"", "a.example.com/x/y/z", "deep"},
		{"", "a.example.com/x/yy", "docker"},
		{"", "a.example.com.example.org/x", "any"},
		{"", "b.example.com/x", "any"},
		{"", "c.example.com/x", "own"},
		{block, "a.example.com/x/z", "block"},
		{block, "a.example.com/x/y", "deep"},
		{`{"oci_credentials": {"a.example.com": {"username": "json"}}}`, "a.example.com/x", "json"},
		{defaults(`docker_credentials_helper = "usual"`), "b.example.com/x", "usual"},
		{defaults("discover_ambient_credentials = false"), "a.example.com/x", ""},
		{defaults("docker_style_config_files = []"), "a.example.com/x", ""},
		{defaults(`docker_style_config_files = ["named.json"]`), "a.example.com/x/y", "named"},
		{
			defaults(`docker_style_config_files = ["broken.json"]`), "a.example.com/x",
			filepath.Join(home, "broken.json") + " is not in the format of Docker's config.json",
		},
	} {
		c := newConfig(lockfile.OpenTofu)
		if err := c.read([]byte(test.settings), home); err != nil {
			t.Fatal(err)
		}
		host, name, _ := strings.Cut(test.repository, "/")
		login, err := c.OCILogin(Repository{host, name})
		if got := login.Username + login.Helper + strings.TrimSuffix(fmt.Sprint(err), "<nil>"); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
