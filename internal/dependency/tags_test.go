package dependency

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// availableOn returns what a call to a repository with some tags can move to. The call is given as //FOLDER?ref=REF.
func availableOn(t *testing.T, call, names string) *Available {
	t.Helper()
	r := gathertest.Files{"main.tf": gathertest.Call("m", "git::https://h.io/mono.git"+call)}.Root(t)
	tags := source.Tags{}
	for name := range strings.FieldsSeq(names) {
		tags[name] = "0a1b2c3"
	}
	u, _ := OfCall(r, r.Calls[0].Call)
	a := &Available{Use: u, lists: new(releaseLists)}
	a.useTags(&git.Refs{Tags: tags})
	return a
}

func TestACallMovesOnlyToTagsLikeItsOwn(t *testing.T) {
	const mixed = "v1 v1.2 v1.2.0 vpc/v1.3.0 v2 v2.0.0 dns/v3.0.0 stable latest " +
		"2023.10.1 2024.03.01 20240301_1700 20240301_0900 20231231 2024-03-01 net-20240301 net-20230101"
	for _, c := range []struct{ call, tags, want string }{
		{"?ref=v1.2.0", mixed, "v1.2.0 v2.0.0"},
		{"?ref=v1.2", mixed, "v1.2 v1.2.0 v2.0.0"},
		{"?ref=v1", mixed, "v1 v2"},
		{"?ref=vpc/v1.0.0", mixed, "vpc/v1.3.0"},
		{"?ref=2023.10.1", mixed, "2023.10.1 2024.03.01"},
		{"?ref=tags/20240301_0900", mixed, "20231231 20240301_0900 20240301_1700"},
		{"?ref=tags/net-20230101", mixed, "net-20230101 net-20240301"},
		{"?ref=tags/stable", mixed, "stable"},
		{"", mixed, "v1.2.0 v2.0.0"},
		{"//modules/dns?ref=main", mixed, "dns/v3.0.0"},
		{"", "vpc/v1.3.0 dns/v3.0.0", "vpc/v1.3.0 dns/v3.0.0"},
		{"", "2024-03-01 2023-12-31", "2023-12-31 2024-03-01"},
	} {
		var names []string
		for _, r := range availableOn(t, c.call, c.tags).Releases {
			names = append(names, r.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("from %q: got %s, want %s", c.call, got, c.want)
		}
	}
}

func TestAnyTagCanBeNamedButAnotherModules(t *testing.T) {
	const tags = "v2.0.0 net-v2.0.0 dns-v2.0.0 dns-20240301 20240301_0900 stable ticket-123 hotfix-1.0.1"
	for call, want := range map[string]string{
		"?ref=v1.0.0":          "v2.0.0 20240301_0900 stable ticket-123 hotfix-1.0.1",
		"//net?ref=v1.0.0":     "v2.0.0 net-v2.0.0 20240301_0900 stable ticket-123 hotfix-1.0.1",
		"//net?ref=net-v1.0.0": "net-v2.0.0 stable ticket-123 hotfix-1.0.1",
		"//net?ref=main":       "v2.0.0 net-v2.0.0 20240301_0900 stable ticket-123 hotfix-1.0.1",
		"?ref=main":            tags,
	} {
		a := availableOn(t, call, tags)
		var named []string
		for name := range strings.FieldsSeq(tags + " missing") {
			if r, ok := a.Named(name); ok {
				named = append(named, r.Name)
			}
		}
		if got := strings.Join(named, " "); got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}
