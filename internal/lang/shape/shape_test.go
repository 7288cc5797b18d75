package shape_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Which release refuses what is recorded in testdata/refusals.txt. These tests are about the words and the places.

type files = map[string]string

// errorsIn words Terraform's faults of one file. Each semicolon in src is a line break.
func errorsIn(name, src, version string) string {
	return errorsOf(files{"base.tf": "", name: strings.ReplaceAll(src, ";", "\n")}, "terraform", version)
}

func errorsOf(all files, engine, version string) string {
	fsys := fstest.MapFS{}
	for name, content := range all {
		fsys["root/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	opts := modules.Options{Engine: lockfile.Engine(engine), Version: versions.MustParseVersion(version)}
	var lines []string
	for _, f := range modules.NewLoader(fsys).Graph("root", opts).Faults {
		line := fmt.Sprintf("%d:%d %s: %s", f.Pos.Line, f.Pos.Column, f.Message, f.Hint)
		lines = append(lines, strings.TrimSuffix(line, ": "))
	}
	return strings.Join(lines, "\n")
}

func TestAFaultNamesItsLineAndItsCause(t *testing.T) {
	const resource = `resource "terraform_data" "a" {;`
	for _, c := range []struct{ src, want string }{
		{`;resources "a" "b" {}`, "2:1 there is no type of block named resources: write resource { ... }"},
		{`region = "eu"`, "1:1 the argument region is outside any block"},
		{`resource "a" {}`, `1:1 the resource block has 1 label, and takes 2: write resource "TYPE" "NAME" { ... }`},
		{`terraform {;backend "s4" {};}`, `2:9 there is no backend named "s4": write "s3"`},
		{
			`variable "a" {;dscription = "a";}`,
			"2:1 the variable block has no argument dscription: write description = ...",
		},
		{`variable "a" {;type = "list";}`, "2:8 a type must not be in quotes: write list(string)"},
		{
			`variable "a" {;type = number;default = "b";}`,
			"3:11 the default does not fit the variable's type: a number is required",
		},
		{
			`variable "a" {;default = local.b;}`,
			"2:11 the default must be a constant, and uses local.b: write the value itself",
		},
		{
			`variable "count" {}`,
			"1:10 a variable cannot be named count, which has a meaning of its own in a module block: rename it",
		},
		{`output "a" {;valeu = 1;}`, "2:1 the output block has no argument valeu: write value = ..."},
		{`output "a" {}`, "1:1 the output block has no value: add value = ..."},
		{`locals {;a {};}`, "2:1 the locals block takes only arguments, and a is a block: write a = { ... }"},
		{
			resource + `count = 1;for_each = {};}`,
			"3:1 the resource block has both count and for_each: keep one of the two",
		},
		{
			resource + `lifecycle {};lifecycle {};}`,
			"3:1 the resource block may have one lifecycle block, and there is another on line 2: " +
				"make one block of the two",
		},
		{
			resource + `lifecycle {;ignore_changes = "all";};}`,
			"3:18 ignore_changes must be all, or a list: write it without quotes",
		},
		{resource + `locals {};}`, "2:1 the resource block cannot have a locals block"},
		{
			resource + `provisioner "chef" {};}`,
			"2:13 the chef provisioner is no longer part of the engine: use local-exec or remote-exec",
		},
		{
			resource + `provisioner "local-exec" {;when = destroy;command = var.a;};}`,
			"4:11 a provisioner with when = destroy cannot use var.a: " +
				"keep the value in an argument of the resource, and read it through self",
		},
		{`moved {;from = a.b;to = module.c;}`, "1:1 a resource cannot be moved to a module"},
		{
			`removed {;from = a.b[0];}`,
			"2:8 from must be an address with no instance key: delete the square brackets",
		},
		{
			`import {;to = module.a;id = "a";}`,
			"2:6 to must be the address of a resource, and is that of a module",
		},
		{`import {;to = var.a;id = "a";}`, "2:6 to must be the address of a resource, and var.a is none"},
		{`import {;to = a.b;}`, "1:1 the import block has no id: add id = ..."},
		{`check "a" {}`, "1:1 the check block has no assert block"},

		// One cause is one fault.
		{
			`terraform {;encryption {;nothing = 1;};}`,
			"2:1 an encryption block in a terraform block needs OpenTofu: use OpenTofu, or do without it",
		},
	} {
		if got := errorsIn("main.tf", c.src, "1.15.5"); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.src, got, c.want)
		}
	}
}

func TestOtherKindsOfFile(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"a.tf.json", `{"output": {"a": {"value": 1, "x": 1}}}`, "1:31 the output block has no key x"},
		{"a.tftest.hcl", `run "a" {;command = "plan";}`, "2:11 command must be plan or apply: write it without quotes"},
		{
			"a.tftest.hcl", `run "a" {};run "a" {}`,
			"2:1 run.a is declared twice, first on line 1: rename or remove one of the two",
		},
	} {
		if got := errorsIn(c.name, c.src, "1.15.5"); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.src, got, c.want)
		}
	}
}

