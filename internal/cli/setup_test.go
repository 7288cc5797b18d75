package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// atHome writes one of the user's own files. All are executable, for the sake of helpers.
func (s *site) atHome(name, content string) {
	name = filepath.Join(s.registry.Home(), name)
	write(s, name, []byte(content))
	must(s, os.Chmod(name, 0o755))
}

// useDefaultConfig has the CLI config files sought where they usually are.
func (s *site) useDefaultConfig() { s.setenv("TF_CLI_CONFIG_FILE=") }

func (s *site) needPrivate() {
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": ""})
	s.write("main.tf",
		"@need private.example.com/acme/null\n@call net \"private.example.com/acme/net/aws\"; version = \"1.0.0\"")
	s.write(lockfile.Name, "@lock private.example.com/acme/null 1.0.0")
}

// credentialsSent lists each URL that was asked for with its Authorization, and forgets the requests.
func (s *site) credentialsSent() []string {
	var sent []string
	for _, r := range s.registry.Requests("") {
		sent = append(sent, r.Host+r.Path+" "+r.Authorization)
	}
	s.registry.ForgetRequests()
	slices.Sort(sent)
	return slices.Compact(sent)
}

func TestCredentialsGoWhereRealEnginesSendThem(t *testing.T) {
	const (
		block  = `credentials "private.example.com" { token = "%s" }`
		asJSON = `{"credentials": {"private.example.com": {"token": "%s"}}}`
		helper = "#!/bin/sh\n[ \"$*\" = '--vault x get private.example.com' ] && echo '{\"token\": \"helped\"}' || " +
			"echo '{}'\n"
	)
	setUps := map[string]func(*site){
		"variable":       func(s *site) { s.setenv("TF_TOKEN_private_EXAMPLE_com=variable") },
		"block":          func(s *site) { s.registry.Configure(fmt.Sprintf(block, "block")) },
		"another host's": func(s *site) { s.setenv("TF_TOKEN_example_com=other") },
		"variable and file": func(s *site) {
			s.registry.Configure(fmt.Sprintf(block, "block"))
			s.setenv("TF_TOKEN_private_example_com=variable")
		},
		"login": func(s *site) {
			s.useDefaultConfig()
			s.atHome(".terraformrc", fmt.Sprintf(block, "block"))
			s.atHome(".terraform.d/credentials.tfrc.json", fmt.Sprintf(asJSON, "login"))
		},
		"login beside a named file": func(s *site) {
			s.atHome(".terraform.d/credentials.tfrc.json", fmt.Sprintf(asJSON, "login"))
		},
		"each engine's file": func(s *site) {
			s.useDefaultConfig()
			s.atHome(".terraformrc", fmt.Sprintf(block, "terraform"))
			s.atHome(".tofurc", fmt.Sprintf(block, "tofu"))
		},
		"XDG": func(s *site) {
			s.useDefaultConfig()
			s.setenv("XDG_CONFIG_HOME=" + filepath.Join(s.registry.Home(), "xdg"))
			s.atHome("xdg/opentofu/credentials.tfrc.json", fmt.Sprintf(asJSON, "xdg"))
		},
		"helper": func(s *site) {
			s.registry.Configure(`credentials_helper "safe" { args = ["--vault", "x"] }`)
			s.atHome(".terraform.d/plugins/terraform-credentials-safe", helper)
		},
		"helper in JSON": func(s *site) {
			s.atHome("cli.tfrc", `{"credentials_helper": {"safe": {"args": ["--vault", "x"]}}}`)
			s.atHome(".terraform.d/plugins/"+string(platform.Host)+"/terraform-credentials-safe_v1.0.0", helper)
		},
		"netrc": func(s *site) { s.atHome(".netrc", "machine private.example.com\n  login me\n  password netrc\n") },
		"service elsewhere": func(s *site) {
			s.setenv("TF_TOKEN_private_example_com=own", "TF_TOKEN_api_example_com=other")
			s.registry.Configure(`host "private.example.com" {
				services = { "providers.v1" = "https://api.example.com/v1/providers/", "modules.v1" = "https://api.example.com/v1/modules/" }
			}`)
		},
		"host in JSON": func(s *site) {
			s.atHome("cli.tfrc", `{"host": {"private.example.com": {"services": {
				"providers.v1": "https://api.example.com/v1/providers/", "modules.v1": "https://api.example.com/v1/modules/"
			}}}}`)
		},
		"mirror": func(s *site) {
			s.setenv("TF_TOKEN_private_example_com=own", "TF_TOKEN_my__mirror_example_com=mirror")
			s.registry.Configure(
				`provider_installation { network_mirror { url = "https://my-mirror.example.com/mirror/" } }`)
		},
	}
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for name, setUp := range setUps {
			t.Run(name, func(t *testing.T) {
				if name == "netrc" && selects(t, "terraform < 1.11", e.engineRelease) {
					t.Skip("lockaudit follows the later releases, which use .netrc for providers too")
				}
				t.Parallel()
				s := newSiteFor(t, e)
				s.needPrivate()
				setUp(s)
				s.finds("pass", "--online")
				ours := s.credentialsSent()
				s.sh("$ENGINE init -lockfile=readonly")
				if theirs := s.credentialsSent(); !slices.Equal(ours, theirs) {
					t.Errorf("lockaudit sent\n%s\nand the engine\n%s",
						strings.Join(ours, "\n"), strings.Join(theirs, "\n"))
				}
			})
		}
	})
}

