package terragrunt

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// describe returns the messages of an outcome's errors and gaps, one on each line.
func describe(o Outcome) string {
	var lines []string
	for _, invalid := range o.Errors {
		lines = append(lines, "error: "+invalid.Message)
	}
	for _, gap := range o.Gaps {
		lines = append(lines, "gap: "+gap.Reason)
	}
	return strings.Join(lines, "\n")
}

// generateBlock returns a block that writes an empty file. more has any further arguments.
func generateBlock(label, name, ifExists, more string) string {
	const format = "generate %q {\npath = %q\nif_exists = %q\ncontents = \"\"\n%s\n}\n"
	return fmt.Sprintf(format, label, name, ifExists, more)
}

func TestWhichFileTakesAName(t *testing.T) {
	files := map[string]string{
		"repo/module/main.tf": "", "repo/module/both.tf": "", "repo/module/signed.tf": "# " + Signature + "\n",
		"repo/live/unit/both.tf": "",
	}
	const removes = "disable = true\nif_disabled = \"remove\""
	for _, c := range []struct{ blocks, name, want string }{
		{"", "main.tf", "source"},
		{"", "both.tf", "unit"},
		{generateBlock("a", "new.tf", "error", ""), "new.tf", "generated"},
		{generateBlock("a", "main.tf", "overwrite", ""), "main.tf", "generated"},
		{generateBlock("a", "main.tf", "skip", ""), "main.tf", "source"},
		{generateBlock("a", "signed.tf", "overwrite_terragrunt", ""), "signed.tf", "generated"},
		{generateBlock("a", "main.tf", "overwrite", "disable = true"), "main.tf", "source"},
		{generateBlock("a", "main.tf", "overwrite", removes), "main.tf", "none"},
	} {
		u := read("terraform { source = \"../../module\" }\n"+c.blocks, files)
		l := u.LayOut(Module{Dir: u.Source.Dir})
		got := "generated"
		switch file := l.Files[c.name]; {
		case file == "":
			got = "none"
		case !l.Owns(file):
			got = "source"
		case path.Dir(file) == u.Dir:
			got = "unit"
		}
		if got != c.want || !l.isEmpty() {
			t.Errorf("%s in %s: got %s, %s", c.name, c.blocks, got, describe(l.Outcome))
		}
	}
}

func TestOutcomeOfAUnit(t *testing.T) {
	hook := func(command, program string) string {
		const format = "terraform {\nbefore_hook \"h\" {\ncommands = [%q]\nexecute = [%q]\n}\n}"
		return fmt.Sprintf(format, command, program)
	}
	files := map[string]string{
		"repo/live/unit/main.tf":         "",
		"repo/live/other/terragrunt.hcl": `dependency "back" { config_path = "../unit" }`,
	}
	for _, c := range []struct {
		config      string
		uncertainty Uncertainty
		want        string
	}{
		{"", Certain, ""},
		{hook("init", "echo"), Certain, ""},
		{hook("apply", "cp"), Certain, ""},
		{hook("init", "cp"), MayAdd, `gap: before_hook "h" runs a program before init, which may add files`},
		{`terraform { source = run_cmd() }`, MayAdd, "gap: terraform.source depends on run_cmd()"},
		{`terraform { exclude_from_copy = run_cmd() }`, MayReplace, "gap: exclude_from_copy depends on run_cmd()"},
		{`inputs = values`, MayReplace, "gap: the unit is a template, and no stack of this repository copies it"},
		{`prevent_destroy = "yes"`, Certain, "error: prevent_destroy must be true or false"},
		{`inputs = feature.a.value`, Certain, `error: the unit has no feature "a"`},
		{generateBlock("a", "a.tf", "always", ""), MayReplace, `error: generate "a" has no valid if_exists`},
		{
			`terraform { source = file("none") }`, MayReplace,
			`error: Terragrunt cannot work out terraform.source: file("none"): there is no such file`,
		},
		{
			generateBlock("a", "main.tf", "overwrite_terragrunt", ""), MayReplace,
			`error: generate "a" would replace main.tf, which Terragrunt did not generate`,
		},
		{
			generateBlock("a", "a.tf", "overwrite", "") + generateBlock("b", "a.tf", "overwrite", ""), MayAdd,
			`gap: generate "a" and generate "b" both write a.tf, in no fixed order`,
		},
		{
			generateBlock("a", "override.tf", "overwrite", "disable = run_cmd()"), MayReplace,
			`gap: whether generate "a" is written depends on run_cmd()`,
		},
		{
			`terraform { exclude_from_copy = ["*.tf"] }`, MayAdd,
			"gap: the unit has no .tf or .tofu file, of its own or from a source",
		},
		{
			`remote_state = { backend = "s3", config = {} }`, Certain,
			`error: remote_state needs a backend "s3" block, and the unit's code has none`,
		},
		{
			`dependency "a" { config_path = "../none" }`, Certain,
			`error: dependency "a" leads to live/none, where there is no unit`,
		},
		{
			`dependency "a" { config_path = "../other" }`, Certain,
			`error: dependency "a" leads back to this unit, through the dependencies of other units`,
		},
	} {
		l := read(c.config, files).LayOut(Module{})
		if got := describe(l.Outcome); got != c.want || l.Uncertainty != c.uncertainty {
			t.Errorf("%s\n got %d, %s\nwant %d, %s", c.config, l.Uncertainty, got, c.uncertainty, c.want)
		}
	}
}

