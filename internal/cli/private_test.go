package cli_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// generating returns a Terragrunt block that generates g.tf.
func generating(ifExists, contents string) string {
	const block = "generate \"g.tf\" {\n  path = \"g.tf\"\n  if_exists = %q\n  contents = <<EOF\n%s\nEOF\n}"
	return fmt.Sprintf(block, ifExists, contents)
}

// unitUses are the ways in which a unit can use the value local.s.
var unitUses = []string{
	`terraform { source = local.s }`,
	`terraform { source = "../${local.s}" }`,
	`terraform { source = "../shared//${local.s}" }`,
	`terraform { source = "tfr:///acme/${local.s}/aws?version=1.0.0" }`,
	`terraform { source = "tfr:///acme/${local.s}/null" }`,
	`terraform { source = "tfr:///acme/net/aws?version=${local.s}" }`,
	`terraform { source = "tfr://${local.s}.example.com/acme/net/aws?version=1.0.0" }`,
	`terraform { source = "git::https://git.example.com/net.git?ref=${local.s}" }`,
	`terraform { source = "git::https://git.example.com/${upper(local.s)}.git?ref=v1.0.0" }`,
	`terraform { source = "s3::https://example.com/${local.s}.zip" }`,
	`terraform_binary = local.s`,
	`terraform_version_constraint = local.s`,
	`terragrunt_version_constraint = local.s`,
	`inputs = { a = tonumber(local.s) }`,
	`inputs = { a = { b = 1 }[local.s] }`,
	`inputs = { a = file(local.s) }`,
	`inputs = { a = regex("^x$", local.s), b = regex("(${local.s}", "") }`,
	`inputs = yamldecode("a: *${local.s}")`,
	`inputs = jsondecode(local.s)`,
	`inputs = read_terragrunt_config(find_in_parent_folders(local.s))`,
	"terraform { source = \"tfr:///acme/name/null?version=0.1.0\" }\ninputs = { (local.s) = 1 }",
	`dependency "a" { config_path = "../${local.s}" }`,
	"remote_state {\n  backend = local.s\n  config = {}\n  " +
		"generate = { path = \"b.tf\", if_exists = \"overwrite\" }\n}",
	"generate \"g\" {\n  path = \"${local.s}.tf\"\n  if_exists = \"overwrite\"\n  " +
		"contents = \"provider \\\"a\\\" {}\"\n}",
	generating("${local.s}", ""),
	generating("overwrite", "${local.s}"),
	generating("overwrite", "@need acme/cloud ${local.s}"),
	generating("overwrite", "@need acme/cloud >= 1.0.0-${local.s}, banana"),
	generating("overwrite", `@need a = { source = "${local.s}/cloud" }`),
	generating("overwrite", `provider "${local.s}" {}`),
	generating("overwrite", `@call ${local.s} "./gone"`),
	generating("overwrite", `@call m "acme/${local.s}/aws"`),
}

// linkable are the files of a root that a change could replace with a link out of the repository.
var linkable = []string{
	".terraform-version", ".opentofu-version", ".tool-versions", "mise.toml", "more.tf", "more.tf.json", "a.tftest.hcl",
	"terraform.tfvars",
	"a.auto.tfvars.json", "terraform.tfstate", lockfile.Name, "terragrunt.hcl", "terragrunt.stack.hcl",
	"a.tfcomponent.hcl", ".gitignore",
	".terraform/environment", ".terraform/modules/modules.json", ".terraform/terraform.tfstate",
}

// privateTexts plants the marker in each kind of private text, and returns the flags that a run needs to read it.
var privateTexts = map[string]func(s *clitest.Site) (flags []string){
	"TF_VAR_": func(s *clitest.Site) []string {
		s.Export("TF_VAR_s=" + clitest.Marker)
		return plantInRoots(s, "")
	},
	"an ignored variables file": func(s *clitest.Site) []string {
		return plantInRoots(s, "terraform.tfvars")
	},
	"an ignored file that --var-file names": func(s *clitest.Site) []string {
		return plantInRoots(s, "a.tfvars", "--var-file=a.tfvars")
	},
	"a file that a linked work tree excludes": func(s *clitest.Site) []string {
		s.Sh("mkdir -p .git/info; echo '*.json' >.git/info/exclude; git worktree add -q ~/linked")
		s.Repo.Dir = filepath.Join(s.Registry.Home(), "linked")
		s.Repo.Write("a.json", `"`+clitest.Marker+`"`)
		return plantInUnits(s, `jsondecode(file("../a.json"))`)
	},
	"a file that git ignores in another case": func(s *clitest.Site) []string {
		s.Sh("git config core.ignoreCase true")
		s.Repo.Write(".ENV", clitest.Marker)
		return plantInUnits(s, `file("../.ENV")`)
	},
	"the address of a mirror": func(s *clitest.Site) []string {
		url := s.Registry.SecureURL + "/" + clitest.Marker + "/"
		s.Registry.Configure(fmt.Sprintf("provider_installation {\n  network_mirror { url = %q }\n}", url))
		s.Repo.Write("r/main.tf", clitest.Backend+"@need acme/cloud")
		return []string{"--platform=darwin_arm64"}
	},
	"--env NAME": func(s *clitest.Site) []string {
		s.Export("TOKEN=" + clitest.Marker)
		return plantInUnits(s, `get_env("TOKEN")`, "--env=TOKEN")
	},
	"an ignored file": func(s *clitest.Site) []string {
		s.Repo.Write(".env", clitest.Marker+"\n")
		return plantInUnits(s, `trimspace(file("../.env"))`)
	},
	"ignored YAML": func(s *clitest.Site) []string {
		s.Repo.Write("secrets/a.yaml", "token: "+clitest.Marker+"\n")
		return plantInUnits(s, `yamldecode(file("../secrets/a.yaml")).token`)
	},
	"an ignored variables file of a unit": func(s *clitest.Site) []string {
		s.Repo.Write("a.tfvars", `s = "`+clitest.Marker+`"`)
		return plantInUnits(s, `jsondecode(read_tfvars_file("../a.tfvars")).s`)
	},
	"a file outside": func(s *clitest.Site) []string {
		s.Registry.WriteHome("token", clitest.Marker)
		return plantInUnits(s, fmt.Sprintf("file(%q)", filepath.Join(s.Registry.Home(), "token")))
	},
	"settings outside": func(s *clitest.Site) []string {
		s.Registry.WriteHome("a.hcl", `locals { s = "`+clitest.Marker+`" }`)
		return plantInUnits(s, fmt.Sprintf("read_terragrunt_config(%q).locals.s",
			filepath.Join(s.Registry.Home(), "a.hcl")))
	},
	"links in roots": func(s *clitest.Site) []string {
		for i, name := range linkable {
			for j := range clitest.SecretFiles {
				s.Repo.Write(fmt.Sprintf("%d-%d/main.tf", i, j),
					clitest.Backend+clitest.SecretVariable+`@call m "acme/name/null"; version = var.s`)
				clitest.LinkOut(s, fmt.Sprintf("%d-%d/%s", i, j, name), j)
			}
		}
		return []string{"--engine=terraform"}
	},
}

