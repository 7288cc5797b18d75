package baseline

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

// moduleLock returns a module lock that has one version of acme/net/aws.
func moduleLock(version string) string {
	return `format_version = 1
module "registry.terraform.io/acme/net/aws" "" {
  engine  = "terraform"
  version = "` + version + `"
  hash    = "m1:vuUPLb9WiHjwWK3TPAPLOhbCHgYAC2ccxQGz3gGuOrs="
  files   = 1
  folder "." {}
}`
}

func TestAffected(t *testing.T) {
	t.Parallel()
	const all = "live/a live/b live/c units/u"
	commit := files{
		"live/a/main.tf":         backend + call("outer", "../../modules/outer"),
		"live/b/main.tf":         backend + `locals { policy = file("../../data/policy.json") }`,
		"live/c/main.tf":         backend + call("net", "acme/net/aws"),
		"live/c/" + lockFile:     "",
		"modules/outer/main.tf":  call("inner", "../inner"),
		"modules/inner/main.tf":  `locals { text = file("${path.module}/../../data/inner.txt") }`,
		"modules/unit/main.tf":   "",
		"units/root.hcl":         "",
		"units/u/terragrunt.hcl": unit("../../modules/unit", `include { path = find_in_parent_folders("root.hcl") }`),
		"data/policy.json":       "{}",
		"data/inner.txt":         "",
		".lockaudit.modules.hcl": moduleLock("1.0.0"),
	}
	for name, c := range map[string]struct {
		edits files
		want  string
	}{
		"nothing":             {nil, ""},
		"an unrelated file":   {files{"README.md": "new"}, ""},
		"unread data":         {files{"data/other.json": "{}"}, ""},
		"a root's code":       {files{"live/c/more.tf": ""}, "live/c"},
		"a lock file":         {files{"live/c/" + lockFile: deleted}, "live/c"},
		"a file below a root": {files{"live/b/templates/x.tpl": ""}, "live/b"},
		"a new root":          {files{"live/d/main.tf": backend}, "live/d"},

		"a module that a module calls":  {files{"modules/inner/more.tf": ""}, "live/a"},
		"a module that is deleted":      {files{"modules/inner/main.tf": deleted}, "live/a"},
		"a file that a root reads":      {files{"data/policy.json": "[]"}, "live/b"},
		"a file that a module reads":    {files{"data/inner.txt": "new"}, "live/a"},
		"a unit's source":               {files{"modules/unit/main.tf": "# new"}, "units/u"},
		"a file that a unit includes":   {files{"units/root.hcl": "# new"}, "units/u"},
		"a version file above roots":    {files{"live/.terraform-version": "1.9.8"}, "live/a live/b live/c"},
		"a pattern for one lock file":   {files{".gitignore": "/live/a/" + lockFile}, "live/a"},
		"a pattern for other files":     {files{".gitignore": "*.log"}, ""},
		"a record of the module lock":   {files{".lockaudit.modules.hcl": moduleLock("1.1.0")}, "live/c"},
		"a comment in the module lock":  {files{".lockaudit.modules.hcl": "# new\n" + moduleLock("1.0.0")}, ""},
		"a setting for one root":        {files{settings: `root "live/b" { platforms = ["linux_arm64"] }`}, "live/b"},
		"an exclusion":                  {files{settings: `exclude = ["live/c"]`}, "live/c"},
		"a comment in the config file":  {files{settings: "# new"}, ""},
		"the policy":                    {files{settings: `policy { allow_providers = ["hashicorp/*"] }`}, all},
		"the version that CI installs":  {files{workflow: installs("terraform", "1.9.8")}, all},
		"a pipeline that installs none": {files{workflow: "name: docs"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := review(t, commit, c.edits, gathertest.Options())
			affected, err := b.Affected(t.Context(), prepared(t, b))
			if got := pathsOf(affected); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestTouches(t *testing.T) {
	t.Parallel()
	c := changeOf("repo", []string{"repo/a/b/main.tf", "repo/submodule"})
	for name, want := range map[string]bool{
		"repo/a/b/main.tf":         true,
		"repo/a":                   true,
		"repo/submodule/x/main.tf": true,
		"repo/a/b/other.tf":        false,
		"repo/ab":                  false,
	} {
		if got := c.Touches(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOnlyCertainRootsArePrefetched(t *testing.T) {
	t.Parallel()
	commit := files{"a/main.tf": backend, "a/" + lockFile: "", "b/main.tf": backend, "m/main.tf": ""}
	edits := files{"a/more.tf": "", "b/more.tf": "", "m/more.tf": ""}
	for path, want := range map[string]string{".": "a", "a": ""} {
		opts := gathertest.Options()
		opts.Paths = []string{path}
		b := review(t, commit, edits, opts)
		if got := pathsOf(b.Now.Setups.All(b.editedRoots())); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
