package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// marker stands for a secret. It is a valid name, host and path, so that it gets as far as any text can.
const marker = "hunter2marker"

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
	"remote_state {\n  backend = local.s\n  config = {}\n  generate = { path = \"b.tf\", if_exists = " +
		"\"overwrite\" }\n}",
	"generate \"g\" {\n  path = \"${local.s}.tf\"\n  if_exists = \"overwrite\"\n  contents = \"provider " +
		"\\\"a\\\" {}\"\n}",
	generating("g.tf", "${local.s}", ""),
	generating("g.tf", "overwrite", "${local.s}"),
	generating("g.tf", "overwrite", "@need acme/cloud ${local.s}"),
	generating("g.tf", "overwrite", "@need acme/cloud >= 1.0.0-${local.s}, banana"),
	generating("g.tf", "overwrite", `@need a = { source = "${local.s}/cloud" }`),
	generating("g.tf", "overwrite", `provider "${local.s}" {}`),
	generating("g.tf", "overwrite", `@call ${local.s} "./gone"`),
	generating("g.tf", "overwrite", `@call m "acme/${local.s}/aws"`),
}

// rootUses are the ways in which a root can use the value var.s.
var rootUses = []string{
	`@call m var.s`,
	`@call m "./${var.s}"`,
	`@call m "acme/${var.s}/aws"; version = "~> 1.0"`,
	`@call m "acme/${var.s}/null"`,
	`@call m "acme/net/aws"; version = var.s`,
	`@call m "${var.s}.example.com/acme/net/aws"`,
	`@call m "git::https://git.example.com/net.git?ref=${var.s}"`,
	`@call m "git::https://git.example.com/net.git//${var.s}?ref=v1.0.0"`,
	`@call m "git::https://git.example.com/${upper(var.s)}.git"`,
	`@call m "./${tonumber(var.s)}"`,
	`@call m { a = "./a" }[var.s]`,
	`@call m "../passing"; s = var.s`,
}

const secretVariable = "variable \"s\" {\n  const = true\n}\n"

// linkable are the files of a root that a change could replace with a link out of the repository.
var linkable = []string{
	".terraform-version", ".opentofu-version", ".tool-versions", "mise.toml", "more.tf", "more.tf.json", "a.tftest.hcl",
	"terraform.tfvars",
	"a.auto.tfvars.json", "terraform.tfstate", lockfile.Name, "terragrunt.hcl", "terragrunt.stack.hcl",
	"a.tfcomponent.hcl", ".gitignore",
	".terraform/environment", ".terraform/modules/modules.json", ".terraform/terraform.tfstate",
}

// secretFiles are what such a link may lead to.
var secretFiles = []string{
	marker, "TOKEN=" + marker, "token = \"" + marker + "\"", marker + " = 1", "terraform " + marker, `"` + marker,
	marker + " {\n}",
	"[tools]\nterraform = \"" + marker + "\"", `{"` + marker + `": "` + marker + `"}`, `{"version": "` + marker + `"}`,
	"token: " + marker,
}

