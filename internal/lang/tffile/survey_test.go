package tffile

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// tells reports whether a file has what a glance is for.
func tells(f *File) bool {
	return len(f.Backends)+len(f.Providers) > 0 || slices.ContainsFunc(f.Calls, func(c Call) bool {
		return c.Source != nil
	})
}

// checkGlance fails the test if a glance would pass over a file that has what it looks for.
func checkGlance(t testing.TB, key parseKey, src []byte) {
	t.Helper()
	if !key.isJSON && !mayAffectSurvey(src) && tells(parseOnce(key, src)) {
		t.Fatalf("a glance passes over\n%s", src)
	}
}

func TestASurveyParsesOnlyWhatMayTell(t *testing.T) {
	for _, test := range []struct {
		name, src string
		parsed    bool
	}{
		{"a.tf", `resource "aws_cloudwatch_log_group" "a" { name = module.providers.name }`, false},
		{"a.tf", `terraform {` + "\n" + `cloud{}` + "\n}", true},
		{"a.tf", "\uFEFFprovider\"aws\"{}", true},
		{"a.tf", `/* a */module "a" {source="./a"}`, true},
		{"a.tf", `modul "a" { source = "./a"`, true},
		{"a.tf", "\xff\xfeb\x00a\x00c\x00k\x00e\x00n\x00d\x00 \x00\"\x00", true},
		{"a.tf.json", `{"module": {"a": {"\u0073ource": "./a"}}}`, true},
		{"a.tftest.hcl", "run \"a\" {\n  module { source = \"./a\" }\n}\n", true},
	} {
		r := NewReader(workspace.New(fstest.MapFS{test.name: {Data: []byte(test.src)}}))
		ref := r.List(".", filename.Of(test.name).Kind)[0]
		if got := r.ReadForSurvey(ref); tells(got) != test.parsed || (r.files.Len() > 0) != test.parsed {
			t.Errorf("%q gives %+v", test.src, got)
		}
	}
}
