package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestPin(t *testing.T) {
	t.Parallel()
	const name = `"acme/name/null"`
	inRoot := func(code string) string { return "-- r/main.tf --\n" + code + "\n" }
	block := func(lines string) string { return inRoot("module \"a\" {\n" + lines + "\n}") }
	for title, m := range map[string]move{
		"a range": {
			files: inRoot(`@call a ` + name + `; version = ">= 0.1"`),
			run:   "pin",
			edits: []string{"r/main.tf", ">= 0.1", "0.2.0"},
			says:  []string{"Pinned 1 module call."},
		},
		"nothing": {
			files: inRoot(`@call a ` + name + `; version = "= 0.1.0"`),
			run:   "pin",
			says:  []string{"No module call floats."},
		},
		"a file that is tidy": {
			files: block("  source = " + name + "\n  stem   = \"x\""),
			run:   "pin",
			edits: []string{
				"r/main.tf", "source = " + name + "\n  stem ",
				"source  = " + name + "\n  version = \"0.2.0\"\n  stem  ",
			},
		},
		"a file that is not": {
			files: block("\tsource=" + name + " # why\r"),
			run:   "pin",
			edits: []string{"r/main.tf", "# why", "# why\n\tversion=\"0.2.0\""},
		},
		"a block on one line": {
			files: inRoot(`module "a" { source = ` + name + ` }`),
			run:   "pin",
			edits: []string{
				"r/main.tf", "{ source = " + name + " }", "{\n  source  = " + name + "\n  version = \"0.2.0\"\n}",
			},
		},
		"JSON": {
			files: "-- r/main.tf.json --\n" + `{"module": {"a": {"source": ` + name + "}}}\n",
			run:   "pin",
			edits: []string{"r/main.tf.json", name, name + `, "version": "0.2.0"`},
		},
		"a unit": {
			files: "-- u/terragrunt.hcl --\nterraform {\n  source = \"tfr:///acme/name/null\"\n}\n",
			run:   "pin",
			edits: []string{"u/terragrunt.hcl", `null"`, `null?version=0.2.0"`},
		},
		"no ref": {
			files: block(`source = "` + gitNet + `?depth=1"`),
			run:   "pin",
			edits: []string{"r/main.tf", "depth=1", "ref=@v2.1.0@"},
		},
		"a branch": {
			files: block(`source = "` + gitNet + `?ref=main&depth=1"`),
			run:   "pin",
			edits: []string{"r/main.tf", "main&depth=1", "@v2.1.0@"},
		},
		"a branch like a tag": {
			files: block(`source = "` + gitNet + `?ref=v1"`),
			run:   "pin",
			edits: []string{"r/main.tf", "=v1", "=@v1.10.0@"},
		},
		"a tag stays": {files: block(`source = "` + gitNet + `?ref=v1.0.0"`), run: "pin"},
		"a tag with --commits": {
			files: block(`source = "` + gitNet + `?depth=1&ref=v1.0.0"`),
			run:   "pin --commits",
			edits: []string{"r/main.tf", `depth=1&ref=v1.0.0"`, `ref=@v1.0.0@" # v1.0.0`},
		},
		"a computed version": {
			files: inRoot("locals { v = \">= 0.1\" }\n" + `@call a ` + name + `; version = local.v` + "\n" +
				`@call b ` + name + `; version = "~> 0.1.0"`),
			run:   "pin --engine tofu",
			edits: []string{"r/main.tf", "~> 0.1.0", "0.1.0"},
			says:  []string{"module.a at r/main.tf:4 is computed", "it selects 0.2.0 now"},
		},
	} {
		t.Run(title, m.check)
	}
}

func TestPinIsTheRemedyOfACallThatFloats(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.write("main.tf", backend+`@call name "acme/name/null"; version = "~> 0.1.0"`)
	if got := s.follow("--online"); !slices.Equal(got, []string{"pin"}) {
		t.Errorf("got %v", got)
	}
	s.expect(ExitClean, "--online", "--fail-on=warning")
}

func TestPinMindsTheModuleLock(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.publishRepository()
	s.write("tag/main.tf", backend+`@call a "`+gitNet+`?ref=v1.0.0"`)
	s.write("range/main.tf", backend+`@call a "acme/name/null"; version = ">= 0.1"`)
	s.expect(ExitClean, "fix")
	s.expect(ExitClean, "lock-modules")
	s.sh("git -C ~/net.git tag -f v1.0.0 v2.0.0")
	s.registry.PublishModule("acme/name/null", "0.3.0", map[string]string{"main.tf": needBlock("acme/keys")})

	s.shows(s.expect(ExitClean, "pin", "--commits"), "its content differs from the module lock",
		"now selects 0.3.0, and the module lock had 0.2.0")
	s.shows(s.expect(ExitFound, "--online", "tag"), "module-changed")
	s.expect(ExitClean, "--online", "--fail-on=warning", "range")
}

func TestPinTakesNoShortCommitForATag(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.publishRepository()
	// A commit that starts with seven digits looks like a tag that is a number.
	short := s.sh(`cd ~/net.git; n=0; until git rev-parse HEAD | grep -qE '^[0-9]{7}'; do n=$((n+1)); git commit -qm ` +
		`$n --allow-empty; done; git rev-parse HEAD | cut -c1-7`)
	s.write("main.tf", "module \"a\" {\n  source = \""+gitNet+"?ref="+short+"\"\n}\n")
	s.expect(ExitClean, "pin", "--commits")
	if strings.Contains(s.read("main.tf"), "#") {
		t.Errorf("got %s", s.read("main.tf"))
	}
}