// privateTexts plants the marker in each kind of private text, and returns the flags that a run needs to read it.
var privateTexts = map[string]func(s *site) (flags []string){
	"TF_VAR_": func(s *site) []string {
		s.setenv("TF_VAR_s=" + marker)
		return s.plantInRoots("")
	},
	"an ignored variables file": func(s *site) []string { return s.plantInRoots("terraform.tfvars") },
	"an ignored file that --var-file names": func(s *site) []string {
		return append(s.plantInRoots("a.tfvars"), "--var-file=a.tfvars")
	},
	"a file that a linked work tree excludes": func(s *site) []string {
		s.sh("mkdir -p .git/info; echo '*.json' >.git/info/exclude; git worktree add -q ~/linked")
		s.dir = filepath.Join(s.registry.Home(), "linked")
		s.write("a.json", `"`+marker+`"`)
		return s.plantInUnits(`jsondecode(file("../a.json"))`)
	},
	"a file that git ignores in another case": func(s *site) []string {
		s.sh("git config core.ignoreCase true")
		s.write(".ENV", marker)
		return s.plantInUnits(`file("../.ENV")`)
	},
	"the address of a mirror": func(s *site) []string {
		s.registry.Configure("provider_installation {\n  network_mirror { url = \"" + s.registry.SecureURL + "/" +
			marker + "/\" }\n}")
		s.write("r/main.tf", backend+"@need acme/cloud")
		return []string{"--platform=darwin_arm64"}
	},
	"--env NAME": func(s *site) []string {
		s.setenv("TOKEN=" + marker)
		return s.plantInUnits(`get_env("TOKEN")`, "--env=TOKEN")
	},
	"an ignored file": func(s *site) []string {
		s.write(".env", marker+"\n")
		return s.plantInUnits(`trimspace(file("../.env"))`)
	},
	"ignored YAML": func(s *site) []string {
		s.write("secrets/a.yaml", "token: "+marker+"\n")
		return s.plantInUnits(`yamldecode(file("../secrets/a.yaml")).token`)
	},
	"an ignored variables file of a unit": func(s *site) []string {
		s.write("a.tfvars", `s = "`+marker+`"`)
		return s.plantInUnits(`jsondecode(read_tfvars_file("../a.tfvars")).s`)
	},
	"a file outside": func(s *site) []string {
		s.atHome("token", marker)
		return s.plantInUnits(fmt.Sprintf("file(%q)", filepath.Join(s.registry.Home(), "token")))
	},
	"settings outside": func(s *site) []string {
		s.atHome("a.hcl", `locals { s = "`+marker+`" }`)
		return s.plantInUnits(fmt.Sprintf("read_terragrunt_config(%q).locals.s",
			filepath.Join(s.registry.Home(), "a.hcl")))
	},
	"links in roots": func(s *site) []string {
		for i, name := range linkable {
			for j := range secretFiles {
				s.write(fmt.Sprintf("%d-%d/main.tf", i, j),
					backend+secretVariable+`@call m "acme/name/null"; version = var.s`)
				s.linkOut(fmt.Sprintf("%d-%d/%s", i, j, name), j)
			}
		}
		return []string{"--engine=terraform"}
	},
}

func (s *site) plantInRoots(file string) []string {
	s.write("passing/main.tf", secretVariable+`@call m "acme/${var.s}/aws"`)
	for i, use := range rootUses {
		s.write(fmt.Sprint("r", i, "/main.tf"), backend+secretVariable+use)
		if file != "" {
			s.write(fmt.Sprint("r", i, "/", file), `s = "`+marker+`"`)
		}
	}
	return nil
}

func (s *site) plantInUnits(expression string, flags ...string) []string {
	s.write("shared/main.tf", "")
	for i, use := range unitUses {
		s.write(fmt.Sprint("u", i, "/terragrunt.hcl"), "locals {\n  s = "+expression+"\n}\n"+use+"\n")
		s.write(fmt.Sprint("u", i, "/main.tf"), "locals {}")
	}
	return flags
}

// linkOut makes a link to one of [secretFiles].
func (s *site) linkOut(name string, secret int) {
	target := fmt.Sprint("file", secret)
	s.atHome(target, secretFiles[secret]+"\n")
	name = filepath.Join(s.dir, name)
	must(s, os.MkdirAll(filepath.Dir(name), 0o755))
	must(s, os.Symlink(filepath.Join(s.registry.Home(), target), name))
}

// everyCommand has at least one run of each command that reads a repository. Those that write come last.
var everyCommand = []string{
	"check --show=all", "check --show=all --online", "check --show=all --online --base=main", "affected --base=main",
	"list", "list --online",
	"tree", "tree --online", "why engine", "why acme/cloud --online", "outdated", "snapshot --label=a --output=a.json",
	"drift a.json a.json", "parity",
	"fix --dry-run", "pin --dry-run", "upgrade acme/cloud --dry-run", "setup --dry-run",
	"lock-modules", "fix", "pin --commits", "upgrade acme/cloud", "upgrade acme/net/aws", "upgrade engine",
	"setup --online --ci=github",
}

func TestNoPrivateTextIsQuoted(t *testing.T) {
	t.Parallel()
	for kind, plant := range privateTexts {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newPrivateSite(t)
			s.showsNoMarker(everyCommand, plant(s))
		})
	}
}

// The engine quotes whatever it reads.
func TestParityQuotesNoPrivateText(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.setenv("TF_VAR_s=" + marker)
		s.plantInRoots("")
		s.write("linked/main.tf", backend)
		s.linkOut("linked/more.tf", 1)
		s.showsNoMarker([]string{"parity --show=all --engine=" + string(e.engine)}, nil)
	})
}

