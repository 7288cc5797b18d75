package discover_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

type files = gathertest.Files

const (
	provider = "provider \"aws\" {}\n"
	lockFile = ".terraform.lock.hcl"
	settings = ".lockaudit.hcl"
)

var top = workspace.Name(gathertest.Top)

// source returns a terragrunt.hcl that has a source.
func source(written string) string { return "terraform { source = \"" + written + "\" }\n" }

// finderOf returns the finder for some files.
func finderOf(t *testing.T, repository files) *discover.Finder {
	t.Helper()
	return repository.Open(t, gathertest.Options()).Finder
}

// describe lists some entries, each with what it is unless that is an ordinary root.
func describe(entries []discover.Entry) string {
	kinds := map[facts.Kind]string{facts.TerragruntUnit: "(unit)", facts.Stack: "(stack)", facts.Template: "(template)"}
	var words []string
	for _, e := range entries {
		word := workspace.Rel(top, e.Dir) + kinds[e.Kind]
		if e.Library {
			word += "(library)"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// checkEntries compares what discovery finds in some files, both when it parses all of them and when it does not.
func checkEntries(t *testing.T, name string, repository files, want string) {
	t.Helper()
	for _, lazily := range []bool{false, true} {
		opts := gathertest.Options()
		opts.ParseLazily = lazily
		entries, err := repository.Open(t, opts).Scope.Choose()
		if got := describe(entries); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestRootsAndLibraries(t *testing.T) {
	t.Parallel()
	callsM := call("m", "../m")
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"a backend":                 {files{"a/main.tf": backend}, "a"},
		"a cloud block":             {files{"a/main.tf": "terraform {\n  cloud {}\n}"}, "a"},
		"a lock file":               {files{"a/main.tf": "", "a/" + lockFile: ""}, "a"},
		"a provider block":          {files{"a/main.tf": provider}, "a"},
		"none of those":             {files{"a/main.tf": ""}, "a(library)"},
		"a provider in a module":    {files{"modules/a/main.tf": provider}, "modules/a(library)"},
		"a provider in an example":  {files{"examples/a/main.tf": provider}, "examples/a(library)"},
		"a backend in a module":     {files{"modules/a/main.tf": backend}, "modules/a"},
		"a called provider":         {files{"main.tf": backend + call("a", "./a"), "a/main.tf": provider}, "."},
		"a called backend":          {files{"main.tf": backend + call("a", "./a"), "a/main.tf": backend}, ". a"},
		"tests alone":               {files{"a/main.tf": backend, "b/x.tftest.hcl": ""}, "a"},
		"tests with a lock file":    {files{"b/x.tftest.hcl": "", "b/" + lockFile: ""}, "b"},
		"installed modules":         {files{"main.tf": backend, ".terraform/modules/a/main.tf": backend}, "."},
		"a folder that git ignores": {files{"a/main.tf": backend, "b/main.tf": backend, ".gitignore": "b"}, "a"},
		"a circle": {
			files{"a/main.tf": call("b", "../b"), "b/main.tf": call("a", "../a")},
			"a(library)",
		},
		"a Terraform Stack": {
			files{"s/a.tfcomponent.hcl": `component "c" { source = "./c" }`, "s/c/main.tf": ""},
			"s(stack)",
		},
		"a computed source": {
			files{"main.tf": backend + "locals { d = \"a\" }\n" + call("a", "./${local.d}"), "a/main.tf": ""},
			".",
		},
		"a locked module that only its example calls": {
			files{"main.tf": "", lockFile: "", "examples/a/main.tf": call("m", "../..")},
			". examples/a(library)",
		},
		"an environment that is named test": {
			files{"envs/dev/main.tf": provider, "envs/dev/" + lockFile: "", "envs/test/main.tf": provider},
			"envs/dev envs/test",
		},
		"an environment named test where no lock is committed": {
			files{"envs/dev/main.tf": provider, "envs/test/main.tf": provider, ".gitignore": lockFile},
			"envs/dev envs/test",
		},
		"an environment below a folder named test": {
			files{"prod/eu/main.tf": provider, "prod/eu/" + lockFile: "", "test/eu/main.tf": provider},
			"prod/eu test/eu",
		},
		"a new environment that only calls what the others call": {
			files{"a/main.tf": callsM, "a/" + lockFile: "", "b/main.tf": callsM, "m/main.tf": "", "c/main.tf": ""},
			"a b c(library)",
		},
		"a root beside others that is named like a scaffold": {
			files{"apps/mail/main.tf": backend, "apps/templates/main.tf": backend},
			"apps/mail apps/templates",
		},
		"folders of other kinds that share a root's name": {
			files{
				"live/vpc/main.tf": provider, "live/vpc/" + lockFile: "",
				"modules/vpc/main.tf": provider, "examples/vpc/main.tf": provider, "templates/vpc/main.tf": provider,
			},
			"live/vpc examples/vpc(library) modules/vpc(library) templates/vpc(library)",
		},
		"an example beside a root, of which only the root commits its lock": {
			files{
				"infra/main.tf": provider, "infra/" + lockFile: "",
				"example/main.tf": provider, ".gitignore": "example/" + lockFile,
			},
			"infra example(library)",
		},
		"an environment with one more provider block, where no lock is committed": {
			files{
				"main.tf": "", ".gitignore": lockFile,
				"envs/prod/main.tf": backend + call("m", "../.."),
				"envs/test/main.tf": backend + call("m", "../..") + provider,
			},
			"envs/prod envs/test",
		},
		"a scaffold": {
			files{"a/main.tf": backend, "_templates/new/main.tf": backend},
			"a _templates/new(library)",
		},
		"a scaffold with a placeholder": {
			files{"templates/new/main.tf": "module \"m\" { source = {{ source }} }"},
			"templates/new(template)(library)",
		},
		"a scaffold with a lock file": {
			files{"templates/new/main.tf": backend, "templates/new/" + lockFile: ""},
			"templates/new",
		},
		"a lock file that is left in one part of a scaffold": {
			files{
				"templates/new/app/main.tf": backend, "templates/new/dns/main.tf": backend,
				"templates/new/dns/" + lockFile: "",
				"templates/mail/main.tf":        backend, "templates/mail/" + lockFile: "",
			},
			"templates/mail templates/new/app(library) templates/new/dns(library)",
		},
		"an example whose lock git ignores": {
			files{"examples/a/main.tf": backend, "examples/a/" + lockFile: "", ".gitignore": lockFile},
			"examples/a(library)",
		},
		"a backend under test where no lock is committed": {
			files{
				"test/main.tf": backend, ".gitignore": lockFile,
				"m/main.tf": "", "m/test/main.tf": backend + call("m", "../"),
			},
			"test m/test(library)",
		},
		"a lock file alone under modules": {
			files{
				"modules/a/main.tf": "", "modules/a/" + lockFile: "",
				"modules/b/main.tf": provider, "modules/b/" + lockFile: "",
			},
			"modules/b modules/a(library)",
		},
		"a locked folder that an example with a backend calls": {
			files{"m/main.tf": "", "m/" + lockFile: "", "examples/main.tf": backend + callsM},
			"examples m",
		},
		"a locked folder that another root's test runs": {
			files{
				"a/main.tf": backend, "a/x.tftest.hcl": "run \"r\" {\n module { source = \"../m\" }\n}",
				"m/main.tf": "", "m/" + lockFile: "",
			},
			"a m",
		},
		"a test that is unlike the environment beside it": {
			files{"envs/dev/main.tf": provider, "envs/dev/" + lockFile: "", "envs/test/x.tf": provider},
			"envs/dev envs/test(library)",
		},
	} {
		checkEntries(t, name, c.files, c.want)
	}
}

func TestTheConfigFileDecides(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		``:                                     "a ci plain(library)",
		`root "a" { role = "library" }`:        "ci a(library) plain(library)",
		`root "plain" { role = "root" }`:       "a ci plain",
		`root "m" { role = "root" }`:           "a ci m plain(library)",
		`root "m" { role = "library" }`:        "a ci plain(library)",
		`root "values" { role = "root" }`:      "a ci plain(library)",
		`root "docs" { role = "root" }`:        "a ci plain(library)",
		`exclude = ["a"]`:                      "ci m(library) plain(library)",
		`generated = { "x.tf" = "ci/end.tf" }`: "a plain",

		"root \"values\" {\n role = \"root\"\n generated = { \"x.tf\" = \"ci/end.tf\" }\n}": "a values plain(library)",
	} {
		repository := files{
			"a/main.tf":          backend + call("m", "../m"),
			"m/main.tf":          provider,
			"plain/main.tf":      "",
			"ci/end.tf":          backend,
			"values/prod.tfvars": "",
			"docs/README.md":     "",
			settings:             config,
		}
		checkEntries(t, config, repository, want)
	}
}

func TestTerragruntUnits(t *testing.T) {
	t.Parallel()
	const include = "include { path = find_in_parent_folders() }\n"
	const generate = "generate \"p\" {\n  path = \"p.tf\"\n  if_exists = \"overwrite\"\n" +
		"  contents = file(\"../snippets/aws/p.tf\")\n}\n"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"code beside it":            {files{"u/terragrunt.hcl": "", "u/main.tf": ""}, "u(unit)"},
		"a source with a backend":   {files{"u/terragrunt.hcl": source("../m"), "m/main.tf": backend}, "u(unit)"},
		"a parent that is read":     {files{"terragrunt.hcl": "", "u/terragrunt.hcl": include}, "u(unit)"},
		"a parent that is not read": {files{"terragrunt.hcl": "", "u/terragrunt.hcl": source("../m")}, "u(unit)"},
		"snippets": {
			files{
				"u/terragrunt.hcl":  generate,
				"u/main.tf":         "",
				"snippets/aws/p.tf": provider,
				"snippets/gcp/p.tf": provider,
			},
			"u(unit) snippets/gcp(library)",
		},
		"a stack that has not been generated": {
			files{
				"s/terragrunt.stack.hcl": "unit \"a\" {\n  source = \"../t\"\n  path = \"a\"\n}",
				"t/terragrunt.hcl":       "",
				"t/main.tf":              "",
			},
			"s/.terragrunt-stack/a(unit)",
		},
	} {
		checkEntries(t, name, c.files, c.want)
	}
}

func TestGeneratorsAndTemplates(t *testing.T) {
	t.Parallel()
	const synthesized = "cdktf.out/stacks/a/"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"CDKTF":              {files{"cdktf.json": "{}"}, ".(template)"},
		"CDKTF before init":  {files{"cdktf.json": "{}", synthesized + "main.tf": backend}, ".(template)"},
		"Terraspace":         {files{"config/app.rb": "Terraspace", "app/a/main.tf": backend}, ".(template)"},
		"another app.rb":     {files{"config/app.rb": "Rails", "app/a/main.tf": backend}, "app/a"},
		"Cookiecutter":       {files{"{{name}}/main.tf": backend}, "{{name}}(template)(library)"},
		"Copier":             {files{"copier.yml": "", "a/main.tf": backend}, "a(template)(library)"},
		"a placeholder":      {files{"a/main.tf": backend, "a/x.tf": "{{ blocks }}"}, "a(template)"},
		"one in a real root": {files{"a/main.tf": backend, "a/x.tf": "{{ blocks }}", "a/" + lockFile: ""}, "a"},
		"CDKTF after init": {
			files{"cdktf.json": "{}", synthesized + "main.tf": backend, synthesized + lockFile: ""},
			"cdktf.out/stacks/a",
		},
		"Copier with a subdirectory": {
			files{"copier.yml": "_subdirectory: t", "t/main.tf": backend, "a/main.tf": backend},
			"a t(template)(library)",
		},
		"Backstage": {
			files{"template.yaml": "apiVersion: scaffolder.backstage.io/v1beta3", "skeleton/main.tf": backend},
			"skeleton(template)(library)",
		},
	} {
		checkEntries(t, name, c.files, c.want)
	}
}

func TestWhatIsNotAudited(t *testing.T) {
	t.Parallel()
	repo := finderOf(t, files{
		"a/main.tf":           backend + call("m", "../m") + call("i", "../ignored"),
		"a/" + lockFile:       "",
		"m/main.tf":           "",
		"m/" + lockFile:       "",
		"ignored/main.tf":     "",
		"ignored/" + lockFile: "",
		"empty/" + lockFile:   "",
		"old/main.tf":         backend,
		"old/" + lockFile:     "",
		".gitignore":          "/ignored/" + lockFile,
		settings:              `exclude = ["old"]`,
	}).Repository(top)

	if got := describe(repo.AllEntries()); got != "a old m" {
		t.Errorf("all entries: got %s", got)
	}
	want := []facts.OrphanLock{
		{Name: path.Join(top, "empty", lockFile)},
		{Name: path.Join(top, "m", lockFile), InModule: true},
	}
	if got := repo.OrphanLocks(top, nil); !slices.Equal(got, want) {
		t.Errorf("unclaimed: got %v, want %v", got, want)
	}
}

func TestFirstRoot(t *testing.T) {
	for name, c := range map[string]struct {
		repository files
		want       string // "" if it cannot be told
	}{
		"after a module": {files{"a/main.tf": "", "b/main.tf": backend, "b/" + lockFile: ""}, "b"},
		"after an excluded root": {
			files{
				settings:    "exclude = [\"a\"]\n",
				"a/main.tf": backend, "a/" + lockFile: "", "b/main.tf": backend, "b/" + lockFile: "",
			},
			"b",
		},
		"after a folder that may be a root": {
			files{"a/main.tf": provider, "b/main.tf": backend, "b/" + lockFile: ""}, "",
		},
		"after a shared module": {files{"modules/a/main.tf": provider, "r/main.tf": backend, "r/" + lockFile: ""}, "r"},
		"no root":               {files{"a/main.tf": ""}, ""},
	} {
		got := ""
		if e, found := finderOf(t, c.repository).Repository(top).FirstRoot(); found {
			got = workspace.Rel(top, e.Dir)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
