package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryStateOfTheCacheGivesOneReport(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	for _, c := range readCases(t) { // every construct that is read, and every fault
		must(t, os.Rename(c.unpack(t, s.engine.engine), filepath.Join(s.dir, strings.ReplaceAll(c.name, "/", "-"))))
	}
	s.write("secret/main.tf", "variable \"a\" { default = \"hunter2\" }\n@call a \"https://hunter2@example.com/a.zip\"; b = \"hunter2\"\n")
	s.write("secret/terraform.tfvars", "a = \"hunter2\"\n")
	audit := func(flag string) string {
		return s.expect(found, "--format=json", "--engine=tofu", "--engine-version=1.11.5", flag)
	}
	want := audit("--no-cache")
	check := func(state, flag string) {
		if audit(flag) != want {
			t.Errorf("the report differs with a cache that is %s", state)
		}
	}
	check("cold", "--cache-dir="+dir)
	packs, _ := filepath.Glob(filepath.Join(dir, "parsed", "*"))
	pack, err := os.ReadFile(packs[0])
	must(t, err)
	if bytes.Contains(pack, []byte("hunter2")) {
		t.Error("the cache holds a value from a file")
	}
	check("warm", "--cache-dir="+dir)
	for _, damaged := range [][]byte{pack[:len(pack)/2], bytes.ReplaceAll(pack, []byte("null"), []byte("nuII")), nil} {
		write(t, packs[0], damaged)
		check("damaged", "--cache-dir="+dir)
	}
	check("not to be written", "--cache-dir="+filepath.Join(packs[0], "below a file"))
}

func TestASavedAnswerIsTheEnginesOwn(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s, dir := newSiteFor(t, e), t.TempDir()
		s.setenv("PATH=" + filepath.Dir(e.program) + string(os.PathListSeparator) + os.Getenv("PATH"))
		s.write("main.tf", "@need hashicorp/null\n")
		for _, version := range []string{"3.1.0", "3.1.0", "4.0.0-beta1", "4.0.0-beta1"} {
			s.write(".terraform.lock.hcl", "@lock hashicorp/null "+version+"\n")
			audit := func(flag string) string { return s.lockaudit("--format=json", flag).stdout }
			if got := audit("--cache-dir=" + dir); got != audit("--no-cache") || !strings.Contains(got, `"selected": "`+version) {
				t.Errorf("%s: %s", version, got)
			}
		}
	})
}
