package enginetest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// useDefaultConfig has the CLI config files sought where they usually are.
func useDefaultConfig(s *clitest.Site) { s.Export("TF_CLI_CONFIG_FILE=") }

// credentialsSent lists each URL that was asked for with its Authorization, and forgets the requests.
func credentialsSent(s *clitest.Site) []string {
	var sent []string
	for _, r := range s.Registry.Requests("") {
		sent = append(sent, r.Host+r.Path+" "+r.Authorization)
	}
	s.Registry.ForgetRequests()
	slices.Sort(sent)
	return slices.Compact(sent)
}

func TestCredentialsGoWhereRealEnginesSendThem(t *testing.T) {
	const (
		block  = `credentials "private.example.com" { token = "%s" }`
		asJSON = `{"credentials": {"private.example.com": {"token": "%s"}}}`
		helper = `#!/bin/sh
[ "$*" = '--vault x get private.example.com' ] && echo '{"token": "helped"}' || echo '{}'
`
	)
	setUps := map[string]func(*clitest.Site){
		"variable":       func(s *clitest.Site) { s.Export("TF_TOKEN_private_EXAMPLE_com=variable") },
		"block":          func(s *clitest.Site) { s.Registry.Configure(fmt.Sprintf(block, "block")) },
		"another host's": func(s *clitest.Site) { s.Export("TF_TOKEN_example_com=other") },
		"variable and file": func(s *clitest.Site) {
			s.Registry.Configure(fmt.Sprintf(block, "block"))
			s.Export("TF_TOKEN_private_example_com=variable")
		},
		"login": func(s *clitest.Site) {
			useDefaultConfig(s)
			s.Registry.WriteHome(".terraformrc", fmt.Sprintf(block, "block"))
			s.Registry.WriteHome(".terraform.d/credentials.tfrc.json", fmt.Sprintf(asJSON, "login"))
		},
		"login beside a named file": func(s *clitest.Site) {
			s.Registry.WriteHome(".terraform.d/credentials.tfrc.json", fmt.Sprintf(asJSON, "login"))
		},
		"each engine's file": func(s *clitest.Site) {
			useDefaultConfig(s)
			s.Registry.WriteHome(".terraformrc", fmt.Sprintf(block, "terraform"))
			s.Registry.WriteHome(".tofurc", fmt.Sprintf(block, "tofu"))
		},
		"XDG": func(s *clitest.Site) {
			useDefaultConfig(s)
			s.Export("XDG_CONFIG_HOME=" + filepath.Join(s.Registry.Home(), "xdg"))
			s.Registry.WriteHome("xdg/opentofu/credentials.tfrc.json", fmt.Sprintf(asJSON, "xdg"))
		},
		"helper": func(s *clitest.Site) {
			s.Registry.Configure(`credentials_helper "safe" { args = ["--vault", "x"] }`)
			s.Registry.WriteHome(".terraform.d/plugins/terraform-credentials-safe", helper)
		},
		"helper in JSON": func(s *clitest.Site) {
			s.Registry.WriteHome("cli.tfrc", `{"credentials_helper": {"safe": {"args": ["--vault", "x"]}}}`)
			plugins := ".terraform.d/plugins/" + string(platform.Host)
			s.Registry.WriteHome(plugins+"/terraform-credentials-safe_v1.0.0", helper)
		},
		"netrc": func(s *clitest.Site) {
			s.Registry.WriteHome(".netrc", "machine private.example.com\n  login me\n  password netrc\n")
		},
		"service elsewhere": func(s *clitest.Site) {
			s.Export("TF_TOKEN_private_example_com=own", "TF_TOKEN_api_example_com=other")
			s.Registry.Configure(`host "private.example.com" {
				services = {
					"providers.v1" = "https://api.example.com/v1/providers/",
					"modules.v1" = "https://api.example.com/v1/modules/"
				}
			}`)
		},
		"host in JSON": func(s *clitest.Site) {
			s.Registry.WriteHome("cli.tfrc", `{"host": {"private.example.com": {"services": {
				"providers.v1": "https://api.example.com/v1/providers/",
				"modules.v1": "https://api.example.com/v1/modules/"
			}}}}`)
		},
		"mirror": func(s *clitest.Site) {
			s.Export("TF_TOKEN_private_example_com=own", "TF_TOKEN_my__mirror_example_com=mirror")
			s.Registry.Configure(
				`provider_installation { network_mirror { url = "https://my-mirror.example.com/mirror/" } }`)
		},
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for name, setUp := range setUps {
			t.Run(name, func(t *testing.T) {
				if name == "netrc" && e.Matches(t, "terraform < 1.11") {
					t.Skip("lockaudit follows the later releases, which use .netrc for providers too")
				}
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				s.Use("private-root")
				setUp(s)
				s.Finds("pass", "--online")
				ours := credentialsSent(s)
				s.Sh("$ENGINE init -lockfile=readonly")
				if theirs := credentialsSent(s); !slices.Equal(ours, theirs) {
					t.Errorf("lockaudit sent\n%s\nand the engine\n%s",
						strings.Join(ours, "\n"), strings.Join(theirs, "\n"))
				}
			})
		}
	})
}

