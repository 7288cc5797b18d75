package terragrunt

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// read returns the unit in repo/live/unit. A content that starts with "-> " is a link.
func read(config string, more map[string]string) *Unit {
	files := fstest.MapFS{"repo/live/unit/terragrunt.hcl": {Data: []byte(config)}}
	for name, content := range more {
		files[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return readerOf(files, "repo").Unit("repo/live/unit")
}

// evaluate returns an expression's text, or else the gap that it leaves.
func evaluate(locals, expr string, more map[string]string) string {
	u := read(fmt.Sprintf("locals {\n%s\n}\nterraform_version_constraint = %s\n", locals, expr), more)
	for _, gap := range u.own.Gaps {
		return fmt.Sprintf("line %d: %s", gap.Pos.Line, strings.TrimPrefix(gap.Reason, "terraform_version_constraint depends on "))
	}
	for _, fault := range u.own.Faults {
		return fault.Message
	}
	return u.Constraint
}

func TestExpressions(t *testing.T) {
	files := map[string]string{
		"repo/live/env.hcl":  "locals {\n  dir = get_terragrunt_dir()\n  unit = get_original_terragrunt_dir()\n  key = get_env(\"KEY\")\n}\ninputs = { a = 1 }",
		"repo/live/a.tfvars": `names = ["a", "b"]`,
	}
	const env = `env = read_terragrunt_config(find_in_parent_folders("env.hcl"))`
	for _, c := range []struct{ locals, expr, want string }{
		{"", `"${get_path_from_repo_root()} ${get_path_to_repo_root()} ${path_relative_to_include()}"`, "live/unit ../.. ."},
		{"", `basename(dirname(abspath("${get_terragrunt_dir()}/x/..")))`, "live"},
		{env, `"${local.env.locals.dir} ${local.env.locals.unit} ${local.env.inputs.a}"`, "/repo/live /repo/live/unit 1"},
		{env, `lookup(merge(local.env.locals, { b = "c" }), "b")`, "c"},
		{env, `upper(merge({ a = run_cmd("a") }, local.env.locals).key)`, `line 4: get_env("KEY")`},
		{env, `try(local.env.dependency.a, "b")`, "line 1: the dependency of this file, as another one reads it"},
		{"", `join("", jsondecode(read_tfvars_file("../a.tfvars")).names)`, "ab"},
		{"", `join("", [for o in [{ a = "x" }, { a = "y" }][*].a : upper(o) if o != "x"])`, "Y"},
		{"", `merge([{ a = 1 }, { a = 2 }]...).a`, "2"},
		{`a = [get_env("A"), "b"]`, `"${length([1, 2])}${local.a[1]}"`, "2b"},
		{"", `get_env("A") == "" ? "same" : "same"`, "same"},
		{"", `true ? "a" : run_cmd("b")`, "a"},
		{"", `can(file("none")) || fileexists("none")`, "false"},
		{"", `try(no_such_function(), "b")`, "line 4: no_such_function()"},
		{"", `format("%.3s", get_env("A"))`, `line 4: get_env("A")`},
		{"", `run_cmd("echo hunter2")`, "line 4: run_cmd(...)"},
		{"", `feature.a.value`, "line 4: feature.a.value"},
		{"", `file("none")`, `line 4: an expression that fails here (file("none"): file does not exist)`},
		{"a = local.b\nb = local.a", `local.a`, "line 2: local.a, which refers to itself"},
		{`a = read_terragrunt_config("terragrunt.hcl")`, `local.a.locals.a.locals`, `line 2: read_terragrunt_config("terragrunt.hcl"), which leads back to itself`},
	} {
		if got := evaluate(c.locals, c.expr, files); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.expr, got, c.want)
		}
	}
}

func TestNothingIsReadOutsideTheRepository(t *testing.T) {
	files := map[string]string{
		"home/secret": "hunter2", "home/secret.hcl": `locals { a = "hunter2" }`, "repo/.git/config": "hunter2",
		"repo/live/unit/link": "-> ../../../home/secret", "repo/live/unit/home": "-> ../../../home",
	}
	for _, expr := range []string{
		`file("/home/secret")`, `file("../../../home/secret")`, `file("link")`, `file("home/secret")`, `file("~/secret")`,
		`file("../../.git/config")`, `try(file("/home/secret"), "b")`, `fileexists("/home/secret")`, `fileexists("/home/none")`,
		`templatefile("link", {})`, `read_terragrunt_config("/home/secret.hcl").locals.a`, `read_tfvars_file("home/secret.hcl")`,
	} {
		if got := evaluate("", expr, files); !strings.HasSuffix(got, errOutside.Error()) {
			t.Errorf("%s: got %s", expr, got)
		}
	}
	if u := read(`include { path = "/home/secret.hcl" }`, files); !u.IsBlind() || len(u.own.Gaps) != 1 {
		t.Errorf("got %+v", u.own)
	}
}

