package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestIgnoresOfFormat1(t *testing.T) {
	src, err := os.ReadFile("../../testdata/config/format-1-ignores.hcl")
	if err != nil {
		t.Fatal(err)
	}
	c, err := Parse(Name, "repo/"+Name, src, rules)
	if err != nil {
		t.Fatal(err)
	}
	ignore := c.Ignores[0]
	if c.Severities["module-unlocked"] != "error" || ignore.Rule != "stale-selection" ||
		ignore.Reason != "Frozen until the migration" {
		t.Errorf("got %+v", c)
	}
	for name, want := range map[string]bool{
		"repo/legacy/billing":     true,
		"repo/legacy/billing/eu":  true,
		"repo/legacy/billing2":    false,
		"repo/legacy":             false,
		"repo/modules/dns/old.tf": true, "repo/modules/dns/new.tf": false,
	} {
		if ignore.CoversPath(name) != want {
			t.Errorf("CoversPath(%s) is not %v", name, want)
		}
	}
	midnight := time.Date(2027, 7, 1, 0, 0, 0, 0, time.UTC)
	if ignore.Expired(midnight.Add(-time.Second)) || !ignore.Expired(midnight) {
		t.Error("it must hold to the end of its last day, and no longer")
	}
}

func TestComments(t *testing.T) {
	const says = "lockaudit:ignore module-unlocked why"
	for src, want := range map[string]string{
		"# " + says + "\na = 1\nb = 2\n":                           "module-unlocked why 2-2",
		"\uFEFF//" + says + "\r\na = 1\r\nb = 2":                   "module-unlocked why 2-2",
		"/* " + says + " */\na = 1\nb = 2\n":                       "module-unlocked why 2-2",
		"# " + says + "\n# more\na = 1":                            "module-unlocked why 3-3",
		"a = 1 # " + says + "\nb = 2\n":                            "module-unlocked why 1-1",
		"# " + says + "\nmodule \"a\" {\n  b = [\n  ]\n}\nc = 1\n": "module-unlocked why 2-5",
		"module \"a\" { # " + says + "\n  b = 1\n}\nc = 1\n":       "module-unlocked why 1-3",
		"# " + says + "\na = <<E\nb\nE\nc = 1\n":                   "module-unlocked why 2-4",
		"# " + says:                                                "module-unlocked why 1-1",
		"# lockaudit:ignore module-unlocked, stale-selection: a  b\nx": "module-unlocked a b 2-2 " +
			"stale-selection a b 2-2",

		"a = <<E\n# " + says + "\nE\n": "",
		"a = \"# " + says + "\"\n":     "",
		"# see " + says + "\n":         "",

		"\n# lockaudit:ignore module-unlockd why": `f:2: unknown rule "module-unlockd": did you mean module-unlocked?`,
		"# lockaudit:ignore module-unlocked":      "f:1: the comment needs a rule and a reason",
		"# lockaudit:ignore":                      "f:1: the comment needs a rule and a reason",
	} {
		ignores, err := Comments("f", "f", []byte(src), rules)
		var words []string
		for _, i := range ignores {
			words = append(words, fmt.Sprintf("%s %s %d-%d", i.Rule, i.Reason, i.first, i.last))
		}
		if got := strings.Join(words, " "); err == nil && got != want ||
			err != nil && (want == "" || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%q: got %q, %v, want %q", src, got, err, want)
		}
	}
}

func TestACommentAmongPatterns(t *testing.T) {
	ignores, err := Comments("", ".gitignore", []byte("a/*\n# lockaudit:ignore module-unlocked why\n**/b\n"), rules)
	if err != nil || len(ignores) != 1 || !ignores[0].CoversLine(".gitignore", 3) {
		t.Errorf("got %v, %v", ignores, err)
	}
}