func TestAStandInReplacesUnknownContents(t *testing.T) {
	files := fstest.MapFS{"u/terragrunt.hcl": {Data: []byte(generate("a.tf", "local.u"))}, "ci/a.tf": {}}
	reader := readerOf(files, ".")
	given := reader.given
	inputs := pipeline.Inputs{StandIns: pipeline.StandIns{"a.tf": "ci/a.tf"}}
	given.Inputs = func(string) pipeline.Inputs { return inputs }
	if l := reader.Unit("u").LayOut(Module{}); l.Uncertainty != MayAdd {
		t.Errorf("without the stand-in: got %+v", l.Outcome)
	}
	if l := reader.With(given).Unit("u").LayOut(Module{}); l.Files["a.tf"] != "ci/a.tf" || !l.isEmpty() {
		t.Errorf("got %v, %+v", l.Files, l.Outcome)
	}
}

func TestTheCacheCountsOnlyForTheCurrentSource(t *testing.T) {
	const url = "git::https://example.com/a.git"
	top := path.Join("repo/live/unit", filename.UnitCache, cacheHash("/repo/live/unit"), cacheHash(url))
	files := map[string]string{path.Join(top, filename.SourceNote): cacheHash("ref=v1"), top + "/vpc/main.tf": ""}
	for ref, want := range map[string]string{"v1": top + "/vpc", "v2": ""} {
		if _, got := read(`terraform { source = "`+url+`//vpc?ref=`+ref+`" }`, files).Cache(); got != want {
			t.Errorf("%s: got %q, want %q", ref, got, want)
		}
	}
}

func TestInput(t *testing.T) {
	const varFile = "terraform {\nextra_arguments \"v\" {\ncommands = [\"init\"]\narguments = [\"-var-file=f\"]\n}\n}"
	for _, c := range []struct{ config, text, unknown string }{
		{`inputs = { a = "x" }`, "x", ""},
		{`inputs = { a = [1] }`, "[1]", ""},
		{`inputs = { b = run_cmd() }`, "", ""},
		{`inputs = { a = run_cmd() }`, "", "run_cmd()"},
		{varFile, "", `what extra_arguments "v" gives init`},
	} {
		text, given, unknown := read(c.config, nil).Input("a")
		if text != c.text || given != (c.text != "") || cmp.Or(unknown, new(tgeval.Reason)).What != c.unknown {
			t.Errorf("%s: got %q, %t, %v", c.config, text, given, unknown)
		}
	}
}