func TestAnIncludeInAMissingSubmoduleIsNoFault(t *testing.T) {
	files := fstest.MapFS{
		".gitmodules": {}, "shared": {Mode: fs.ModeDir}, "a/terragrunt.hcl": {Data: []byte(`include { path = "../shared/root.hcl" }`)},
	}
	u := readerOf(files, ".").Unit("a")
	if len(u.own.Faults) > 0 || len(u.own.Gaps) != 1 || !strings.HasSuffix(u.own.Gaps[0].Reason, errSubmodule.Error()) {
		t.Errorf("got %+v", u.own)
	}
}

// chain declares locals a1 to aN, each made of the one before, which stands for PREVIOUS.
func chain(first, step string, n int) string {
	locals := []string{"a0 = " + first, fmt.Sprintf("last = local.a%d", n)}
	for i := range n {
		locals = append(locals, fmt.Sprintf("a%d = %s", i+1, strings.ReplaceAll(step, "PREVIOUS", fmt.Sprintf("local.a%d", i))))
	}
	return strings.Join(locals, "\n")
}

func TestWorkIsBounded(t *testing.T) {
	laughs := []byte("a0: &a0 [x, x]\n")
	for i := range 60 {
		laughs = fmt.Appendf(laughs, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	files := map[string]string{
		"repo/live/unit/laughs.yaml": string(laughs),
		"repo/live/unit/deep.json":   strings.Repeat("[", 1<<20),
		"repo/live/unit/self.tftpl":  `${templatefile("self.tftpl", {})}${templatefile("self.tftpl", {})}`,
	}
	for i := range 60 {
		files[fmt.Sprintf("repo/live/unit/%d.hcl", i)] = fmt.Sprintf("locals {\n  a = read_terragrunt_config(\"%d.hcl\")\n  b = read_terragrunt_config(\"%[1]d.hcl\")\n}", i+1)
	}
	for name, locals := range map[string]string{
		"files":    `last = read_terragrunt_config("0.hcl")`,
		"text":     chain(`"x"`, `"${PREVIOUS}${PREVIOUS}"`, 80),
		"holes":    chain(`get_env("A")`, `"${PREVIOUS}${PREVIOUS}"`, 80),
		"branches": chain(`get_env("A")`, `get_env("B") ? PREVIOUS : PREVIOUS`, 80),
		"lists":    chain(`1`, `[PREVIOUS, PREVIOUS]`, 80),
		"numbers":  chain(`10`, `PREVIOUS * PREVIOUS`, 80),
		"depth":    chain(`1`, `PREVIOUS`, 3000),
		"replace":  chain(`"xxxx"`, `replace(PREVIOUS, "x", PREVIOUS)`, 10),
		"loops":    "r = range(1000)\nlast = [for a in local.r : [for b in local.r : [for c in local.r : [for d in local.r : 1 if false]]]]",
		"width":    `last = format("%99999999999s", "")`,
		"indent":   `last = indent(99999999999, "\n")`,
		"literal":  `last = "${1e99999999} "`,
		"string":   `last = "1e999999999" % 3`,
		"yaml":     `last = yamldecode(file("laughs.yaml"))`,
		"json":     `last = jsondecode(file("deep.json"))`,
		"template": `last = templatefile("self.tftpl", {})`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := evaluate(locals, `try(local.last, "b")`, files); !strings.Contains(got, "beyond the limits") {
				t.Errorf("got %.200s", got)
			}
		})
	}
}

// counting counts how often each file is opened.
type counting struct {
	fstest.MapFS
	opened map[string]int
}

func (c counting) Open(name string) (fs.File, error) {
	c.opened[name]++
	return c.MapFS.Open(name)
}

func TestSharedFilesAreReadOnce(t *testing.T) {
	unit := &fstest.MapFile{Data: []byte(`include { path = find_in_parent_folders("root.hcl") }`)}
	files := counting{fstest.MapFS{
		"root.hcl": {Data: []byte(`terraform_version_constraint = file("pin")`)}, "pin": {Data: []byte("1.9.8")},
		"a/terragrunt.hcl": unit, "b/terragrunt.hcl": unit,
	}, map[string]int{}}
	r := readerOf(files, ".")
	for _, dir := range []string{"a", "b"} {
		if got := r.Unit(dir).Constraint; got != "1.9.8" {
			t.Errorf("%s: got %q", dir, got)
		}
	}
	if files.opened["root.hcl"] != 1 || files.opened["pin"] != 1 {
		t.Errorf("got %v", files.opened)
	}
}

