package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestFormat1Policy(t *testing.T) {
	src, err := os.ReadFile("../../testdata/config/format-1-policy.hcl")
	if err != nil {
		t.Fatal(err)
	}
	const want = "[hashicorp/* registry.example.com/platform/*] [terraform-aws-modules/*/* " +
		"git.example.com/platform/**] 7d [registry.example.com/** git.example.com/**]" +
		"; 13: hashicorp/aws 5.99.1 Drops tags on update; 18: git.example.com/platform/network < 1.3 Opens port 22; " +
		"23: hashicorp/template <nil> Archived: use templatefile"
	for _, saved := range []string{
		string(src), "\uFEFF" + strings.ReplaceAll(string(src), "\n", "\r\n"),
		strings.ReplaceAll(string(src), "\n", "\r"),
	} {
		c, err := Parse(Name, "repo/"+Name, []byte(saved), rules)
		if err != nil {
			t.Fatal(err)
		}
		p := c.Policy
		parts := []string{
			fmt.Sprintf("%v %v %v %v", p.Providers.Patterns, p.Modules.Patterns, p.MinimumAge, p.AgeExempt.Patterns),
		}
		for _, d := range p.Denials {
			parts = append(parts, fmt.Sprintf("%d: %v %v %s", d.Pos.Line, d.Pattern, d.Versions, d.Reason))
		}
		if got := strings.Join(parts, "; "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAWrongPolicyNamesItsLineAndAnExample(t *testing.T) {
	deny := func(versions string) string { return "deny \"a/b\" {\nreason = \"x\"\nversions = " + versions + "\n}" }
	for src, want := range map[string]string{
		"policy {\nallow_providers = [\n\"a/*\",\n\"hashicorp\",\n]\n}": `f:4: "hashicorp" is not a pattern such as ` +
			`"hashicorp/*" or`,
		`policy { allow_modules = ["acme/*"] }`: `f:1: "acme/*" is not a pattern such as ` +
			`"terraform-aws-modules/*/*" or`,
		`policy { allow_modules = "acme/*/*" }`: `f:1: allow_modules must be a list of ` +
			`quoted strings, as in`,
		`policy { allowed_modules = [] }`: `f:1: unknown key "allowed_modules": did ` +
			`you mean allow_modules?`,
		`policy { minimum_release_age = 7 }`:     `f:1: "7" is not an age such as "7d"`,
		`policy { minimum_release_age = "3m" }`:  `f:1: "3m" is not an age such as "7d"`,
		`policy { minimum_release_age = "-1d" }`: `f:1: "-1d" is not an age such as "7d"`,
		`policy { minimum_release_age = "999999999999d" }`: `f:1: "999999999999d" is not an age ` +
			`such as "7d"`,
		`policy { minimum_release_age = ["7d"] }`: `f:1: minimum_release_age must be a quoted ` +
			`age, as in "7d"`,
		`policy "main" {}`: `f:1: this block takes no label and no ` +
			`blocks inside, as in policy {`,
		"policy {\ndeny \"a/b\" {}\n}": `f:1: this block takes no label and no ` +
			`blocks inside`,
		"policy {}\npolicy {}":                `f:2: there is a policy block already`,
		"root \"a\" {\nallow_modules = []\n}": `f:2: unknown key "allow_modules"`,
		`deny "aws" { reason = "x" }`: `f:1: "aws" is not a pattern such as ` +
			`"hashicorp/aws"`,
		`deny "a/b" { versions = "1.0" }`: `f:1: a deny block needs a reason, as in`,
		deny(`"^5.0"`): `f:3: "^5.0" is not a constraint such as ` +
			`"5.99.1" or`,
		deny(`""`): `f:3: "" is not a constraint such as ` +
			`"5.99.1" or`,
		deny(`5.10`): `f:3: versions must be one constraint in ` +
			`quotes, as in "5.99.1"`,
		deny(`["1.0.0", "1.0.1"]`): `f:3: versions must be one constraint in ` +
			`quotes, as in "5.99.1"`,
		deny(`"1.0.0, 1.0.1"`): `f:3: "1.0.0, 1.0.1" denies nothing, since ` +
			`a version has to meet every term`,
	} {
		if _, err := Parse("f", "f", []byte(src), rules); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}

func TestAPolicyIsLoosenedByWhatItNewlyLetsThrough(t *testing.T) {
	modules := func(patterns string) string { return "policy { allow_modules = [" + patterns + "] }" }
	age := func(lines ...string) string {
		return "policy {\nminimum_release_age = " + strings.Join(lines, "\n") + "\n}"
	}
	deny := func(address, versions string) string {
		if versions != "" {
			versions = fmt.Sprintf("versions = %q", versions)
		}
		return fmt.Sprintf("deny %q {\nreason = \"x\"\n%s\n}\n", address, versions)
	}
	for _, c := range []struct{ then, now, want string }{
		{"", modules(`"a/*/*"`) + "\n" + deny("a/b", ""), ""},
		{modules(`"a/*/*", "b/*/*"`), modules(`"B/*/*", "a/vpc/*"`), ""},
		{modules(`"h.io/**"`), modules(`"git@h.io:team/**", "h.io/*/x.git"`), ""},
		{modules(`"a/*/*"`), modules(`"registry.terraform.io/a/*/*"`), ""},
		{modules(`"registry.terraform.io/a/*/*"`), modules(`"a/*/*"`), `allows the modules "a/*/*"`},
		{modules(`"h.io/team/*"`), modules(`"h.io/team/**"`), `allows the modules "h.io/team/**"`},
		{modules(`"h.io/team/a"`), modules(`"h.io/team/a*"`), `allows the modules "h.io/team/a*"`},
		{modules(`"a.h.io"`), modules(`"*.h.io"`), `allows the modules "*.h.io"`},
		{modules(""), "", "allows every module"},
		{age(`"1w"`), age(`"168h"`), ""},
		{age(`"7d"`), age(`"36h"`), "lowers the minimum release age from 7d to 36h"},
		{age(`"7d"`), "", "asks for no minimum release age, in place of 7d"},
		{age(`"7d"`), age(`"7d"`, `release_age_exempt = ["a/b"]`), `exempts "a/b" from the minimum release age`},
		{deny("a/b", "1.0.0"), deny("a/*", "< 2.0"), ""},
		{deny("a/b", "1.0.0"), deny("a/b", ""), ""},
		{deny("a/b", "1.0.0-rc1"), deny("a/b", "1.0.0-rc1"), ""},
		{deny("a/b", "1.0.0-rc1"), deny("a/b", "1.0.0-rc2"), "lifts the denial of a/b 1.0.0-rc1, in whole or in part"},
		{deny("a/b", "< 2.0"), deny("a/b", "< 2.0, != 1.5.0"), "lifts the denial of a/b < 2.0, in whole or in part"},
		{deny("a/b", ""), deny("a/b", ">= 1.0"), "lifts the denial of a/b, in whole or in part"},
		{deny("a/b", "1.0.0") + deny("a/c", ""), deny("a/c", ""), "lifts the denial of a/b 1.0.0"},
	} {
		parse := func(src string) *Config {
			parsed, err := Parse(Name, Name, []byte(src), rules)
			if err != nil {
				t.Fatal(err)
			}
			parsed.File = Name
			return parsed
		}
		var got []string
		for _, l := range (Gate{Head: parse(c.now), Base: parse(c.then)}).Loosenings(nil) {
			got = append(got, l.Words)
			if l.Pos.Filename != Name || l.Pos.Line == 0 {
				t.Errorf("%s has no place", l.Words)
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("from %s to %s: got %q, want %q", c.then, c.now, got, c.want)
		}
	}
}
