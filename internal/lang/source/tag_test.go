package source

import "testing"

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
		{"20240101", "", "20240101.0.0", 1, true},
	} {
		got, ok := ParseTag(c.tag)
		if !ok || got.Series != c.series || got.Version.String() != c.version || got.Numbers != c.numbers {
			t.Errorf("%s: got %+v", c.tag, got)
		}
		if _, isVersion := VersionOf(c.tag); isVersion == c.ambiguous {
			t.Errorf("%s: VersionOf reports %v", c.tag, isVersion)
		}
	}
	if got, ok := ParseTag("stable"); ok {
		t.Errorf("stable is read as %+v", got)
	}
}