// plantInRoots is [clitest.PlantInRoots]. It returns the flags as given.
func plantInRoots(s *clitest.Site, file string, flags ...string) []string {
	clitest.PlantInRoots(s, file)
	return flags
}

// plantInUnits writes a unit for each of [unitUses], with local.s set to an expression. It returns the flags as given.
func plantInUnits(s *clitest.Site, expression string, flags ...string) []string {
	s.Repo.Write("shared/main.tf", "")
	for i, use := range unitUses {
		s.Repo.Write(fmt.Sprint("u", i, "/terragrunt.hcl"), "locals {\n  s = "+expression+"\n}\n"+use+"\n")
		s.Repo.Write(fmt.Sprint("u", i, "/main.tf"), "locals {}")
	}
	return flags
}

// everyCommand has at least one run of each command that reads a repository. Those that write come last.
var everyCommand = []string{
	"check --show=all", "check --show=all --online", "check --show=all --online --base=main", "affected --base=main",
	"list", "list --online",
	"tree", "tree --online", "why engine", "why acme/cloud --online", "why net", "why net --online", "outdated",
	"snapshot --label=a --output=a.json",
	"drift a.json a.json", "parity",
	"fix --dry-run", "pin --dry-run", "upgrade acme/cloud --dry-run", "setup --dry-run",
	"lock-modules", "fix", "pin --commits", "upgrade acme/cloud", "upgrade acme/net/aws", "upgrade engine",
	"install-modules", "mirror providers --check", "mirror providers --packed --prune",
	"setup --online --ci=github",
}

func TestNoPrivateTextIsQuoted(t *testing.T) {
	t.Parallel()
	for kind, plant := range privateTexts {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newPrivateSite(t)
			clitest.CheckNoMarker(s, everyCommand, plant(s))
		})
	}
}

// A link at the top stops each command before it reads any root, so each has a repository of its own.
func TestNoSettingsFromOutsideAreQuoted(t *testing.T) {
	t.Parallel()
	for _, name := range []string{".lockaudit.hcl", modules.LockName, ".github/workflows/plan.yml", ".gitmodules"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newPrivateSite(t)
			for i := range clitest.SecretFiles {
				clitest.LinkOut(s, name, i)
				clitest.CheckNoMarker(s, []string{"check --show=all --base=main", "setup --dry-run"}, nil)
				s.Sh("rm " + name)
			}
		})
	}
}

func TestEveryCommandIsTriedOnPrivateText(t *testing.T) {
	for _, cmd := range cli.RootCommand().Commands() {
		tried := slices.ContainsFunc(everyCommand, func(line string) bool {
			return strings.Fields(line)[0] == cmd.Name()
		})
		readsNoRepository := slices.Contains([]string{"explain", "rules"}, cmd.Name())
		if !tried && !readsNoRepository {
			t.Errorf("add %s to everyCommand", cmd.Name())
		}
	}
}

// newPrivateSite has a branch, and modules whose names have the marker, so that some private sources can be downloaded.
func newPrivateSite(t *testing.T) *clitest.Site {
	s := clitest.NewSite(t)
	s.Use("moving")
	s.Use("tagged-repository")
	s.Sh("git -C ~/net.git tag " + clitest.Marker)
	s.Registry.PublishModule("acme/"+clitest.Marker+"/aws", "1.0.0",
		map[string]string{"main.tf": clitest.Need("acme/cloud ~> 1.0") + "\nmodule \"in\" { source = \"./gone\" }"})
	s.Registry.PublishModule("acme/"+clitest.Marker+"/null", "1.0.0",
		map[string]string{"main.tf": clitest.Need("acme/cloud ~> 1.0")})
	s.Repo.Write(".gitignore", ".env\n*.tfvars\nsecrets/\n")
	s.Repo.Write("plain/main.tf", clitest.Backend+`@call m "acme/net/aws"; version = "~> 1.0"`)
	s.Commit()
	return s
}
