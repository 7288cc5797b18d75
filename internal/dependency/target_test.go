package dependency

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/source"
)

func TestParseTarget(t *testing.T) {
	for word, want := range map[string]Target{
		"aws":                              {"aws", ""},
		"aws@6":                            {"aws", "6"},
		"aws@latest":                       {"aws", ""},
		"git@example.com:net.git":          {"git@example.com:net.git", ""},
		"git@example.com:net.git@vpc/v1.0": {"git@example.com:net.git", "vpc/v1.0"},
		"ssh://git@example.com/net":        {"ssh://git@example.com/net", ""},
		"ssh://git@example.com/net@v2":     {"ssh://git@example.com/net", "v2"},
	} {
		if got, err := ParseTarget(word); err != nil || got != want {
			t.Errorf("%s: got %#v and %v", word, got, err)
		}
	}
	for _, word := range []string{"", "@6", "aws@"} {
		if _, err := ParseTarget(word); err == nil {
			t.Errorf("%q was accepted", word)
		}
	}
}

func TestTheReleasesThatATargetMatches(t *testing.T) {
	const releases = "5.9.0 6.0.0 6.4.0-rc1 6.4.0 6.4.1 6.40.0 vpc/v7.0.0"
	for version, want := range map[string]string{
		"":           "5.9.0 6.0.0 6.4.0 6.4.1 6.40.0 vpc/v7.0.0",
		"6":          "6.0.0 6.4.0 6.4.1 6.40.0",
		"6.4":        "6.4.0 6.4.1",
		"6.4.0":      "6.4.0",
		"6.4.0-rc1":  "6.4.0-rc1",
		"7":          "vpc/v7.0.0",
		"vpc/v7.0.0": "vpc/v7.0.0",
		"8":          "",
	} {
		var matched []string
		for name := range strings.FieldsSeq(releases) {
			v, _ := source.VersionOf(name)
			if (Target{Version: version}).matcher()(Release{Version: v, Name: name}) {
				matched = append(matched, name)
			}
		}
		if got := strings.Join(matched, " "); got != want {
			t.Errorf("@%s: got %s, want %s", version, got, want)
		}
	}
}
