package tgconfig

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// evaluate returns the text of an expression in the unit repo/live/unit, or else where and why it is unknown.
// A content that starts with "-> " makes a link.
func evaluate(locals, expr string, more map[string]string) string {
	files := fstest.MapFS{
		"repo/live/unit/terragrunt.hcl": {
			Data: fmt.Appendf(nil, "locals {\n%s\n}\nterraform_version_constraint = %s\n", locals, expr),
		},
	}
	for name, content := range more {
		files[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return constraintOf(loaderOf(files).Begin(Options{Top: "repo"}), "repo/live/unit")
}

// constraintOf is like evaluate, for the terraform_version_constraint of the unit in dir.
func constraintOf(evaluation *Evaluation, dir string) string {
	c, err := evaluation.Unit(&Place{Dir: dir, Home: dir}, filename.Unit)
	if err != nil {
		return err.Error()
	}
	setting := c.Setting("", "terraform_version_constraint")
	if d := setting.Reason(); d != nil {
		return fmt.Sprintf("line %d: %s", d.Pos.Line, d.What)
	}
	text, _ := setting.Text()
	return text
}

func loaderOf(files fs.FS) *Loader {
	return NewLoader(storeOf(files))
}

// storeOf returns a store in which a file is private if its name has the word "private".
func storeOf(files fs.FS) *Store {
	isPrivate := func(file string) bool { return strings.Contains(file, "private") }
	return NewStore(workspace.New(files), new(Cache), isPrivate, func(string, string) bool { return false })
}

func TestExpressions(t *testing.T) {
	files := map[string]string{
		"repo/live/env.hcl": "locals {\n  dir = get_terragrunt_dir()\n  unit = get_original_terragrunt_dir()\n" +
			"  key = get_env(\"KEY\")\n}\ninputs = { a = 1 }",
		"repo/live/a.tfvars": `names = ["a", "b"]`,
	}
	const env = `env = read_terragrunt_config(find_in_parent_folders("env.hcl"))`
	for _, c := range []struct{ locals, expr, want string }{
		{
			"", `"${get_path_from_repo_root()} ${get_path_to_repo_root()} ${path_relative_to_include()}"`,
			"live/unit ../.. .",
		},
		{"", `basename(dirname(abspath("${get_terragrunt_dir()}/x/..")))`, "live"},
		{
			env, `"${local.env.locals.dir} ${local.env.locals.unit} ${local.env.inputs.a}"`,
			"/repo/live /repo/live/unit 1",
		},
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
		{"", `cidrsubnet("fd00::/48", 64, 1)`, "line 4: an expression that lockaudit does not evaluate"},
		{"", `feature.a.value`, "line 4: feature.a.value"},
		{"", `file("none")`, `line 4: an expression that fails here (file("none"): there is no such file)`},
		{"a = local.b\nb = local.a", `local.a`, "line 2: local.a, which refers to itself"},
		{
			`a = read_terragrunt_config("terragrunt.hcl")`, `local.a.locals.a.locals`,
			`line 2: read_terragrunt_config("terragrunt.hcl"), which leads back to itself`,
		},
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
		`file("/home/secret")`, `file("../../../home/secret")`, `file("link")`, `file("home/secret")`,
		`file("~/secret")`,
		`file("../../.git/config")`, `try(file("/home/secret"), "b")`, `fileexists("/home/secret")`,
		`fileexists("/home/none")`,
		`templatefile("link", {})`, `read_terragrunt_config("/home/secret.hcl").locals.a`,
		`read_tfvars_file("home/secret.hcl")`,
	} {
		if got := evaluate("", expr, files); !strings.HasSuffix(got, errOutside.Error()) {
			t.Errorf("%s: got %s", expr, got)
		}
	}
}

// chain declares the locals a0 to aN.
// Each local after the first is step, with PREVIOUS replaced by the local before it.
func chain(first, step string, n int) string {
	locals := []string{"a0 = " + first, fmt.Sprintf("last = local.a%d", n)}
	for i := range n {
		locals = append(locals,
			fmt.Sprintf("a%d = %s", i+1, strings.ReplaceAll(step, "PREVIOUS", fmt.Sprintf("local.a%d", i))))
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
		files[fmt.Sprintf("repo/live/unit/%d.hcl", i)] = fmt.Sprintf(
			"locals {\n  a = read_terragrunt_config(\"%d.hcl\")\n  b = read_terragrunt_config(\"%[1]d.hcl\")\n}", i+1)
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
		"loops": "r = range(1000)\nlast = [for a in local.r : [for b in local.r : [for c in local.r : [for d in " +
			"local.r : 1 if false]]]]",
		"product":  "r = range(1000)\nlast = setproduct(local.r, local.r, local.r, local.r)",
		"digits":   `last = parseint(format("%03000000d", 1), 10)`,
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
	loader := loaderOf(files)
	for _, dir := range []string{"a", "b"} {
		if got := constraintOf(loader.Begin(Options{Top: "."}), dir); got != "1.9.8" {
			t.Errorf("%s: got %q", dir, got)
		}
	}
	if files.opened["root.hcl"] != 1 || files.opened["pin"] != 1 {
		t.Errorf("got %v", files.opened)
	}
}

func TestUnitsShareOnlyWhatIsTheSameForAll(t *testing.T) {
	unit := &fstest.MapFile{
		Data: []byte(`terraform_version_constraint = join(" ", [for f in ["same", "outer"] : ` +
			`read_terragrunt_config("../${f}.hcl").locals.a])`),
	}
	loader := loaderOf(fstest.MapFS{
		"same.hcl": {Data: []byte(`locals { a = file("pin") }`)}, "pin": {Data: []byte("1")},
		"outer.hcl":        {Data: []byte(`locals { a = read_terragrunt_config("inner.hcl").locals.a }`)},
		"inner.hcl":        {Data: []byte(`locals { a = get_original_terragrunt_dir() }`)},
		"a/terragrunt.hcl": unit, "b/terragrunt.hcl": unit,
	})
	for _, dir := range []string{"a", "b"} {
		evaluation := loader.Begin(Options{Top: "."})
		if got := constraintOf(evaluation, dir); got != "1 /"+dir || !slices.Contains(evaluation.Reads(), "pin") {
			t.Errorf("%s: got %q from %v", dir, got, evaluation.Reads())
		}
	}
}