func TestManyUsesOfANewerBlockAreOneFault(t *testing.T) {
	got := errorsIn("main.tf", `removed {;from = a.b;};removed {;from = a.c;}`, "1.5.7")
	const want = "1:1 a removed block needs Terraform 1.7 or later: use Terraform 1.7 or later, or do without it"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFaultInABlockThatIsItselfRefusedIsNoEcho(t *testing.T) {
	got := errorsIn("override.tf", `check "a" {;assert {;condition = var.a;error_message = "No.";};}`, "1.15.5")
	if want := "1:1 a check block is in an override file: move it to another file"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyWhatNoReleaseWillAllowIsRefusedBeyondTheTable(t *testing.T) {
	for src, refused := range map[string]bool{
		`policy "a" {}`:                            false,
		`variable "a" { secret = true }`:           false,
		`variable "a" { default = local.b }`:       false,
		`terraform {;backend "future" {};}`:        false,
		`terraform { required_versions = ">= 1" }`: true,
		`output "a" {}`:                            true,
		`variable "a" {};variable "a" {}`:          true,
	} {
		for _, version := range []string{"1.99.0", "2.0.0", "1.15.0-beta1"} {
			if got := errorsIn("main.tf", src, version); (got != "") != refused {
				t.Errorf("%s in %s: %q", src, version, got)
			}
		}
	}
}

// Most of these releases were not run: the expectations are from their source.
func TestChecksThatChangeWithAPatchOrANewerRelease(t *testing.T) {
	child := func(call, content string) files {
		return files{"main.tf": "module \"m\" {\nsource = \"./m\"\n" + call + "\n}", "m/main.tf": content}
	}
	for name, c := range map[string]struct {
		files              files
		refusing, allowing string
	}{
		"an import in a child": {
			child("", "import {\nto = terraform_data.a\nid = \"a\"\n}"),
			"terraform/1.14.9 terraform/1.15.9 tofu/1.11.5 tofu/1.12.0 tofu/1.13.0",
			"terraform/1.15.0 terraform/1.15.8 terraform/1.16.0 terraform/1.17.0",
		},
		"an underscore in a namespace": {
			files{"main.tf": "terraform {\nrequired_providers {\na = { source = \"my_org/a\" }\n}\n}"},
			"terraform/1.5.7 terraform/1.15.9 tofu/1.11.5", "terraform/1.16.0 terraform/1.17.0",
		},
		"a call without a required argument": {
			child("", `variable "a" {}`), "terraform/1.15.0 terraform/1.15.6", "terraform/1.15.7 terraform/1.16.0",
		},
		"a call without a const argument": {
			child("", `variable "a" { const = true }`), "terraform/1.15.7 terraform/1.16.0 tofu/1.13.0", "",
		},
		"a misspelt backend": {
			files{"main.tf": "terraform {\nbackend \"s4\" {}\n}"}, "terraform/1.15.7", "terraform/1.15.8",
		},
		"a provider's function": {
			files{"main.tf": "locals { a = provider::a::b() }"},
			"terraform/1.7.5 tofu/1.6.3", "terraform/1.8.0 tofu/1.7.0",
		},
		"convert in a source": {
			files{"main.tf": `module "m" { source = convert("./m", string) }`, "m/main.tf": ""},
			"tofu/1.12.6", "tofu/1.13.0 tofu/1.14.0",
		},
		"an override of one instance": {
			files{"main.tf": "", "a.tftest.hcl": "override_resource { target = a.b[0] }"}, "tofu/1.12.6", "tofu/1.13.0",
		},
		"an override of all instances": {
			files{"main.tf": "", "a.tftest.hcl": "override_data { target = module.a[*].data.b.c[*] }"},
			"tofu/1.12.6 terraform/1.16.0", "tofu/1.13.0",
		},
		"an override of a computed instance": {
			files{"main.tf": "", "a.tftest.hcl": "override_resource { target = a.b[var.c] }"}, "tofu/1.13.0", "",
		},
		"a block that a release in development may have gained": {
			files{"main.tf": `symbols "a" {}`}, "tofu/1.12.6 terraform/1.16.0", "tofu/1.13.0",
		},
		"a compatible_with block for another program": {
			files{"main.tf": "language {\ncompatible_with { a = 1 }\ncompatible_with { opentofu = \">= 1\" }\n}"},
			"tofu/1.12.6", "tofu/1.13.0",
		},
		"a misspelt block": {files{"main.tf": `variables "a" {}`}, "tofu/1.13.0", "tofu/1.14.0"},
		"enabled above a provider": {
			child("lifecycle { enabled = true }", `provider "terraform" { a = 1 }`),
			"tofu/1.11.4 tofu/1.12.0", "tofu/1.11.0 tofu/1.11.3",
		},
	} {
		for release := range strings.FieldsSeq(c.refusing + " " + c.allowing) {
			engine, version, _ := strings.Cut(release, "/")
			refuses := slices.Contains(strings.Fields(c.refusing), release)
			if got := errorsOf(c.files, engine, version); (got != "") != refuses {
				t.Errorf("%s in %s: %q", name, release, got)
			}
		}
	}
}
