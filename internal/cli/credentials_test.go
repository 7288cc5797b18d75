package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestNoPasswordReachesAReportOrTheCache(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	host := strings.TrimPrefix(s.Registry.Serve("/none", nil), "http://")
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
				s.Repo.Write(dir+"main.tf", `provider "null" {}`)
			}
			s.Repo.Write(dir+place.file, fmt.Sprintf(place.text, fmt.Sprintf(address, host)))
		}
	}
	for _, command := range []string{
		"--show=all", "--format=json", "--format=sarif", "tree", "list", "snapshot", "why engine",
	} {
		got := s.Run(strings.Fields(command)...)
		for line := range strings.Lines(got.Stdout + got.Stderr) {
			if strings.Contains(line, "hunter2") {
				t.Errorf("lockaudit %s shows %s", command, line)
			}
		}
	}
	for _, file := range s.Registry.CacheFiles() {
		if content, err := os.ReadFile(file); err != nil || strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds a password (%v)", file, err)
		}
	}
}

func TestNoCredentialReachesAReportOrTheCache(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Export("TF_TOKEN_private_example_com=SECRET1", "TF_REGISTRY_DISCOVERY_RETRY=1")
	s.Registry.Configure(
		`provider_installation { network_mirror { url = "https://me:SECRET2@mirror.example.com/mirror/" } }`)
	s.Registry.Serve("/good.zip", registrytest.Zip(map[string]string{"main.tf": clitest.Need("hashicorp/null < 3.0")}))
	s.Registry.Serve("/bad.zip", []byte("no zip"))
	s.Registry.Serve("/SECRET3/bad.zip", []byte("no zip"))
	s.Registry.Inject("ticket/aws/1.0.0",
		registrytest.Reply(204, "", "X-Terraform-Get", "/SECRET3/bad.zip?signature=SECRET4"))
	s.Registry.Inject("gone/aws/1.0.0", registrytest.Reply(204, "", "X-Terraform-Get", "/SECRET3/gone"))
	s.Registry.Inject("^/moved", registrytest.Reply(302, "", "Location", "https://me:SECRET5@[bad/?key=SECRET6"))
	s.Registry.Inject("^/locked", registrytest.Reply(401, ""))
	s.Registry.PublishModule("acme/ticket/aws", "1.0.0", nil)
	s.Registry.PublishModule("acme/gone/aws", "1.0.0", nil)
	s.Export("GIT_ALLOW_PROTOCOL=https", "GIT_SSL_CAINFO="+filepath.Join(s.Registry.Home(), "certificate.pem"))
	config := []byte("@need hashicorp/null >= 3.0; hashicorp/random\n")
	for i, source := range []string{
		"https://me:SECRET7@files.example.com/good.zip?token=SECRET8",
		"https://SECRET7@files.example.com/bad.zip?token=SECRET8",
		"https://me:SECRET7@files.example.com/none.zip", "https://me:SECRET7@files.example.com/moved.zip",
		"https://me:SECRET7@files.example.com/locked",
		"https://me:SECRET7@blocked.example.com/x.zip?token=SECRET8",
		"https://me:SECRET7@files.example.com/good.zip?checksum=md5:00&token=SECRET8",
		"git::https://me:SECRET7@git.example.com/none.git?ref=v1", "git::https://SECRET7@git.example.com/locked.git",
		"git::https://me:SECRET7@blocked.example.com/x.git",
		"git::ssh://git@git.example.com/x.git?sshkey=SECRET9",
		"s3::https://s3.example.com/x.zip?aws_access_key_secret=SECRET9",
		"private.example.com/acme/ticket/aws", "private.example.com/acme/gone/aws",
	} {
		config = fmt.Appendf(config, "@call m%d %q\n", i, source)
	}
	s.Repo.Write("main.tf", string(config))
	s.Repo.Write(lockfile.Name, "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0")

	texts := []string{
		s.Expect(cli.ExitFound, append(online, "--show=all")...),
		s.Expect(cli.ExitFound, append(online, "--format=json")...),
		s.Expect(cli.ExitIncomplete, "tree", "--online"),
		s.Expect(cli.ExitIncomplete, "why", "null", "--online"),
	}
	files := s.Registry.CacheFiles()
	for _, name := range files {
		content, err := os.ReadFile(name)
		clitest.Must(t, err)
		texts = append(texts, name, string(content))
	}
	leaks := regexp.MustCompile(`.*SECRET.*`).FindAllString(strings.Join(texts, "\n"), -1)
	if len(leaks) > 0 || len(files) == 0 {
		t.Errorf("%d files in the cache; leaks:\n%s", len(files), strings.Join(leaks, "\n"))
	}
}
