package modules_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// The engines' many rules on what a module needs are also tested through the command, in testdata/cases.

type files = map[string]string

func loaderOf(all files) *modules.Loader {
	fsys := fstest.MapFS{}
	for name, content := range all {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return modules.NewLoader(fsys)
}

func graph(all files, opts modules.Options) *modules.Graph { return loaderOf(all).Graph("root", opts) }

var (
	tofu      = modules.Options{Engine: lockfile.OpenTofu}
	terraform = modules.Options{Engine: lockfile.Terraform, Version: versions.MustParseVersion("1.15.5")}
)

func call(name, source string, arguments ...string) string {
	return fmt.Sprintf("module %q {\nsource = %s\n%s\n}\n", name, source, strings.Join(arguments, "\n"))
}

// describe lists a graph's modules below the root, and then its faults and its gaps.
func describe(g *modules.Graph) (lines []string) {
	for _, m := range g.Modules[1:] {
		lines = append(lines, m.Path()+" in "+m.Dir)
	}
	for _, f := range g.Faults {
		lines = append(lines, "fault: "+f.Message)
	}
	for _, gap := range g.Gaps {
		lines = append(lines, "gap: "+gap.Reason)
	}
	return lines
}

type walkCase struct {
	name  string
	opts  modules.Options
	files files
	want  []string
}

func checkWalks(t *testing.T, cases []walkCase) {
	for _, c := range cases {
		if got := describe(graph(c.files, c.opts)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestLocalCalls(t *testing.T) {
	sparse := tofu
	sparse.Hidden = func(dir string) bool { return dir == "a" }
	callsA := call("a", `"../a"`)
	checkWalks(t, []walkCase{
		{
			"a diamond", tofu,
			files{
				"root/main.tf": callsA + call("b", `"../b"`),
				"a/main.tf":    call("c", `"../c"`),
				"b/main.tf":    call("c", `"../c"`),
				"c/main.tf":    "",
			},
			[]string{"module.a in a", "module.b in b", "module.a.module.c in c"},
		},
		{
			"a cycle", tofu,
			files{"root/main.tf": callsA, "a/main.tf": call("back", `"../root"`)},
			[]string{"module.a in a", "fault: module.back calls ../root, which leads back to this call"},
		},
		{
			"a sparse checkout", sparse,
			files{"root/main.tf": callsA},
			[]string{"gap: module.a (../a) is left out of this sparse checkout"},
		},
		{
			"an override", tofu,
			files{"root/main.tf": callsA, "root/override.tf": call("a", `"../b"`), "b/main.tf": ""},
			[]string{"module.a in b"},
		},
		{
			"a test's run", terraform,
			files{"root/main.tf": "", "root/tests/x.tftest.hcl": runOf(`"../a"`), "a/main.tf": ""},
			[]string{"run.setup in a"},
		},
		{
			"a test's run of a URL", terraform,
			files{"root/main.tf": "", "root/x.tftest.hcl": runOf(`"github.com/acme/a"`)},
			[]string{"fault: a test can run only a local or a registry module"},
		},
		{
			"a file in the place of the tests", terraform,
			files{"root/main.tf": "", "root/tests": ""},
			[]string{"fault: tests is a file, and init looks for a folder of that name"},
		},
		{
			"a mock's source, named twice", terraform,
			files{"root/main.tf": "", "root/x.tftest.hcl": mock, "root/y.tftest.hcl": mock},
			[]string{`fault: the source folder of mock_provider "aws" is not there`},
		},
	})
}

const mock = `mock_provider "aws" { source = "mocks" }`

func runOf(source string) string {
	return "run \"setup\" {\nmodule { source = " + source + " }\n}"
}

func TestAFolderThatIsNotThere(t *testing.T) {
	fsys := fstest.MapFS{
		"root/main.tf": {Data: []byte(call("gone", `"../gone"`) + call("sub", `"../sub/net"`))},
		"sub":          {Mode: fs.ModeDir},
		".gitmodules":  {Data: []byte("[submodule \"sub\"]\n\tpath = sub\n")},
	}
	g := modules.NewLoader(fsys).Graph("root", tofu)
	if len(g.Faults) != 1 || g.Faults[0].Kind != modules.NotFound || g.Faults[0].Pos.Line != 2 {
		t.Errorf("faults %+v", g.Faults)
	}
	if len(g.Gaps) != 1 || g.Gaps[0].Hint != "git submodule update --init --recursive" {
		t.Errorf("gaps %+v", g.Gaps)
	}
}

func TestInstalledModules(t *testing.T) {
	installed := func(code string) files {
		return files{
			"root/main.tf":                        code,
			"root/.terraform/modules/a/main.tf":   "",
			"root/.terraform/modules/a/x/main.tf": "",
			"root/.terraform/modules/modules.json": `{"Modules": [
				{"Key": "a", "Source": "acme/a/null", "Version": "1.2.0", "Dir": ".terraform/modules/a"}]}`,
		}
	}
	const found = "module.a in root/.terraform/modules/a"
	checkWalks(t, []walkCase{
		{"current", tofu, installed(call("a", `"acme/a/null"`, `version = "~> 1.0"`)), []string{found}},
		{
			"another version", tofu, installed(call("a", `"acme/a/null"`, `version = "~> 2.0"`)),
			[]string{"gap: module.a (acme/a/null) is not installed"},
		},
		{
			"another source", tofu, installed(call("a", `"acme/b/null"`)),
			[]string{"gap: module.a (acme/b/null) is not installed"},
		},
		{
			"a call into it", tofu, installed(call("x", `"./.terraform/modules/a/x"`) + call("a", `"acme/a/null"`)),
			[]string{"module.x in root/.terraform/modules/a/x", found},
		},
		{
			"a damaged list", tofu, files{"root/main.tf": "", "root/.terraform/modules/modules.json": "{"},
			[]string{"fault: the list of installed modules is damaged"},
		},
	})
	g := graph(installed(call("a", `"acme/a/null"`, `version = "~> 2.0"`)), tofu)
	if got := g.Modules[0].Calls[0].Outdated; got != "version 1.2.0" {
		t.Errorf("the outdated module is %q", got)
	}
}

func TestACallMustFitItsModule(t *testing.T) {
	calling := func(arguments, child string) files {
		return files{"root/main.tf": call("a", `"../a"`, arguments), "a/main.tf": child}
	}
	fault := func(message string) []string { return []string{"module.a in a", "fault: module.a " + message} }
	const configures = `provider "aws" { region = "eu" }`
	checkWalks(t, []walkCase{
		{
			"count", terraform, calling("count = 1", configures),
			fault("has count, and leads to a module that configures a provider"),
		},
		{"an empty depends_on", terraform, calling("depends_on = []", configures), []string{"module.a in a"}},
		{
			"a provider of its own", terraform, calling("providers = { aws = aws }", configures),
			fault("passes the provider aws, which that module configures itself"),
		},
		{
			"an alias", terraform, calling("", requires(`aws = { configuration_aliases = [aws.eu] }`)),
			fault("does not pass the provider aws.eu, which that module requires"),
		},
		{
			"another provider", terraform,
			calling("providers = { aws = aws }", requires(`aws = { source = "acme/aws" }`)),
			fault("passes hashicorp/aws as aws, which in that module means acme/aws"),
		},
		{
			"a misspelt input", terraform, calling("regoin = 1", `variable "region" {}`),
			fault("sets regoin, which is no variable of that module"),
		},
		{
			"a missing input", terraform, calling("", `variable "region" {}`),
			fault("does not set region, which that module requires"),
		},
		{"inputs, which OpenTofu checks later", tofu, calling("x = 1", ""), []string{"module.a in a"}},
	})
}

func TestTheRootsVariables(t *testing.T) {
	root := files{
		"root/main.tf":          "variable \"dir\" { const = true }\n" + call("m", `"../${var.dir}"`),
		"root/terraform.tfvars": `dir = "a"`,
		"root/b.tfvars":         `dir = "b"`,
		"a/main.tf":             "",
		"b/main.tf":             "",
	}
	with := func(vars ...pipeline.VarArg) modules.Options {
		opts := terraform
		opts.Pipeline.Args.Vars = vars
		return opts
	}
	named := with(pipeline.VarArg{Name: "dir", Value: "a"})
	named.Pipeline.VarFiles = []modules.VarFile{{Name: "b.tfvars", Target: "root/b.tfvars"}}
	const gives = "fault: TF_CLI_ARGS or TF_CLI_ARGS_init gives init "
	checkWalks(t, []walkCase{
		{"terraform.tfvars", terraform, root, []string{"module.m in a"}},
		{"-var", with(pipeline.VarArg{Name: "dir", Value: "b"}), root, []string{"module.m in b"}},
		{"-var-file", with(pipeline.VarArg{File: "b.tfvars"}), root, []string{"module.m in b"}},
		{"a setting over -var", named, root, []string{"module.m in b"}},
		{
			"an undeclared -var", with(pipeline.VarArg{Name: "x"}), root,
			[]string{"module.m in a", gives + "a value for var.x, which the root does not declare"},
		},
		{
			"a -var-file that is not there", with(pipeline.VarArg{File: "c.tfvars"}), files{"root/main.tf": ""},
			[]string{gives + "the variables file c.tfvars, which is not there"},
		},
	})
}

func TestTheLocalState(t *testing.T) {
	state := func(content string) files { return files{"root/main.tf": "", "root/terraform.tfstate": content} }
	const invalid = `{"version": 4, "resources": [{"provider": "nonsense"}]}`
	checkWalks(t, []walkCase{
		{"empty", tofu, state(""), nil},
		{"encrypted", tofu, state(`{"encrypted_data": "x"}`), []string{"gap: the local state is encrypted"}},
		{
			"too new", tofu, state(`{"version": 5}`),
			[]string{"fault: the local state has format version 5, and the engines read up to 4"},
		},
		{"an invalid provider in Terraform", terraform, state(invalid), nil},
		{
			"an invalid provider in OpenTofu", tofu, state(invalid),
			[]string{`fault: the local state names "nonsense", which is not a provider's full address`},
		},
		{
			"a damaged backend", terraform, files{"root/main.tf": "", "root/.terraform/terraform.tfstate": "{"},
			[]string{"fault: the record of the backend from an earlier init is damaged"},
		},
	})
}

func TestPathIsAShortestOne(t *testing.T) {
	g := graph(files{
		"root/main.tf": call("long", `"../a"`) + call("short", `"../b"`),
		"a/main.tf":    call("b", `"../b"`),
		"b/main.tf":    "",
	}, tofu)
	if len(g.Modules) != 3 || g.Modules[2].Path() != "module.short" {
		t.Errorf("%d modules, the last by %q", len(g.Modules), g.Modules[len(g.Modules)-1].Path())
	}
}

func TestAbsolutePathIsReadInPlace(t *testing.T) {
	g := graph(files{
		"root/main.tf": call("a", `"/opt/modules//a"`) + call("b", `"/opt/b.zip"`), "opt/modules/a/main.tf": "",
	}, tofu)
	if len(g.Modules) != 2 || g.Modules[1].Dir != "opt/modules/a" || len(g.Faults) > 0 || len(g.Gaps) != 1 {
		t.Errorf("%d modules, faults %v, gaps %v", len(g.Modules), g.Faults, g.Gaps)
	}
}

// There are 2^60 paths here, so this ends only if modules are shared, computed sources or not.
func TestWalksModulesNotPaths(t *testing.T) {
	for _, source := range []string{`"../m%d"`, `"${var.up}/m%d"`} {
		all := files{"root/main.tf": call("a", `"../m0"`, `up = ".."`), "m60/main.tf": ""}
		for n := range 60 {
			next := fmt.Sprintf(source, n+1)
			all[fmt.Sprintf("m%d/main.tf", n)] = "variable \"up\" {}\n" + call("a", next, "up = var.up") +
				call("b", next, "up = var.up")
		}
		if g := graph(all, tofu); len(g.Modules) != 62 || !g.Whole() {
			t.Errorf("%s: %d modules, faults %v, gaps %v", source, len(g.Modules), g.Faults, g.Gaps)
		}
	}
}

func TestComputedRecursion(t *testing.T) {
	recursion := func(source, argument string) *modules.Graph {
		return graph(files{
			"root/main.tf": call("a", `"../a"`, "n = 0", "later = 0"),
			"a/main.tf":    "variable \"n\" {}\nvariable \"later\" {}\n" + call("again", source, argument),
			"end/main.tf":  "",
		}, tofu)
	}
	g := recursion(`var.n < 0 ? "../end" : "../a"`, "n = var.n")
	if len(g.Faults) != 1 || g.Faults[0].Kind != modules.Cycle {
		t.Errorf("with one value: faults %v", g.Faults)
	}
	// The second visit has the same n, and differs only in what it will pass on.
	if g := recursion(`var.n > 0 ? "../end" : "../a"`, "n = var.later\nlater = var.later + 1"); !g.Whole() {
		t.Errorf("with an end: faults %v, gaps %v", g.Faults, g.Gaps)
	}
	if testing.Short() {
		return // the last case runs up to the limit on calls, which takes over a second
	}
	g = recursion(`var.n < 0 ? "../end" : "../a"`, "n = var.n + 1")
	if len(g.Faults) > 0 || len(g.Gaps) != 1 || !g.Gaps[0].BeyondLimit {
		t.Errorf("without end: faults %v, gaps %v", g.Faults, g.Gaps)
	}
}

func TestVariablesFromTheEnvironment(t *testing.T) {
	all := files{
		"root/main.tf": "variable \"dirs\" { type = list(string) }\nvariable \"up\" { default = \".\" }\n" +
			call("a", `"${var.up}/${var.dirs[1]}"`),
		"b/main.tf": "",
	}
	opts := tofu
	if g := graph(all, opts); len(g.Gaps) != 1 || !strings.HasSuffix(g.Gaps[0].Hint, "or set TF_VAR_dirs") {
		t.Errorf("without: gaps %v", g.Gaps)
	}
	opts.Getenv = func(name string) (string, bool) {
		value, ok := map[string]string{"TF_VAR_dirs": `["a", "b"]`, "TF_VAR_up": ".."}[name]
		return value, ok
	}
	if g := graph(all, opts); !g.Whole() || g.Modules[1].Dir != "b" {
		t.Errorf("with: faults %v, gaps %v", g.Faults, g.Gaps)
	}
}

func TestLanguageBlock(t *testing.T) {
	g := graph(files{
		"root/a.tf": `terraform { required_version = "1.0.0" }
			language {
				compatible_with { opentofu = ">= 1.12" }
			}`,
		"root/b.tofu": `terraform { required_version = "< 2.0" }`,
	}, tofu)
	got := g.Modules[0].RequiredVersion
	if len(got) != 2 || got[0].Text != ">= 1.12" || got[1].Text != "< 2.0" || !g.Whole() {
		t.Errorf("got %v, faults %v", got, g.Faults)
	}
}

func TestDeepNestingIsAFaultNotACrash(t *testing.T) {
	for name, content := range map[string]string{
		"root/main.tf":      "locals { a = " + strings.Repeat("[", 100_000),
		"root/not.tf":       "locals { a = " + strings.Repeat("!", 100_000) + "true }",
		"root/main.tf.json": strings.Repeat(`{"a":`, 100_000),
	} {
		g := graph(files{name: content}, tofu)
		if len(g.Faults) != 1 || !strings.Contains(g.Faults[0].Message, "limit") {
			t.Errorf("%s: faults %v", name, g.Faults)
		}
	}
}