func TestProvidersComeFromWhereRealEnginesLook(t *testing.T) {
	// The registry and the network mirror have the locked build. Every folder has another.
	other := clitest.Widget
	other.Padding = 1
	settings := func(text string) func(*clitest.Site) {
		return func(s *clitest.Site) {
			folder := filepath.Join(s.Registry.Home(), "mirror")
			s.Repo.Install(folder, other.Package(platform.Host))
			s.Registry.WriteHome("cli.tfrc",
				strings.NewReplacer("FOLDER", folder, "MIRROR", s.Registry.MirrorURL(), "HOSTS",
					s.Registry.HostBlocks()).Replace(text))
		}
	}
	methods := func(text string) func(*clitest.Site) {
		return settings("HOSTS provider_installation {\n" + text + "\n}")
	}
	const wrong, none = "hash-mismatch", "version-unavailable"
	tests := []struct {
		name, want string
		setUp      func(*clitest.Site)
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
		{"registry that lacks it", "pass", func(s *clitest.Site) {
			methods(`direct {} network_mirror { url = "MIRROR" }`)(s)
			s.Registry.Inject("^/v1/", registrytest.Reply(404, ""))
		}},
		{"mirror with no last slash", "pass", methods(`network_mirror { url = "MIRRORdropped" }`)},
		{"overrides of another", "pass", methods(`dev_overrides { "acme/other" = "FOLDER" } direct {}`)},
		{
			"JSON", wrong,
			settings(`{"provider_installation": {"filesystem_mirror": [{"path": "FOLDER"}], ` +
				`"network_mirror": [{"url": "MIRROR"}]}}`),
		},
		{
			"JSON lists", "pass",
			settings(`{"provider_installation": [{"network_mirror": [{"url": "MIRROR"}], ` +
				`"filesystem_mirror": [{"path": "FOLDER"}]}]}`),
		},
		{"relative path", wrong, func(s *clitest.Site) {
			methods(`filesystem_mirror { path = "vendor" }`)(s)
			s.Repo.Install(s.Repo.Path("vendor"), other.Package(platform.Host))
		}},
		{"implied in the root", wrong, func(s *clitest.Site) {
			s.Repo.Install(s.Repo.Path("terraform.d/plugins"), other.Package(platform.Host))
		}},
		{"implied at home", wrong, func(s *clitest.Site) {
			s.Repo.Install(filepath.Join(s.Registry.Home(), ".terraform.d/plugins"), other.Package(platform.Host))
		}},
		{"plugin cache with another build", "pass", settings(`HOSTS plugin_cache_dir = "FOLDER"`)},
	}
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				s.Registry.PublishRelease(clitest.Widget)
				test.setUp(s)
				own := clitest.Widget.Package(platform.Host)
				s.Repo.WriteLocked(clitest.Widget, own.H1(), own.ZH())
				agrees(s, ".", test.want)
			})
		}
	})
}
