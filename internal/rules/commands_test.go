//go:build unix

package rules_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A provider that only the state needs makes the remedy write an override file, and remove it again.
func TestARemedyFailsIfItsCommandDoes(t *testing.T) {
	root := files{
		"main.tf": "",
		"terraform.tfstate": `{"version": 4, "resources": [{"provider": ` +
			`"provider[\"registry.terraform.io/hashicorp/null\"]"}]}`,
		lock: locked("null", "3.2.1"),
	}.Root(t)
	remedy := hitsOf("no-hashes", root)[0].Command
	for _, failing := range []string{"", "get", "providers"} {
		engine := fmt.Sprintf(`terraform() { ls; [ "$1" != %q ]; }; `, failing)
		sh := exec.CommandContext(t.Context(), "sh", "-c", engine+remedy)
		sh.Dir = t.TempDir()
		seen, err := sh.Output()
		if (err != nil) != (failing != "") {
			t.Errorf("with %q failing, %s gives %v", failing, remedy, err)
		}
		if left, _ := os.ReadDir(sh.Dir); len(left) > 0 ||
			failing != "get" && !strings.Contains(string(seen), "lockaudit_override.tf.json") {
			t.Errorf("with %q failing, the engine saw %q, and %v is left", failing, seen, left)
		}
	}
}
