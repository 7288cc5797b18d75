package shape_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/rules"
)

// Which release refuses what is recorded in testdata/refusals.txt. These tests are about the words and the places.

// errorsIn words the invalid-config hits of one file. Each semicolon in src is a line break.
func errorsIn(t *testing.T, name, src, version string) string {
	return errorsOf(t, gathertest.Files{"base.tf": "", name: strings.ReplaceAll(src, ";", "\n")}, "terraform", version)
}

func errorsOf(t *testing.T, files gathertest.Files, engine, version string) string {
	opts := gathertest.Options()
	opts.Roots, opts.Engine, opts.EngineVersion = []string{"."}, engine, version
	var lines []string
	for _, h := range rules.Check(files.Run(t, opts).Roots[0]) {
		if h.Rule.Name == "invalid-config" {
			lines = append(lines,
				strings.TrimSuffix(fmt.Sprintf("%d:%d %s: %s", h.At.Line, h.At.Column, h.Message, h.Advice), ": "))
		}
	}
	return strings.Join(lines, "\n")
}

func TestARefusalNamesItsLineAndItsCause(t *testing.T) {
	const resource = `resource "terraform_data" "a" {;`
	for src, want := range map[string]string{
		`;resources "a" "b" {}`: "2:1 there is no type of block named resources: write " +
			"resource { ... }",
		`region = "eu"`: "1:1 the argument region is outside any block",
		`resource "a" {}`: `1:1 the resource block has 1 label, and takes 2: write ` +
			`resource "TYPE" "NAME" { ... }`,
		`terraform {;backend "s4" {};}`: `2:9 there is no backend named "s4": write "s3"`,
		`variable "a" {;dscription = "a";}`: "2:1 the variable block has no argument dscription: " +
			"write description = ...",
		`variable "a" {;type = "list";}`: "2:8 a type must not be in quotes: write list(string)",
		`variable "a" {;type = number;default = "b";}`: "3:11 the default does not fit the variable's type: a " +
			"number is required",
		`variable "a" {;default = local.b;}`: "2:11 the default must be a constant, and uses local.b: " +
			"write the value itself",
		`variable "count" {}`: "1:10 a variable cannot be named count, which has a " +
			"meaning of its own in a module block: rename it",
		`output "a" {;valeu = 1;}`: "2:1 the output block has no argument valeu: write " +
			"value = ...",
		`output "a" {}`: "1:1 the output block has no value: add value = ...",
		resource +
			`count = 1;for_each = {};}`: "3:1 the resource block has both count and for_each: keep one of the two",
		resource +
			`lifecycle {};lifecycle {};}`: "3:1 the resource block may have one lifecycle block, and there is " +
			"another on line 2: make one block of the two",
		resource +
			`lifecycle {;ignore_changes = "all";};}`: "3:18 ignore_changes must be all, or a list: write it " +
			"without quotes",
		`moved {;from = a.b;to = module.c;}`: "1:1 a resource cannot be moved to a module",
		`removed {;from = a.b[0];}`: "2:8 from must be an address with no instance key: " +
			"delete the square brackets",

		// One cause is one finding.
		`terraform {;encryption {;nothing = 1;};}`: "2:1 an encryption block in a terraform block needs OpenTofu: " +
			"use OpenTofu, or do without it",
	} {
		if got := errorsIn(t, "main.tf", src, "1.15.5"); got != want {
			t.Errorf("%s\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestManyUsesOfANewerBlockAreOneRefusal(t *testing.T) {
	got := errorsIn(t, "main.tf", `removed {;from = a.b;};removed {;from = a.c;}`, "1.5.7")
	if want := "1:1 a removed block needs Terraform 1.7 or later: use Terraform 1.7 or later, or do without it"; got !=
		want {
		t.Errorf("got %s", got)
	}
}

func TestAFaultInABlockThatIsItselfRefusedIsNoEcho(t *testing.T) {
	got := errorsIn(t, "override.tf", `check "a" {;assert {;condition = var.a;error_message = "No.";};}`, "1.15.5")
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
			if got := errorsIn(t, "main.tf", src, version); (got != "") != refused {
				t.Errorf("%s in %s: %q", src, version, got)
			}
		}
	}
}

// Most of these releases were not run: the expectations are from their source.
func TestChecksThatChangeWithAPatchOrANewerRelease(t *testing.T) {
	child := func(call, content string) gathertest.Files {
		return gathertest.Files{"main.tf": gathertest.Call("m", "./m", call), "m/main.tf": content}
	}
	for name, c := range map[string]struct {
		files              gathertest.Files
		refusing, allowing string
	}{
		"an import in a child": {
			child("", "import {\nto = terraform_data.a\nid = \"a\"\n}"),
			"terraform/1.14.9 terraform/1.15.9 tofu/1.11.5 tofu/1.12.0 tofu/1.13.0",
			"terraform/1.15.0 terraform/1.15.8 terraform/1.16.0 terraform/1.17.0",
		},
		"an underscore in a namespace": {
			gathertest.Files{"main.tf": "terraform {\nrequired_providers {\na = { source = \"my_org/a\" }\n}\n}"},
			"terraform/1.5.7 terraform/1.15.9 tofu/1.11.5", "terraform/1.16.0 terraform/1.17.0",
		},
		"enabled above a provider": {
			child("lifecycle { enabled = true }", `provider "terraform" { a = 1 }`), "tofu/1.11.4 tofu/1.12.0",
			"tofu/1.11.0 tofu/1.11.3",
		},
	} {
		for release := range strings.FieldsSeq(c.refusing + " " + c.allowing) {
			engine, version, _ := strings.Cut(release, "/")
			if got := errorsOf(t, c.files, engine, version); (got != "") != slices.Contains(strings.Fields(c.refusing),
				release) {
				t.Errorf("%s in %s: %q", name, release, got)
			}
		}
	}
}
