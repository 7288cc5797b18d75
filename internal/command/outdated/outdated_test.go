package outdated

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestWhatIsOutdated(t *testing.T) {
	server := registrytest.Start(t)
	server.Publish("hashicorp/null", "1.0.0", "1.1.0", "2.0.0", "3.0.0-rc1")
	server.Inject("/hashicorp/down/", registrytest.Reply(http.StatusOK, "not JSON"))
	server.Setenv("PATH=")
	// root has the name of a provider, its constraint, and its locked version if it has one.
	type root struct{ provider, constraint, locked string }
	for name, c := range map[string]struct {
		roots []root
		want  string
	}{
		"behind":     {[]root{{"null", "~> 1.0", "1.0.0"}}, "[1.0.0] allows 1.1.0, newest 2.0.0, major true, in [r0]"},
		"not locked": {[]root{{"null", "~> 1.0", ""}}, "[] allows 1.1.0, newest 2.0.0, major true, in [r0]"},
		"up to date": {[]root{{"null", ">= 1.0", "2.0.0"}, {"null", ">= 1.0", ""}}, "1 up to date"},
		"the narrowest root decides what is allowed": {
			[]root{{"null", ">= 1.0", "1.1.0"}, {"null", "1.0.0", "1.0.0"}, {"null", ">= 1.0", "2.0.0"}},
			"[1.0.0 1.1.0 2.0.0] allows 1.0.0, newest 2.0.0, major true, in [r0 r1]",
		},
		"not published":    {[]root{{"gone", "1.0.0", ""}}, "unchecked in [r0], failed false"},
		"a failed look-up": {[]root{{"down", "1.0.0", ""}, {"down", "1.0.0", ""}}, "unchecked in [r0 r1], failed true"},
	} {
		t.Run(name, func(t *testing.T) {
			files := gathertest.Files{}
			opts := gathertest.Options()
			opts.Online, opts.EngineVersion = true, ""
			for i, r := range c.roots {
				dir := fmt.Sprint("r", i)
				opts.Roots = append(opts.Roots, dir)
				files[dir+"/main.tf"] = gathertest.Need(r.provider, r.constraint)
				if r.locked != "" {
					files[dir+"/"+lockfile.Name] = gathertest.Lock(r.provider, r.locked)
				}
			}
			g := files.Open(t, opts)
			result, err := Find(t.Context(), gather.Gatherers{g})
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(result); got != c.want {
				t.Errorf(" got %s\nwant %s", got, c.want)
			}
		})
	}
}

func describe(result *Result) string {
	var lines []string
	for _, d := range result.Dependencies {
		lines = append(lines,
			fmt.Sprintf("%v allows %s, newest %s, major %t, in %v", d.Current, d.Allowed, d.Newest, d.Major, d.Roots))
	}
	for _, u := range result.Unchecked {
		lines = append(lines, fmt.Sprintf("unchecked in %v, failed %t", u.Roots, u.Failed))
	}
	if result.UpToDate > 0 {
		lines = append(lines, fmt.Sprint(result.UpToDate, " up to date"))
	}
	return strings.Join(lines, "\n")
}

func TestVersionSpan(t *testing.T) {
	for versions, want := range map[string]string{"": "not locked", "1": "1", "1 2": "1, 2", "1 2 3": "1 to 3"} {
		if got := versionSpan(strings.Fields(versions)); got != want {
			t.Errorf("%q: got %q, want %q", versions, got, want)
		}
	}
}
