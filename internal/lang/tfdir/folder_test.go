package tfdir

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/langtest"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

type files = langtest.Files

var (
	terraform    = langtest.Release(lockfile.Terraform, "1.15.5")
	oldTerraform = langtest.Release(lockfile.Terraform, "1.5.7")
	tofu         = langtest.Release(lockfile.OpenTofu, "1.11.5")
)

func requires(entries string) string { return "terraform {;required_providers {;" + entries + ";};};" }

func TestRequirements(t *testing.T) {
	const importsAsAcme = `import {;to = aws_vpc.a;id = "a";provider = acme;}`
	const importsItsOwn = `resource "aws_vpc" "a" { provider = acme };import {;to = aws_vpc.a;id = "a";}`
	declared := requires(`aws = { source = "acme/aws", version = "~> 1.0" }`)
	for _, c := range []struct {
		name    string
		release feature.Release
		files   files
		want    string
	}{
		{"an entry", terraform, files{"a.tf": declared + `resource "aws_vpc" "a" {}`}, "acme/aws ~> 1.0"},
		{"resources", terraform, files{"a.tf": `resource "aws_vpc" "a" {};data "aws_ami" "a" {}`}, "hashicorp/aws"},
		{"a provider argument", terraform, files{"a.tf": `data "aws_ami" "a" { provider = x.eu }`}, "hashicorp/x"},
		{"the built-in provider", terraform, files{"a.tf": `resource "terraform_data" "a" {}`}, ""},
		{
			"a provider block's version", terraform, files{"a.tf": declared + `provider "aws" { version = "< 1.5" }`},
			"acme/aws ~> 1.0, acme/aws < 1.5",
		},
		{
			"an override, which replaces the whole entry", terraform,
			files{"a.tf": declared, "a_override.tf": requires(`aws = { version = "2.0" }`)}, "hashicorp/aws 2.0",
		},
		{".tofu in Terraform", terraform, files{"a.tf": declared, "a.tofu": `provider "x" {}`}, "acme/aws ~> 1.0"},
		{".tofu in OpenTofu", tofu, files{"a.tf": declared, "a.tofu": `provider "x" {}`}, "hashicorp/x"},
		{"a broken file", terraform, files{"a.tf": declared, "b.tf": "{"}, ""},
		{"an import before 1.7", oldTerraform, files{"a.tf": importsAsAcme}, "hashicorp/acme, hashicorp/aws"},
		{"an import", terraform, files{"a.tf": importsAsAcme}, "hashicorp/acme"},
		{"an import in OpenTofu", tofu, files{"a.tf": importsAsAcme}, "hashicorp/acme"},
		{"a declared target", terraform, files{"a.tf": importsItsOwn}, "hashicorp/acme"},
		{"a declared target in OpenTofu", tofu, files{"a.tf": importsItsOwn}, "hashicorp/acme, hashicorp/aws"},
	} {
		var got []string
		for _, r := range Load(c.files.Reader(), "m", c.release).Requirements {
			got = append(got, strings.TrimSpace(r.Provider.Short(c.release.Engine)+" "+r.Version.Text))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFaults(t *testing.T) {
	const resource, repeated = `resource "aws_vpc" "a" {};`, `provider "aws" {;alias = "eu";for_each = {};};`
	for _, c := range []struct {
		release feature.Release
		files   files
		want    string
	}{
		{terraform, files{"a.tf": resource, "b.tf": resource}, "aws_vpc.a is declared twice, first in a.tf on line 1"},
		{terraform, files{"a.tf": resource}, ""}, // nothing is left of the merge before
		{terraform, files{"override.tf": resource}, "there is no aws_vpc.a to override"},
		{
			terraform, files{"a.tf": requires(""), "b.tf": requires("")},
			"a module may have one required_providers block, and there is another in a.tf on line 2",
		},
		{
			terraform, files{"a.tf": `terraform {;backend "s3" {};cloud {};}`},
			"a module may have one backend or cloud block, and there is another in a.tf on line 2",
		},
		{
			terraform, files{"a.tf": `provider "terraform" { version = "1.0" }`},
			"the built-in provider takes no version",
		},
		{
			terraform,
			files{"a.tf": `variable "a" { default = "x" }`, "override.tf": `variable "a" { type = number }`},
			"with this override, the default does not fit the variable's type: a number is required",
		},
		{
			terraform, files{"a.tf": resource + `import {;to = aws_vpc.a;id = "a";provider = aws.eu;}`},
			"the import names the provider aws.eu, and aws_vpc.a does not",
		},
		{
			tofu, files{"a.tf": repeated + `data "aws_ami" "a" { provider = aws.eu }`},
			"the provider aws.eu has for_each, and is used with no key",
		},
		{
			tofu, files{"a.tf": `data "aws_ami" "a" { provider = aws.eu["a"] }`},
			"the provider aws.eu is used with a key, and has no for_each in this module",
		},
		{oldTerraform, files{"a.tf": `removed { from = a.b }`}, "a removed block needs Terraform 1.7 or later"},
	} {
		if got := messages(Load(c.files.Reader(), "m", c.release).Faults); got != c.want {
			t.Errorf("%v:\n got %s\nwant %s", c.files, got, c.want)
		}
	}
}

func messages(faults []diag.Diagnostic) string {
	var all []string
	for _, fault := range faults {
		all = append(all, fault.Message)
	}
	return strings.Join(all, "\n")
}

func TestTargets(t *testing.T) {
	load := func(r feature.Release, arguments string) *Target {
		return Load(files{"a.tf": `module "a" {;` + arguments + ";}"}.Reader(), "m", r).Targets["module.a"]
	}
	got := load(terraform, `source = "acme/a/aws";version = "~> 1.0"`)
	if got.Source.Kind != source.Registry || got.Allowed.String() != "~> 1.0" || got.Pos.Line != 2 {
		t.Errorf("a registry source gives %+v", got)
	}
	if got := load(terraform, `source = var.a`); got != nil {
		t.Errorf("a computed source is resolved for all roots, to %+v", got)
	}
	for _, c := range []struct {
		arguments string
		kind      diag.Kind
		hint      string
	}{
		{``, diag.InvalidConfig, ""},
		{`source = ".."`, diag.InvalidSource, `write "../"`},
		{`source = "./a";version = "1.0"`, diag.InvalidSource, "delete the version"},
		{`source = "acme/a/aws";version = "^1.2"`, diag.InvalidConstraint, `write ">= 1.2.0, < 2.0.0"`},
		{`source = var.a`, diag.NonConstant, "write the value itself, in quotes, or use Terraform 1.15 or later"},
	} {
		fault := load(oldTerraform, c.arguments).Fault
		if fault == nil || fault.Kind != c.kind || fault.Hint != c.hint {
			t.Errorf("%s: got %#v", c.arguments, fault)
		}
	}
}

func TestMismatchedInputs(t *testing.T) {
	child := Load(files{"a.tf": `variable "a" {};variable "b" { default = 1 }`}.Reader(), "m", terraform)
	for _, c := range []struct{ arguments, override, unknown, missing string }{
		{"a = 1;count = 1", "", "", ""},
		{"b = 1;c = 1", "", "c", "a"},
		{"c = 1", `module "m" { a = 1 }`, "", "a"},
	} {
		caller := files{"a.tf": `module "m" {;source = "./m";` + c.arguments + ";}", "override.tf": c.override}
		unknown, missing := child.MismatchedInputs(&Load(caller.Reader(), "m", terraform).Calls.Items[0])
		if strings.Join(unknown, " ") != c.unknown || strings.Join(missing, " ") != c.missing {
			t.Errorf("%s: %q are unknown, and %q missing", c.arguments, unknown, missing)
		}
	}
}

func TestProvidersOfATestFile(t *testing.T) {
	reader := files{
		"a.tf":         requires(`aws = { source = "acme/aws" }`),
		"a.tftest.hcl": `provider "aws" {};run "first" {;module { source = "./other" };};run "second" {}`,
		"other/a.tf":   requires(`aws = { source = "hashicorp/aws" }`),
	}.Reader()
	tests := reader.Read(reader.List("m", filename.Test)[0])
	for r, want := range map[feature.Release]int{terraform: 0, tofu: 1} {
		if got, ok := Load(reader, "m", r).ReadTest(tests); !ok || len(got.Requirements) != want {
			t.Errorf("%s needs %v for the test", r.Engine, got.Requirements)
		}
	}
	root := Load(reader, "m", terraform)
	got := messages(root.CheckTestProviders(tests, []*Folder{Load(reader, "m/other", terraform)}))
	const want = "run.second gets aws as aws, which in the root means acme/aws, " +
		"and run.first has taken aws for hashicorp/aws"
	if got != want {
		t.Errorf("got %s", got)
	}
	if faults := root.CheckTestProviders(tests, []*Folder{nil}); faults != nil {
		t.Errorf("after a module that was not seen: %s", messages(faults))
	}
}

func TestSurveyOf(t *testing.T) {
	for _, c := range []struct {
		files files
		want  Survey
	}{
		{files{"a.tf": `terraform {;cloud {};}`}, Survey{Backend: true}},
		{files{"a.tofu": `provider "aws" {}`}, Survey{Providers: true, Tofu: true}},
		{files{"a.tf": `provider "aws" { alias = "eu" }`}, Survey{}},
		{files{"a.tf": `module "a" { source = var.a }`}, Survey{Computed: true}},
		{
			files{
				"a.tf":        `module "a" { source = var.a }`,
				"override.tf": `module "a" { source = "./b" }`,
				"b/a.tf":      "",
			},
			Survey{Calls: []string{"m/b"}},
		},
	} {
		if got, found := SurveyOf(c.files.Reader(), "m"); !found || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v: got %+v, want %+v", c.files, got, c.want)
		}
	}
}
