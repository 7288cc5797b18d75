package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var rules = []string{"module-unlocked", "stale-selection"}

func TestFormat1(t *testing.T) {
	src, err := os.ReadFile("../../testdata/config/format-1.hcl")
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{
		string(src), "\uFEFF" + strings.ReplaceAll(string(src), "\n", "\r\n"),
		strings.ReplaceAll(string(src), "\n", "\r"),
	} {
		c, err := Parse(Name, "repo/"+Name, []byte(saved), rules)
		if err != nil {
			t.Fatal(err)
		}
		for dir, want := range map[string]string{
			"repo":              "{terraform 1.9.8 [darwin_arm64 linux_amd64]}",
			"repo/legacy":       "{terraform 1.5.7 [darwin_arm64 linux_amd64]}",
			"repo/legacy/a/b":   "{terraform 1.5.7 [darwin_arm64 linux_amd64]}",
			"repo/legacy/moved": "{tofu 0.0.0 [linux_arm64]}", // Terraform's version does not carry over
		} {
			s := c.For(dir)
			if got := fmt.Sprintf("{%v %v %v}", s.Engine, s.EngineVersion, s.Platforms); got != want {
				t.Errorf("%s: got %s, want %s", dir, got, want)
			}
		}
		for dir, want := range map[string]bool{
			"repo":             false,
			"repo/sandbox":     true,
			"repo/sandboxes":   false,
			"repo/a/scratch/b": true,
			"repo/a/sandbox":   false,
		} {
			if got := c.Excludes(dir); got != want {
				t.Errorf("Excludes(%s) = %v", dir, got)
			}
		}
	}
}

func TestPatternSpellings(t *testing.T) {
	for _, pattern := range []string{"old", "./old", "/old", "old/", "o*"} {
		c, err := Parse(Name, "repo/"+Name, fmt.Appendf(nil, "exclude = [%q]", pattern), rules)
		if err != nil || !c.Excludes("repo/old/a") || c.Excludes("repo/new") {
			t.Errorf("%q does not exclude just old (%v)", pattern, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		"\nplatforms = [\"linux-amd64\"]": `f:2: unknown platform "linux-amd64": did you mean ` +
			`linux_amd64?`,
		`platforms = "linux_amd64"`: "f:1: platforms must be a list",
		`platforms = [linux_amd64]`: "f:1: platforms must be a list",
		`platforms = []`:            "f:1: platforms must name at least one",
		`exclude = [null]`:          "f:1: exclude must be a list",
		`exclude = ["a["]`:          `f:1: "a[" is not a pattern`,
		`engine = "./run.sh"`:       `f:1: unknown engine "./run.sh"`,
		`engine_version = 1.10`:     "f:1: engine_version must be in quotes",
		`roots "a" {}`:              `f:1: unknown block "roots": did you mean root?`,
		`root {}`:                   "f:1: this block takes one label",
		`rule "module-unlockd" {}`: `f:1: unknown rule "module-unlockd": did you mean ` +
			`module-unlocked?`,
		`rule "module-unlocked" {}`:                           "f:1: a rule block needs a severity",
		`rule "module-unlocked" { severity = "warn" }`:        `f:1: unknown severity "warn"`,
		`rule "module-unlocked" { severty = "off" }`:          `f:1: unknown key "severty": did you mean severity?`,
		`ignore "stale" { reason = "x" }`:                     `f:1: unknown rule "stale"`,
		`ignore "stale-selection" { reason = " " }`:           "f:1: an ignore block needs a reason",
		`ignore "stale-selection" { paths = [] }`:             "f:1: paths is empty",
		`ignore "stale-selection" { expires = 2027-06-30 }`:   "f:1: expires must be a date",
		`ignore "stale-selection" { expires = "2027-02-30" }`: "f:1: expires must be a date",
		"root \"a\" {\nexclude = []\n}":                       `f:2: unknown key "exclude"`,
		"new_key = true\nformat_version = 2": "f:2: this release of lockaudit reads only " +
			"format_version 1",
		"<<<<<<< HEAD\n":                       "f:1: the file holds an unresolved merge conflict",
		"\xff\xfee\x00":                        "f:1: the file is UTF-16",
		"exclude = []\nexclude = [\"a\"]\n":    "f:2: attribute redefined",
		`exclude = [file("/etc/passwd")]`:      "f:1: exclude must be a list",
		`root "a" { engine_version = "next" }`: `f:1: "next" is not a version`,
	} {
		if _, err := Parse("f", "f", []byte(src), rules); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}
