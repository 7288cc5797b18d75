package dependency

import (
	"slices"
	"strings"
	"testing"
)

// parseTags reads words of the form NAME or NAME=COMMIT.
func parseTags(t *testing.T, words string) (tags []tag) {
	t.Helper()
	for word := range strings.FieldsSeq(words) {
		name, commit, _ := strings.Cut(word, "=")
		parsed, ok := parseTag(name, commit)
		if !ok {
			t.Fatalf("%s is no version", name)
		}
		tags = append(tags, parsed)
	}
	return tags
}

func TestACallMovesOnlyToTagsLikeItsOwn(t *testing.T) {
	const mixed = "v1 v1.2 v1.2.0 vpc/v1.3.0 v2 v2.0.0 dns/v3.0.0"
	for _, c := range []struct{ current, tags, want string }{
		{"v1.2.0", mixed, "v1.2.0, v2.0.0"},
		{"v1.2", mixed, "v1.2, v1.2.0, v2.0.0"},
		{"v1", mixed, "v1, v2"},
		{"vpc/v1.0.0", mixed, "vpc/v1.3.0"},
		{"", mixed, "v1.2.0, v2.0.0"},
		{"", "vpc/v1.3.0 dns/v3.0.0", "vpc/v1.3.0, dns/v3.0.0"},
	} {
		var current *tag
		if c.current != "" {
			current = &parseTags(t, c.current)[0]
		}
		if got := strings.Join(sortedNames(releasesLike(current, parseTags(t, c.tags))), ", "); got != c.want {
			t.Errorf("from %q: got %s, want %s", c.current, got, c.want)
		}
	}
}

func TestTheTagOfACommit(t *testing.T) {
	tags := parseTags(t, "v1.0.0=aaa111 v1.0.1=aaa111 v2.0.0=bbb222")
	for _, c := range []struct{ commit, comment, want string }{
		{"aaa111", "", "v1.0.1"},
		{"AAA", "", "v1.0.1"},
		{"aaa111", "tag v1.0.0", "v1.0.0"},
		{"aaa111", "v2.0.0", "v1.0.1"},
		{"ccc333", "v2.0.0", "v2.0.0"},
		{"ccc333", "", ""},
	} {
		got, found := tagOfCommit(tags, c.commit, strings.Fields(c.comment))
		if got.Name != c.want || found != (c.want != "") {
			t.Errorf("%s # %s: got %q, want %q", c.commit, c.comment, got.Name, c.want)
		}
	}
}

func sortedNames(releases []Release) (names []string) {
	for _, r := range slices.SortedFunc(slices.Values(releases), Compare) {
		names = append(names, r.Name)
	}
	return names
}