func TestUnitsShareOnlyWhatIsTheSameForAll(t *testing.T) {
	unit := &fstest.MapFile{Data: []byte(`terraform_version_constraint = join(" ", [for f in ["same", "outer"] : read_terragrunt_config("../${f}.hcl").locals.a])`)}
	r := readerOf(fstest.MapFS{
		"same.hcl": {Data: []byte(`locals { a = file("pin") }`)}, "pin": {Data: []byte("1")},
		"outer.hcl":        {Data: []byte(`locals { a = read_terragrunt_config("inner.hcl").locals.a }`)},
		"inner.hcl":        {Data: []byte(`locals { a = get_original_terragrunt_dir() }`)},
		"a/terragrunt.hcl": unit, "b/terragrunt.hcl": unit,
	}, ".")
	for _, dir := range []string{"a", "b"} {
		if u := r.Unit(dir); u.Constraint != "1 /"+dir || !slices.Contains(u.Reads, "pin") {
			t.Errorf("%s: got %q from %v", dir, u.Constraint, u.Reads)
		}
	}
}

func TestHolesInGeneratedFiles(t *testing.T) {
	for text, want := range map[string]Sight{
		`resource "a_b" "HOLE" { c = HOLE }`:                                  Whole,
		`resource "HOLE" "a" {}`:                                              Partial,
		`data "a_b" "c" { provider = HOLE }`:                                  Partial,
		`provider "HOLE" {}`:                                                  Partial,
		`provider "a" { version = "HOLE" }`:                                   Partial,
		`provider "a" { alias = HOLE }`:                                       Partial,
		`module "a" { source = "./HOLE" }`:                                    Partial,
		`module "a" { name = "HOLE" }`:                                        Whole,
		`variable "a" { default = "HOLE" }`:                                   Whole,
		`import { id = "HOLE" }`:                                              Whole,
		`import { to = HOLE.a }`:                                              Partial,
		`terraform { required_version = "HOLE" }`:                             Partial,
		"terraform {\n  backend \"HOLE\" { key = HOLE }\n}":                   Whole,
		"terraform {\n  # HOLE\n}":                                            Whole,
		"terraform {\n  HOLE\n}":                                              Unnamed,
		"terraform {\n  required_providers { HOLE = \"1\" }\n}":               Unnamed,
		"terraform {\n%{ if local.u }\n  cloud {}\n%{ endif }\n}":             Whole,
		"provider \"a\" {\n%{ if local.u }\n  version = \"1\"\n%{ endif }\n}": Partial,
		"HOLE":     Partial,
		`a HOLE {`: Partial,
	} {
		u := read(generate("a.tf", "<<E\n"+strings.ReplaceAll(text, "HOLE", "${local.u}")+"\nE"), nil)
		if l := u.Lay(Module{}); l.Sight != want || len(l.Faults) > 0 || want > Whole && l.Gaps[0].Pos.Line != 2 {
			t.Errorf("%s: got %+v, want sight %d", text, l.Outcome, want)
		}
	}
}

// generate returns a unit that writes one file, and has an unknown local.u on its line 2.
func generate(name, contents string) string {
	return fmt.Sprintf("locals {\n  u = get_env(\"A\")\n}\ngenerate \"a\" {\n  path = %q\n  if_exists = \"skip\"\n  contents = %s\n}\n", name, contents)
}

// FuzzUnit demands that no configuration crashes the reader, or hides something without saying so.
func FuzzUnit(f *testing.F) {
	for _, seed := range []string{
		generate("a.tf", "<<-E\n  terraform {\n    required_providers {\n      a = { version = \"${local.u}\", source = \"a/b\" }\n      ${local.u}\n    }\n  }\nE"),
		generate("a.tf", "<<E\n%{ for a in local.u ~}\nprovider \"${a}\" {\n  alias = ${a}\n}\n%{ endfor }\nlocals {\n  a = [${local.u}]\n}\nE"),
		generate("a.tf.json", `jsonencode({ a = toset([local.u, "a\nb"]), b = [for k, v in { a = local.u } : v][*] })`),
		generate(".terraform.lock.hcl", `chomp(format("%s\n", join("", [local.u, null])))`),
		`terraform { source = local.u == 1 ? "tfr:///a/b/c//d?version=1" : "git::../a//b?ref=c" }`,
		"include \"a\" {\n  path = \"../root.hcl\"\n  merge_strategy = \"deep\"\n}\ninputs = merge(include.a.inputs, { a = [1] })\ngenerate = { a = null }",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, config string) {
		u := read(config, map[string]string{"repo/live/root.hcl": `inputs = { a = [2] }`})
		u.Input("a")
		u.Cache()
		l := u.Lay(Module{})
		if slices.ContainsFunc(l.Gaps, func(g Gap) bool { return strings.HasSuffix(g.Reason, crashed) }) {
			t.Error(l.Gaps)
		}
		if l.Sight > Whole && u.Source == nil && len(l.Gaps)+len(l.Faults) == 0 {
			t.Errorf("sight %d has no reason", l.Sight)
		}
	})
}

func readerOf(files fs.FS, top string) *Reader {
	return NewReader(workspace.New(files), func(string) string { return top })
}
