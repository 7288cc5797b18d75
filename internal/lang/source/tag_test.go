package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/comment"
)

func TestParseTag(t *testing.T) {
	for _, c := range []struct {
		tag, series, version string
		numbers              int
		ambiguous            bool
	}{
		{"v1.2.3", "", "1.2.3", 3, false},
		{"modules/network/v1.2.0-rc1", "modules/network/", "1.2.0-rc1", 3, false},
		{"network-1.2", "network-", "1.2.0", 2, false},
		{"v1", "", "1.0.0", 1, false},
		{"net-2", "net-", "2.0.0", 1, true},
		{"v1.2.0-20240301", "", "1.2.0-20240301", 3, false},
	} {
		got, ok := ParseTag(c.tag)
		if !ok || got.Series != c.series || got.Version.String() != c.version || got.Numbers != c.numbers {
			t.Errorf("%s: got %+v", c.tag, got)
		}
		if _, isVersion := VersionOf(c.tag); isVersion == c.ambiguous {
			t.Errorf("%s: VersionOf reports %v", c.tag, isVersion)
		}
	}
	for _, name := range []string{"stable", "3.5.1_0"} {
		if got, ok := ParseTag(name); ok {
			t.Errorf("%s is read as %+v", name, got)
		}
	}
}

func TestDatedTags(t *testing.T) {
	for name, series := range map[string]string{
		"20240301": "", "v20240301": "", "20240301_0900": "", "2024-03-01T09-00Z": "", "2024.03.01": "", "2023.10": "",
		"20240301-0a1b2c3": "", "net-20240301": "net", "aws/net/v2024.3.1": "aws/net", "s3-2024-03-01": "s3",
	} {
		tag, _ := ParseTag(name)
		_, isVersion := VersionOf(name)
		if !tag.IsDated() || isVersion || SeriesOf(name) != series || tag.Version.Major != 1 ||
			tag.Version.Prerelease != "" {
			t.Errorf("%s: got %+v", name, tag)
		}
	}
}

func TestCompareTags(t *testing.T) {
	for _, oldestFirst := range []string{
		"main 1234567 net-1.9.0 net-1.10.0 2023.10.1",
		"2023.9.150 2023.10.1 2024.1.0-rc1 2024.1.0",
		"20240229_2300 20240301 20240301_0900 20240301_1700",
		"2024-03-01.2 2024-03-01.10 2024-03-02",
	} {
		tags := strings.Fields(oldestFirst)
		slices.Reverse(tags)
		slices.SortFunc(tags, CompareTags)
		if got := strings.Join(tags, " "); got != oldestFirst {
			t.Errorf("got %s, want %s", got, oldestFirst)
		}
	}
}

func TestTheTagOfACommit(t *testing.T) {
	tags := Tags{
		"v1.0.0": "aaa111", "v1.0.1": "aaa111", "2023.10.1": "aaa111", "v2.0.0": "bbb222",
		"net/v1.0.0": "ddd444", "dns/v3.0.0": "ddd444", "dns/v3.1.0": "eee555", "stable": "fff666",
	}
	for _, c := range []struct{ commit, folder, comment, want string }{
		{"aaa111", "", "", "v1.0.1"},
		{"AAA", "net", "", "v1.0.1"},
		{"aaa111", "", "v1.0.0", "v1.0.0"},
		{"aaa111", "", "1.0.0", "v1.0.0"},
		{"aaa111", "", "v2.0.0", "v1.0.1"},
		{"ccc333", "", "v2.0.0", "v2.0.0"},
		{"ccc333", "", "", ""},
		{"ddd444", "modules/net", "", "net/v1.0.0"},
		{"ddd444", "", "net/v1.0.0", "net/v1.0.0"},
		{"eee555", "net", "", ""},
		{"fff666", "", "", ""},
		{"fff666", "", "stable", "stable"},
	} {
		if got := tags.OfCommit(c.commit, c.folder, []comment.Word{{Text: c.comment}}); got != c.want {
			t.Errorf("%s //%s # %s: got %q, want %q", c.commit, c.folder, c.comment, got, c.want)
		}
	}
}

func TestTheTagInAComment(t *testing.T) {
	for _, c := range []struct{ above, beside, want string }{
		{"", "# v1.2.0", "v1.2.0"},
		{"", "// tag: net/v1.2.0", "net/v1.2.0"},
		{"", "# v1.2.0, until the audit of 2.0.0", "v1.2.0"},
		{"", "# 2024-03-01", "2024-03-01"},
		{"# renovate: version=v1.2.0", "", "v1.2.0"},
		{"# v1.1.0", "# v1.2.0", "v1.2.0"},
		{"", "", ""},
		{"", "# pinned", ""},
		{"", "# not v2.0.0", ""},
		{"", "# 1234", ""},
		{"", "# TICKET-1234", ""},
		{"", "# https://example.com/releases/v2.0.0", ""},
		{"# v2.0.0 breaks the subnets", "", ""},
	} {
		src := "module \"a\" {\n" + c.above + "\nsource = \"x\" " + c.beside + "\n}\n"
		if got := TagIn(comment.Around([]byte(src), 3)); got != c.want {
			t.Errorf("%q, %q: got %q, want %q", c.above, c.beside, got, c.want)
		}
	}
}
