package terragrunt

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// read returns the unit in repo/live/unit, which has config as its terragrunt.hcl.
func read(config string, more map[string]string) *Unit {
	files := fstest.MapFS{"repo/live/unit/terragrunt.hcl": {Data: []byte(config)}}
	for name, content := range more {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return readerOf(files, "repo").Unit("repo/live/unit")
}

func TestAnIncludeOutsideTheRepositoryIsNotRead(t *testing.T) {
	u := read(`include { path = "/home/secret.hcl" }`, map[string]string{"home/secret.hcl": `locals { a = "hunter2" }`})
	if !u.MayBeReplaced() || len(u.outcome.Gaps) != 1 {
		t.Errorf("got %+v", u.outcome)
	}
}

func TestAnIncludeInAMissingSubmoduleIsNoError(t *testing.T) {
	files := fstest.MapFS{
		".gitmodules":      {},
		"shared":           {Mode: fs.ModeDir},
		"a/terragrunt.hcl": {Data: []byte(`include { path = "../shared/root.hcl" }`)},
	}
	u := readerOf(files, ".").Unit("a")
	if len(u.outcome.Errors) > 0 || len(u.outcome.Gaps) != 1 ||
		!strings.HasSuffix(u.outcome.Gaps[0].Reason, "a git submodule that is not checked out") {
		t.Errorf("got %+v", u.outcome)
	}
}

func TestAnUnknownConstraintIsAGap(t *testing.T) {
	u := read(`terraform_version_constraint = get_env("A")`, nil)
	if u.outcome.Uncertainty != Certain || len(u.outcome.Gaps) != 1 ||
		u.outcome.Gaps[0].Reason != `terraform_version_constraint depends on get_env("A")` {
		t.Errorf("got %+v", u.outcome)
	}
}

func TestAHoleMakesTheLayoutUncertain(t *testing.T) {
	for text, want := range map[string]Uncertainty{
		`resource "a_b" "HOLE" { c = HOLE }`: Certain,
		`provider "HOLE" {}`:                 MayAdd,
		"terraform {\n  HOLE\n}":             MayAddRequirements,
		`a HOLE {`:                           MayAdd,
	} {
		u := read(generate("a.tf", "<<E\n"+strings.ReplaceAll(text, "HOLE", "${local.u}")+"\nE"), nil)
		l := u.LayOut(Module{})
		if l.Uncertainty != want || len(l.Errors) > 0 || want > Certain && l.Gaps[0].Pos.Line != 2 {
			t.Errorf("%s: got %+v, want uncertainty %d", text, l.Outcome, want)
		}
	}
}

func TestALockThatIsACopyOfAFileIsThatFile(t *testing.T) {
	for contents, want := range map[string]string{
		`file("lock.hcl")`:             "repo/live/unit/lock.hcl",
		`templatefile("lock.hcl", {})`: "repo/live/unit/lock.hcl",
		`"# a\n${file("lock.hcl")}"`:   "",
	} {
		config := "generate \"lock\" {\npath = \".terraform.lock.hcl\"\nif_exists = \"overwrite\"\ncontents = " +
			contents + "\n}"
		lock := "provider \"example.com/a/b\" {\n  version = \"1.0.0\"\n}\n"
		u := read(config, map[string]string{"repo/live/unit/lock.hcl": lock})
		if got, _ := u.Lock(Module{}); got != want {
			t.Errorf("%s: the lock is %q, want %q", contents, got, want)
		}
	}
}

// generate returns a unit that writes one file, and has an unknown local.u on its line 2.
func generate(name, contents string) string {
	return fmt.Sprintf("locals {\n  u = get_env(\"A\")\n}\ngenerate \"a\" {\n  path = %q\n  if_exists = \"skip\"\n  "+
		"contents = %s\n}\n", name, contents)
}

// FuzzUnit checks that no configuration crashes the reader, leaves a layout uncertain without saying why,
// or gives a gap an impossible end.
func FuzzUnit(f *testing.F) {
	for _, seed := range []string{
		generate("a.tf",
			"<<-E\n  terraform {\n    required_providers {\n      a = { version = \"${local.u}\", source = \"a/b\" "+
				"}\n      ${local.u}\n    }\n  }\nE"),
		generate("a.tf",
			"<<E\n%{ for a in local.u ~}\nprovider \"${a}\" {\n  alias = ${a}\n}\n%{ endfor }\nlocals {\n  a = "+
				"[${local.u}]\n}\nE"),
		generate("a.tf.json", `jsonencode({ a = toset([local.u, "a\nb"]), b = [for k, v in { a = local.u } : v][*] })`),
		generate(".terraform.lock.hcl", `chomp(format("%s\n", join("", [local.u, null])))`),
		`terraform { source = local.u == 1 ? "tfr:///a/b/c//d?version=1" : "git::../a//b?ref=c" }`,
		"include \"a\" {\n  path = \"../root.hcl\"\n  merge_strategy = \"deep\"\n}\ninputs = merge(include.a.inputs, " +
			"{ a = [1] })\ngenerate = { a = null }",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, config string) {
		u := read(config, map[string]string{"repo/live/root.hcl": `inputs = { a = [2] }`})
		_, _, _ = u.Input("a")
		u.Cache()
		l := u.LayOut(Module{})
		for _, gap := range l.Gaps {
			if strings.HasSuffix(gap.Reason, tgeval.Crashed) {
				t.Error(gap)
			}
			if gap.Pos.Filename == "repo/live/unit/terragrunt.hcl" {
				checkEnd(t, gap.Pos, config)
			}
		}
		if l.Uncertainty > Certain && u.Source == nil && len(l.Gaps)+len(l.Errors) == 0 {
			t.Errorf("uncertainty %d has no reason", l.Uncertainty)
		}
	})
}

func readerOf(files fs.FS, top string) *Reader {
	return NewReader(workspace.New(files), func(string) string { return top })
}
