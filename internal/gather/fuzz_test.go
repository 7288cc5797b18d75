package gather

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/report"
)

// repositoryFiles has one of each kind of file that an audit reads.
var repositoryFiles = map[string]string{
	"main.tf": `
variable "v" { default = "1.0" }
locals { dir = "./${lower("M")}" }
provider "null" {}
module "m" { source = local.dir }
# lockaudit:ignore module-unlocked why
module "net" {
  source  = "acme/net/aws"
  version = "~> ${var.v}"
}`,
	"m/main.tf.json": `{"terraform": {"required_version": ">= 1.5", "required_providers": {"null": ` +
		`{"source": "hashicorp/null", "version": "~> 3.2"}}}}`,
	"override.tf":      `module "m" { source = "./m" }`,
	"a.tftest.hcl":     "run \"a\" {\n  module { source = \"./m\" }\n}",
	"terraform.tfvars": `v = "1.2"`,
	"terraform.tfstate": `{"version": 4, "resources": [{"provider": ` +
		`"provider[\"registry.terraform.io/hashicorp/tls\"]"}]}`,
	".terraform.lock.hcl": "provider \"registry.opentofu.org/hashicorp/null\" {\n  version = \"3.2.1\"\n " +
		" constraints = \"~> 3.2\"\n  hashes = [\"h1:a\", \"zh:b\"]\n}",
	".terraform/modules/modules.json": `{"Modules": [{"Key": "net", "Source": "registry.opentofu.org/acme/net/aws", ` +
		`"Version": "1.4.0", "Dir": "m"}]}`,
	".gitignore":        "/a/**/[b-c]*\n!.terraform.lock.hcl\n\\#d/\n",
	".opentofu-version": "latest:^1.9",
	"u/.tool-versions":  "opentofu 1.9 # comment",
	"u/mise.toml":       "[tools]\nopentofu = [{version = \"prefix:1.9\"}]",
	"u/terragrunt.hcl": "terraform { source = \"..//m\" }\ngenerate \"a\" {\n  path = \"a.tf\"\n  " +
		"if_exists = \"overwrite\"\n  contents = \"provider \\\"aws\\\" {}\"\n}",
	".lockaudit.hcl": "exclude = [\"x/**\"]\nrule \"no-hashes\" { severity = \"error\" }\nignore " +
		"\"lock-missing\" {\n  paths = [\"u\"]\n  reason = \"a\"\n  expires = \"2030-01-01\"\n}",
	".lockaudit.modules.hcl": "format_version = 1",
}

// FuzzAudit replaces one file. Whatever that holds, the audit ends, and nothing in a report acts on a terminal.
func FuzzAudit(f *testing.F) {
	names := slices.Sorted(maps.Keys(repositoryFiles))
	for i, name := range names {
		f.Add(uint8(i), repositoryFiles[name])
	}
	moduleLock, err := os.ReadFile("../../testdata/modulelock/format-1/.lockaudit.modules.hcl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint8(slices.Index(names, ".lockaudit.modules.hcl")), string(moduleLock))
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		files := fstest.MapFS{}
		for name, usual := range repositoryFiles {
			files["repo/"+name] = &fstest.MapFile{Data: []byte(usual)}
		}
		name := names[int(which)%len(names)]
		files["repo/"+name].Data = []byte(content)
		opts := options("/repo")
		opts.Engine = "tofu"
		printed, err := auditAndPrint(t, files, opts)
		if err != nil && !strings.Contains(err.Error(), name) && name != ".lockaudit.hcl" {
			t.Errorf("%s is not named in %q", name, err)
		}
		if strings.ContainsAny(printed, "\x00\x1b\r\u009b") {
			t.Errorf("printed %q", printed)
		}
	})
}

func auditAndPrint(t *testing.T, files fs.FS, opts Options) (string, error) {
	g, err := OpenFS(t.Context(), files, opts)
	if err != nil {
		return "", err
	}
	defer g.Close()
	roots, err := g.Roots(t.Context())
	if err == nil {
		roots, err = g.LookUp(t.Context(), roots, Hashes)
	}
	if err != nil {
		return "", err
	}
	run, err := g.Facts(roots, time.Time{})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	result := judge.Report(run)
	if err := errors.Join(result.WriteTable(&out, report.TableOptions{All: true}), result.WriteJSON(&out),
		result.WriteGitHub(&out, report.Options{})); err != nil {
		t.Fatal(err)
	}
	return out.String(), nil
}
