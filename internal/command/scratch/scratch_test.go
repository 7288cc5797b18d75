package scratch

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestEnvironment(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	locked := &facts.Root{Setup: facts.Setup{Lock: facts.Lock{File: new(lockfile.File)}}}
	for _, test := range []struct{ name, value, want string }{
		{"TF_CLI_ARGS_init", "-upgrade", ""},
		{"TF_DATA_DIR", "elsewhere", ""},
		{"TF_LOG_PATH", "log", ""},
		{"TF_PLUGIN_CACHE_DIR", "shared", PluginCache(dir)},
		{"TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "1", ""},
		{"TMPDIR", "elsewhere", dir},
		{"TF_CLI_CONFIG_FILE", "ci.tfrc", filepath.Join(dir, "ci.tfrc")},
		{"TF_TOKEN_example_com", "token", "token"},
	} {
		t.Setenv(test.name, test.value)
		got := ""
		for _, setting := range Environment(dir, locked) { // the last one counts
			if value, found := strings.CutPrefix(setting, test.name+"="); found {
				got = value
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
