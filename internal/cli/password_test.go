package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

func TestNoPasswordReachesAReportOrTheCache(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	host := strings.TrimPrefix(s.registry.Serve("/none", nil), "http://")
	places := []struct{ file, text string }{
		{"main.tf", "@call m %q"},
		{"main.tf", "@call m \"acme/net/aws\"; version = %q"},
		{"main.tf", "@need a = { source = %q }"},
		{"main.tf", "@need a = { version = %q }"},
		{"main.tf", "@need a := %q"},
		{"main.tf", "terraform { required_version = %q }"},
		{"main.tf.json", `{"terraform": {"required_providers": {"a": {"source": %q}}}}`},
		{"terragrunt.hcl", "terraform { source = %q }"},
		{"terragrunt.stack.hcl", "unit \"a\" {\n  source = %q\n  path = \"a\"\n}"},
		{
			"a.tfcomponent.hcl",
			"component \"a\" { source = %q }\nrequired_providers {\n  a = { source = \"acme/a\", version = %[1]q }\n}",
		},
		{lockfile.Name, "provider %q { version = \"1.0.0\" }"},
		{"terraform.tfstate", `{"version": 4, "resources": [{"provider": %q}]}`},
	}
	for i, address := range []string{
		"http://user:hunter2@%s/a", "git::http://user:hunter2?x@%s/a.git", "git::http:/user:hunter2@%s/a.git",
		"%s/a?token=hunter2",
	} {
		for j, place := range places {
			dir := fmt.Sprintf("%d-%d/", i, j)
			if !strings.HasPrefix(place.file, "main") && !strings.Contains(place.file, ".hcl") ||
				place.file == lockfile.Name {
				s.write(dir+"main.tf", `provider "null" {}`)
			}
			s.write(dir+place.file, fmt.Sprintf(place.text, fmt.Sprintf(address, host)))
		}
	}
	for _, command := range []string{
		"--show=all", "--format=json", "--format=sarif", "tree", "list", "snapshot", "why engine",
	} {
		got := s.lockaudit(strings.Fields(command)...)
		for line := range strings.Lines(got.stdout + got.stderr) {
			if strings.Contains(line, "hunter2") {
				t.Errorf("lockaudit %s shows %s", command, line)
			}
		}
	}
	for _, file := range s.cacheFiles() {
		if content, err := os.ReadFile(file); err != nil || strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds a password (%v)", file, err)
		}
	}
}