func TestProvidersComeFromWhereRealEnginesLook(t *testing.T) {
	// The registry and the network mirror have the locked build. Every folder has another.
	other := widget
	other.Padding = 1
	settings := func(text string) func(*site) {
		return func(s *site) {
			folder := filepath.Join(s.registry.Home(), "mirror")
			s.unpack(folder, other.Package(platform.Host))
			s.atHome("cli.tfrc",
				strings.NewReplacer("FOLDER", folder, "MIRROR", s.registry.MirrorURL(), "HOSTS",
					s.registry.HostBlocks()).Replace(text))
		}
	}
	methods := func(text string) func(*site) { return settings("HOSTS provider_installation {\n" + text + "\n}") }
	const wrong, none = "hash-mismatch", "version-unavailable"
	tests := []struct {
		name, want string
		setUp      func(*site)
	}{
		{"folder first", wrong, methods(`filesystem_mirror { path = "FOLDER" } direct {}`)},
		{"registry first", "pass", methods(`direct {} filesystem_mirror { path = "FOLDER" }`)},
		{"not included", "pass", methods(`filesystem_mirror { path = "FOLDER", include = ["hashicorp/*"] } direct {}`)},
		{
			"excluded", wrong,
			methods(`direct { exclude = ["*/*/*"] } filesystem_mirror { path = "FOLDER", include = ["acme/widget"] }`),
		},
		{"exclude wins", none, methods(`direct { include = ["acme/*"], exclude = ["*/*"] }`)},
		{"no method", none, methods(``)},
		{"mirror that lacks it", none, methods(`network_mirror { url = "MIRRORempty/more/" } direct {}`)},
		{"mirror that lacks it, last", "pass", methods(`direct {} network_mirror { url = "MIRRORempty/more/" }`)},
		{"folder that lacks it", "pass", methods(`filesystem_mirror { path = "." } direct {}`)},
		{"registry that lacks it", "pass", func(s *site) {
			methods(`direct {} network_mirror { url = "MIRROR" }`)(s)
			s.registry.Inject("^/v1/", registrytest.Reply(404, ""))
		}},
		{"mirror with no last slash", "pass", methods(`network_mirror { url = "MIRRORdropped" }`)},
		{"overrides of another", "pass", methods(`dev_overrides { "acme/other" = "FOLDER" } direct {}`)},
		{
			"JSON", wrong,
			settings(`{"provider_installation": {"filesystem_mirror": [{"path": "FOLDER"}], "network_mirror": ` +
				`[{"url": "MIRROR"}]}}`),
		},
		{
			"JSON lists", "pass",
			settings(`{"provider_installation": [{"network_mirror": [{"url": "MIRROR"}], "filesystem_mirror": ` +
				`[{"path": "FOLDER"}]}]}`),
		},
		{"relative path", wrong, func(s *site) {
			methods(`filesystem_mirror { path = "vendor" }`)(s)
			s.unpack(filepath.Join(s.dir, "vendor"), other.Package(platform.Host))
		}},
		{"implied in the root", wrong, func(s *site) {
			s.unpack(filepath.Join(s.dir, "terraform.d/plugins"), other.Package(platform.Host))
		}},
		{"implied at home", wrong, func(s *site) {
			s.unpack(filepath.Join(s.registry.Home(), ".terraform.d/plugins"), other.Package(platform.Host))
		}},
		{"plugin cache with another build", "pass", settings(`HOSTS plugin_cache_dir = "FOLDER"`)},
	}
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				s := newSiteFor(t, e)
				s.registry.PublishRelease(widget)
				test.setUp(s)
				s.pin(widget, widget.Package(platform.Host).H1(), widget.Package(platform.Host).ZH())
				s.agrees(".", test.want)
			})
		}
	})
}

