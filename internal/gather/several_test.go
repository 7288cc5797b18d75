package gather

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestPathsAreGroupedByTheirConfigFile(t *testing.T) {
	files := fstest.MapFS{"src/one/.lockaudit.hcl": {}, "src/two/.lockaudit.hcl": {}, "src/one/own/.lockaudit.hcl": {}}
	for _, top := range []string{"one", "two", "bare", "plain", "one/sub", "one/own"} {
		files["src/"+top+"/.git/HEAD"], files["src/"+top+"/a/main.tf"] = &fstest.MapFile{}, &fstest.MapFile{}
	}
	ws, err := workspace.At(files, "/src")
	if err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[string]string{
		"two one/a two/a one": "one/a one | two two/a",
		"plain two bare":      "plain bare | two",
		"one/sub/a one/a":     "one/a one/sub/a",
		"one/sub/a two":       "one/sub/a | two",
		"one/own one":         "one | one/own",
	} {
		var groups []string
		opts := Options{Request: discover.Request{Paths: strings.Fields(paths)}}
		for _, group := range opts.groupPaths(ws) {
			groups = append(groups, strings.Join(opts.withPaths(group).Paths, " "))
		}
		if got := strings.Join(groups, " | "); got != want {
			t.Errorf("%s gives %s, want %s", paths, got, want)
		}
	}
}