// A link at the top stops each command before it reads any root, so each has a repository of its own.
func TestNoSettingsFromOutsideAreQuoted(t *testing.T) {
	t.Parallel()
	for _, name := range []string{".lockaudit.hcl", modules.LockName, ".github/workflows/plan.yml", ".gitmodules"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newPrivateSite(t)
			for i := range secretFiles {
				s.linkOut(name, i)
				s.showsNoMarker([]string{"check --show=all --base=main", "setup --dry-run"}, nil)
				s.sh("rm " + name)
			}
		})
	}
}

func TestEveryCommandIsTriedOnPrivateText(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		tried := slices.ContainsFunc(everyCommand, func(line string) bool {
			return strings.Fields(line)[0] == cmd.Name()
		})
		if readsNoRepository := slices.Contains([]string{"explain", "rules"}, cmd.Name()); !tried &&
			!readsNoRepository {
			t.Errorf("add %s to everyCommand", cmd.Name())
		}
	}
}

// newPrivateSite has a branch, and modules whose names have the marker, so that some private sources can be downloaded.
func newPrivateSite(t *testing.T) *site {
	s := newMovingSite(t)
	s.publishRepository()
	s.sh("git -C ~/net.git tag " + marker)
	s.registry.PublishModule("acme/"+marker+"/aws", "1.0.0",
		map[string]string{"main.tf": needBlock("acme/cloud ~> 1.0") + "\nmodule \"in\" { source = \"./gone\" }"})
	s.registry.PublishModule("acme/"+marker+"/null", "1.0.0",
		map[string]string{"main.tf": needBlock("acme/cloud ~> 1.0")})
	s.write(".gitignore", ".env\n*.tfvars\nsecrets/\n")
	s.write("plain/main.tf", backend+`@call m "acme/net/aws"; version = "~> 1.0"`)
	s.commitAll()
	return s
}

// showsNoMarker runs some commands in all their formats. It looks in what they print, what they write, and the cache.
func (s *site) showsNoMarker(commands, flags []string) {
	planted, reports := s.contents(), s.TempDir()
	seen := map[string]bool{}
	lookIn := func(where, text string) {
		for _, near := range nearMarker.FindAllString(text, -1) {
			if !seen[near] && len(seen) < 20 {
				seen[near] = true
				s.Errorf("%s has %s", where, near)
			}
		}
	}
	couldRun := 0
	for _, line := range commands {
		got := s.lockaudit(slices.Concat(strings.Fields(line), flagsOf(line, flags, reports))...)
		lookIn("lockaudit "+line, got.stdout+got.stderr)
		if got.status != ExitCannotRun {
			couldRun++
		}
		files, _ := filepath.Glob(filepath.Join(reports, "*"))
		for _, name := range files {
			lookIn("the "+filepath.Base(name)+" of lockaudit "+line, readText(s.T, name))
			must(s, os.Remove(name))
		}
	}
	if couldRun < len(commands)-2 {
		s.Errorf("only %d of the commands could run", couldRun)
	}
	written := s.contents()
	maps.DeleteFunc(written, func(name, content string) bool { return planted[name] == content })
	for name, content := range written {
		lookIn(name, name+content)
	}
	for _, name := range s.cacheFiles() {
		lookIn("the cache file "+name, name+readText(s.T, name))
	}
}

var nearMarker = regexp.MustCompile(`(?i).{0,100}` + marker + `.{0,60}`)

var formatsInHelp = regexp.MustCompile(`write this format: table, ([a-z, ]+) \(`)

// flagsOf returns those of some flags that a command has, and flags that write each of its formats into a folder.
func flagsOf(line string, flags []string, folder string) []string {
	cmd, _, _ := rootCommand().Find(strings.Fields(line)[:1])
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag[2:], "=")
		return cmd.Flags().Lookup(name) == nil
	})
	if listed := formatsInHelp.FindStringSubmatch(cmd.Flags().Lookup("format").Usage); listed != nil {
		for format := range strings.SplitSeq(listed[1], ", ") {
			flags = append(flags, "--format="+format+"="+filepath.Join(folder, format))
		}
	}
	return flags
}
