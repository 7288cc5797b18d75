package computed

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/langtest"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/lockfile"
)

type files = langtest.Files

var (
	terraform = langtest.Release(lockfile.Terraform, "1.15.5")
	tofu      = langtest.Release(lockfile.OpenTofu, "1.11.5")
)

// scopeOf returns the scope of a root. Its environment sets only TF_VAR_env, and secret.auto.tfvars is private.
func scopeOf(all files, r feature.Release) *Scope {
	reader := all.Reader()
	root := &Root{
		Dir:       "m",
		Input:     func(name string) Input { return Input{Text: "hush", Given: name == "env", FromProcess: true} },
		Workspace: func() string { return "default" },
		Private:   func(file string) bool { return file == "m/secret.auto.tfvars" },
	}
	for _, ref := range tffile.Lister(reader.List).Values("m") {
		root.Values = append(root.Values, reader.Read(ref))
	}
	return root.Scope("m", tfdir.Load(reader, "m", r), nil, nil)
}

// describeTarget words the target of the first call.
func describeTarget(s *Scope) string {
	switch target := s.Resolve(s.folder.Calls.Items[0]); {
	case target.Fault != nil:
		return "fault: " + strings.TrimPrefix(target.Fault.Message, "the source of module.a ")
	case target.Gap != nil:
		return "gap: " + strings.TrimPrefix(target.Gap.Reason, "the source of module.a ")
	default:
		return target.Source.String()
	}
}

func TestResolve(t *testing.T) {
	const declarations = `
		variable "plain" { default = "./plain" }
		variable "fixed" {;const = true;default = "./fixed";}
		variable "unset" {}
		variable "secret" {;sensitive = true;default = "./secret";}
		locals {;dir = "./${upper("a")}";loop = local.loop;}`
	const mustBeKnown = "fault: must be known during init, and uses "
	for _, c := range []struct {
		release      feature.Release
		source, want string
	}{
		{tofu, `var.plain`, "./plain"},
		{terraform, `var.plain`, mustBeKnown + "var.plain"},
		{terraform, `var.fixed`, "./fixed"},
		{tofu, `local.dir`, "./A"},
		{tofu, `"${path.module}/a"`, "./a"},
		{tofu, `"./${terraform.workspace}"`, "./default"},
		{terraform, `"./${terraform.workspace}"`, mustBeKnown + "terraform.workspace"},
		{terraform, `true ? "./a" : aws_vpc.a.id`, "./a"},
		{tofu, `true ? "./a" : aws_vpc.a.id`, mustBeKnown + "aws_vpc.a"},
		{tofu, `var.secret`, "fault: uses var.secret, which is sensitive or ephemeral"},
		{tofu, `var.other`, "fault: is invalid: var.other is not declared"},
		{tofu, `local.loop`, "fault: is invalid: local.loop refers to itself"},
		{tofu, `var.unset`, "gap: depends on var.unset, which has no value"},
		{tofu, `try(file("a"), "./a")`, "gap: depends on file(), which lockaudit does not evaluate"},
	} {
		s := scopeOf(files{"a.tf": `module "a" { source = ` + c.source + " }", "b.tf": declarations}, c.release)
		if got := describeTarget(s); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.source, c.release.Engine, got, c.want)
		}
	}
}

func TestAVariableWithNoValueIsMarked(t *testing.T) {
	s := scopeOf(files{"a.tf": `variable "a" {};module "a" { source = var.a }`}, tofu)
	gap := s.Resolve(s.folder.Calls.Items[0]).Gap
	if gap.Kind != diag.NotEvaluated || !gap.NoValue || gap.Hint != "set TF_VAR_a" || gap.Pos.Line != 2 {
		t.Errorf("got %+v", gap)
	}
}

func TestWhichValueWinsAndWhatIsShown(t *testing.T) {
	const usual, auto, private = "terraform.tfvars", "a.auto.tfvars", "secret.auto.tfvars"
	for _, c := range []struct {
		source string
		values files
		want   string
	}{
		{`"./${var.env}"`, files{usual: `env = "a"`}, "./a"},
		{`"./${var.env}"`, files{usual: `env = "a"`, auto: `env = "b"`}, "./b"},
		{`"./${var.env}"`, files{usual: `env = null`}, "./default"},
		{`"./${var.env}"`, files{auto: `{`}, "gap: depends on var.env, and a variables file could not be read"},
		{`"./${var.env}"`, files{}, "./${var.env}"},
		{`"./${var.env}"`, files{private: `env = "hush"`}, "./${var.env}"},
		{`"./${var.env}"`, files{private: `env = "v1.2.0"`}, "./v1.2.0"},
		{`var.env == "hush" ? "./a" : "./b"`, files{}, "./a"},
		{`var.env`, files{}, "fault: the source or the version of module.a is invalid"},
	} {
		c.values["a.tf"] = `module "a" { source = ` + c.source + " }"
		c.values["b.tf"] = `variable "env" {;default = "default";nullable = false;}`
		if got := describeTarget(scopeOf(c.values, tofu)); got != c.want {
			t.Errorf("%v: got %q, want %q", c.values, got, c.want)
		}
	}
}

func TestScopesAreComparedByTheVariablesThatWereRead(t *testing.T) {
	caller := scopeOf(files{"a.tf": `
		module "first" {;dir = "./a";other = 1;}
		module "alike" {;dir = "./a";other = 2;}
		module "unlike" {;dir = "./b";other = 1;}`}, tofu)
	code := files{"a.tf": `variable "dir" {};variable "other" {};module "a" { source = var.dir }`}
	child := tfdir.Load(code.Reader(), "m", tofu)
	calledBy := func(i int) *Scope { return caller.root.Scope("m", child, caller, &caller.folder.Calls.Items[i]) }
	first := calledBy(0)
	if got := describeTarget(first); got != "./a" {
		t.Fatalf("the first call leads to %s", got)
	}
	if alike, unlike := calledBy(1).SameInputs(first), calledBy(2).SameInputs(first); !alike || unlike {
		t.Errorf("got %v and %v", alike, unlike)
	}
}

func TestChecksOfConstVariables(t *testing.T) {
	const code = `variable "a" {;const = true;type = number
		validation {;condition = var.a > 0;error_message = "No.";};}`
	for values, want := range map[string]string{
		`a = 1`:       "",
		`a = 0`:       "var.a is const, and its value fails this validation",
		`a = "x"`:     "the value of var.a does not fit its type: a number is required",
		`a = local.b`: "the value of var.a must be a constant, and uses local.b",
		``:            "a const variable depends on var.a, which has no value",
	} {
		s := scopeOf(files{"a.tf": code, "terraform.tfvars": values}, terraform)
		faults, gaps := s.CheckConstants()
		failed, unsure := s.CheckValidations()
		var got []string
		for _, fault := range slices.Concat(faults, failed, s.CheckValues()) {
			got = append(got, fault.Message)
		}
		for _, gap := range slices.Concat(gaps, unsure) {
			got = append(got, gap.Reason)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestAssignment(t *testing.T) {
	for _, c := range []struct{ typ, text, want string }{
		{"string", `a"${b}`, `"a\"$${b}"`},
		{"list(string)", `["a"]`, `["a"]`},
		{"list(string)", `[`, ""},
	} {
		file, got := Assignment(&tffile.Variable{Type: &tffile.Expression{Text: c.typ}}, c.text), ""
		if !file.Broken {
			got = file.Values[0].Value.Text
		}
		if got != c.want {
			t.Errorf("%s as %s: got %s, want %s", c.text, c.typ, got, c.want)
		}
	}
}