func TestUnsignedReleasesAgreeWithRealEngines(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		s, r := newSiteFor(t, e), widget
		r.Unsigned = true
		s.registry.PublishRelease(r)
		s.pin(r, r.Package(platform.Host).H1())
		for _, enforce := range []string{"false", "true"} {
			s.setenv("OPENTOFU_ENFORCE_GPG_VALIDATION=" + enforce)
			_, refusal := s.engine.run(s.dir, "init", "-lockfile=readonly")
			must(t, os.RemoveAll(filepath.Join(s.dir, ".terraform")))
			if verdict := s.audit("--online").Roots[0].Verdict; (refusal != nil) != (verdict == report.Fail) ||
				verdict == report.Unknown {
				t.Errorf("enforced %s: the engine gives %v, and lockaudit %v", enforce, refusal, verdict)
			}
		}
	})
}

func TestAFailingHelperIsAFailedLookUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.needPrivate()
	s.registry.Configure(`credentials_helper "safe" {}`)
	s.atHome(".terraform.d/plugins/terraform-credentials-safe", "#!/bin/sh\nexit 7\n")
	s.shows(s.expect(ExitIncomplete, online...),
		"the credentials helper safe failed for private.example.com: exit status 7")
}

func TestNoCredentialReachesAReportOrTheCache(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.setenv("TF_TOKEN_private_example_com=SECRET1", "TF_REGISTRY_DISCOVERY_RETRY=1")
	s.registry.Configure(
		`provider_installation { network_mirror { url = "https://me:SECRET2@mirror.example.com/mirror/" } }`)
	s.registry.Serve("/good.zip", registrytest.Zip(map[string]string{"main.tf": needBlock("hashicorp/null < 3.0")}))
	s.registry.Serve("/bad.zip", []byte("no zip"))
	s.registry.Serve("/SECRET3/bad.zip", []byte("no zip"))
	s.registry.Inject("ticket/aws/1.0.0",
		registrytest.Reply(204, "", "X-Terraform-Get", "/SECRET3/bad.zip?signature=SECRET4"))
	s.registry.Inject("gone/aws/1.0.0", registrytest.Reply(204, "", "X-Terraform-Get", "/SECRET3/gone"))
	s.registry.Inject("^/moved", registrytest.Reply(302, "", "Location", "https://me:SECRET5@[bad/?key=SECRET6"))
	s.registry.Inject("^/locked", registrytest.Reply(401, ""))
	s.registry.PublishModule("acme/ticket/aws", "1.0.0", nil)
	s.registry.PublishModule("acme/gone/aws", "1.0.0", nil)
	s.setenv("GIT_ALLOW_PROTOCOL=https", "GIT_SSL_CAINFO="+filepath.Join(s.registry.Home(), "certificate.pem"))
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
	s.write("main.tf", string(config))
	s.write(lockfile.Name, "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0")

	texts := []string{
		s.expect(ExitFound, append(online, "--show=all")...), s.expect(ExitFound, append(online, "--format=json")...),
		s.expect(ExitIncomplete, "tree", "--online"), s.expect(ExitIncomplete, "why", "null", "--online"),
	}
	files := s.cacheFiles()
	for _, name := range files {
		content, err := os.ReadFile(name)
		must(t, err)
		texts = append(texts, name, string(content))
	}
	if leaks := regexp.MustCompile(`.*SECRET.*`).FindAllString(strings.Join(texts, "\n"), -1); len(leaks) > 0 ||
		len(files) == 0 {
		t.Errorf("%d files in the cache; leaks:\n%s", len(files), strings.Join(leaks, "\n"))
	}
}

func (s *site) cacheFiles() (names []string) {
	// There may be none.
	_ = filepath.WalkDir(filepath.Join(s.registry.Home(), "cache"),
		func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
	return names
}
